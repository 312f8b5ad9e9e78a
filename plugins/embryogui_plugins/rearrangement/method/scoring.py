"""Every sample against every product, with breakpoints that all of them share.

With a_e and b_e a sample's likelihoods on the two chromosomes, and w the products' shares,

    P(x, y | depth) ∝ P(x) P(y) Π_e [ Σ_p w_p a_e(p, x) b_e(p, y) + other_e ]

where ``other`` is a change that is no product, and so says nothing of the breakpoints x and y.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product as combinations_of
from typing import NamedTuple

import numpy as np

from embryogui.depth import CopyNumber, Floats
from embryogui_plugins.rearrangement import parameters
from embryogui_plugins.rearrangement.method.breakpoints import Place
from embryogui_plugins.rearrangement.method.products import Product
from embryogui_plugins.rearrangement.method.tracks import Track

_OTHER_PAIRS = np.array([p for p in combinations_of(parameters.OTHER_COPIES, repeat=2) if p != (1, 1)])
_IS_WHOLE = (np.abs(_OTHER_PAIRS - 1) >= 1).any(axis=1)
_TINY = 1e-300


@dataclass(frozen=True)
class Score:
    """The chances that a sample is ``balanced``, is each of the unbalanced ``products``, has an ``other`` change by
    whole copies, or has a change in only a ``part`` of its DNA. They add up to 1.

    ``exclusion`` is the odds against the product that is least well excluded, from the data alone.
    """

    balanced: float
    products: dict[Product, float]
    other: float
    part: float
    exclusion: float

    @property
    def product(self) -> Product | None:
        best = max(self.products, key=lambda each: self.products[each])
        return best if self.products[best] >= parameters.SURE_PRODUCT else None


class _Fit(NamedTuple):
    """Likelihoods on one chromosome, on a common scale. ``steps`` is [account, position]."""

    steps: Floats
    unchanged: float
    whole: float
    part: float


def score_samples(
    samples: Sequence[CopyNumber], products: Sequence[Product], places: Sequence[Place]
) -> tuple[list[Score], list[Place]]:
    """Each sample's score, and the places of the breakpoints given all of them."""
    unbalanced = [each for each in products if not each.balanced]
    accounts, weights = _accounts(unbalanced)
    fits = [[_fit(sample, place, accounts[:, n]) for n, place in enumerate(places)] for sample in samples]
    # [first breakpoint's position, second's] for each sample.
    evidence = [
        np.log((first.steps.T * weights) @ second.steps + sum(_others(first, second)) + _TINY)
        for first, second in fits
    ]
    joint = np.log(np.outer(places[0].chances, places[1].chances)) + sum(evidence)
    scores = []
    for (first, second), own in zip(fits, evidence, strict=True):
        by_the_rest = _normalised(joint - own)
        likelihoods = ((first.steps @ by_the_rest) * second.steps).sum(axis=1)
        scores.append(_score(unbalanced, likelihoods, weights, *_others(first, second)))
    chances = _normalised(joint)
    return scores, [replace(place, chances=chances.sum(axis=1 - n)) for n, place in enumerate(places)]


def _accounts(unbalanced: Sequence[Product]) -> tuple[Floats, Floats]:
    """The carrier's copies [account, breakpoint, side] and the priors: balanced, each product, each diluted one."""
    copies = np.array([each.copies for each in unbalanced], float)
    shares = np.array([each.share for each in unbalanced])
    diluted = [1 + dilution * (copies - 1) for dilution in parameters.DILUTIONS]
    diluted_shares = [shares * parameters.DILUTED / shares.sum() / len(diluted)] * len(diluted)
    return (
        np.concatenate([np.ones((1, 2, 2)), copies, *diluted]),
        np.concatenate([[1 - shares.sum()], shares, *diluted_shares]),
    )


def _fit(sample: CopyNumber, place: Place, pairs: Floats) -> _Fit:
    track = Track(sample, place.region)
    steps = track.log_likelihoods(pairs, place.positions)
    anywhere = track.log_likelihoods(_OTHER_PAIRS, np.append(track.start, place.region.end))
    scale = max(steps.max(), anywhere.max())
    others = np.exp(anywhere - scale)
    return _Fit(
        np.exp(steps - scale),
        float(np.exp(-scale)),
        parameters.OTHER_WHOLE * float(others[_IS_WHOLE].mean()),
        parameters.OTHER_PART * float(others[~_IS_WHOLE].mean()),
    )


def _others(first: _Fit, second: _Fit) -> tuple[float, float]:
    """Prior times likelihood of another change: by whole copies on either chromosome, and else by part of one."""
    first_no_whole, second_no_whole = first.unchanged + first.part, second.unchanged + second.part
    whole = first.whole * (second.whole + second_no_whole) + first_no_whole * second.whole
    return whole, first.part * second_no_whole + first.unchanged * second.part


def _normalised(logs: Floats) -> Floats:
    chances = np.exp(logs - logs.max())
    return np.asarray(chances / chances.sum())


def _score(
    unbalanced: Sequence[Product], likelihoods: Floats, weights: Floats, whole: float, part: float
) -> Score:
    products = slice(1, 1 + len(unbalanced))
    total = float(likelihoods @ weights) + whole + part
    chances = likelihoods * weights / total
    return Score(
        balanced=float(chances[0]),
        products=dict(zip(unbalanced, chances[products].tolist(), strict=True)),
        other=whole / total,
        part=float(chances[products.stop :].sum()) + part / total,
        exclusion=float(likelihoods[0] / (likelihoods[products].max() + _TINY)),
    )
