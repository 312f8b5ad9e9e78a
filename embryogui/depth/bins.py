"""The bins of about 1 Mb in which copy number is measured."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import CHROMOSOMES
from embryogui.case.samples import Build
from embryogui.depth.counts import GcSource
from embryogui.genome.builds import LENGTHS, MB, Region, X

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Bins:
    """The usable bins. ``depth`` is [sample, bin], in reads per whole bin; ``gc`` and ``mappability`` are shares.

    ``repeats`` says that the data shows the genome's repeats as gaps, as real alignments do; mapping then
    shifts whole chromosomes a little. ``holes`` are long stretches of euchromatin with no usable bin,
    and ``empty`` has the shorter ones where bins that should have reads have none.
    """

    build: Build
    chrom: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    depth: Floats
    gc: Floats
    gc_source: GcSource
    mappability: Floats
    repeats: bool = False
    holes: tuple[Region, ...] = ()
    empty: tuple[Region, ...] = ()

    @cached_property
    def slices(self) -> dict[int, slice]:
        """The bins of each chromosome that has at least two."""
        edges = np.searchsorted(self.chrom, np.arange(1, 26)).tolist()
        return {n: slice(edges[n - 1], edges[n]) for n in range(1, 25) if edges[n] - edges[n - 1] > 1}

    @cached_property
    def autosomal(self) -> Flags:
        return np.asarray(self.chrom < X)

    @cached_property
    def width(self) -> float:
        """In Mb."""
        return float(np.median(self.end - self.start)) / MB

    def apart(self, along: Callable[[Floats], Floats], values: Floats) -> Floats:
        """Apply a filter to the autosomes and to the rest in turn, so that no autosome's figure follows the sex."""
        parts = np.split(values, [int(self.autosomal.sum())])
        return np.concatenate([along(part) for part in parts if len(part)])

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """The bases of these bins, reaching to the telomere or halfway across any masked bins beside them."""
        number = int(self.chrom[first])
        own, length = self.slices[number], LENGTHS[self.build][CHROMOSOMES[number - 1]]
        start = 0 if first == own.start else (self.start[first] + self.end[first - 1]) // 2
        end = length if stop == own.stop else (self.start[stop] + self.end[stop - 1]) // 2
        return int(start) + 1, int(end)
