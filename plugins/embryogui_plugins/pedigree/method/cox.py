"""The M-step: a weighted Cox fit with Breslow's ties, and its baseline hazard."""

from __future__ import annotations

import numpy as np

from embryogui_plugins.pedigree.method.sum_product import Floats

LARGEST_EFFECT = 12.0


class WeightedCox:
    """Each person enters once for each of no variant, a paternal and a maternal one, weighted by its chance.

    The effects are (β, γ...). ``ages`` are the distinct ages at onset, and ``reached`` counts those that each
    person lived to.
    """

    def __init__(self, times: Floats, affected: Floats, covariates: Floats, phenocopy_rate: float) -> None:
        self.affected, self.covariates, self._phenocopy = affected, covariates, phenocopy_rate
        self.ages, self.onsets = np.unique(times[affected > 0], return_counts=True)
        self.reached = np.searchsorted(self.ages, times, "right")

    def _at_risk(self, values: Floats) -> Floats:
        """The sum over each age's risk set."""
        return np.bincount(self.reached, values, len(self.ages) + 1)[:0:-1].cumsum()[::-1]

    def _risks(self, weights: Floats, effects: Floats) -> tuple[Floats, Floats]:
        """Each person's expected hazard ratio, and the part of it that comes from a paternal variant."""
        ratio = np.exp(effects[1:] @ self.covariates)
        paternal = weights[1] * np.exp(effects[0]) * ratio
        return paternal + (weights[2] + self._phenocopy * weights[0]) * ratio, paternal

    def jumps(self, weights: Floats, effects: Floats) -> Floats:
        """Breslow's baseline hazard at each of ``ages``."""
        return self.onsets / np.maximum(self._at_risk(self._risks(weights, effects)[0]), 1e-200)

    def maximise(self, weights: Floats, start: Floats, free_beta: bool = True) -> Floats:
        """Newton's method on the weighted partial likelihood. ``weights`` is (3, people)."""
        effects, z = start.copy(), self.covariates
        free = slice(0 if free_beta else 1, None)
        observed = np.r_[weights[1] @ self.affected, z @ self.affected]
        for _ in range(25 * len(effects[free][:1])):
            risk, paternal = self._risks(weights, effects)
            total = np.maximum(self._at_risk(risk), 1e-200)
            terms = np.vstack([paternal, z * risk])
            means = np.array([self._at_risk(term) for term in terms]) / total
            exposure = np.r_[0, (self.onsets / total).cumsum()][self.reached]
            expected = terms @ exposure
            second = np.empty((len(effects), len(effects)))
            second[:, 1:] = (terms * exposure) @ z.T
            second[1:, 0], second[0, 0] = second[0, 1:], expected[0]
            information = second - (means * self.onsets) @ means.T + 1e-9 * np.eye(len(effects))
            step = np.linalg.solve(information[free, free], (observed - expected)[free])
            longest = np.abs(step).max()
            effects[free] = np.clip(effects[free] + step / max(1, longest), -LARGEST_EFFECT, LARGEST_EFFECT)
            # Convergence is quadratic, so the error left after this step is about 1e-10.
            if longest < 1e-5:
                break
        return effects
