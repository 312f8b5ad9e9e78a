"""The laboratory's indicators: what each case adds to them, the limits of chance, and their report."""
