"""Masking the bins that cannot be trusted, and merging the others to about 1 Mb."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import CHROMOSOMES
from embryogui.case.samples import Build
from embryogui.depth.counts import Counts
from embryogui.formats.genotypes import loci, within
from embryogui.genome.bands import chromosome_bands
from embryogui.genome.builds import LENGTHS, MB, PSEUDOAUTOSOMAL, Region, X, Y

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
# Wider than any amplicon, or set of them around one variant.
_AMPLICON_REACH = 50_000
# Duplicated sequence, where reads map poorly, reaches this far from centromeres and heterochromatin.
_FLANK = 7 * MB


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
    holding = np.searchsorted(np.sort(coarse)[::-1].cumsum(), 0.9 * reads.sum()) + 1
    return bool(holding <= min(60, reads.sum() / 10))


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
    dead = (pooled < 0.08 * usual) & (chrom < Y) & (usual >= 12)
    dead |= (counts.mappability < 0.9) | (size < 0.3)
    if counts.gc_source in ("the table", "the FASTA"):
        dead |= ~(counts.gc > 0.2)
    repetitive = within((first + last) // 2, heterochromatin(build))
    listed = (end - start)[
        repetitive & (chrom < Y) & ~dead & ((pooled > 0.08 * usual) | (usual < 12) & (pooled > 0))
    ].sum()
    repeats = listed < 0.7 * sum(r.end - r.start for r in heterochromatin(build) if r.chrom != "Y")
    masked = [Region(c, max(1, at - _AMPLICON_REACH), at + _AMPLICON_REACH) for c, at in amplicons]
    masked += [Region(c, *span) for c, spans in PSEUDOAUTOSOMAL[build].items() for span in spans]
    keep = ~dead & ~within(first, masked, last) & ~(repetitive & repeats) & (pooled < 6 * usual + 20)

    step = max(1, round(MB / width))
    place = np.arange(len(chrom)) - np.searchsorted(chrom, chrom)
    # Bins are merged by their count, and never across a gap in the table.
    opens = np.flatnonzero((place % step == 0) | (start - np.roll(end, 1) > MB))

    def merged(values: Any) -> Any:
        return np.add.reduceat(np.where(keep, values, 0), opens, axis=-1)

    exposure = merged(size) / step
    depth = merged(counts.reads) / np.maximum(exposure, 1e-9)
    gc_weight = np.isfinite(counts.gc) * np.where(counts.gc_source == "the reads", pooled, 1.0)
    gc = merged(np.nan_to_num(counts.gc) * gc_weight) / np.maximum(merged(gc_weight), 1e-9)
    chrom, start, end = chrom[opens], start[opens], np.maximum.reduceat(end, opens)
    scale = np.median(depth[sound][:, chrom < X], axis=1, keepdims=True)
    level = np.quantile(depth[sound] / np.maximum(scale, 1e-9), 0.75, axis=0)
    alive = (exposure >= 0.4) & ((level > np.where(chrom == X, 0.1, 0.2)) | (chrom == Y))
    if repeats:
        typical = np.array(
            [np.median(level[own]) if (own := alive & (chrom == n)).any() else 0 for n in range(25)]
        )
        beside = within(loci(chrom, (start + end) // 2), heterochromatin(build, _FLANK)) & (chrom < Y)
        alive &= ~beside | (level > 0.8 * typical[chrom])
    gc = np.where(gc > 0, gc, 0.41)[alive]
    return Bins(
        build,
        chrom[alive],
        start[alive],
        end[alive],
        depth[:, alive],
        gc if counts.gc_source and len(gc) and gc.std() > 0.012 else None,
        bool(repeats),
        find_holes(chrom[alive], start[alive], end[alive], build),
    )


def find_holes(chrom: Any, start: Any, end: Any, build: Build) -> tuple[Region, ...]:
    holes, expected = [], heterochromatin(build, _FLANK)
    for number, name in enumerate(CHROMOSOMES[:X], 1):
        own = chrom == number
        if number == X and not own.any():
            continue
        lows, highs = np.append(0, end[own]), np.append(start[own], LENGTHS[build][name])
        for low, high in zip(lows[highs - lows >= 9 * MB], highs[highs - lows >= 9 * MB], strict=True):
            if (~within(loci(number, np.arange(low + MB // 2, high, MB)), expected)).sum() >= 9:
                holes.append(Region(name, int(low) + 1, int(high)))
    return tuple(holes)
