"""From depth and genotypes to each embryo's result."""
