"""Simulated sequencing runs with a known truth, for the demo, the self-check, tests and benchmarks.

GC content, mappability and gaps are the genome's own. The noise is not the caller's model: waves are smoothed
Gaussian noise, the GC curve is a bell of each sample's own centre and width, and counts are gamma-Poisson.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from embryogui.case.samples import Build
from embryogui.depth.bins import Floats
from embryogui.depth.counts import Counts, GcSource
from embryogui.genome.bins import content_of, even_bins
from embryogui.genome.builds import CHROMOSOME_NUMBERS, MB, X, Y

# The SD of a kit's own log bias in a 1 Mb bin, about that of three real cells, and the share of bins where it fails.
KIT_BIAS = 0.08
FAILED_BINS = 0.01


class Change(NamedTuple):
    chrom: str
    copies: float
    start: int = 0
    end: int = 300 * MB


class Biopsy(NamedTuple):
    """``roughness`` is the SD that amplification adds to a 1 Mb bin."""

    name: str
    male: bool = False
    changes: Sequence[Change] = ()
    reads: int = 500_000
    roughness: float = 0.09


def simulate_run(
    biopsies: Sequence[Biopsy], seed: int, build: Build = "GRCh37", width: int = MB, kit: int | None = None
) -> Counts:
    """Runs of one ``kit`` share their bias, as a panel of normals needs."""
    rng, fixed = np.random.default_rng([1, seed]), np.random.default_rng([2, seed if kit is None else kit])
    chrom, start, end = even_bins(build, width)
    size, finer = len(chrom), (MB / width) ** 0.5

    def waves(reach_mb: float) -> Floats:
        kernel = np.exp(-0.5 * (np.arange(-4 * reach_mb * MB, 4 * reach_mb * MB, width) / reach_mb / MB) ** 2)
        values = np.convolve(rng.normal(size=size), kernel, "same")
        return np.asarray(values / values.std())

    content = content_of(chrom, start, end, build)
    gc = np.nan_to_num(content.gc, nan=0.41)
    bias = content.mappability * (end - start) / width * fixed.lognormal(0, KIT_BIAS * finer, size)
    bias *= fixed.lognormal(0, content.blacklisted) * (fixed.random(size) > FAILED_BINS)
    reads = []
    for biopsy in biopsies:
        copies = np.select([chrom == X, chrom == Y], [2.0 - biopsy.male, max(biopsy.male, 0.02)], 2.0)
        for change in biopsy.changes:
            overlap = np.maximum(np.minimum(end, change.end) - np.maximum(start, change.start), 0)
            inside = (chrom == CHROMOSOME_NUMBERS[change.chrom]) * overlap / (end - start)
            copies += inside * (max(change.copies, 0.02) - copies)
        curve = rng.normal(2.3, 1.6) * (gc - 0.41) - rng.uniform(0, 22) * (gc - 0.41) ** 2
        shape = (biopsy.roughness * finer) ** -2
        mean = copies * bias * np.exp(curve + 0.035 * waves(2.5)) * rng.gamma(shape, 1 / shape, size)
        reads.append(rng.poisson(mean * biopsy.reads / mean.sum()))
    return Counts(
        samples=tuple(biopsy.name for biopsy in biopsies),
        chrom=chrom,
        start=start,
        end=end,
        reads=np.array(reads, float),
        gc=content.gc,
        mappability=np.ones(size),
        build=build,
        gc_source=GcSource.TABLE,
    )
