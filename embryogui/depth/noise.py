"""A sample's noise at every scale, so that amplification's waves are not taken for copy number."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from embryogui.depth.bins import Bins, Flags, Floats
from embryogui.depth.parameters import (
    CHROMOSOME_SCATTER,
    FEWEST_LAGS,
    LEAST_QUIET,
    LONE_STRETCH_SDS,
    LONGEST_LAG_MB,
    LOWEST_NOISE_RATIO,
    MANY_STRETCHES,
    MOST_BINS,
    NOISE_POWER,
    OUTLIER_SDS,
    STRETCH_REACH_MB,
    STRETCH_ROUNDS,
    STRETCH_SDS,
    STRETCH_SHIFT,
    WAVE_REACHES_MB,
)

# The SD of a normal distribution, in medians of its absolute values.
_SD_PER_MEDIAN = 1.4826


@dataclass(frozen=True)
class Noise:
    """``variance[n]`` is that of the mean of n neighbouring bins, and ``offset`` that of a shift of a chromosome
    which no number of bins averages out. Both are relative.
    """

    variance: Floats
    offset: float

    def of_mean(self, count: int) -> float:
        return float(self.variance[min(max(count, 1), MOST_BINS)])

    def error(self, count: int, ratio: float = 1) -> float:
        """Of the mean of so many neighbouring bins, whose true depth is at this ratio."""
        return float(
            np.sqrt(self.of_mean(count) + self.offset) * max(ratio, LOWEST_NOISE_RATIO) ** NOISE_POWER
        )


def spread(values: Any) -> float:
    """A standard deviation about zero that outliers do not move."""
    return _SD_PER_MEDIAN * float(np.median(np.abs(values)))


def running_mean(values: Floats, reach: int) -> Floats:
    """Over ``reach`` values on each side."""
    size = 2 * reach + 1
    return np.convolve(np.pad(values, reach, mode="reflect"), np.ones(size) / size, "valid")


def _quiet(values: Floats, width: float) -> Flags:
    """Leave out the long stretches that stand out from the rest, if they are more or higher than waves would give.

    Mosaic segments would otherwise be measured as waves, and so hide themselves and each other.
    """
    reach = round(STRETCH_REACH_MB / width)
    local = running_mean(values, reach)
    quiet = np.ones(len(values), bool)
    for _ in range(STRETCH_ROUNDS):
        apart = np.abs(local - np.median(local[quiet]))
        sd = spread(apart[quiet])
        standing_out = apart > max(STRETCH_SHIFT, STRETCH_SDS * sd)
        if (rest := running_mean(standing_out.astype(float), reach) == 0).mean() < LEAST_QUIET:
            break
        quiet = rest
    if standing_out.mean() >= MANY_STRETCHES:
        return quiet
    beyond_waves = apart > max(STRETCH_SHIFT, LONE_STRETCH_SDS * sd)
    return np.asarray(running_mean(beyond_waves.astype(float), 2 * reach) == 0)


def measure_noise(residual: Floats, bins: Bins, chromosome_variance: float) -> Noise:
    """Fit white noise plus waves, with autocovariance w² exp(-lag / reach), to the autosomes' residuals."""
    values, chrom = residual[bins.autosomal], bins.chrom[bins.autosomal]
    bound = OUTLIER_SDS * spread(values) + 1e-4
    values = np.clip(values, -bound, bound)
    quiet = _quiet(values, bins.width)
    values, chrom = values[quiet], chrom[quiet]
    values -= values.mean()
    lags = np.arange(1, max(FEWEST_LAGS, round(LONGEST_LAG_MB / bins.width)))
    observed = np.array([values[lag:] @ values[:-lag] for lag in lags]) / len(values)
    shapes = np.exp(-lags * bins.width / np.array(WAVE_REACHES_MB)[:, None])
    heights = np.maximum(shapes @ observed / (shapes**2).sum(axis=1), 0)
    best = int(((observed - heights[:, None] * shapes) ** 2).sum(axis=1).argmin())
    total = max(float(values.var()), 1e-6)
    wave = min(float(heights[best]), total)
    count = np.arange(1, MOST_BINS + 1)
    covariance = wave * np.exp(-count * bins.width / WAVE_REACHES_MB[best])
    pairs = count * np.cumsum(covariance) - np.cumsum(count * covariance)
    variance = np.append(total, total / count + 2 * pairs / count**2)
    # Whole chromosomes may scatter by more than their bins explain.
    sizes = np.bincount(chrom)
    means, sizes = np.bincount(chrom, values)[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0]
    excess = spread(means) ** 2 - CHROMOSOME_SCATTER * float(
        np.median(variance[np.minimum(sizes, MOST_BINS)])
    )
    return Noise(variance, chromosome_variance + max(excess, 0))


def shift(ratio: Any) -> Any:
    """3 (∛ratio − 1): about ratio − 1, and with symmetric noise where counts are skewed."""
    return 3 * (np.cbrt(ratio) - 1)
