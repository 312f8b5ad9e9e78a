"""Amplification bias: what GC content and the reference samples say that a bin's depth should be."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from embryogui.depth.bins import Bins, Flags, Floats
from embryogui.depth.noise import spread
from embryogui.depth.parameters import (
    FEWEST_FOR_A_CURVE,
    FEWEST_FOR_A_MEDIAN,
    GC_CENTRE,
    GC_RANGE,
    GC_SCALE,
    HUBER_ROUNDS,
    HUBER_SDS,
    REFERENCE_CLIP_SDS,
    RIDGE,
    SMOOTHING_REACH_MB,
)
from embryogui.genome.builds import Y


def gc_terms(bins: Bins) -> list[Floats]:
    """A cubic in GC content, held level beyond the range that has data."""
    if bins.gc is None:
        return []
    gc = (np.clip(bins.gc, *np.quantile(bins.gc[bins.autosomal], GC_RANGE)) - GC_CENTRE) * GC_SCALE
    return [gc, gc**2, gc**3]


def centred(values: Any, groups: Any) -> Any:
    """Less the mean of each run of equal ``groups``, along the last axis."""
    opens = np.flatnonzero(np.diff(groups, prepend=groups[0] - 1))
    sizes = np.diff(opens, append=len(groups))
    return values - np.repeat(np.add.reduceat(values, opens, axis=-1) / sizes, sizes, axis=-1)


def fitted_bias(log_depth: Floats, terms: Sequence[Floats], groups: Any, use: Flags) -> Floats:
    """Huber regression of log depth on the terms, within groups of bins of one copy number.

    Only differences inside a group count, so a trisomy of a GC-rich chromosome cannot bend the curve.
    """
    if not terms:
        return np.zeros(len(log_depth))
    design = np.array(terms)
    x, y = centred(design[:, use], groups[use]), centred(log_depth[use], groups[use])
    weighted, slopes = x, np.zeros(len(x))
    for _ in range(HUBER_ROUNDS):
        slopes = np.linalg.solve(weighted @ x.T + RIDGE * np.eye(len(x)), weighted @ y)
        misfit = np.abs(y - slopes @ x) + 1e-9
        weighted = x * np.minimum(1, HUBER_SDS * spread(misfit) / misfit)
    return np.asarray(slopes @ design)


def smoothed(values: Floats, bins: Bins) -> Floats:
    """A running mean over about 5 Mb."""
    reach = round(SMOOTHING_REACH_MB / bins.width)
    kernel = np.ones(2 * reach + 1) / (2 * reach + 1)
    return bins.apart(lambda part: np.convolve(np.pad(part, reach), kernel, "valid"), values)


def gc_loadings(apart: Floats, bins: Bins) -> Floats:
    """How strongly each sample follows the main smooth pattern in which they differ inside chromosomes."""
    inside = centred(apart[:, bins.autosomal], bins.chrom[bins.autosomal])
    between = inside[:, 1:] @ inside[:, :-1].T
    return np.asarray(np.linalg.eigh(between + between.T)[1][:, -1])


def trend(levels: Floats, loadings: Floats) -> Floats:
    """The part of the samples' levels in a region that follows their loadings, by Siegel's repeated median."""
    others = ~np.eye(len(levels), dtype=bool)
    slopes = (levels[:, None] - levels)[others] / ((loadings[:, None] - loadings)[others] + 1e-12)
    return np.asarray(np.median(np.median(slopes.reshape(len(levels), -1), axis=1)) * loadings)


class Reference:
    """The bias that the reference samples share. A sample is never part of its own reference.

    ``clean`` is their log depth [sample, bin] less their own copy number and GC curve, and ``weight`` is
    zero for a sample that is no reference, and where it has no copy.
    """

    def __init__(self, clean: Floats, weight: Floats, bins: Bins) -> None:
        self._bins, self._weight = bins, weight * (bins.chrom < Y)
        members = np.asarray(weight.any(axis=1))
        self.size = int(members.sum())
        self._members = members
        if self.size >= FEWEST_FOR_A_MEDIAN:
            middle = np.median(clean[members], axis=0)
            bound = (
                REFERENCE_CLIP_SDS
                * np.array([spread(row) for row in (clean - middle)[:, bins.autosomal]])[:, None]
                + 1e-3
            )
            clean = np.clip(clean, middle - bound, middle + bound)
        self._clean = clean
        self._sum, self._total = (clean * self._weight).sum(axis=0), self._weight.sum(axis=0)
        self.mean = self._sum / np.maximum(self._total, 1e-9)
        self._loadings = np.zeros((len(clean), 0))
        if bins.gc is None and self.size >= FEWEST_FOR_A_MEDIAN:
            # With no GC content given, the main way in which the samples differ stands in for it.
            self._apart = (clean - self.mean) * (self._weight > 0)
            self._loadings = gc_loadings(self._apart, bins)[:, None]
            self._factor = self._loadings[:, 0] @ self._apart

    def terms(self, sample: int) -> list[Floats]:
        if self.size - self._members[sample] < 1:
            return []
        own = self._weight[sample]
        mean = (self._sum - own * self._clean[sample]) / np.maximum(self._total - own, 1e-6)
        if self._bins.gc is not None:
            return [mean]
        terms = [mean, smoothed(mean, self._bins)]
        if self._loadings.size:
            loading = self._loadings[sample, 0]
            # The loadings sum to zero, so the others' sum is restored about the others' own mean.
            factor = self._factor - loading * self._apart[sample] + loading * (mean - self.mean)
            smooth = smoothed(factor, self._bins)
            terms += [factor, smooth, smooth**2] if self.size >= FEWEST_FOR_A_CURVE else [factor, smooth]
        return terms
