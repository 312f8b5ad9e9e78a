"""From a score to a percentile and a risk by age."""
