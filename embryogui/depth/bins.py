"""Masking the bins that cannot be trusted, and merging the others to about 1 Mb."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import CHROMOSOMES
from embryogui.case.samples import Build
from embryogui.depth.counts import Counts, GcSource
from embryogui.depth.parameters import (
    AMPLICON_REACH,
    COVERED_HETEROCHROMATIN,
    DEAD_BIN_SHARE,
    FEWEST_READS_TO_JUDGE_A_BIN,
    FLANK_BIN_SHARE,
    FLATTEST_GC,
    GENOME_GC,
    HETEROCHROMATIN_FLANK,
    HOLE_MB,
    LIVE_BIN_QUANTILE,
    LIVE_BIN_RATIO,
    LIVE_X_BIN_RATIO,
    LOWEST_GC,
    LOWEST_MAPPABILITY,
    SMALLEST_BIN,
    SMALLEST_MERGED_BIN,
    SPIKE_RATIO,
    SPIKE_READS,
    TARGETED_MB,
    TARGETED_READS_PER_MB,
    TARGETED_SHARE,
)
from embryogui.formats.genotypes import loci, within
from embryogui.genome.bands import chromosome_bands
from embryogui.genome.builds import LENGTHS, MB, PSEUDOAUTOSOMAL, Region, X, Y

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Bins:
    """The usable bins. ``depth`` is [sample, bin], in reads per whole bin; ``gc`` is None where unknown.

    ``repeats`` says that the data shows the genome's repeats as gaps, as real alignments do; mapping then
    shifts whole chromosomes a little. ``holes`` are stretches of 10 Mb of euchromatin with no usable bin.
    """

    build: Build
    chrom: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    depth: Floats
    gc: Floats | None = None
    repeats: bool = False
    holes: tuple[Region, ...] = ()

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


def heterochromatin(build: Build, flank: int = 0) -> list[Region]:
    return [
        Region(chrom, max(1, band.start - flank), band.end + flank)
        for chrom, own in chromosome_bands(build).items()
        for band in own
        if band.heterochromatin
    ]


def is_targeted(reads: Floats, counts: Counts) -> bool:
    """Whether nine tenths of a sample's reads lie in 2% of the genome, and not just because they are few."""
    coarse = np.bincount(counts.chrom * 300 + counts.start // MB, reads)
    holding = np.searchsorted(np.sort(coarse)[::-1].cumsum(), TARGETED_SHARE * reads.sum()) + 1
    return bool(holding <= min(TARGETED_MB, reads.sum() / TARGETED_READS_PER_MB))


def usable_bins(
    counts: Counts, build: Build, sound: Flags, amplicons: Sequence[tuple[str, int]] = ()
) -> Bins:
    """``sound`` marks the samples whose depth decides which bins are dead."""
    chrom, start, end = counts.chrom, counts.start, counts.end
    width = float(np.median(end - start))
    first, last = loci(chrom, start + 1), loci(chrom, end)
    size = np.minimum((end - start) / width, 1) * counts.mappability
    pooled = counts.reads[sound].sum(axis=0) / np.maximum(size, 1e-9)
    usual = float(np.median(pooled[chrom < X]))
    # Narrow bins of thin samples are empty by chance, and are judged once merged.
    thin = usual < FEWEST_READS_TO_JUDGE_A_BIN
    dead = (pooled < DEAD_BIN_SHARE * usual) & (chrom < Y) & (not thin)
    dead |= (counts.mappability < LOWEST_MAPPABILITY) | (size < SMALLEST_BIN)
    if counts.gc_source in (GcSource.TABLE, GcSource.FASTA):
        dead |= ~(counts.gc > LOWEST_GC)
    repetitive = within((first + last) // 2, heterochromatin(build))
    has_reads = pooled > (0 if thin else DEAD_BIN_SHARE * usual)
    listed = (end - start)[repetitive & (chrom < Y) & ~dead & has_reads].sum()
    repeats = listed < COVERED_HETEROCHROMATIN * sum(
        r.end - r.start for r in heterochromatin(build) if r.chrom != "Y"
    )
    masked = [Region(c, max(1, at - AMPLICON_REACH), at + AMPLICON_REACH) for c, at in amplicons]
    masked += [Region(c, *span) for c, spans in PSEUDOAUTOSOMAL[build].items() for span in spans]
    spiked = pooled >= SPIKE_RATIO * usual + SPIKE_READS
    keep = ~dead & ~within(first, masked, last) & ~(repetitive & repeats) & ~spiked

    step = max(1, round(MB / width))
    place = np.arange(len(chrom)) - np.searchsorted(chrom, chrom)
    # Bins are merged by their count, and never across a gap in the table.
    opens = np.flatnonzero((place % step == 0) | (start - np.roll(end, 1) > MB))

    def merged(values: Any) -> Any:
        return np.add.reduceat(np.where(keep, values, 0), opens, axis=-1)

    exposure = merged(size) / step
    depth = merged(counts.reads) / np.maximum(exposure, 1e-9)
    gc_weight = np.isfinite(counts.gc) * np.where(counts.gc_source is GcSource.READS, pooled, 1.0)
    gc = merged(np.nan_to_num(counts.gc) * gc_weight) / np.maximum(merged(gc_weight), 1e-9)
    chrom, start, end = chrom[opens], start[opens], np.maximum.reduceat(end, opens)
    scale = np.median(depth[sound][:, chrom < X], axis=1, keepdims=True)
    level = np.quantile(depth[sound] / np.maximum(scale, 1e-9), LIVE_BIN_QUANTILE, axis=0)
    covered = level > np.where(chrom == X, LIVE_X_BIN_RATIO, LIVE_BIN_RATIO)
    alive = (exposure >= SMALLEST_MERGED_BIN) & (covered | (chrom == Y))
    if repeats:
        typical = np.array(
            [np.median(level[own]) if (own := alive & (chrom == n)).any() else 0 for n in range(25)]
        )
        beside = within(loci(chrom, (start + end) // 2), heterochromatin(build, HETEROCHROMATIN_FLANK)) & (
            chrom < Y
        )
        alive &= ~beside | (level > FLANK_BIN_SHARE * typical[chrom])
    gc = np.where(gc > 0, gc, GENOME_GC)[alive]
    return Bins(
        build,
        chrom[alive],
        start[alive],
        end[alive],
        depth[:, alive],
        gc if counts.gc_source and len(gc) and gc.std() > FLATTEST_GC else None,
        bool(repeats),
        find_holes(chrom[alive], start[alive], end[alive], build),
    )


def find_holes(chrom: Any, start: Any, end: Any, build: Build) -> tuple[Region, ...]:
    holes, expected = [], heterochromatin(build, HETEROCHROMATIN_FLANK)
    for number, name in enumerate(CHROMOSOMES[:X], 1):
        own = chrom == number
        if number == X and not own.any():
            continue
        lows, highs = np.append(0, end[own]), np.append(start[own], LENGTHS[build][name])
        wide = highs - lows >= HOLE_MB * MB
        for low, high in zip(lows[wide], highs[wide], strict=True):
            if (~within(loci(number, np.arange(low + MB // 2, high, MB)), expected)).sum() >= HOLE_MB:
                holes.append(Region(name, int(low) + 1, int(high)))
    return tuple(holes)
