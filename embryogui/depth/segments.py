"""Cutting a chromosome into pieces of even depth, and deciding which differ from normal."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from embryogui.depth.bins import Bins, Floats
from embryogui.depth.noise import Noise, shift
from embryogui.depth.parameters import (
    ALIKE_LEVELS,
    FEWEST_PROBABLE_BINS,
    NO_COPY_RATIO,
    ONE_COPY_NOISE,
    OUTLIER_SDS,
    SHORT_PIECE_MB,
    SHORTEST_PIECE_MB,
    WHOLE_COPY,
    Z_CUT,
    Z_INSIDE,
    Z_KEEP_CUT,
    Z_KEEP_CUT_IN_EVENT,
    Z_MOSAIC_SEGMENT,
    Z_PROBABLE_SEGMENT,
    Z_PROBABLE_WHOLE,
    Z_SHORT,
    Z_TERMINAL,
    Z_WHOLE,
)

# The SD of normal noise, in medians of the steps between neighbours.
_SD_PER_STEP = 1.05
# Puts the cuts between two normal pieces first among those to be dropped, the weakest of them foremost.
_NEVER_KEPT = 100


class Piece(NamedTuple):
    """Bins ``first`` to ``stop`` (exclusive), with their copy number and its standard error.

    A ``significant`` piece surely differs from normal. A ``probable`` one does, or falls only just short of that.
    """

    chrom: int
    first: int
    stop: int
    copies: float
    normal: int
    error: float
    whole: bool
    significant: bool
    probable: bool

    @property
    def level(self) -> float:
        """The share of cells with one copy more or less that would give this depth."""
        return abs(self.copies - self.normal)


def without_spikes(ratio: Floats, bins: Bins) -> Floats:
    """Pull single bins in towards the median of the five around them, which keeps every step."""
    local = bins.apart(_median_of_five, ratio)
    step = float(np.median(np.abs(np.diff(ratio[bins.autosomal]))))
    bound = OUTLIER_SDS * _SD_PER_STEP * step * np.maximum(local, 1)
    return np.asarray(np.clip(ratio, local - bound, local + bound))


def _median_of_five(values: Floats) -> Floats:
    return np.sort(sliding_window_view(np.pad(values, 2, mode="reflect"), 5), axis=1)[:, 2]


@lru_cache(maxsize=256)
def _intervals(size: int, shortest: int) -> tuple[Any, Any, Any]:
    """Every interval that leaves no stub beside it, with the weight that makes its excess a z-score."""
    first, stop = np.triu_indices(size, shortest)
    fits = ((first == 0) | (first >= shortest)) & (stop <= size - shortest)
    first, stop = first[fits], stop[fits]
    inside = stop - first
    return first, stop, (inside * (size - inside) / size) ** -0.5


def strongest_interval(values: Floats, shortest: int) -> tuple[int, int]:
    """Circular binary segmentation's step: the interval that differs most from the rest."""
    first, stop, weight = _intervals(len(values), shortest)
    sums = np.append(0, np.cumsum(values - values.mean()))
    best = int((np.abs(sums[stop] - sums[first]) * weight).argmax())
    return int(first[best]), int(stop[best])


def _contrast(one: Floats, other: Floats, noise: Noise) -> float:
    # Stray reads where there is no copy differ by a large factor, which means nothing.
    first, second = (max(part.sum() / len(part), NO_COPY_RATIO) for part in (one, other))
    step = abs(shift(first) - shift(second))
    return float(step / np.sqrt(noise.of_mean(len(one)) + noise.of_mean(len(other))))


def _cuts(values: Floats, noise: Noise, shortest: int) -> list[int]:
    if len(values) < 2 * shortest:
        return []
    first, stop = strongest_interval(values, shortest)
    if _contrast(values[first:stop], np.append(values[:first], values[stop:]), noise) < Z_CUT:
        return []
    found = []
    for low, high in pairwise(sorted({0, first, stop, len(values)})):
        found += [low + cut for cut in _cuts(values[low:high], noise, shortest)] + [high]
    return found[:-1]


def _for_copies(noise: Noise, normal: int) -> Noise:
    return noise if normal == 2 else replace(noise, variance=noise.variance * ONE_COPY_NOISE**2)


def piece_of(ratio: Floats, bins: Bins, first: int, stop: int, normal: int, noise: Noise) -> Piece:
    """These bins of one chromosome as one piece, tested as if a search of the genome had found it."""
    chrom, count = int(bins.chrom[first]), stop - first
    own, noise = bins.slices[chrom], _for_copies(noise, normal)
    mean = max(float(ratio[first:stop].sum()) / count * 2 / normal, 0)
    whole = slice(first, stop) == own
    if whole:
        needed = Z_WHOLE
    elif abs(mean - 1) * normal < WHOLE_COPY:
        needed = Z_MOSAIC_SEGMENT
    elif first == own.start or stop == own.stop:
        needed = Z_TERMINAL
    else:
        needed = Z_INSIDE if count * bins.width > SHORT_PIECE_MB else Z_SHORT
    z = float(abs(shift(mean)) / noise.error(count))
    nearly = count >= FEWEST_PROBABLE_BINS and z >= (Z_PROBABLE_WHOLE if whole else Z_PROBABLE_SEGMENT)
    error = normal * noise.error(count, mean)
    return Piece(chrom, first, stop, mean * normal, normal, error, whole, z >= needed, z >= needed or nearly)


def segment(ratio: Floats, bins: Bins, chrom: int, normal: int, noise: Noise) -> list[Piece]:
    """The pieces of one chromosome. ``ratio`` is the whole genome's depth, 1 at two copies."""
    own, own_noise = bins.slices[chrom], _for_copies(noise, normal)
    values = np.maximum(ratio[own] * 2 / normal, 0)
    edges = [0, *_cuts(values, own_noise, max(1, round(SHORTEST_PIECE_MB / bins.width))), len(values)]

    def piece(low: int, high: int) -> Piece:
        return piece_of(ratio, bins, own.start + low, own.start + high, normal, noise)

    def worth(index: int) -> float:
        """How far the cut at this edge passes what it needs."""
        low, cut, high = edges[index - 1 : index + 2]
        left, right = piece(low, cut), piece(cut, high)
        z = _contrast(values[low:cut], values[cut:high], own_noise)
        if not (left.probable or right.probable):
            return z - _NEVER_KEPT
        same_way = (left.copies - normal) * (right.copies - normal) > 0
        if same_way and min(left.level, right.level) > ALIKE_LEVELS * min(1, max(left.level, right.level)):
            return z - Z_KEEP_CUT_IN_EVENT
        return z - Z_KEEP_CUT

    while len(edges) > 2:
        worths = [worth(index) for index in range(1, len(edges) - 1)]
        if min(worths) >= 0:
            break
        del edges[1 + int(np.argmin(worths))]
    return [piece(low, high) for low, high in pairwise(edges)]
