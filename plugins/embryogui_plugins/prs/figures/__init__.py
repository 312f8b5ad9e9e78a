"""Drawing functions for the screen and the PDF."""
