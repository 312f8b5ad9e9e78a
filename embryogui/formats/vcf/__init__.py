"""VCF, gVCF and BCF files."""
