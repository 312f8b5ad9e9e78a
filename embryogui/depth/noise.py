"""A sample's noise at every scale, so that amplification's waves are not taken for copy number."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from embryogui.depth.bins import Bins, Floats
from embryogui.depth.parameters import (
    CHROMOSOME_SCATTER,
    CHROMOSOME_SD,
    FEWEST_LAGS,
    LONGEST_LAG_MB,
    MOST_BINS,
    OUTLIER_SDS,
    SHARE_OF_BIAS_LEFT,
    USUAL_LOG_BIAS,
    WAVE_REACHES_MB,
)

# The SD of a normal distribution, in medians of its absolute values.
_SD_PER_MEDIAN = 1.4826


@dataclass(frozen=True)
class Noise:
    """``variance[n]`` is that of the mean of n neighbouring bins, and ``offset[chromosome]`` that of a shift
    which no number of bins averages out. ``waves`` is the SD of the smooth part. All are relative.

    ``reference_bias`` is the reference's log bias in each bin where GC content is unknown. Where that is extreme
    over a stretch, so is the GC content, and part of the bias is left after correction.
    """

    variance: Floats
    waves: float
    offset: Floats
    reference_bias: Floats | None = None

    def of_mean(self, count: int) -> float:
        return float(self.variance[min(max(count, 1), MOST_BINS)])

    def error(self, count: int, chrom: int, first: int | None = None) -> float:
        """Of the mean of ``count`` bins; those from ``first`` on, where they are part of a chromosome."""
        left = 0.0
        if self.reference_bias is not None and first is not None:
            bias = abs(self.reference_bias[first : first + count].mean())
            left = SHARE_OF_BIAS_LEFT * max(0, bias - USUAL_LOG_BIAS)
        return float(np.sqrt(self.of_mean(count) + self.offset[chrom] + left**2))


def spread(values: Any) -> float:
    """A standard deviation about zero that outliers do not move."""
    return _SD_PER_MEDIAN * float(np.median(np.abs(values)))


def measure_noise(residual: Floats, bins: Bins, offset: Floats) -> Noise:
    """Fit white noise plus waves, with autocovariance w² exp(-lag / reach), to the autosomes' residuals."""
    values, chrom = residual[bins.autosomal], bins.chrom[bins.autosomal]
    bound = OUTLIER_SDS * spread(values) + 1e-4
    values = np.clip(values, -bound, bound)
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
    return Noise(variance, wave**0.5, offset + max(excess, 0) + CHROMOSOME_SD**2)


def shift(ratio: Any) -> Any:
    """3 (∛ratio − 1): about ratio − 1, and with symmetric noise where counts are skewed."""
    return 3 * (np.cbrt(ratio) - 1)
