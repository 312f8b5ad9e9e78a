"""Dialogs about the laboratory and its project, which need no case."""
