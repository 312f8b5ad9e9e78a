"""Reading and counting the files that hold read depth."""
