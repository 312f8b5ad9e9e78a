"""Reading counts, alignments, GC content and other laboratories' results."""
