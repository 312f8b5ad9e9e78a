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

# Standard errors needed. They rise with the number of places where chance could give such a piece: 24
# chromosomes, their ends, or anywhere. A piece short of a whole copy needs more, as waves look like it.
Z_WHOLE, Z_TERMINAL, Z_INSIDE, Z_SHORT, Z_MOSAIC_SEGMENT = 3.7, 4.1, 4.7, 5.4, 5.3
_Z_CUT = 3.8
_SHORTEST_MB = 3


class Piece(NamedTuple):
    """Bins ``first`` to ``stop`` (exclusive), with their copy number and its standard error."""

    chrom: int
    first: int
    stop: int
    copies: float
    normal: int
    error: float
    whole: bool
    significant: bool

    @property
    def level(self) -> float:
        """The share of cells with one copy more or less that would give this depth."""
        return abs(self.copies - self.normal)


def without_spikes(ratio: Floats) -> Floats:
    """Pull single bins in towards the median of the five around them, which keeps every step."""
    local = np.sort(sliding_window_view(np.pad(ratio, 2, mode="reflect"), 5), axis=1)[:, 2]
    bound = 4 * 1.05 * float(np.median(np.abs(np.diff(ratio)))) * np.maximum(local, 1)
    return np.asarray(np.clip(ratio, local - bound, local + bound))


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
    step = abs(shift(one.sum() / len(one)) - shift(other.sum() / len(other)))
    return float(step / np.sqrt(noise.of_mean(len(one)) + noise.of_mean(len(other))))


def _cuts(values: Floats, noise: Noise, shortest: int) -> list[int]:
    if len(values) < 2 * shortest:
        return []
    first, stop = strongest_interval(values, shortest)
    if _contrast(values[first:stop], np.append(values[:first], values[stop:]), noise) < _Z_CUT:
        return []
    found = []
    for low, high in pairwise(sorted({0, first, stop, len(values)})):
        found += [low + cut for cut in _cuts(values[low:high], noise, shortest)] + [high]
    return found[:-1]


def segment(ratio: Floats, bins: Bins, chrom: int, normal: int, noise: Noise) -> list[Piece]:
    """The pieces of one chromosome. ``ratio`` is the whole genome's depth, 1 at two copies."""
    own = bins.slices[chrom]
    # One copy has half the reads, and so more counting noise.
    noise = noise if normal == 2 else replace(noise, variance=noise.variance * 1.25**2)
    values = np.maximum(ratio[own] * 2 / normal, 0)
    size = len(values)
    edges = [0, *_cuts(values, noise, max(1, round(_SHORTEST_MB / bins.width))), size]

    def piece(low: int, high: int) -> Piece:
        mean, whole = float(values[low:high].sum()) / (high - low), high - low == size
        error = noise.error(high - low, chrom, None if whole else own.start + low)
        full = abs(mean - 1) * normal >= 0.65
        inside = Z_INSIDE if (high - low) * bins.width > 9.5 else Z_SHORT
        needed = Z_TERMINAL if low == 0 or high == size else inside
        needed = Z_WHOLE if whole else needed if full else Z_MOSAIC_SEGMENT
        significant = bool(abs(shift(mean)) / error >= needed)
        error *= normal * max(mean, 0.3) ** (2 / 3)
        return Piece(
            chrom, own.start + low, own.start + high, mean * normal, normal, error, whole, significant
        )

    def worth(index: int) -> float:
        """How far the cut at this edge passes what it needs."""
        low, cut, high = edges[index - 1 : index + 2]
        left, right = piece(low, cut), piece(cut, high)
        z = _contrast(values[low:cut], values[cut:high], noise)
        if not (left.significant or right.significant):
            return z - 100
        same_way = (left.copies - normal) * (right.copies - normal) > 0
        if same_way and min(left.level, right.level) > 0.35 * min(1, max(left.level, right.level)):
            return z - 5.5
        return z - 3

    while len(edges) > 2:
        worths = [worth(index) for index in range(1, len(edges) - 1)]
        if min(worths) >= 0:
            break
        del edges[1 + int(np.argmin(worths))]
    return [piece(low, high) for low, high in pairwise(edges)]
