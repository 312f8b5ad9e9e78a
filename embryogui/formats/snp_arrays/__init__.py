"""SNP array exports: GenomeStudio, Axiom, ChAS, and plain tables of chromosome, position and call."""
