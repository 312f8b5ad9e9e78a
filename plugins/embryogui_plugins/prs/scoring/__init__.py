"""Scoring people from their own genotypes."""
