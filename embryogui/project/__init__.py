"""The project file: one encrypted SQLite database for a clinic's cases, settings, models and results."""

SUFFIX = ".embryo"
