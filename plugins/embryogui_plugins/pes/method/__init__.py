"""The risk of the embryo that a strategy chooses."""
