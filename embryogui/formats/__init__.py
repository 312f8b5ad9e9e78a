"""One reader for each format of genotypes. The compiled readers are imported only when used."""

from embryogui.formats.family import Source, read_genotypes
from embryogui.formats.fasta import Fasta, open_fasta
from embryogui.formats.genotypes import NO_CALL, UNLISTED, Genotypes, Target, loci, within
from embryogui.formats.htslib import bcf_blocks, bcf_header
from embryogui.formats.inspection import inspect
from embryogui.formats.snp_arrays.reading import read_array
from embryogui.formats.snp_arrays.samples import ArraySample, array_genotypes, uses_bases
from embryogui.formats.tubes import merge_rows, read_tubes
from embryogui.formats.vcf.text import name_from_file
from embryogui.streams import cut_short, first_bytes, open_bytes, read_bytes

__all__ = [
    "NO_CALL",
    "UNLISTED",
    "ArraySample",
    "Fasta",
    "Genotypes",
    "Source",
    "Target",
    "array_genotypes",
    "bcf_blocks",
    "bcf_header",
    "cut_short",
    "first_bytes",
    "inspect",
    "loci",
    "merge_rows",
    "name_from_file",
    "open_bytes",
    "open_fasta",
    "read_array",
    "read_bytes",
    "read_genotypes",
    "read_tubes",
    "uses_bases",
    "within",
]
