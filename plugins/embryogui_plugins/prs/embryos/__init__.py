"""Scoring embryos from the haplotypes that they inherited."""
