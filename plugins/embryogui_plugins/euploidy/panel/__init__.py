"""The Untested embryos tab."""
