"""Reading tubes whose data may lie in several files, and merging each tube's into one row."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.formats.family import Reading, Source, read_genotypes
from embryogui.formats.genotypes import Genotypes, Target, within
from embryogui.formats.snp_arrays.matching import UnmatchedAlleles
from embryogui.genome.builds import Region
from embryogui.progress import Progress

# A file with sites in fewer stretches of this many bp has only an amplicon in that region, and no markers.
_STRETCH = 10_000
_STRETCHES_FOR_MARKERS = 5
# bp. In each such block, the file with the most data says what the absence of data means.
_BLOCK = 5_000_000
# Reads that a bare call is worth: with fewer, a heterozygote too often shows one allele.
_READS_IN_A_CALL = 8


def read_tubes(
    tubes: Sequence[Sequence[Source]],
    regions: Sequence[Region],
    targets: Sequence[Target] = (),
    fasta: Path | None = None,
    progress: Progress | None = None,
    read_regions: Sequence[Region] | None = None,
) -> Reading:
    """As ``read_genotypes``, with a row for each source of each tube in turn, for ``merge_rows``.

    Where a tube has files of several kinds and one has only an amplicon, the markers come from the others.
    """
    sources = [source for tube in tubes for source in tube]
    progress = progress or Progress()
    if all(len({source.kind for source in tube}) == 1 for tube in tubes):
        return read_genotypes(sources, regions, targets, fasta, progress, read_regions)

    def read_kinds(kinds: Sequence[str], where: Sequence[Region], wanted: Sequence[Target] = ()) -> Reading:
        rows = [row for row, source in enumerate(sources) if source.kind in kinds]
        chosen = [sources[row] for row in rows]
        counted = [
            region for region in read_regions or where if any(_overlap(region, each) for each in where)
        ]
        found = read_genotypes(chosen, where, wanted, fasta, progress.part(1, 1), counted)
        return Reading(*(part.spread(rows, len(sources)) for part in found))

    try:
        sites, direct = read_genotypes(sources, regions, targets, fasta, progress, read_regions)
    except UnmatchedAlleles:
        if not all(any(source.kind == "array" for source in tube) for tube in tubes):
            raise
        # Everyone has an array, so the sequenced files need only give the variants' reads.
        sequenced = read_kinds(("vcf", "bcf", "alignments"), regions, targets)
        return Reading(read_kinds(("array",), regions).sites, sequenced.targets)
    for kinds in (("array", "alignments"), ("alignments",)):
        bare = [region for region in regions if not _has_markers(sites, region)]
        if bare and any(source.kind == kinds[0] for source in sources):
            sites = Genotypes.joined([sites, read_kinds(kinds, bare).sites])
    return Reading(sites, direct)


def _overlap(first: Region, second: Region) -> bool:
    return first.chrom == second.chrom and first.start <= second.end and second.start <= first.end


def _has_markers(sites: Genotypes, region: Region) -> bool:
    stretches = np.unique(sites.locus[within(sites.locus, [region])] // _STRETCH)
    return len(stretches) >= _STRETCHES_FOR_MARKERS


def merge_rows(
    genotypes: Genotypes, tubes: Sequence[Sequence[int]], preferred: NDArray[np.bool_] | None = None
) -> Genotypes:
    """A row for each tube, from its rows. Each site comes from the one file that has the most reads there.

    Reads are never added up, as two files may hold the same ones: a VCF and the BAM that it was called from.
    ``preferred`` [row, site] marks data that go before deeper ones.
    """
    merged = genotypes.samples([rows[0] for rows in tubes])
    sites = np.arange(len(genotypes))
    for number, rows in enumerate(tubes):
        if len(rows) == 1:
            continue
        own = genotypes.samples(list(rows))
        worth = np.where(own.depth > 0, own.depth, _READS_IN_A_CALL * own.observed).astype(np.int64)
        if preferred is not None:
            worth += preferred[list(rows)] * (worth.max(initial=0) + 1)
        best = np.where(worth.any(axis=0), worth.argmax(axis=0), _fullest(own))
        for target, source in zip(merged.data, own.data, strict=True):
            target[number] = source[best, sites]
        phased = _most_phased(own)
        merged.phase[number], merged.phase_set[number] = (
            own.phase[phased, sites],
            own.phase_set[phased, sites],
        )
    return merged


def _most_phased(own: Genotypes) -> NDArray[Any]:
    """For each site, the row that phases most of its chromosome. Two files need not agree which haplotype is first."""
    counts = np.array([np.bincount(own.chrom, phase > 0, 1) for phase in own.phase])
    return np.asarray(counts.argmax(axis=0)[own.chrom])


def _fullest(own: Genotypes) -> NDArray[Any]:
    """For each site, the row with the most data around it. Only there can "not listed" mean "reference"."""
    blocks, block = np.unique(own.locus // _BLOCK, return_inverse=True)
    counts = np.array([np.bincount(block, observed, len(blocks)) for observed in own.observed])
    return np.asarray(counts.argmax(axis=0)[block])
