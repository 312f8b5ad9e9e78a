"""One sample's depth around one breakpoint, and how well a step in copy number explains it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from embryogui.depth import CopyNumber, Floats, shift
from embryogui.genome import CHROMOSOME_NUMBERS, Region
from embryogui_plugins.rearrangement import parameters


def _evened(copies: Any) -> Floats:
    """On this scale the noise is about the same at every copy number."""
    return np.asarray(shift(np.maximum(copies, parameters.STRAY_COPIES) / 2))


def _covariance(sample: CopyNumber, size: int) -> Floats:
    """Of neighbouring bins: the second difference of the variance of their sum."""
    sums = np.array([(count * sample.error(count) / 2) ** 2 for count in range(size + 1)])
    by_lag = np.append(sums[1:2], np.diff(sums, 2) / 2)
    lags = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    return np.asarray(by_lag[lags] * parameters.NOISE_ALLOWANCE**2)


class Track:
    """The bins of a region. Amplification's waves tie them together, so they are weighed by their covariance."""

    def __init__(self, sample: CopyNumber, region: Region) -> None:
        bins = sample.bins
        middle = (bins.start + bins.end) // 2
        own = bins.chrom == CHROMOSOME_NUMBERS[region.chrom]
        own &= (middle >= region.start) & (middle <= region.end)
        self.start, self.end, self.copies = bins.start[own], bins.end[own], sample.copies[own]
        # The other parent gives one copy, but a father gives his son no X.
        self._others = 0 if region.chrom == "X" and sample.fit.male else 1
        self._precision = np.linalg.inv(_covariance(sample, len(self.copies)))

    def log_likelihoods(self, pairs: ArrayLike, positions: Any) -> Floats:
        """[pair, position], for the carrier's copies before and after a step, less that of a balanced embryo."""
        observed = _evened(self.copies) - _evened(self._others + 1)
        levels, shapes = self._steps(pairs, positions)
        along = shapes @ (self._precision @ observed)
        return np.asarray(levels @ along - self.separations(pairs, positions) / 2)

    def separations(self, pairs: ArrayLike, positions: Any) -> Floats:
        """[pair, position]: the squared distance of such a step from a balanced embryo, in standard errors."""
        levels, shapes = self._steps(pairs, positions)
        overlap = np.einsum("spb,tpb->stp", shapes @ self._precision, shapes)
        return np.asarray(np.einsum("ls,lt,stp->lp", levels, levels, overlap))

    def _steps(self, pairs: ArrayLike, positions: Any) -> tuple[Floats, Floats]:
        """The levels [pair, side], and each bin's share on each side [side, position, bin]."""
        levels = _evened(np.asarray(pairs) + self._others) - _evened(self._others + 1)
        after = np.clip((self.end - np.asarray(positions)[:, None]) / (self.end - self.start), 0, 1)
        return levels, np.array([1 - after, after])
