"""Building and validating scores in the window."""
