"""A laid-out family as plain shapes."""
