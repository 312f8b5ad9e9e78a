"""The bias that a run's samples share, kept apart from the abnormalities that they share."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from embryogui.depth import parameters
from embryogui.depth.bins import Bins, Floats
from embryogui.depth.noise import shift, spread
from embryogui.depth.sample import Fit, fit_shared
from embryogui.genome.builds import X, Y


class Reference:
    """A sample is never part of its own reference.

    ``clean`` is the samples' log depth [sample, bin] less their own copy number and GC curve, and ``weight`` is
    zero for a sample that is no reference, and where it has no copy.
    """

    def __init__(self, clean: Floats, weight: Floats, bins: Bins) -> None:
        self._weight = weight * (bins.chrom < Y)
        self._members = np.asarray(weight.any(axis=1))
        self.size = int(self._members.sum())
        if self.size >= parameters.FEWEST_FOR_A_MEDIAN:
            middle = np.median(clean[self._members], axis=0)
            scatter = np.array([spread(row) for row in (clean - middle)[:, bins.autosomal]])
            bound = parameters.REFERENCE_CLIP_SDS * scatter[:, None] + 1e-3
            clean = np.clip(clean, middle - bound, middle + bound)
        self._clean = clean
        self._sum, self._total = (clean * self._weight).sum(axis=0), self._weight.sum(axis=0)
        self.mean = self._sum / np.maximum(self._total, 1e-9)

    def without(self, row: int) -> tuple[Floats | None, int]:
        """The mean of the other samples, if there are any, and their number."""
        others = self.size - int(self._members[row])
        if not others:
            return None, 0
        own = self._weight[row]
        return (self._sum - own * self._clean[row]) / np.maximum(self._total - own, 1e-6), others


def anchored(clean: Floats, states: Floats, fits: Sequence[Fit], bins: Bins, normals: bool) -> Floats:
    """The reference samples' ``clean`` depth, moved so that it is that of normal samples.

    An abnormality that most samples share would pass for bias, and make the normal ones look abnormal. So
    wherever a sample or the run's median departs from two copies, the samples whose uncorrected depth is
    nearest to normal set the reference's level, and each other sample is brought to that level.
    """
    shared = fit_shared(np.median(clean, axis=0), bins)
    regions = {
        (piece.first, piece.stop): piece.chrom
        for fit in (shared, *fits)
        for piece in fit.pieces
        if piece.probable and piece.level >= parameters.SMALLEST_LEVEL
    }
    scale = np.exp(clean[:, bins.autosomal]).mean(axis=1)
    clean = clean.copy()
    taken = np.zeros(len(bins.chrom), bool)
    for first, stop in sorted(regions, key=lambda region: region[0] - region[1]):
        where, chrom = slice(first, stop), regions[first, stop]
        if taken[where].mean() > 0.5:
            continue
        normal = np.array([[0.5 if chrom == X and fit.male else 1.0] for fit in fits])
        raw = np.exp(clean[:, where]) * np.maximum(states[:, where], parameters.LOWEST_RATIO) / normal
        levels = np.log(raw.mean(axis=1) / scale)
        base = _normal_level(levels, shared.noise.error(stop - first), normals, where == bins.slices[chrom])
        most_are_called = (states[:, where] != normal).any(axis=1).mean() >= 0.5
        if base is None:
            base = 0.0
        elif abs(np.median(levels) - base) < parameters.ANCHOR_TOLERANCE and not most_are_called:
            continue
        taken[where] = True
        clean[:, where] += base - clean[:, where].mean(axis=1, keepdims=True)
    return clean


def _normal_level(levels: Floats, bias: float, normals: bool, whole: bool) -> float | None:
    """The log depth of the normal samples in a region whose bias has this SD; None if none is normal."""
    if normals:
        centre = float(np.median(levels))
    else:
        reach = np.clip(parameters.ALIKE_SDS * bias, *parameters.ALIKE_RANGE)
        alike = np.abs(levels[:, None] - levels) < reach
        centres = alike @ levels / alike.sum(axis=1)
        merit = parameters.MAJORITY_WEIGHT * np.log(alike.sum(axis=1)) - 0.5 * (centres / bias) ** 2
        centre = float(centres[merit.argmax()])
    if _is_abnormal(centre, bias, whole, mosaics=not normals and len(levels) < parameters.LARGE_RUN):
        return None
    # Of many samples that share a change, the nearest to normal is so by chance, and sets no level.
    middle = float(np.median(levels))
    if _is_abnormal(middle, bias, whole, mosaics=False) and centre / middle > parameters.STRAGGLER_SHARE:
        return None
    return centre


def _is_abnormal(level: float, bias: float, whole: bool, *, mosaics: bool) -> bool:
    """Whether a log depth that samples share is surely theirs, and not bias."""
    limits = [parameters.SHARED_COPY]
    if mosaics:
        limits.append(parameters.SHARED_MOSAIC_CHROMOSOME if whole else parameters.SHARED_MOSAIC_SEGMENT)
    change = 2 * abs(np.expm1(level))
    z = abs(shift(np.exp(level))) / bias
    return any(change >= least_change and z >= least_z for least_change, least_z in limits)
