"""BAM and CRAM files."""
