"""Signing a report, and telling when a signed one no longer holds."""
