"""How well a score separates cases from controls. Intervals are 95%."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from embryogui.statistics import Z95, auc_and_error, fit_logistic, roc_to_draw
from embryogui.values import Value
from embryogui_plugins.prs.building.association import Flags, basis
from embryogui_plugins.prs.building.files.sumstats import p_of
from embryogui_plugins.prs.scores.score import Floats

# The paper's percentiles.
EDGES = (0, 5, 10, 20, 40, 60, 80, 90, 95, 100)
MIDDLE = EDGES.index(40)


class Estimate(Value):
    """For a ratio, ``se`` is that of its logarithm."""

    value: float
    low: float
    high: float
    se: float

    @classmethod
    def ratio(cls, log: float, se: float) -> Estimate | None:
        """None where the data hold no finite answer, as when no control outscores a case."""
        if not (abs(log) < 15 and 0 < se < 15):
            return None
        return cls(value=math.exp(log), low=math.exp(log - Z95 * se), high=math.exp(log + Z95 * se), se=se)


class Band(Value):
    """Those between two percentiles of the controls, against the middle quintile."""

    start: int
    end: int
    cases: int
    controls: int
    odds_ratio: Estimate | None
    expected: float | None


class Heterogeneity(Value):
    q: float
    p: float
    i2: float


def auc(case: Flags, score: Floats) -> Estimate:
    value, se = auc_and_error(score, 1.0 * case)
    return Estimate(value=value, low=max(0, value - Z95 * se), high=min(1, value + Z95 * se), se=se)


def auc_difference_p(case: Flags, one: Floats, other: Floats) -> float:
    difference, se = auc_and_error(one, 1.0 * case, minus=other)
    return p_of(difference / se) if se > 0 else float(difference == 0)


def odds_ratios(case: Flags, terms: Floats, covariates: Floats) -> list[Estimate | None]:
    design = np.vstack([terms, basis(covariates) * math.sqrt(len(case))])
    fit = fit_logistic(design.T, case, firth=False)
    return [Estimate.ratio(fit.beta[i], math.sqrt(max(fit.inverse[i, i], 0))) for i in range(len(terms))]


def expected_ratio(odds_ratio: float, start: float, end: float) -> float:
    """Of a band against the middle quintile, for a normal score whose odds multiply by this per SD.

    The cases' scores are N(β, 1) where the controls' are N(0, 1), so a band's odds go as the cases' share of it.
    """
    normal, beta = NormalDist(), math.log(odds_ratio)

    def odds(low: float, high: float) -> float:
        below = [
            p / 100 if p in (0, 100) else normal.cdf(normal.inv_cdf(p / 100) - beta) for p in (low, high)
        ]
        return max(below[1] - below[0], 1e-300) / (high - low)

    return odds(start, end) / odds(40, 60)


def bands(case: Flags, score: Floats, covariates: Floats, per_sd: Estimate | None) -> list[Band]:
    band = np.percentile(score[~case], EDGES[1:-1]).searchsorted(score)
    cases, controls = (np.bincount(band[who], minlength=len(EDGES) - 1) for who in (case, ~case))
    filled = (cases > 0) & (controls > 0)
    others, who, ratios = np.setdiff1d(np.flatnonzero(filled), MIDDLE), filled[band], {}
    if filled[MIDDLE]:
        found = odds_ratios(case[who], (band[who] == others[:, None]).astype(float), covariates[:, who])
        ratios = dict(zip(others.tolist(), found, strict=True)) | {
            MIDDLE: Estimate(value=1, low=1, high=1, se=0)
        }
    return [
        Band(
            start=start,
            end=end,
            cases=cases[number],
            controls=controls[number],
            odds_ratio=ratios.get(number),
            expected=expected_ratio(per_sd.value, start, end) if per_sd else None,
        )
        for number, (start, end) in enumerate(pairwise(EDGES))
    ]


def heterogeneity(ratios: Sequence[Estimate]) -> Heterogeneity | None:
    """Cochran's Q, and I² = (Q - df)/Q."""
    from scipy.special import chdtrc

    if len(ratios) < 2:
        return None
    logs, weights = np.log([each.value for each in ratios]), np.array([each.se**-2 for each in ratios])
    q, freedom = float(weights @ (logs - np.average(logs, weights=weights)) ** 2), len(ratios) - 1
    return Heterogeneity(q=q, p=chdtrc(freedom, q), i2=1 - freedom / max(q, freedom))


def roc_curve(case: Flags, score: Floats) -> list[tuple[float, float]]:
    """The shares of controls and of cases above each cut."""
    return list(zip(*roc_to_draw(score, 1.0 * case), strict=True))
