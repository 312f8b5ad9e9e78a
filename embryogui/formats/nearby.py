"""What a family's files hold around a named variant: the alleles that they list, and the reference's bases."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from embryogui.formats.family import Source
from embryogui.formats.genotypes import within
from embryogui.genome.alleles import Change
from embryogui.genome.builds import Region
from embryogui.progress import Progress

# A base of the reads stands in for the reference's only where this many of them, and this share, agree on it.
_AGREEING_READS = 4
_AGREEING_SHARE = 0.9


def alleles_near(sources: Sequence[Source], region: Region, progress: Progress) -> dict[Change, set[Source]]:
    """Each allele that a VCF among the sources lists in the region, with the sources that are called with it."""
    from embryogui.formats.vcf.samples import SampleParser
    from embryogui.formats.vcf.scan import ALT, REF, Records, header_of, scan_file

    def listed(records: Records, parser: SampleParser) -> list[tuple[Change, list[int]]]:
        found = []
        for row in np.flatnonzero(within(records.locus, [region], records.last_locus)).tolist():
            position, ref = int(records.position[row]), records.field(row, REF).upper()
            for number, alt in enumerate(records.field(row, ALT).upper().split(","), 1):
                if alt.isalpha():
                    copies = parser.calls(records, [row], [number]).copies[0]
                    found.append((Change(position, ref, alt), np.flatnonzero(copies > 0).tolist()))
        return found

    alleles: dict[Change, set[Source]] = {}
    for path in dict.fromkeys(source.path for source in sources if source.kind in ("vcf", "bcf")):
        own = [source for source in sources if source.path == path]
        parser = SampleParser(path, header_of(path), [source.sample for source in own])
        for block in scan_file(path, [region], progress, partial(listed, parser=parser)):
            for change, carriers in block:
                alleles.setdefault(change, set()).update(own[number] for number in carriers)
    return alleles


def agreed_bases(sources: Sequence[Source], region: Region, fasta: Path | None, progress: Progress) -> str:
    """The region's bases by the aligned reads among the sources, with N where those are few or disagree."""
    paths = dict.fromkeys(source.path for source in sources if source.kind == "alignments")
    if not paths:
        return ""
    from embryogui.formats.alignments.opening import open_alignments
    from embryogui.formats.alignments.pileup import BASES, pile_up

    piles = []
    for path in paths:
        with open_alignments(path, fasta) as file:
            piles.append(pile_up(file, region, progress, duplicates=True))
    counts = np.sum(piles, axis=0)
    agreed = counts.max(axis=1) >= np.maximum(_AGREEING_READS, _AGREEING_SHARE * counts.sum(axis=1))
    return np.where(agreed, BASES[counts.argmax(axis=1)], ord("N")).astype(np.uint8).tobytes().decode()
