"""Genotype posteriors, and fitting penetrance by parent of origin."""
