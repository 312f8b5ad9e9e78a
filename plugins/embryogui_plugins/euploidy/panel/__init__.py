"""The Euploidy tab."""
