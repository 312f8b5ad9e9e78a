"""A swap, a trisomy or contamination shows along the whole window, so one block is never evidence of it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Chain, Part
from embryogui.inheritance.explanations import Explanation
from embryogui.inheritance.forward_backward import Singles
from embryogui.inheritance.model import Inheritance
from embryogui.inheritance.noise import Floats

_BOTH_HETEROZYGOUS = np.isin(np.arange(16), (0b0101, 0b0110, 0b1001, 0b1010))


def ask_for_spread(
    model: Inheritance,
    parts: Sequence[Part],
    options: Sequence[Explanation],
    fits: Floats,
    priors: Floats,
    prior: Singles,
) -> None:
    """Lower the unsound accounts' ``fits``, in place, to the evidence that is spread along the window."""
    unsound = np.array([option.trouble is not None for option in options])
    sound = int(np.argmax(np.where(unsound, -np.inf, fits + priors)))
    close = np.flatnonzero(unsound & (fits + priors > fits[sound] + priors[sound] - parameters.WORTH_A_LOOK))
    if not len(close) or not len(prior):
        return
    locus = model.positions.locus[parts[sound].observations.sites]
    # A paralogue makes everyone heterozygous, as contamination would make this sample.
    telling = prior[:, :16] @ _BOTH_HETEROZYGOUS + prior[:, 17] < 0.5
    # Each STR is a block of its own, and what one can say is already bounded.
    repeats = np.isin(parts[sound].observations.sites, model.repeats.sites)
    telling &= ~repeats
    by_site = {n: Chain([parts[n]], model.positions).site_likelihoods(prior) for n in {0, sound, *close}}

    def lead(fault: int, rival: int) -> float:
        odds = by_site[fault] - by_site[rival]
        spread = min(odds.sum(), _spread_odds(locus[telling], odds[telling]) + odds[repeats].sum())
        return float(spread + priors[fault] - priors[rival])

    # A fault must beat the plain account too. All faults lose alike, so that the likeliest stays so.
    kept = max(min(lead(fault, sound), lead(fault, 0)) for fault in close.tolist())
    fits[unsound] -= (fits + priors)[close].max() - (fits + priors)[sound] - kept


def within_one_block(locus: NDArray[np.int64]) -> bool:
    """Whether nearly all these sites lie in one stretch that could be a bad block."""
    held = np.searchsorted(locus, locus + parameters.LONGEST_BLOCK) - np.arange(len(locus))
    return bool(held.max(initial=0) > parameters.NEARLY_ALL * len(locus))


def _spread_odds(locus: NDArray[np.int64], odds: NDArray[np.float64]) -> float:
    """The sum of these sites' log odds, as far as it is spread along the window."""
    if not len(odds):
        return 0.0
    return min(_beyond_one_block(locus, odds), _by_agreement(locus, odds))


def _by_agreement(locus: NDArray[np.int64], odds: NDArray[np.float64]) -> float:
    """Alleles come in runs, so the sites are not independent. True log odds have a variance of twice their mean:
    where the parts of the window differ more than that, the sum is scaled down to match."""
    total = float(odds.sum())
    width = min(parameters.PART_OF_WINDOW, (locus[-1] - locus[0]) // parameters.FEWEST_PARTS + 1)
    _, part, sizes = np.unique((locus - locus[0]) // width, return_inverse=True, return_counts=True)
    if total <= 0 or len(sizes) < 2:
        return total
    # Each part is held against the others' mean, or one with most of the sites would agree with itself.
    sums = np.bincount(part, odds)
    variance = float(((sums - sizes * (total - sums) / (len(odds) - sizes)) ** 2).sum())
    return total * 2 * total / max(variance, 2 * total)


def _beyond_one_block(locus: NDArray[np.int64], odds: NDArray[np.float64]) -> float:
    """With the most telling stretch taken to be like the rest."""
    sums = np.append(0, np.cumsum(odds))
    ends = np.searchsorted(locus, locus + parameters.LONGEST_BLOCK)
    first = int(np.argmax(sums[ends] - sums[:-1]))
    inside = ends[first] - first
    rest = len(odds) - inside
    if rest < min(parameters.SITES_BEYOND_BLOCK, parameters.SHARE_BEYOND_BLOCK * len(odds)):
        return float(sums[-1])
    beyond = sums[-1] - (sums[ends[first]] - sums[first])
    return float(min(sums[-1], beyond * (1 + min(inside / rest, 1))))
