"""Polygenic scores, their files and the project's library of them."""
