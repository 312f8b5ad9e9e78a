"""What a case holds, as typed immutable values. Nothing here reads or writes a file."""
