"""What a cycle's report says, and its export."""
