"""From a family's files to its haplotypes around one place, with every sample checked."""
