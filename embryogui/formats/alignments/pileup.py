"""Reading BAM and CRAM: counting bases, and finding the family's SNPs with no variant caller."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import chromosome_name
from embryogui.compiled import compiled
from embryogui.errors import InputError
from embryogui.formats.genotypes import MAX_READS, Genotypes, Target, loci, within
from embryogui.formats.htslib import open_alignments
from embryogui.genome.builds import CHROMOSOME_NUMBERS, Region
from embryogui.progress import Progress

MIN_MAPPING_QUALITY = 20
MIN_BASE_QUALITY = 13
# Unmapped, secondary, failed, duplicate or supplementary.
_SKIPPED, _DUPLICATE = 0xF04, 0x400
_STEP = 500_000
_BATCH = 20_000
_BASES = np.frombuffer(b"ACGT", np.uint8)
_BASE_NUMBERS = np.full(256, 4, np.uint8)
_BASE_NUMBERS[_BASES] = range(4)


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
    for number, step in enumerate(steps):
        known = sites.sites(within(sites.locus, [step])) if sites is not None else None
        if known is not None and not len(known):
            continue
        counts = np.zeros((len(paths), step.end - step.start + 1, 4), np.uint8)
        for row, path in enumerate(paths):
            progress.step((number + row / len(paths)) / len(steps))
            with open_alignments(path, fasta) as file:
                _pile_up(_fetch(file, path, step), step, counts[row], progress)
        if known is None:
            at, ref, alt = _find_sites(counts)
            known = Genotypes.empty(
                0, loci(CHROMOSOME_NUMBERS[step.chrom], at + step.start), _BASES[ref], _BASES[alt]
            )
        found = Genotypes.empty(len(paths), known.locus, known.ref, known.alt)
        for reads, bases in ((found.ref_reads, known.ref), (found.alt_reads, known.alt)):
            real = _BASE_NUMBERS[bases] < 4
            reads[:, real] = counts[:, known.position[real] - step.start, _BASE_NUMBERS[bases[real]]]
        parts.append(found)
    return Genotypes.joined(parts)


def target_reads(path: Path, target: Target, fasta: Path | None = None) -> tuple[int, int]:
    """Reads without and with a variant. Duplicates count here, as an amplicon's reads all look like them."""
    change, counts = len(target.alt) - len(target.ref), [0, 0]
    first = target.position - 1
    with open_alignments(path, fasta) as file:
        for read in _fetch(file, path, Region(target.chrom, target.position, target.position)):
            if read.flag & _SKIPPED & ~_DUPLICATE or read.mapping_quality < MIN_MAPPING_QUALITY:
                continue
            if change:
                allele = _indel_allele(read, first, first + len(target.ref), change)
            else:
                offsets = {at: offset for offset, at in read.get_aligned_pairs(matches_only=True)}
                span = [offsets.get(first + step) for step in range(len(target.ref))]
                bases = "".join((read.query_sequence or "")[at : at + 1] for at in span if at is not None)
                allele = {target.ref: 0, target.alt: 1}.get(bases)
            if allele is not None:
                counts[allele] += 1
            if sum(counts) >= MAX_READS:
                break
    return counts[0], counts[1]


def _indel_allele(read: Any, start: int, end: int, change: int) -> int | None:
    """In a repeat an aligner may shift an indel, so any of the right length within 25 bp is the variant."""
    at, others = read.reference_start, False
    for operation, length in read.cigartuples:
        if operation in (1, 2) and start - 25 <= at <= end + 25:
            if (length if operation == 1 else -length) == change:
                return 1
            others = True
        at += length if operation in (0, 2, 3, 7, 8) else 0
    # A read shows a long indel as clipped ends, if at all, so its silence says nothing.
    spans = read.reference_start <= start - 15 and at >= end + 15 and abs(change) <= 20
    return 0 if spans and not others else None


def _fetch(file: Any, path: Path, region: Region) -> Any:
    if not file.has_index():
        raise InputError(f"{path.name} has no index. Put its .bai, .csi or .crai file in the same folder.")
    name = next((name for name in file.references if chromosome_name(name) == region.chrom), None)
    return file.fetch(name, region.start - 1, region.end) if name else ()


def _pile_up(reads: Any, region: Region, counts: NDArray[np.uint8], progress: Progress) -> None:
    batch: list[tuple[int, int, str, str, Any]] = []

    def flush() -> None:
        progress.check()
        starts, stops, cigars, sequences, qualities = zip(*batch, strict=True)
        _count(
            np.array([starts, stops]) - (region.start - 1),
            np.frombuffer(f"{' '.join(cigars)} ".encode(), np.uint8),
            _BASE_NUMBERS[np.frombuffer("".join(sequences).encode(), np.uint8)],
            np.frombuffer(b"".join(qualities), np.uint8),
            counts,
        )
        batch.clear()

    for read in reads:
        flag = read.flag
        if (
            flag & _SKIPPED
            or read.mapping_quality < MIN_MAPPING_QUALITY
            or not (bases := read.query_sequence)
        ):
            continue
        start, stop = read.reference_start, region.end
        # Where mates overlap they are one molecule, so the first stops where the second starts.
        if flag & 2 and (start < (mate := read.next_reference_start) or (start == mate and flag & 0x80)):
            stop = mate
        batch.append((start, stop, read.cigarstring, bases, read.query_qualities or b"\x1e" * len(bases)))
        if len(batch) == _BATCH:
            flush()
    if batch:
        flush()


@compiled()
def _count(
    spans: NDArray[np.int64],
    cigars: NDArray[np.uint8],
    bases: NDArray[np.uint8],
    qualities: NDArray[np.uint8],
    counts: NDArray[np.uint8],
) -> None:
    read, base, length, at = 0, 0, 0, spans[0, 0]
    for symbol in cigars:
        if 48 <= symbol <= 57:
            length = length * 10 + symbol - 48
            continue
        if symbol == 32:
            read += 1
            at = spans[0, min(read, spans.shape[1] - 1)]
        elif symbol == 77 or symbol == 61 or symbol == 88:  # M, = or X
            stop = min(length, len(counts) - at, spans[1, read] - at, len(bases) - base)
            for step in range(max(0, -at), stop):
                if bases[base + step] < 4 and qualities[base + step] >= MIN_BASE_QUALITY:
                    site = at + step
                    # Counting stops for all four bases at once, which keeps their ratio.
                    if counts[site, 0] + counts[site, 1] + counts[site, 2] + counts[site, 3] < 255:
                        counts[site, bases[base + step]] += 1
            at, base = at + length, base + length
        elif symbol == 73 or symbol == 83:  # I or S
            base += length
        elif symbol == 68 or symbol == 78:  # D or N
            at += length
        length = 0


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
