"""The whole way from candidates to a fitted model, as one function of the patients' weights.

Validation repeats all of it, selection included: a fold gives its patients the weight 0, and a bootstrap
resample gives each the number of times that she was drawn.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from embryogui.statistics import Fit, Floats, Prior, by_cluster, clustered_covariance, expit, fit_logistic
from embryogui_plugins.euploidy.method.bounded import ZERO, without_rising
from embryogui_plugins.euploidy.method.cohort import Cohort
from embryogui_plugins.euploidy.method.model import Model, Term, design
from embryogui_plugins.euploidy.method.shrinkage import expected

SIGNIFICANT = 0.05
HIGHEST_VIF = 5.0
# The base model's own terms are known to matter, so they stay on less evidence: that of Akaike's criterion.
SIGNIFICANT_IF_KNOWN = 0.157


@dataclass(frozen=True)
class Fitted:
    """``columns`` are the places of the intercept and the fitted terms. Coefficients are for standardised columns.

    ``logits`` covers every embryo, NaN where a value is missing. ``rose`` are the ages that had to be held level.
    """

    columns: NDArray[np.intp]
    fit: Fit
    rose: list[str]
    logits: Floats


@dataclass(frozen=True)
class Outcome(Fitted):
    """``joint`` is the fit of all that passed the screen, before the idle terms left. ``chosen`` variables stayed."""

    joint: Fitted
    chosen: list[str]
    vif: dict[str, float]


class Procedure:
    """No row of ``ageing`` [step, term] may raise the log odds. With a ``base``, the fit is shrunk towards it."""

    def __init__(
        self,
        cohort: Cohort,
        terms: Sequence[Term],
        select: bool,
        *,
        offset: Floats | None = None,
        ageing: Floats | None = None,
        base: Model | None = None,
    ) -> None:
        self.y, self.patients, self.terms, self.select = cohort.euploid, cohort.patients, terms, select
        self.count = int(self.patients.max()) + 1
        self.offset = np.zeros(len(self.y)) if offset is None else offset
        raw = design(terms, cohort.values, len(self.y))
        self.centre, self.scale = np.nanmean(raw, 0), np.nanstd(raw, 0)
        self.centre[0], self.scale[self.scale == 0] = 0, 1
        self.known = ~np.isnan(raw)
        self.x = np.where(self.known, (raw - self.centre) / self.scale, 0)
        self.places: dict[str, list[int]] = {}
        for place, term in enumerate(terms, 1):
            self.places.setdefault(term.variable, []).append(place)
        parts = (self.known * 1.0, self.x, self.known * self.y[:, None], self.x * self.y[:, None])
        self._sums = [by_cluster(part, self.patients) for part in parts]
        self._start = np.zeros(raw.shape[1])
        steps = np.zeros((0, len(terms))) if ageing is None else ageing
        self._steps = np.column_stack([np.zeros(len(steps)), steps]) / self.scale
        self.shared = [name for name in cohort.shared_with(base) if name in self.places] if base else []
        self._prior = expected(base, terms, self.shared, self.scale) if base else None

    def screen(self, weights: Floats) -> dict[str, float]:
        """Each variable's score test in a logistic model of it alone, its variance clustered by patient."""
        n, x, y, xy = self._sums
        total = np.maximum(weights @ n, 1e-300)
        mean_x, mean_y = weights @ x / total, weights @ y / total
        scores = xy - mean_x * y - mean_y * x + n * mean_x * mean_y
        sums, products = weights @ scores, (scores.T * weights) @ scores + 1e-9 * np.eye(n.shape[1])
        statistics = [
            sums[at[0]] ** 2 / products[at[0], at[0]]
            if len(at) == 1
            else sums[at] @ np.linalg.solve(products[at][:, at], sums[at])
            for at in self.places.values()
        ]
        return dict(
            zip(
                self.places,
                chdtrc([len(at) for at in self.places.values()], statistics).tolist(),
                strict=True,
            )
        )

    def _without_collinear(
        self, names: list[str], p: dict[str, float], weights: Floats
    ) -> tuple[list[str], dict[str, float]]:
        """Drop the variable of highest VIF until none is above 5. Of two alike, the less significant goes.

        The base model's variables stay.
        """
        first = [self.places[name][0] for name in names]
        weights = weights * self.known[:, first].all(1)
        x = self.x[:, first] - weights @ self.x[:, first] / max(weights.sum(), 1)
        products = (x.T * weights) @ x + 1e-9 * np.eye(len(names))
        kept = list(range(len(names)))
        vif: dict[str, float] = {}
        while kept:
            inner = products[kept][:, kept]
            factors = dict(zip(kept, (np.diag(np.linalg.inv(inner)) * np.diag(inner)).tolist(), strict=True))
            vif |= {names[place]: factor for place, factor in factors.items()}
            spare = {place: factor for place, factor in factors.items() if names[place] not in self.shared}
            if (worst := max(spare.values(), default=0)) <= HIGHEST_VIF:
                break
            alike = (place for place, factor in spare.items() if factor > max(0.9 * worst, HIGHEST_VIF))
            kept.remove(max(alike, key=lambda place: p[names[place]]))
        return [names[place] for place in kept], vif

    def _prior_for(self, columns: NDArray[np.intp]) -> Prior | None:
        """A term that is left out takes its belief with it."""
        if self._prior is None:
            return None
        beliefs = columns[1:] - 1
        return Prior(self._prior.rows[beliefs][:, columns], self._prior.mean[beliefs])

    def _fit(self, columns: NDArray[np.intp], patient_weights: Floats, tolerance: float) -> Fitted:
        weights, prior = patient_weights[self.patients], self._prior_for(columns)
        x, complete = self.x[:, columns], self.known[:, columns].all(1) & ~np.isnan(self.offset)
        rows = complete & (weights > 0)
        data = self.y[rows], weights[rows], self.offset[rows]
        free = fit_logistic(x[rows], *data, self._start[columns], tolerance, prior=prior)

        def refit(basis: Floats) -> Fit:
            narrowed = Prior(prior.rows @ basis, prior.mean) if prior else None
            return fit_logistic(x[rows] @ basis, *data, basis.T @ free.beta, tolerance, prior=narrowed)

        fit = without_rising(free, self._steps[:, columns], refit)
        rising = self._steps[self._steps[:, columns] @ free.beta > ZERO]
        rose = [name for name, places in self.places.items() if rising[:, places].any()]
        return Fitted(columns, fit, rose, np.where(complete, x @ fit.beta + self.offset, np.nan))

    def covariance(self, fitted: Fitted, patient_weights: Floats) -> Floats:
        """Of the standardised coefficients, clustered by patient."""
        residuals = np.nan_to_num(self.y - expit(fitted.logits))
        scores = by_cluster(self.x[:, fitted.columns] * residuals[:, None], self.patients)
        return clustered_covariance(fitted.fit, scores, patient_weights, self._prior_for(fitted.columns))

    def _idle(self, fitted: Fitted, patient_weights: Floats) -> list[int]:
        """The places of the predictor that adds least to the others, by Wald's test; none where all add enough.

        A column's categories stand or fall together. Age's line and its bend are judged apart.
        """
        groups: dict[tuple[str, float | None], list[int]] = {}
        for index, place in enumerate(fitted.columns[1:].tolist(), 1):
            term = self.terms[place - 1]
            groups.setdefault((term.variable, term.knot), []).append(index)
        beta = fitted.fit.beta
        covariance = self.covariance(fitted, patient_weights) + 1e-12 * np.eye(len(beta))
        idle = []
        for (variable, _), at in groups.items():
            p = chdtrc(len(at), beta[at] @ np.linalg.solve(covariance[at][:, at], beta[at]))
            if p >= (SIGNIFICANT_IF_KNOWN if variable in self.shared else SIGNIFICANT):
                idle.append((p, fitted.columns[at].tolist()))
        return max(idle)[1] if idle else []

    def run(self, patient_weights: Floats, tolerance: float = 1e-3) -> Outcome:
        """The last Newton step is below ``tolerance``, so the error left is about its square."""
        screened, vif = list(self.places), dict[str, float]()
        if self.select:
            p = self.screen(patient_weights)
            passed = [name for name in p if p[name] < SIGNIFICANT or name in self.shared]
            screened, vif = self._without_collinear(passed, p, patient_weights[self.patients])
        columns = np.array([0, *(place for name in screened for place in self.places[name])])
        joint = fitted = self._fit(columns, patient_weights, tolerance)
        while self.select and (idle := self._idle(fitted, patient_weights)):
            fitted = self._fit(np.setdiff1d(fitted.columns, idle), patient_weights, tolerance)
        return Outcome(**vars(fitted), joint=joint, chosen=self.variables_of(fitted), vif=vif)

    def variables_of(self, fitted: Fitted) -> list[str]:
        return list(dict.fromkeys(self.terms[place - 1].variable for place in fitted.columns[1:]))

    def on_everyone(self) -> Outcome:
        outcome = self.run(np.ones(self.count), 1e-9)
        self._start[outcome.columns] = outcome.fit.beta
        return outcome

    def estimates(self, full: Outcome) -> tuple[Floats, Floats]:
        """Coefficients and their clustered covariance, in the variables' own units.

        A term that left as idle may yet have an effect. So that intervals do not narrow for its leaving, the mean
        square of what it might add to the log odds goes to the intercept's variance.
        """
        everyone, rows = np.ones(self.count), ~np.isnan(full.joint.logits)

        def mean_variance(fitted: Fitted) -> float:
            x = self.x[rows][:, fitted.columns]
            return float(np.sum(x @ self.covariance(fitted, everyone) * x) / len(x))

        shift = np.nanmean((full.joint.logits - full.logits) ** 2)
        covariance = self.covariance(full, everyone)
        covariance[0, 0] += shift + max(mean_variance(full.joint) - mean_variance(full), 0)
        unscaling = np.diag(1 / self.scale[full.columns])
        unscaling[0] -= self.centre[full.columns] / self.scale[full.columns]
        return unscaling @ full.fit.beta, unscaling @ covariance @ unscaling.T
