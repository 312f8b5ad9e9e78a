"""Where genes lie: Ensembl 100, as tabulated by ``scripts/make_genes.py``."""

from __future__ import annotations

import gzip
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from embryogui.case.samples import Build
from embryogui.genome.transcripts import find_transcript

# bp. A promoter's variant may lie a little outside its gene.
_GENE_MARGIN = 5_000
# bp. The farthest known enhancers lie about half this far from their genes.
_FAR_FROM_GENE = 2_000_000

Placement = Literal["inside", "outside", "far", "unknown_gene"]


@dataclass(frozen=True)
class Gene:
    name: str
    chrom: str
    start: int
    end: int
    strand: str


@cache
def _table(build: Build) -> str:
    """Searching this text is quicker than making 20,000 objects. A line ends with the earlier symbols."""
    return gzip.decompress((files("embryogui_resources") / "genes" / f"{build}.tsv.gz").read_bytes()).decode()


def _gene(line: str) -> Gene:
    chrom, start, end, strand, name, _ = line.split("\t")
    return Gene(name, chrom, int(start), int(end), strand)


def find_gene(name: str, build: Build) -> Gene | None:
    """The gene with this symbol, in any case, or else the one gene that once had it."""
    table, symbol = _table(build), re.escape(name.strip())
    for pattern in (rf"[+-]\t{symbol}\t", rf",{symbol},"):
        matches = list(re.finditer(pattern, table, re.IGNORECASE)) if symbol else []
        if len(matches) == 1:
            at = matches[0].start()
            return _gene(table[table.rfind("\n", 0, at) + 1 : table.index("\n", at)])
    # Some symbols are newer than that table.
    if transcript := find_transcript(name, build):
        return Gene(
            transcript.gene, transcript.chrom, *transcript.span, "+" if transcript.direction > 0 else "-"
        )
    return None


def placement(name: str, chrom: str, position: int, build: Build) -> Placement:
    """Where a variant lies from the gene of this name. ``far`` is over 2 Mb away, or on another chromosome."""
    gene = find_gene(name, build)
    if gene is None:
        return "unknown_gene"
    distance = max(gene.start - position, position - gene.end)
    if chrom != gene.chrom or distance > _FAR_FROM_GENE:
        return "far"
    return "outside" if distance > _GENE_MARGIN else "inside"


def genes_in(chrom: str, start: int, end: int, build: Build) -> list[Gene]:
    genes = map(_gene, re.findall(rf"\n({chrom}\t.*)", _table(build)))
    return [gene for gene in genes if gene.end >= start and gene.start <= end]
