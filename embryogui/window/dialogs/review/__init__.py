"""Dialogs in which people decide on results, and sign for them."""
