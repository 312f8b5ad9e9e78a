"""Which of a table's bins can be trusted, by the table itself and by what is known of the genome."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from embryogui.case.conditions import CHROMOSOMES
from embryogui.case.samples import Build
from embryogui.depth import parameters
from embryogui.depth.bins import Bins, Flags, Floats
from embryogui.depth.counts import Counts, GcSource
from embryogui.formats.genotypes import loci, within
from embryogui.genome.bands import chromosome_bands
from embryogui.genome.bins import content_of
from embryogui.genome.builds import LENGTHS, MB, PSEUDOAUTOSOMAL, Region, X, Y


class _Known(NamedTuple):
    """Of each bin of a table. ``repeats`` is as in ``Bins``."""

    gc: Floats
    gc_source: GcSource
    mappability: Floats
    masked: Flags
    repeats: bool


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
    holding = np.searchsorted(np.sort(coarse)[::-1].cumsum(), parameters.TARGETED_SHARE * reads.sum()) + 1
    return bool(holding <= min(parameters.TARGETED_MB, reads.sum() / parameters.TARGETED_READS_PER_MB))


def _known(counts: Counts, build: Build) -> _Known:
    """A table's own GC content and mappability come before the shipped ones.

    The shipped mask is left off only where there are reads in the assembly's gaps, as no alignment has.
    """
    shipped = content_of(counts.chrom, counts.start, counts.end, build)
    width = counts.end - counts.start
    depth = counts.reads.sum(axis=0) / width
    autosomal = counts.chrom < X
    in_gaps = depth[autosomal & (shipped.known == 0)]
    repeats = not len(in_gaps) or in_gaps.mean() < parameters.READS_IN_GAPS * depth[autosomal].mean()

    gc, source = counts.gc, counts.gc_source
    given = gc[np.isfinite(gc)]
    if not source or not len(given) or given.std() < parameters.FLATTEST_GC:
        gc, source = shipped.gc, GcSource.SHIPPED
    mappability = counts.mappability
    masked = np.zeros(len(gc), bool)
    if repeats:
        masked = shipped.blacklisted > parameters.MOST_BLACKLISTED
        if (mappability == 1).all():
            mappability = shipped.mappability
    if source is not GcSource.READS:
        masked |= ~(gc > parameters.LOWEST_GC)

    # A wide bin averages over repeats that a narrow one would single out, and to lose it costs more.
    wide = np.median(width) > parameters.WIDE_BIN
    lowest = np.full(len(gc), parameters.LOWEST_WIDE_MAPPABILITY if wide else parameters.LOWEST_MAPPABILITY)
    on_y = counts.chrom == Y
    # Wide bins of Y all hold repeats, and the best of them still tell whether it is there.
    best = np.sort(mappability[on_y & ~masked])[-parameters.FEWEST_Y_BINS :]
    lowest[on_y] = best.min(initial=parameters.LOWEST_Y_MAPPABILITY)
    return _Known(gc, source, mappability, masked | (mappability < lowest), bool(repeats))


def usable_bins(counts: Counts, build: Build, amplicons: Sequence[tuple[str, int]] = ()) -> Bins:
    """Those that can be trusted, merged to about 1 Mb. ``amplicons`` are chromosomes and positions to mask."""
    known = _known(counts, build)
    chrom, start, end = counts.chrom, counts.start, counts.end
    width = float(np.median(end - start))
    size = np.minimum((end - start) / width, 1) * known.mappability
    pooled = counts.reads.sum(axis=0) / np.maximum(size, 1e-9)
    usual = float(np.median(pooled[chrom < X]))
    # Narrow bins of thin samples are empty by chance, and are judged once merged.
    thin = usual < parameters.FEWEST_READS_TO_JUDGE_A_BIN
    dead = (pooled < parameters.DEAD_BIN_SHARE * usual) & (chrom < Y) & (not thin)
    spiked = pooled >= parameters.SPIKE_RATIO * usual + parameters.SPIKE_READS
    reach = parameters.AMPLICON_REACH
    left_out = [Region(name, max(1, at - reach), at + reach) for name, at in amplicons]
    left_out += [Region(name, *span) for name, spans in PSEUDOAUTOSOMAL[build].items() for span in spans]
    first, last = loci(chrom, start + 1), loci(chrom, end)
    expected = ~known.masked & ~spiked & (size >= parameters.SMALLEST_BIN) & ~within(first, left_out, last)
    keep = expected & ~dead

    step = max(1, round(MB / width))
    place = np.arange(len(chrom)) - np.searchsorted(chrom, chrom)
    # Bins are merged by their count, and never across a gap in the table.
    opens = np.flatnonzero((place % step == 0) | (start - np.roll(end, 1) > MB))

    def merged(values: Any) -> Any:
        return np.add.reduceat(np.where(keep, values, 0), opens, axis=-1)

    exposure = merged(size) / step
    expected = np.add.reduceat(expected * size, opens) / step >= parameters.SMALLEST_MERGED_BIN
    depth = merged(counts.reads) / np.maximum(exposure, 1e-9)
    gc_weight = np.isfinite(known.gc) * np.where(known.gc_source is GcSource.READS, pooled, 1.0)
    gc = merged(np.nan_to_num(known.gc) * gc_weight) / np.maximum(merged(gc_weight), 1e-9)
    mappability = merged(known.mappability) / np.maximum(merged(1), 1)
    chrom, start, end = chrom[opens], start[opens], np.maximum.reduceat(end, opens)
    level = _usual_ratio(depth, chrom)
    lowest = np.where(chrom == X, parameters.LIVE_X_BIN_RATIO, parameters.LIVE_BIN_RATIO)
    alive = (exposure >= parameters.SMALLEST_MERGED_BIN) & ((level > lowest) | (chrom == Y))
    empty = _empty_stretches(*(each[expected] for each in (~alive & (chrom < Y), chrom, start, end)))
    if known.repeats:
        alive &= ~_thin_beside_heterochromatin(level, alive, chrom, (start + end) // 2, build)
    holes = find_holes(chrom[alive], start[alive], end[alive], build)
    return Bins(
        build,
        chrom[alive],
        start[alive],
        end[alive],
        depth[:, alive],
        np.where(gc > 0, gc, parameters.GENOME_GC)[alive],
        known.gc_source,
        mappability[alive],
        known.repeats,
        holes,
        tuple(each for each in empty if not any(_overlap(each, hole) for hole in holes)),
    )


def _usual_ratio(depth: Floats, chrom: Any) -> Floats:
    """Each merged bin's depth in the samples that cover it well, over the usual bin's."""
    scale = np.median(depth[:, chrom < X], axis=1, keepdims=True)
    return np.asarray(np.quantile(depth / np.maximum(scale, 1e-9), parameters.LIVE_BIN_QUANTILE, axis=0))


def _thin_beside_heterochromatin(level: Floats, alive: Flags, chrom: Any, middle: Any, build: Build) -> Flags:
    """Real cells lose more reads there than mappability foretells, in patches.

    A long stretch at one copy or less is kept, as it may be a loss.
    """
    typical = np.array(
        [np.median(level[own]) if (own := alive & (chrom == n)).any() else 0 for n in range(25)]
    )
    beside = within(loci(chrom, middle), heterochromatin(build, parameters.HETEROCHROMATIN_FLANK))
    share = level / np.maximum(typical[chrom], 1e-9)
    thin = alive & (share <= parameters.FLANK_BIN_SHARE)
    for stretch in np.split(np.arange(len(thin)), np.flatnonzero(np.diff(thin)) + 1):
        if len(stretch) >= parameters.FLANK_LOSS_BINS and share[stretch].mean() < parameters.FLANK_LOSS_SHARE:
            thin[stretch] = False
    return np.asarray(thin & beside & (chrom < Y))


def _empty_stretches(empty: Flags, chrom: Any, start: Any, end: Any) -> list[Region]:
    """Of the bins that should have reads, the rows of empty ones that are too long to have failed by chance."""
    stretches = np.split(np.arange(len(empty)), np.flatnonzero(np.diff(empty) | (np.diff(chrom) != 0)) + 1)
    stretches = [each for each in stretches if empty[each].any()]
    failure_rate = len(stretches) / max(len(empty), 1)
    return [
        Region(CHROMOSOMES[chrom[each[0]] - 1], int(start[each[0]]) + 1, int(end[each[-1]]))
        for each in stretches
        if len(each) >= parameters.FEWEST_EMPTY_BINS
        and len(empty) * failure_rate ** len(each) < parameters.EMPTY_BY_CHANCE
    ]


def _overlap(one: Region, other: Region) -> bool:
    return one.chrom == other.chrom and one.start <= other.end and other.start <= one.end


def find_holes(chrom: Any, start: Any, end: Any, build: Build) -> tuple[Region, ...]:
    """The long stretches with no bin, where reads should map well."""
    holes, repetitive = [], heterochromatin(build, parameters.HETEROCHROMATIN_FLANK)
    for number, name in enumerate(CHROMOSOMES[:X], 1):
        own = chrom == number
        if number == X and not own.any():
            continue
        lows, highs = np.append(0, end[own]), np.append(start[own], LENGTHS[build][name])
        wide = highs - lows >= parameters.HOLE_MB * MB
        for low, high in zip(lows[wide], highs[wide], strict=True):
            starts = np.arange(low, high - MB // 2, MB)
            sound = (
                content_of(number, starts, starts + MB, build).mappability >= parameters.LOWEST_MAPPABILITY
            )
            if (sound & ~within(loci(number, starts + MB // 2), repetitive)).sum() >= parameters.HOLE_MB:
                holes.append(Region(name, int(low) + 1, int(high)))
    return tuple(holes)
