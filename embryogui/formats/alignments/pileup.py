"""Counting aligned reads' bases, and finding the family's SNPs with no variant caller."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.errors import InputError
from embryogui.formats.alignments.opening import Alignments, open_alignments
from embryogui.formats.alignments.records import (
    ALIGNED,
    BASE_LETTERS,
    IN_READ,
    NOT_PRIMARY,
    ON_REFERENCE,
    Flag,
    uint32,
)
from embryogui.formats.genotypes import Genotypes, loci, within
from embryogui.genome.builds import CHROMOSOME_NUMBERS, Region
from embryogui.progress import Progress, thread_pool

MIN_MAPPING_QUALITY = 20
MIN_BASE_QUALITY = 13
BASES = np.frombuffer(b"ACGT", np.uint8)
_STEP = 500_000
_MOST_READS = 255
# Reads for each one that is no duplicate. From this many a site lies in an amplicon, whose reads all start alike.
_AMPLICON = 10
# The column of each ASCII code, and of each of BAM's codes; 4 is none.
_BASE_NUMBERS = np.full(256, 4, np.uint8)
_BASE_NUMBERS[BASES] = range(4)
_CODE_NUMBERS = _BASE_NUMBERS[list(BASE_LETTERS.encode())]


def read_alignments(
    paths: Sequence[Path],
    regions: Sequence[Region],
    sites: Genotypes | None = None,
    fasta: Path | None = None,
    progress: Progress | None = None,
) -> Genotypes:
    """Reads at the given sites, or else wherever the family shows two alleles.

    Sites found here have the family's commoner base as ``ref``, which need not be the genome's.
    """
    progress = progress or Progress()
    steps = [
        Region(chrom, at, min(at + _STEP - 1, end))
        for chrom, start, end in regions
        for at in range(start, end + 1, _STEP)
    ]
    parts = [Genotypes.empty(len(paths))]
    with ExitStack() as stack:
        files = [stack.enter_context(open_alignments(path, fasta)) for path in paths]
        pool = stack.enter_context(thread_pool(min(4, os.cpu_count() or 1), "embryogui-reads"))
        for number, step in enumerate(steps):
            progress.step(number / len(steps))
            known = sites.sites(within(sites.locus, [step])) if sites is not None else None
            if known is None or len(known):
                counts = np.array(list(pool.map(partial(pile_up, region=step, progress=progress), files)))
                parts.append(_at_sites(counts, step, known))
    return Genotypes.joined(parts)


def _at_sites(counts: NDArray[np.uint8], region: Region, known: Genotypes | None) -> Genotypes:
    """``counts`` is [sample, position, base]."""
    if known is None:
        at, ref, alt = _find_sites(counts)
        locus = loci(CHROMOSOME_NUMBERS[region.chrom], at + region.start)
        known = Genotypes.empty(0, locus, BASES[ref], BASES[alt])
    found = Genotypes.empty(len(counts), known.locus, known.ref, known.alt)
    for reads, bases in ((found.ref_reads, known.ref), (found.alt_reads, known.alt)):
        real = _BASE_NUMBERS[bases] < 4
        reads[:, real] = counts[:, known.position[real] - region.start, _BASE_NUMBERS[bases[real]]]
    return found


def pile_up(
    file: Alignments, region: Region, progress: Progress, duplicates: bool = False
) -> NDArray[np.uint8]:
    """[position, base]: the molecules that have A, C, G and T at each position of a region.

    Deep counts are scaled down at the end. The first reads alone may all be of one haplotype, as an indel or a
    clip moves the start of its reads. Duplicates count only in an amplicon, unless ``duplicates`` asks for all.
    """
    counts = np.zeros((region.end - region.start + 1, 2, 4), np.uint32)
    for batch in file.reads(region, progress):
        reads = batch.passing(NOT_PRIMARY, MIN_MAPPING_QUALITY)
        if not _count(reads.data, reads.table, region.start - 1, counts):
            raise InputError(
                f"{file.path.name} has “=” in place of the bases that match the reference. "
                "Use the file as it was before “samtools calmd -e”."
            )
    return _in_bytes(counts, 1 if duplicates else _AMPLICON)


@compiled()
def _in_bytes(counts: NDArray[np.uint32], amplicon: int) -> NDArray[np.uint8]:
    """``counts`` is [position, whether a duplicate, base]."""
    scaled = np.zeros((len(counts), 4), np.uint8)
    for at in range(len(counts)):
        firsts = repeats = 0
        for base in range(4):
            firsts += counts[at, 0, base]
            repeats += counts[at, 1, base]
        with_repeats = firsts + repeats >= amplicon * max(firsts, 1)
        depth = max(firsts + repeats if with_repeats else firsts, _MOST_READS)
        for base in range(4):
            reads = counts[at, 0, base] + (counts[at, 1, base] if with_repeats else 0)
            scaled[at, base] = reads * _MOST_READS // depth
    return scaled


@compiled()
def _count(data: NDArray[np.uint8], table: NDArray[Any], origin: int, counts: NDArray[np.uint32]) -> bool:
    """Add these reads to the counts, which start at the 0-based ``origin``. False if a base is left out as “=”."""
    for read in table:
        if not read.length:
            continue
        stop, duplicate = len(counts), 1 if read.flag & Flag.DUPLICATE.value else 0
        # Where mates overlap they are one molecule, so the first stops where the second starts.
        paired = read.flag & Flag.PAIRED.value and not read.flag & Flag.MATE_UNMAPPED.value
        first = read.start < read.mate_start or (
            read.start == read.mate_start and read.flag & Flag.SECOND.value
        )
        if paired and first and read.mate_contig == read.contig:
            stop = min(stop, read.mate_start - origin)
        qualities_at = read.bases_at + (read.length + 1) // 2
        at, offset = read.start - origin, 0
        for number in range(read.operations):
            operation = uint32(data, read.cigar_at + 4 * number) & 15
            length = uint32(data, read.cigar_at + 4 * number) >> 4
            if operation in ALIGNED:
                for step in range(max(0, -at), min(length, stop - at)):
                    base, site = offset + step, at + step
                    code = data[read.bases_at + (base >> 1)] >> (0 if base & 1 else 4) & 15
                    if code == 0:
                        return False
                    if _CODE_NUMBERS[code] < 4 and data[qualities_at + base] >= MIN_BASE_QUALITY:
                        counts[site, duplicate, _CODE_NUMBERS[code]] += 1
            if operation in ON_REFERENCE:
                at += length
            if operation in IN_READ:
                offset += length
    return True


@compiled()
def _find_sites(counts: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Offsets with their two bases. A base needs three reads in samples where it is a fifth of the reads."""
    support = np.zeros((counts.shape[1], 4), np.int32)
    for sample in counts:
        for at in range(len(sample)):
            depth = sample[at, 0] + sample[at, 1] + sample[at, 2] + sample[at, 3]
            for base in range(4):
                if 5 * sample[at, base] >= depth:
                    support[at, base] += sample[at, base]
    found, count = np.empty((3, len(support)), np.int64), 0
    for at in range(len(support)):
        first, second = (0, 1) if support[at, 0] >= support[at, 1] else (1, 0)
        for base in range(2, 4):
            if support[at, base] > support[at, first]:
                first, second = base, first
            elif support[at, base] > support[at, second]:
                second = base
        if support[at, second] >= 3:
            found[0, count], found[1, count], found[2, count] = at, first, second
            count += 1
    return found[:, :count]
