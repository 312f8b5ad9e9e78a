"""What a standardised score means: an odds ratio, and cumulative risk by age."""

from __future__ import annotations

import math
from statistics import NormalDist

import numpy as np

from embryogui_plugins.prs.scores.score import Floats

_NORMAL = NormalDist()


def percentile(z: float) -> float:
    return 100 * _NORMAL.cdf(z)


def odds_ratio(z: float, per_sd: float) -> float:
    """Against the middle quintile: exp(βz) over its mean between the 40th and the 60th percentile."""
    beta, edge = math.log(per_sd), _NORMAL.inv_cdf(0.6)
    return math.exp(beta * z - beta**2 / 2) * 0.2 / (_NORMAL.cdf(edge - beta) - _NORMAL.cdf(-edge - beta))


class RiskModel:
    """The hazard at score z is h0 exp(βz). Year by year, h0 keeps the incidence among those still free of the
    disease at its given value: h0 = incidence Σ w S / Σ w S exp(βz), over scores with shares w and survival S.
    """

    def __init__(self, incidence: Floats, per_sd: float, mortality: Floats | None = None) -> None:
        self._beta, self._mortality = math.log(per_sd), 0 * incidence if mortality is None else mortality
        self._nodes, weights = np.polynomial.hermite_e.hermegauss(31)
        self._weights = weights / weights.sum()
        free, ratios = self._weights.copy(), np.exp(self._beta * self._nodes)
        self._baseline = np.zeros(len(incidence))
        for age, rate in enumerate(incidence):
            self._baseline[age] = rate * free.sum() / (free @ ratios)
            free *= np.exp(-self._baseline[age] * ratios)

    def curve(self, z: float, z_sd: float = 0.0) -> Floats:
        """The chance of the disease by each birthday from birth, averaged over the doubt in z."""
        hazard = np.exp(self._beta * (z + z_sd * self._nodes))[:, None] * self._baseline
        either = hazard + self._mortality
        yearly = (
            np.exp(either - either.cumsum(axis=1)) * -np.expm1(-either) * hazard / np.maximum(either, 1e-300)
        )
        return np.append(0, (self._weights @ yearly).cumsum())
