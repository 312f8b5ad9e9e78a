"""Samples' reads or calls at biallelic sites: what every reader gives and the inheritance model takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.genome.builds import CHROMOSOME_NUMBERS, Region

NO_CALL = -1
# The sample's array has no probe there.
NO_PROBE = -2
# A file of variants alone does not list the site: the sample is reference there, or was not read.
UNLISTED = 3
MAX_READS = 30_000


class Target(NamedTuple):
    """A variant whose own reads are wanted. It may be an indel."""

    chrom: str
    position: int
    ref: str
    alt: str


def loci(chrom: Any, position: Any) -> NDArray[np.int64]:
    """One sortable number for a chromosome's number and a position."""
    return np.asarray((np.asarray(chrom, np.int64) << 32) + position)


def within(locus: NDArray[np.int64], regions: Sequence[Region], ends: Any = None) -> NDArray[np.bool_]:
    """Which loci (or spans from them to the loci ``ends``) touch any of the regions."""
    inside = np.zeros(len(locus), bool)
    ends = locus if ends is None else ends
    lowest, highest = locus.min(initial=1 << 62), ends.max(initial=0)
    for chrom, start, end in regions:
        first, last = ((CHROMOSOME_NUMBERS[chrom] << 32) + at for at in (start, end))
        if first <= highest and lowest <= last:
            inside |= (ends >= first) & (locus <= last)
    return inside


@dataclass(frozen=True)
class Genotypes:
    """``locus`` is sorted. ``ref`` and ``alt`` are ASCII codes; on an array they may be A and B.

    The rest is [sample, site]. A sample has reads, or else a ``call``: its copies of ALT (a haploid ALT is
    2), ``NO_CALL``, ``NO_PROBE`` or ``UNLISTED``. ``phase`` is 1 or 2 where a phased file has ALT on that
    haplotype alone. It holds only among a sample's sites of one chromosome and ``phase_set``, which is 0 where
    the file names none.
    """

    locus: NDArray[np.int64]
    ref: NDArray[np.uint8]
    alt: NDArray[np.uint8]
    ref_reads: NDArray[np.int16]
    alt_reads: NDArray[np.int16]
    call: NDArray[np.int8]
    phase: NDArray[np.int8]
    phase_set: NDArray[np.int32]

    @classmethod
    def empty(cls, samples: int, locus: Any = (), ref: Any = 0, alt: Any = 0) -> Genotypes:
        """No data yet at these sites."""
        shape = samples, len(locus)
        return cls(
            np.asarray(locus, np.int64),
            np.full(len(locus), ref, np.uint8),
            np.full(len(locus), alt, np.uint8),
            np.zeros(shape, np.int16),
            np.zeros(shape, np.int16),
            np.full(shape, NO_CALL, np.int8),
            np.zeros(shape, np.int8),
            np.zeros(shape, np.int32),
        )

    @classmethod
    def in_turn(cls, parts: Sequence[Genotypes]) -> Genotypes:
        """The same samples' sites from several parts, one after another and not yet sorted."""
        return cls(
            *(np.concatenate(arrays, axis=-1) for arrays in zip(*(p.arrays for p in parts), strict=True))
        )

    @classmethod
    def joined(cls, parts: Sequence[Genotypes]) -> Genotypes:
        """The same samples' sites from several parts, sorted. Of two at one locus, the first stays."""
        whole = cls.in_turn(parts)
        return whole.sites(np.unique(whole.locus, return_index=True)[1])

    def __len__(self) -> int:
        return len(self.locus)

    @property
    def arrays(self) -> tuple[NDArray[Any], ...]:
        return self.locus, self.ref, self.alt, *self.data

    @property
    def data(self) -> tuple[NDArray[Any], ...]:
        return self.ref_reads, self.alt_reads, self.call, self.phase, self.phase_set

    @property
    def chrom(self) -> NDArray[np.int64]:
        return self.locus >> 32

    @property
    def position(self) -> NDArray[np.int64]:
        return self.locus & 0xFFFFFFFF

    @property
    def depth(self) -> NDArray[np.int32]:
        return np.asarray(self.ref_reads.astype(np.int32) + self.alt_reads)

    @property
    def observed(self) -> NDArray[np.bool_]:
        return np.asarray((self.depth > 0) | ((self.call >= 0) & (self.call != UNLISTED)))

    def sites(self, which: Any) -> Genotypes:
        return Genotypes(*(np.ascontiguousarray(array[..., which]) for array in self.arrays))

    def samples(self, which: Any) -> Genotypes:
        return Genotypes(self.locus, self.ref, self.alt, *(array[which] for array in self.data))

    def put(self, rows: Sequence[int], sites: Any, source: Genotypes) -> None:
        """Copy all of ``source`` into these samples at these sites."""
        for mine, theirs in zip(self.data, source.data, strict=True):
            for row, values in zip(rows, theirs, strict=True):
                mine[row, sites] = values

    def spread(self, rows: Sequence[int], count: int) -> Genotypes:
        """As these rows among ``count``, of which the others have no data."""
        whole = Genotypes.empty(count, self.locus, self.ref, self.alt)
        whole.put(rows, slice(None), self)
        return whole

    def simple_calls(self) -> NDArray[np.int8]:
        """Copies of ALT by a plain threshold on reads, for counting and display; NO_CALL with no data."""
        depth = self.depth
        copies = (self.alt_reads > 0.12 * depth).astype(np.int8) + (self.alt_reads >= 0.88 * depth)
        return np.where(depth > 0, copies, np.maximum(self.call, NO_CALL) * (self.call != UNLISTED)).astype(
            np.int8
        )

    def sure_calls(self, depth: int = 10) -> NDArray[np.int8]:
        """The same, but NO_CALL where they rest on fewer reads than this."""
        reads = self.depth
        return np.where((reads > 0) & (reads < depth), NO_CALL, self.simple_calls()).astype(np.int8)
