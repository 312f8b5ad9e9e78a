"""The HLA genes, in their order along chromosome 6."""

from __future__ import annotations

from functools import cache

from embryogui.case import Build
from embryogui.genome import Region, find_gene
from embryogui_plugins.hla import parameters

CHROM = "6"
GENES = ("A", "C", "B", "DRB1", "DQB1", "DPB1")
# The first five make a “10 of 10” match. DPB1 lies beyond a hotspot of crossing over, and is told apart.
MATCHING = 5


@cache
def positions(build: Build) -> tuple[int, ...]:
    """Each gene's last base. None is longer than 15 kb, and the table's HLA-B starts inside HLA-C on GRCh38."""
    genes = [find_gene(f"HLA-{name}", build) for name in GENES]
    return tuple(gene.end for gene in genes if gene)


def among_the_genes(build: Build) -> Region:
    """All that lies between the two flanks."""
    before, after = parameters.MARGINS
    return Region(CHROM, positions(build)[0] - before, positions(build)[-1] + after)
