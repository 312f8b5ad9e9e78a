"""Building polygenic scores from genotypes or summary statistics, and validating them."""
