"""Reading and writing pedigree files."""
