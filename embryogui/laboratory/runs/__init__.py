"""Sequencing runs: their sheets, their import, their one analysis, and their controls."""
