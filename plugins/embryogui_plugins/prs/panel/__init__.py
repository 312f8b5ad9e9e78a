"""The Polygenic scores tab."""
