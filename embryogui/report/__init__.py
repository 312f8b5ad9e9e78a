"""Report blocks, and their way to a PDF or a terminal."""
