"""Fitting, validating and applying models of euploidy."""
