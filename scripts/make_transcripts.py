"""Write the table of transcripts from NCBI's MANE Select 1.5, with RefSeq Select's alignments to GRCh37.

python scripts/make_transcripts.py mane-transcripts.tsv.gz

The source has the columns gene, refseq, ensembl, cds_start_n and cds_end_n, and for each build its chrom, strand and
1-based exons.
"""

import csv
import gzip
import sys
from itertools import pairwise
from pathlib import Path

from embryogui.genome.builds import LENGTHS
from embryogui.genome.genes import genes_in

OUT = Path(__file__).parent.parent / "resources/embryogui_resources/genes/transcripts.tsv.gz"
HEADER = (
    "# MANE Select 1.5 and RefSeq Select (NCBI). symbol, its symbol in Ensembl 100 if another, RefSeq, Ensembl, "
    "chromosome, first and last coding base, exons' lengths; then for GRCh37 and GRCh38: strand, first base, "
    "introns' lengths. Lengths are in the transcript's order\n"
)
GENES = {chrom: genes_in(chrom, 1, length, "GRCh38") for chrom, length in LENGTHS["GRCh38"].items()}


def layout(row: dict[str, str], build: str) -> tuple[list[int], list[str]]:
    """The exons' lengths, and the build's three columns."""
    exons = [tuple(map(int, exon.split("-"))) for exon in row[f"exons{build}"].split(",")]
    lengths = [end - start + 1 for start, end in exons]
    introns = [str(after[0] - before[1] - 1) for before, after in pairwise(exons)]
    if row[f"strand{build}"] == "+":
        return lengths, ["+", str(exons[0][0]), ",".join(introns)]
    return lengths[::-1], ["-", str(exons[-1][1]), ",".join(introns[::-1])]


def earlier_symbol(row: dict[str, str], symbols: set[str]) -> str:
    """That of the one gene which holds the transcript and has none of its own: GBA, for GBA1."""
    edges = [int(edge) for edge in row["exons38"].replace("-", ",").split(",")]
    start, end = edges[0], edges[-1]
    near = [gene for gene in GENES[row["chrom38"]] if gene.start <= end and start <= gene.end]
    alike = [
        gene.name
        for gene in near
        if gene.strand == row["strand38"]
        and gene.name not in symbols
        and min(gene.end, end) - max(gene.start, start) > 0.5 * max(gene.end - gene.start, end - start)
    ]
    renamed = len(alike) == 1 and row["gene"] not in {gene.name for gene in near}
    return alike[0] if renamed else ""


with gzip.open(sys.argv[1], "rt") as source:
    rows = list(csv.DictReader(source, delimiter="\t"))
symbols = {row["gene"] for row in rows}
lines = []
for row in sorted(rows, key=lambda row: row["gene"]):
    (exons, on_37), (exons_38, on_38) = layout(row, "37"), layout(row, "38")
    # Where an alignment has a gap, counting bases along it would misplace every variant beyond the gap.
    if exons != exons_38 or row["chrom37"] != row["chrom38"]:
        print(f"Left out {row['gene']}, whose exons differ between the builds.")
        continue
    names = [row["gene"], earlier_symbol(row, symbols), row["refseq"], row["ensembl"], row["chrom38"]]
    coding = [row["cds_start_n"], row["cds_end_n"], ",".join(map(str, exons))]
    lines.append("\t".join([*names, *coding, *on_37, *on_38]) + "\n")
OUT.write_bytes(gzip.compress((HEADER + "".join(lines)).encode(), mtime=0))
