"""A sample's noise at every scale, so that amplification's waves are not taken for copy number."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from embryogui.depth.bins import Bins, Floats

_REACHES_MB = np.array([1.5, 3, 5, 8, 12, 20])
_LONGEST = 700


@dataclass(frozen=True)
class Noise:
    """``variance[n]`` is that of the mean of n neighbouring bins, and ``offset[chromosome]`` that of a shift
    which no number of bins averages out. ``waves`` is the SD of the smooth part. All are relative.

    ``doubt`` is the reference's log bias in each bin where GC content is unknown. Where that is extreme over
    a stretch, so is the GC content, and part of the bias is left after correction.
    """

    variance: Floats
    waves: float
    offset: Floats
    doubt: Floats | None = None

    def of_mean(self, count: int) -> float:
        return float(self.variance[min(max(count, 1), _LONGEST)])

    def error(self, count: int, chrom: int, first: int | None = None) -> float:
        """Of the mean of ``count`` bins; those from ``first`` on, where they are part of a chromosome."""
        left = 0 if self.doubt is None or first is None else self.doubt[first : first + count].mean()
        left = 0.7 * max(0, abs(left) - 0.2)
        return float(np.sqrt(self.of_mean(count) + self.offset[chrom] + left**2))


def spread(values: Any) -> float:
    """A standard deviation about zero that outliers do not move."""
    return 1.4826 * float(np.median(np.abs(values)))


def measure_noise(residual: Floats, bins: Bins, offset: Floats) -> Noise:
    """Fit white noise plus waves, with autocovariance w² exp(-lag / reach), to the autosomes' residuals."""
    values, chrom = residual[bins.autosomal], bins.chrom[bins.autosomal]
    bound = 4 * spread(values) + 1e-4
    values = np.clip(values, -bound, bound)
    values -= values.mean()
    lags = np.arange(1, max(4, round(16 / bins.width)))
    observed = np.array([values[lag:] @ values[:-lag] for lag in lags]) / len(values)
    shapes = np.exp(-lags * bins.width / _REACHES_MB[:, None])
    heights = np.maximum(shapes @ observed / (shapes**2).sum(axis=1), 0)
    best = int(((observed - heights[:, None] * shapes) ** 2).sum(axis=1).argmin())
    total = max(float(values.var()), 1e-6)
    wave = min(float(heights[best]), total)
    count = np.arange(1, _LONGEST + 1)
    covariance = wave * np.exp(-count * bins.width / _REACHES_MB[best])
    pairs = count * np.cumsum(covariance) - np.cumsum(count * covariance)
    variance = np.append(total, total / count + 2 * pairs / count**2)
    # Whole chromosomes may scatter by more than their bins explain.
    sizes = np.bincount(chrom)
    means, sizes = np.bincount(chrom, values)[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0]
    excess = spread(means) ** 2 - 2 * float(np.median(variance[np.minimum(sizes, _LONGEST)]))
    return Noise(variance, wave**0.5, offset + max(excess, 0) + 0.008**2)


def shift(ratio: Any) -> Any:
    """3 (∛ratio − 1): about ratio − 1, and with symmetric noise where counts are skewed."""
    return 3 * (np.cbrt(ratio) - 1)
