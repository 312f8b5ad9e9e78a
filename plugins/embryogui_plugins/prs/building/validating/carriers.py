"""A score's hazard ratio among carriers, by weighted Cox regression.

Carriers come to a study because they or their relatives fell ill, so cases are too many. The weights of
Antoniou et al. (2005) give each age band the incidence that is known from prospective studies.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.tables import key
from embryogui_plugins.prs.building.association import Flags, basis
from embryogui_plugins.prs.building.validating.measures import Estimate
from embryogui_plugins.prs.risk.rates import rates_for, read_rates, shipped_rates
from embryogui_plugins.prs.scores.score import Floats


@dataclass(frozen=True)
class FollowUp:
    """``age`` is at diagnosis or at the end of follow-up. Relatives share a ``family``."""

    age: Floats
    weight: Floats
    stratum: NDArray[Any]
    family: NDArray[Any]

    def of(self, who: Flags) -> FollowUp:
        return FollowUp(self.age[who], self.weight[who], self.stratum[who], self.family[who])


def yearly_incidence(source: str, gene: str) -> Floats:
    """The shipped rates of ovarian or breast cancer in carriers of this gene, or else a file's."""
    if source.lower() not in ("ovarian", "breast"):
        return read_rates(Path(source), source).yearly()
    if rates := rates_for(shipped_rates(), f"{source} cancer", key(gene).upper()):
        return rates.yearly()
    raise InputError(
        f"No {source} cancer rates come with the program for “{gene}”. Name BRCA1 or BRCA2 in a column "
        "“gene”, or give a file of rates."
    )


def cohort_weights(case: Flags, age: Floats, yearly: Floats) -> Floats:
    """A weight for the cases, and one for the others, whose follow-up ends in each five-year band.

    From the oldest band down: a band's weights add up to its number of people, and its weighted cases over
    its weighted person-years equal its ``yearly`` incidence. Bands are merged until each holds both kinds.
    """
    edges: list[float] = [0.0]
    for end in range(5, 120, 5):
        inside, later = case[(age >= edges[-1]) & (age < end)], case[age >= end]
        if (
            all(kind.sum() >= 3 for kind in (inside, ~inside, later, ~later))
            and yearly[int(edges[-1]) : end].any()
        ):
            edges.append(end)
    weights, older = np.ones(len(age)), 0.0
    for start, stop in zip(edges[::-1], [np.inf, *edges[:0:-1]], strict=True):
        inside = (age >= start) & (age < stop)
        years = np.arange(int(start), int(min(stop, age.max() + 1)))
        # The expected cases of someone who stays to the band's end, and of those who leave within it.
        hazard = np.append(0, np.cumsum(yearly[np.minimum(years, len(yearly) - 1)]))
        own = np.interp(age, np.append(years, years[-1] + 1), hazard)
        cases, others = inside & case, inside & ~case
        of_cases, of_others = own[cases].mean(), own[others].mean()
        wanted = (older * hazard[-1] + inside.sum() * of_others) / (1 - of_cases + of_others)
        wanted = np.clip(wanted, 1e-3, 0.99 * inside.sum())
        weights[cases], weights[others] = wanted / cases.sum(), (inside.sum() - wanted) / others.sum()
        older += inside.sum()
    return weights


def hazard_ratio(case: Flags, score: Floats, covariates: Floats, follow_up: FollowUp) -> Estimate | None:
    """Per unit of score, with the sandwich variance that weights and relatives need."""
    import pandas as pd
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceError

    stratum = np.unique(follow_up.stratum, return_inverse=True)[1]
    # A covariate that is constant within every stratum has no effect left to estimate.
    means = np.array([np.bincount(stratum, row) / np.bincount(stratum) for row in covariates])
    within = covariates - means.reshape(len(covariates), stratum.max() + 1)[:, stratum]
    span = basis(within[within.std(axis=1) > 1e-9])
    sizes, rows = np.linalg.svd(span - span.mean(axis=1, keepdims=True), full_matrices=False)[1:]
    x = np.vstack([score, rows[sizes > 0.5] * np.sqrt(len(score))]).T
    frame = (
        pd.DataFrame(x).add_prefix("x").assign(age=follow_up.age, case=case, w=follow_up.weight, s=stratum)
    )
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            fit = CoxPHFitter().fit(frame, "age", "case", weights_col="w", strata=["s"])
    except ConvergenceError:
        raise InputError("The Cox model has no finite fit. Use fewer strata or covariates.") from None
    beta = fit.params_.to_numpy()
    residuals = np.zeros(x.shape)
    for each in range(stratum.max() + 1):
        who = stratum == each
        residuals[who] = _score_residuals(x[who], beta, case[who], follow_up.age[who], follow_up.weight[who])
    influence = residuals @ fit.variance_matrix_.to_numpy()[0]
    by_family = np.bincount(np.unique(follow_up.family, return_inverse=True)[1], influence)
    return Estimate.ratio(beta[0], float(np.linalg.norm(by_family)))


def _score_residuals(x: Floats, beta: Floats, case: Flags, age: Floats, weight: Floats) -> Floats:
    """Weighted, and with Breslow's ties. lifelines' own take quadratic time and do not allow for tied ages."""
    ages, time = np.unique(age, return_inverse=True)
    risk = weight * np.exp(x @ beta)
    sums = np.zeros((len(ages), x.shape[1] + 1))
    np.add.at(sums, time, risk[:, None] * np.column_stack([np.ones(len(x)), x]))
    at_risk = np.cumsum(sums[::-1], axis=0)[::-1]
    mean, hazard = (
        at_risk[:, 1:] / at_risk[:, :1],
        (np.bincount(time, weight * case) / at_risk[:, 0])[:, None],
    )
    expected = x * np.cumsum(hazard, axis=0)[time] - np.cumsum(hazard * mean, axis=0)[time]
    return np.asarray((weight * case)[:, None] * (x - mean[time]) - risk[:, None] * expected)
