"""Validating scores in a cohort."""
