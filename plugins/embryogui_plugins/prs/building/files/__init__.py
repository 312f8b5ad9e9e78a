"""A study's genotypes, outcomes and summary statistics."""
