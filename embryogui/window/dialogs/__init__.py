"""The window's dialogs and forms."""
