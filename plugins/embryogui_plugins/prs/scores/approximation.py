"""A reference worked out from a score's allele frequencies, for want of one measured in people."""

from __future__ import annotations

import numpy as np

from embryogui.errors import InputError
from embryogui.genome import X
from embryogui_plugins.prs.scores.score import APPROXIMATE, GENERAL, Floats, Reference, Score

# Variants nearer than this, in bp, are often in linkage disequilibrium, which adds a variance that is unknown here.
_NEAR = 250_000
# The most that near variants could add to the variance, as a share of it, if they were wholly correlated.
_MOST_ADDED = 1
# The share of variants that must have a position, without which nearness cannot be seen.
_LEAST_PLACED = 0.95
# In SDs: the most that the rows with no frequency, and those on X, could move the mean.
_MOST_SHIFT = 0.25


def with_approximate_reference(score: Score) -> Score:
    """The mean and the SD of independent variants in Hardy-Weinberg proportions, for each set of frequencies."""
    _refuse_dense(score)
    frequencies = {GENERAL: score.frequency, **score.frequencies}
    found = [_reference(score, population, values) for population, values in frequencies.items()]
    if not any(found):
        raise InputError(
            f"{score.info.id} gives no allele frequency for too many of its variants, or has too much weight on X. "
            "Add a reference cohort, or published figures."
        )
    return score.with_info(references=[each for each in found if each])


def _refuse_dense(score: Score) -> None:
    placed = np.flatnonzero(score.locus > 0)
    if len(placed) < _LEAST_PLACED * len(score):
        raise InputError(
            f"{score.info.id} gives too few positions to tell whether its variants are independent. Add its "
            "harmonised file, or a reference cohort."
        )
    placed = placed[np.argsort(score.locus[placed])]
    locus, p = score.locus[placed], np.nan_to_num(score.frequency[placed], nan=0.5)
    sds = np.abs(score.weight[placed]) * np.sqrt(2 * p * (1 - p))
    # For each variant, the sum of the SDs of those just before it.
    running = np.concatenate([[0], np.cumsum(sds)])
    before = running[:-1] - running[np.searchsorted(locus, locus - _NEAR)]
    if 2 * sds @ before > _MOST_ADDED * sds @ sds:
        raise InputError(
            f"The variants of {score.info.id} lie too close together to be independent, so their frequencies would "
            "give a wrong SD. Add a reference cohort."
        )


def _reference(score: Score, population: str, frequency: Floats) -> Reference | None:
    p = np.nan_to_num(frequency, nan=0.5)
    chances, values = np.stack([(1 - p) ** 2, 2 * p * (1 - p), p**2], axis=1), score.values()
    means = (chances * values).sum(axis=1)
    sd = float(np.sqrt((chances * (values - means[:, None]) ** 2).sum()))
    unsure = np.isnan(frequency) | (score.locus >> 32 == X)
    if not sd > 0 or np.abs(score.weight[unsure]).sum() > _MOST_SHIFT * sd:
        return None
    return Reference(population=population, mean=means.sum(), sd=sd, source=APPROXIMATE)
