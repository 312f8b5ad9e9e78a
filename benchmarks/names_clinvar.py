"""How c. names are placed, against ClinVar's own g. names on both builds.

python benchmarks/names_clinvar.py clinvar.gz

The file is tests/data/clinvar.gz of the repository biocommons/hgvs: a gene, a variation's ID and its names a line.
"""

import gzip
import sys
from collections import Counter
from dataclasses import replace

from embryogui.errors import InputError
from embryogui.genome.builds import BUILDS
from embryogui.genome.hgvs import read_name
from embryogui.genome.placing import place
from embryogui.genome.transcripts import find_transcript

counts = Counter()
with gzip.open(sys.argv[1], "rt") as file:
    rows = [line.rstrip("\n").split("\t") for line in file if not line.startswith(("#", "gene\t"))]
for _, variation, listed in (row for row in rows if len(row) == 3):
    genomic = [name for name in listed.split() if name.startswith("NC_")]
    genomic.sort(key=lambda name: int(name.split(":")[0].split(".")[1]))
    for name in listed.split():
        held = find_transcript(name.split(":")[0], "GRCh38")
        if held is None or len(genomic) != 2:
            continue
        version = "the table's version" if name.startswith(f"{held.refseq}:") else "another version"
        for build, published in zip(BUILDS, genomic, strict=True):
            try:
                expected = place(read_name(published), build).edit
            except InputError:
                continue
            try:
                found = place(read_name(name), build, any_version=True).edit
            except InputError as error:
                outcome, found = "refused", error
            else:
                alike = (found.kind, found.length) == (expected.kind, expected.length)
                if replace(found, old="") == replace(expected, old=""):
                    outcome = "agrees"
                elif (
                    alike
                    and found.leftmost
                    and found.kind != "replace"
                    and 0 < expected.first - found.first < 100
                ):
                    outcome = "the other end of a repeat"
                else:
                    outcome = "differs"
            counts[version, outcome] += 1
            if outcome in ("differs", "refused"):
                print(version, variation, name, published, found, file=sys.stderr)
for (version, outcome), count in sorted(counts.items()):
    print(f"{version}: {outcome} {count}")
