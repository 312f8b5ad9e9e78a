"""Microsatellites: the table of markers, the tables of peaks or typed alleles, and peaks as alleles."""
