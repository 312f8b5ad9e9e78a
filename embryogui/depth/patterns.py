"""Patterns of bias that GC content does not explain, and that each sample has with a strength of its own.

They are learnt from how a run's samples differ all along the genome, and then corrected for as GC content is.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from embryogui.depth import parameters
from embryogui.depth.bins import Bins, Flags, Floats
from embryogui.depth.noise import running_mean
from embryogui.genome.builds import Y

_ROWS_AT_A_TIME = 32


def _smoothed(values: Floats, bins: Bins) -> Floats:
    return bins.apart(partial(running_mean, reach=round(parameters.PATTERN_REACH_MB / bins.width)), values)


def stretches(bins: Bins) -> NDArray[np.int64]:
    """Each bin's short stretch. A pattern shows inside nearly all of them, and a gain or loss only where it ends."""
    return np.asarray(np.arange(len(bins.chrom)) * bins.width // parameters.PATTERN_STRETCH_MB, np.int64)


def _median_covariance(parts: Sequence[Floats]) -> Floats:
    """Between samples, over parts [sample, bin]. A few rows at a time: all parts' covariances would fill gigabytes."""
    centred = [part - part.mean(axis=1, keepdims=True) for part in parts]
    blocks = []
    for first in range(0, len(centred[0]), _ROWS_AT_A_TIME):
        rows = slice(first, first + _ROWS_AT_A_TIME)
        blocks.append(np.median([part[rows] @ part.T / (part.shape[1] - 1) for part in centred], axis=0))
    return np.vstack(blocks)


def pattern_strengths(clean: Floats, bins: Bins) -> Floats:
    """[sample, pattern], from log depth [sample, bin]: the main ways in which the samples differ inside stretches.

    Their covariance is the median over those, so changes that siblings or two biopsies share make no pattern.
    """
    apart = np.array([_smoothed(row, bins) for row in clean - clean.mean(axis=0)])
    opens = np.flatnonzero(np.diff(stretches(bins)[bins.autosomal])) + 1
    covariance = _median_covariance(np.split(apart, opens, axis=1)[:-1])
    sd = np.sqrt(np.diag(covariance)) + 1e-9
    sizes, directions = np.linalg.eigh(covariance / np.outer(sd, sd))
    count = len(clean)
    # The largest that chance gives (Marchenko and Pastur), among samples that were centred on their mean.
    by_chance = count / (count - 1) * (1 + np.sqrt(count / parameters.INDEPENDENT_STRETCHES)) ** 2
    most = min(count // parameters.SAMPLES_PER_PATTERN, parameters.MOST_PATTERNS)
    strengths = directions[:, sizes > by_chance][:, ::-1][:, :most] * sd[:, None]
    return np.asarray((strengths - strengths.mean(axis=0)) / strengths.std(axis=0))


def pattern_terms(clean: Floats, changed: Flags, strengths: Floats, bins: Bins) -> list[list[Floats]]:
    """The terms of bias for each sample, from the others alone; and lastly those for any further sample.

    In each bin, log depth is regressed on the strengths. A sample does not count where its copy number is ``changed``.
    """
    design = np.column_stack([np.ones(len(clean)), strengths])
    weight = np.where(changed, 1e-6, 1.0)
    squares = np.einsum("sb,si,sj->sbij", weight, design, design)
    products = np.einsum("sb,si->sbi", weight * clean, design)
    all_squares = squares.sum(axis=0) + np.diag([0] + [parameters.PATTERN_RIDGE] * strengths.shape[1])
    all_products = products.sum(axis=0)

    def terms(own_squares: Floats | float, own_products: Floats | float) -> list[Floats]:
        slopes = np.linalg.solve(all_squares - own_squares, (all_products - own_products)[..., None])
        patterns = [each * (bins.chrom < Y) for each in slopes[:, 1:, 0].T]
        # A pattern is noisy bin by bin, so its waves get a slope of their own; and the first may act as a curve.
        waves = [_smoothed(each, bins) for each in patterns]
        return [*patterns, *waves, waves[0] ** 2 / (waves[0][bins.autosomal].std() + 1e-9)]

    return [*map(terms, squares, products), terms(0, 0)]
