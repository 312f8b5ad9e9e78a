"""Builds, maps, genes, genotype readers, the inheritance model and sample checks. Nothing here needs Qt."""
