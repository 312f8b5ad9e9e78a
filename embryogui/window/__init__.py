"""The main window, its pages and its dialogs. No plugin imports it."""
