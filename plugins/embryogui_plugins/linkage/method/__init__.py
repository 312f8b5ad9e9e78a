"""From a family's genotypes to each embryo's call."""
