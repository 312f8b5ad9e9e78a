"""Where a breakpoint may lie: first by its band, then by the embryos' depth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from embryogui.case import Build
from embryogui.depth import Floats
from embryogui.genome import CENTROMERES, LENGTHS, Region, band_at, band_span
from embryogui.iscn import Breakpoint, Rearrangement
from embryogui_plugins.rearrangement import parameters


@dataclass(frozen=True)
class Place:
    """``chances`` go by the ``positions``. ``region`` is the chromosome, or its part of an inverted one."""

    region: Region
    positions: NDArray[np.int64]
    chances: Floats

    def quantiles(self, shares: ArrayLike) -> NDArray[np.int64]:
        found = np.searchsorted(self.chances.cumsum(), np.asarray(shares))
        return np.asarray(self.positions[np.minimum(found, len(self.positions) - 1)])

    @property
    def middle(self) -> int:
        return int(self.quantiles(0.5))

    @property
    def interval(self) -> tuple[int, int]:
        low, high = self.quantiles([parameters.INTERVAL_TAIL, 1 - parameters.INTERVAL_TAIL]).tolist()
        half_step = parameters.STEP // 2
        return max(low - half_step, self.region.start), min(high + half_step, self.region.end)


def places_of(rearrangement: Rearrangement, build: Build) -> list[Place]:
    first, second = rearrangement.breakpoints
    regions = [Region(point.chrom, 1, LENGTHS[build][point.chrom]) for point in (first, second)]
    if rearrangement.kind == "robertsonian":
        arms = [np.array([CENTROMERES[build][region.chrom][1]]) for region in regions]
        return [Place(region, arm, np.ones(1)) for region, arm in zip(regions, arms, strict=True)]
    if rearrangement.kind != "reciprocal":
        between = (first.span(build)[1] + second.span(build)[0]) // 2
        regions = [regions[0]._replace(end=between), regions[1]._replace(start=between + 1)]
    return [_by_band(first, regions[0], build), _by_band(second, regions[1], build)]


def _by_band(point: Breakpoint, region: Region, build: Build) -> Place:
    start, end = point.span(build)

    def neighbour(position: int) -> tuple[int, int]:
        """The band at the karyotype's own resolution."""
        name = band_at(point.chrom, position, build)[: len(point.band)]
        return band_span(point.chrom, name, build)

    low, high = max(neighbour(start - 1)[0], region.start), min(neighbour(end + 1)[1], region.end)
    positions = np.arange(low + parameters.STEP // 2, high, parameters.STEP)
    inside = (positions >= start) & (positions <= end)
    beside = parameters.IN_A_NEIGHBOURING_BAND
    chances = np.where(inside, (1 - beside) / max(inside.sum(), 1), beside / max((~inside).sum(), 1))
    return Place(region, positions, chances / chances.sum())
