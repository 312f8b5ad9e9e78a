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

from embryogui.statistics import Fit, Floats, by_cluster, fit_logistic
from embryogui_plugins.euploidy.method.cohort import Cohort
from embryogui_plugins.euploidy.method.model import Term, design

SIGNIFICANT = 0.05
HIGHEST_VIF = 5.0


@dataclass(frozen=True)
class Outcome:
    """``logits`` covers every embryo, NaN where a chosen variable is missing. ``p`` and ``vif`` are by variable."""

    columns: NDArray[np.intp]
    fit: Fit
    logits: Floats
    chosen: list[str]
    p: dict[str, float]
    vif: dict[str, float]


class Procedure:
    def __init__(
        self, cohort: Cohort, terms: Sequence[Term], select: bool, offset: Floats | None = None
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
        """Drop the variable of highest VIF until none is above 5. Of two alike, the less significant goes."""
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
            if (worst := max(factors.values())) <= HIGHEST_VIF:
                break
            kept.remove(
                max(
                    (i for i in kept if factors[i] > max(0.9 * worst, HIGHEST_VIF)), key=lambda i: p[names[i]]
                )
            )
        return [names[place] for place in kept], vif

    def run(self, patient_weights: Floats, tolerance: float = 1e-3) -> Outcome:
        """The last Newton step is below ``tolerance``, so the error left is about its square."""
        weights, chosen = patient_weights[self.patients], list(self.places)
        p: dict[str, float] = {}
        vif: dict[str, float] = {}
        if self.select:
            p = self.screen(patient_weights)
            chosen, vif = self._without_collinear([name for name in p if p[name] < SIGNIFICANT], p, weights)
        columns = np.array([0, *(place for name in chosen for place in self.places[name])])
        x, complete = self.x[:, columns], self.known[:, columns].all(1) & ~np.isnan(self.offset)
        rows = complete & (weights > 0)
        fit = fit_logistic(
            x[rows], self.y[rows], weights[rows], self.offset[rows], self._start[columns], tolerance
        )
        return Outcome(columns, fit, np.where(complete, x @ fit.beta + self.offset, np.nan), chosen, p, vif)

    def on_everyone(self) -> Outcome:
        outcome = self.run(np.ones(self.count), 1e-9)
        self._start[outcome.columns] = outcome.fit.beta
        return outcome

    def unscaling(self, columns: NDArray[np.intp]) -> Floats:
        """The matrix that takes coefficients back to the variables' own units."""
        matrix = np.diag(1 / self.scale[columns])
        matrix[0] -= self.centre[columns] / self.scale[columns]
        return matrix
