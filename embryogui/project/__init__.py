"""The project file: one encrypted SQLite database for a laboratory's cases, settings, models and results."""

SUFFIX = ".embryo"
