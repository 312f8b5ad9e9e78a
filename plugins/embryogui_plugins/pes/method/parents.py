"""What a family history and the parents' scores say of the parents' genetic values.

Liability is g + e, with g ~ N(0, h²) of which the score is a part with variance r². A child's g is the mean of
its parents' plus N(0, h²/2). Every integral here is a trapezoid sum over a smooth bell, which converges
exponentially once the step is below the bell's narrowest width.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from embryogui.risk import SIDES, parse_history
from embryogui_plugins.pes.method.scenario import Scenario

Floats = NDArray[np.floating[Any]]

_TINY = 1e-14
_NEGLIGIBLE = 1e-13
# How far below its siblings' mean the lowest of very many embryos lies, in SDs.
_CHOSEN = 2.5
_STEP = 0.85
_REACH = 6.5


@dataclass(frozen=True)
class Parents:
    """The joint law of the parents' mean genetic value G and mean score c, in units of liability.

    With probability ``weights[k, j]``, G is ``genetic[j]`` and c ~ N(``score[k]``, ``score_sd``²); where
    ``weights`` has one dimension, k is j. An embryo's score is c + ``sigma`` t with t ~ N(0, 1), and its
    liability G + ``slope`` t + N(0, ``residual``²). It is affected above ``threshold``.
    """

    weights: Floats
    genetic: Floats
    score: Floats
    score_sd: float
    sigma: float
    slope: float
    residual: float
    threshold: float


def bell(x: Floats) -> Floats:
    return np.exp(-0.5 * x * x)


def _statuses(letters: str, mean: Floats, variance: float, threshold: float) -> Floats:
    """The chance of these relatives' statuses, each liability being N(mean, variance)."""
    chance = np.ones_like(mean)
    for letter, sign in (("A", 1), ("U", -1)):
        if count := letters.count(letter):
            chance *= ndtr(sign * (mean - threshold) / sqrt(variance)) ** count
    return chance


def _nodes(variance: float, step: float, fine: float, pull: float) -> Floats:
    """Even steps over N(0, variance), and ``pull`` further each way, as statuses can draw it out there."""
    if variance <= _TINY / 2:
        return np.zeros(1)
    count = ceil(fine * (_REACH * sqrt(variance) + pull) / step)
    return step * np.arange(-count, count + 1, dtype=float)


def _from_grandparents(
    g: Floats, history: dict[str, str], side: str, h2: float, threshold: float, fine: float
) -> Floats:
    """The chance of one side's grandparents, aunts and uncles, given the parent's genetic value."""
    kin = [history.get(f"{side}_{who}", "") for who in ("grandmother", "grandfather", "aunt_or_uncle")]
    if not any(kin):
        return np.ones_like(g)
    precision = 1.5 / h2 + 1 / (1 - h2) + len(kin[2]) / 2 / (1 - h2 / 2)
    nodes = _nodes(
        h2, _STEP / fine / sqrt(precision), fine, min(abs(threshold) + 2, 40 * h2) + np.abs(g).max() / 2
    )
    her, him = (bell(nodes / sqrt(h2)) * _statuses(letters, nodes, 1 - h2, threshold) for letters in kin[:2])
    means = np.linspace(nodes[0], nodes[-1], 2 * len(nodes) - 1)
    couple = np.convolve(her, him) * _statuses(kin[2], means, 1 - h2 / 2, threshold)
    # N(g; mean, h²/2) over the prior N(g; 0, h²), in one exponent so that neither underflows.
    with np.errstate(divide="ignore"):
        exponent = (g[:, None] ** 2 / 2 - (g[:, None] - means) ** 2) / h2 + np.log(couple)
    chance: Floats = np.exp(exponent - exponent.max()).sum(1)
    return chance


def parents_of(scenario: Scenario, fine: float = 1.0) -> Parents:
    """``fine`` above 1 refines every rule. With no history only the score matters, so h² is taken as r²."""
    history, threshold = parse_history(scenario.family_history), -float(ndtri(scenario.prevalence))
    r2 = max(scenario.r2, _TINY)
    h2 = max(scenario.h2 or 0, r2) if history else r2
    share, sigma, residual = r2 / h2, sqrt(r2 / 2), sqrt(1 - h2 / 2 - r2 / 2)
    percentiles = {"mother": scenario.mother_percentile, "father": scenario.father_percentile}
    scores = {
        p: sqrt(r2) * float(ndtri(value / 100)) for p, value in percentiles.items() if value is not None
    }
    variances = {parent: h2 - r2 if parent in scores else h2 for parent in SIDES}

    # The curvature, in one parent's g, of the statuses, of the embryo's risk, and of the cut-off.
    siblings = history.get("sibling", "")
    curvature = 0.5 / residual**2 + len(siblings) / 2 / (1 - h2 / 2) + (1 / (1 - h2) + 1 / h2) * bool(history)
    curvature += 3 * (share / sigma) ** 2 * (len(scores) < 2)
    steps = {p: _STEP / fine / sqrt(1 / max(v, _TINY) + curvature) for p, v in variances.items()}
    # Steps that are multiples of one unit let the parents' sums fall on one grid.
    unit = min((steps[parent] for parent in SIDES if variances[parent] > _TINY / 2), default=1.0)
    people, distance = (
        sum(map(len, history.values())),
        abs(threshold) + sum(map(abs, scores.values())) + _CHOSEN * sigma,
    )
    values, weights, places = {}, {}, {}
    joint: Floats
    for parent, side in SIDES.items():
        stride = max(1, int(steps[parent] / unit))
        pull = min(
            distance + 2, 2 * variances[parent] * (distance + 1) * (people / (1 - h2) + 1 / residual**2)
        )
        nodes = _nodes(variances[parent], stride * unit, fine, pull)
        values[parent] = g = scores.get(parent, 0.0) + nodes
        places[parent] = stride * np.arange(len(nodes))
        weights[parent] = (
            bell(nodes / sqrt(max(variances[parent], _TINY)))
            * _statuses(history.get(parent, ""), g, 1 - h2, threshold)
            * _from_grandparents(g, history, side, h2, threshold, fine)
        )
    lowest = values["mother"][0] + values["father"][0]
    if len(scores) == 1:
        # The unscored parent's score follows their own g, so that parent keeps an axis of the weights.
        unscored, scored = sorted(SIDES, key=scores.__contains__)
        sums, column = np.unique(places[unscored][:, None] + places[scored], return_inverse=True)
        joint = np.zeros((len(places[unscored]), len(sums)))
        np.put_along_axis(joint, column, np.outer(weights[unscored], weights[scored]), axis=1)
        genetic, score = (lowest + unit * sums) / 2, (scores[scored] + share * values[unscored]) / 2
    else:
        joint = np.convolve(weights["mother"], weights["father"])
        genetic = (lowest + unit * np.arange(len(joint))) / 2
        score = np.full(len(joint), sum(scores.values()) / 2) if scores else share * genetic
    joint *= _statuses(siblings, genetic, 1 - h2 / 2, threshold)
    joint /= joint.sum()
    # Drop the values that matter neither to families in general nor to an affected embryo, chosen or not.
    matters = joint > _NEGLIGIBLE**fine
    for shift, spread in ((0, sqrt(1 - h2 / 2)), (_CHOSEN * sigma, residual)):
        at_risk = joint * ndtr((genetic - shift - threshold) / spread)
        matters |= at_risk > _NEGLIGIBLE**fine * at_risk.sum()
    if joint.ndim == 1:
        joint, genetic, score = joint[matters], genetic[matters], score[matters]
    else:
        rows, columns = matters.any(1), matters.any(0)
        joint, genetic, score = joint[rows][:, columns], genetic[columns], score[rows]
    score_sd = sqrt((2 - len(scores)) * r2 * (1 - share)) / 2
    return Parents(joint, genetic, score, score_sd, sigma, sigma, residual, threshold)


def parents_for_other_disease(
    scenario: Scenario, prevalence: float, h2: float, correlation: float
) -> Parents:
    """A couple from the population, selecting on the scenario's score, seen from a second disease.

    That disease's liability regresses on the score with slope ρ √(h²_other / h²).
    """
    r2 = max(scenario.r2, _TINY)
    slope = correlation * sqrt(h2 / max(scenario.h2 or 0, r2))
    sigma, residual = sqrt(r2 / 2), sqrt(1 - slope**2 * r2)
    t = np.arange(-12, 12, 0.2 / max(1, abs(slope) * sigma / residual))
    weights = bell(t) / bell(t).sum()
    return Parents(
        weights, slope * sigma * t, sigma * t, 0, sigma, slope * sigma, residual, -float(ndtri(prevalence))
    )
