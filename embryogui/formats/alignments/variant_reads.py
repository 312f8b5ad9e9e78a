"""Counting the reads that show a tested variant. ``genome.alleles`` decides what each one shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from embryogui.formats.alignments import records
from embryogui.formats.alignments.opening import Alignments, open_alignments
from embryogui.formats.alignments.pileup import BASES, MIN_BASE_QUALITY, MIN_MAPPING_QUALITY, pile_up
from embryogui.formats.alignments.realigning import Realigner
from embryogui.formats.alignments.records import NOT_PRIMARY, Flag, Read
from embryogui.formats.fasta import open_fasta
from embryogui.formats.genotypes import MAX_READS, Target
from embryogui.genome.alleles import REPEAT_REACH, Change, Context, Shows, footprint, read_shows, trimmed
from embryogui.genome.builds import Region
from embryogui.progress import Progress

# bp. Near a read's end an aligner shows an indel as mismatches or a clip, so a read must reach this far past it.
INDEL_MARGIN = 10
# bp. This much of a read on each side of the variant's repeat is compared with the reference.
COMPARED = 30
# bp. Aligners often clip the reads of a longer indel, so their lack says nothing.
LONGEST_ALIGNED_INDEL = 20
# Of the reads at a place, this share may well be one of the sample's two alleles, and that one only errors.
ALLELE_SHARE = 0.2
ERROR_SHARE = 0.05

_Cigar = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class _Genome:
    """The reference's bases from the 1-based position ``start``."""

    start: int
    bases: str

    def fetch(self, first: int, last: int) -> str:
        before = "N" * max(0, min(self.start, last + 1) - first)
        inside = self.bases[max(0, first - self.start) : max(0, last + 1 - self.start)]
        return (before + inside).ljust(last + 1 - first, "N")


def target_reads(
    path: Path, target: Target, fasta: Path | None = None, progress: Progress | None = None
) -> tuple[int, int]:
    """Molecules without and with a variant; none of either where the reads would mislead."""
    found = molecules_at(path, target, fasta, progress)
    without, carrying = found[Shows.REFERENCE], found[Shows.VARIANT]
    total = found.total()
    if found[Shows.CANNOT_TELL] > ALLELE_SHARE * total:
        return 0, 0
    if abs(len(target.alt) - len(target.ref)) > LONGEST_ALIGNED_INDEL and carrying < ALLELE_SHARE * total:
        return 0, 0
    # A third allele is neither. But beside the variant it is the other haplotype, so this is no homozygote.
    if carrying > without and found[Shows.OTHER] >= ERROR_SHARE * total:
        without += found[Shows.OTHER]
    depth = max(without + carrying, MAX_READS)
    return without * MAX_READS // depth, carrying * MAX_READS // depth


def molecules_at(
    path: Path, target: Target, fasta: Path | None = None, progress: Progress | None = None
) -> Counter[Shows]:
    """What the molecules that span a variant show. Duplicates count, as an amplicon's reads all look like them."""
    progress = progress or Progress()
    variant = Change(target.position, target.ref, target.alt)
    with open_alignments(path, fasta) as file:
        genome = _genome(file, target, fasta, progress)
        judge = _Judge(variant, genome)
        molecules: dict[bytes | int, set[Shows]] = {}
        for number, read in enumerate(_reads(file, Region(target.chrom, judge.first, judge.after), progress)):
            if (shown := judge.shown_by(read)) is not None:
                molecules.setdefault(read.name if read.flag & Flag.PAIRED else number, set()).add(shown)
    # Mates are one molecule, which says nothing if they disagree.
    return Counter(shown.pop() for shown in molecules.values() if len(shown) == 1)


def _reads(file: Alignments, region: Region, progress: Progress) -> Iterator[Read]:
    for batch in file.reads(region, progress):
        reads = batch.passing(NOT_PRIMARY, MIN_MAPPING_QUALITY)
        yield from map(reads.read, np.flatnonzero(reads.table["length"]).tolist())


def _genome(file: Alignments, target: Target, fasta: Path | None, progress: Progress) -> _Genome:
    """With no FASTA, the commonest base of the sample's own reads stands in for the reference's."""
    reach = REPEAT_REACH + COMPARED + len(target.alt)
    region = Region(target.chrom, max(1, target.position - reach), target.position + len(target.ref) + reach)
    counts = pile_up(file, region, progress, duplicates=True)
    letters = np.where(counts.any(axis=1), BASES[counts.argmax(axis=1)], ord("N")).astype(np.uint8)
    if fasta:
        reference = open_fasta(fasta, file.header.build(file.path), progress)
        known = reference.bases(region.chrom, np.arange(region.start, region.end + 1))
        letters = np.where(np.isin(known, BASES), known, letters)
    bases, at = letters.tobytes().decode(), target.position - region.start
    return _Genome(region.start, bases[:at] + target.ref + bases[at + len(target.ref) :])


def _offset(read: Read, position: int) -> int:
    """Where in the read's bases a 1-based position is, or else the nearest end of its aligned part."""
    at, offset, aligned_to = read.start + 1, 0, 0
    for operation, length in read.cigar:
        if operation in records.ON_REFERENCE:
            if position < at + length:
                return offset + (max(position - at, 0) if operation in records.ALIGNED else 0)
            at += length
        if operation in records.IN_READ:
            offset += length
        if operation in records.ALIGNED:
            aligned_to = offset
    return aligned_to


class _Judge:
    """``first`` is the first position that any spelling of the variant touches, and ``after`` the first past them."""

    def __init__(self, variant: Change, genome: _Genome) -> None:
        self._variant, self._genome = trimmed(variant), genome
        self.first, self.after = footprint(variant, Context([variant], genome.fetch))
        self._margin = INDEL_MARGIN if variant.growth else 0
        reach = COMPARED + len(variant.alt) + len(variant.ref)
        realigner = Realigner(self._variant, genome.fetch, self.first - reach, self.after + reach)
        # Most reads of an amplicon are alike.
        self._reviewed = cache(realigner.reviewed)
        self._shows = cache(
            lambda start, bases, cigar: read_shows(start, bases, cigar, variant, genome.fetch)
        )

    def shown_by(self, read: Read) -> Shows | None:
        """None for a read that does not span the variant, or whose bases there are poor."""
        end = read.start + sum(
            length for operation, length in read.cigar if operation in records.ON_REFERENCE
        )
        if read.start + 1 > self.first - self._margin or end + 1 < self.after + self._margin:
            return self._inside_a_long_deletion(read, end)
        part = self._compared_part(read)
        return self._reviewed(self._own_bases(read), self._shows(*part)) if part else None

    def _own_bases(self, read: Read) -> str:
        """Those of the compared part as they were read, with N for a poor one."""
        start, stop = _offset(read, self.first - COMPARED), _offset(read, self.after + COMPARED)
        bases, qualities = read.bases[start:stop], read.qualities[start:stop]
        return "".join(
            base if quality >= MIN_BASE_QUALITY else "N"
            for base, quality in zip(bases, qualities, strict=True)
        )

    def _inside_a_long_deletion(self, read: Read, end: int) -> Shows | None:
        """No read spans what a long deletion takes away. One that runs on into it lacks the deletion."""
        if -self._variant.growth <= LONGEST_ALIGNED_INDEL or read.start + 1 > self.first - self._margin:
            return None
        repeat = self.after - self.first - len(self._variant.ref)
        ungapped = all(operation not in (records.DELETION, records.SKIP) for operation, _ in read.cigar)
        return Shows.REFERENCE if ungapped and end >= self.first + repeat + self._margin else None

    def _compared_part(self, read: Read) -> tuple[int, str, _Cigar] | None:
        """Its 1-based start, its bases and its CIGAR."""
        low, high = max(self.first - COMPARED, read.start + 1), self.after + COMPARED
        at, offset = read.start + 1, 0
        bases, cigar = "", []
        for operation, length in read.cigar:
            if at >= high:
                break
            if operation == records.INSERTION and at > low:
                bases += read.bases[offset : offset + length]
                cigar.append((operation, length))
            elif operation in records.ON_REFERENCE:
                first, after = max(at, low), min(at + length, high)
                if first < after:
                    cigar.append((operation, after - first))
                    if operation == records.SKIP:
                        return None
                    if operation in records.ALIGNED:
                        if (sound := self._sound_bases(read, offset + first - at, first, after)) is None:
                            return None
                        bases += sound
                at += length
            if operation in records.IN_READ:
                offset += length
        return low, bases, tuple(cigar)

    def _sound_bases(self, read: Read, offset: int, first: int, after: int) -> str | None:
        """A poor base is taken for the reference's, unless it is one that the variant changes.

        A plain insertion or deletion shows as a gap, so there a misread base or a SNP in the repeat is passed over.
        """
        if not self._variant.ref or not self._variant.alt:
            return self._genome.fetch(first, after - 1)
        bases = read.bases[offset : offset + after - first]
        qualities = read.qualities[offset : offset + after - first]
        if min(qualities) >= MIN_BASE_QUALITY and not bases.strip("ACGT"):
            return bases
        sound = ""
        for at, base, quality in zip(range(first, after), bases, qualities, strict=True):
            if quality >= MIN_BASE_QUALITY and base in "ACGT":
                sound += base
            elif self.first <= at < self.after:
                return None
            else:
                sound += self._genome.fetch(at, at)
        return sound
