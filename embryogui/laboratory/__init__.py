"""The laboratory's work on a case: running analyses, the overview, the report, and signing it."""
