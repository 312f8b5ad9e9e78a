"""What a standardised score means: an odds ratio, and cumulative risk by age."""

from __future__ import annotations

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from embryogui.risk import liability_r2
from embryogui_plugins.prs.scores.score import Floats

_NORMAL = NormalDist()
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(31)
_WEIGHTS /= _WEIGHTS.sum()

# Turns risks into those given a family's history.
Adjustment = Callable[[Floats], Floats]


def percentile(z: float) -> float:
    return 100 * _NORMAL.cdf(z)


def odds_ratio(z: float, per_sd: float) -> float:
    """Against the middle quintile: exp(βz) over its mean between the 40th and the 60th percentile."""
    beta, edge = math.log(per_sd), _NORMAL.inv_cdf(0.6)
    return math.exp(beta * z - beta**2 / 2) * 0.2 / (_NORMAL.cdf(edge - beta) - _NORMAL.cdf(-edge - beta))


def _unchanged(risk: Floats) -> Floats:
    return risk


class RiskModel:
    """Dareng et al.'s: the hazard at score z is h0 exp(βz). Year by year, h0 keeps the incidence among those still free
    of the disease at its given value: h0 = incidence Σ w S / Σ w S exp(βz), over scores with shares w and survival S.
    """

    by_age = True

    def __init__(self, incidence: Floats, per_sd: float, mortality: Floats | None = None) -> None:
        self._beta, self._mortality = math.log(per_sd), 0 * incidence if mortality is None else mortality
        free, ratios = _WEIGHTS.copy(), np.exp(self._beta * _NODES)
        baseline = np.zeros(len(incidence))
        for age, rate in enumerate(incidence):
            baseline[age] = rate * free.sum() / (free @ ratios)
            free *= np.exp(-baseline[age] * ratios)
        self._cumulative = np.append(0, baseline.cumsum())

    def net(self, z: Floats) -> Floats:
        """[score, birthday]: the chance of the disease by then, if nobody died of anything else."""
        return np.asarray(-np.expm1(-np.exp(self._beta * z)[:, None] * self._cumulative))

    def curve(self, z: float, z_sd: float = 0.0, history: Adjustment = _unchanged) -> Floats:
        """The chance of the disease by each birthday from birth, averaged over the doubt in z."""
        net = _WEIGHTS @ history(self.net(z + z_sd * _NODES))
        hazard = np.diff(-np.log1p(-np.minimum(net, 1 - 1e-12)))
        either = hazard + self._mortality
        yearly = np.exp(either - either.cumsum()) * -np.expm1(-either) * hazard / np.maximum(either, 1e-300)
        return np.append(0, yearly.cumsum())


class LifetimeModel:
    """Lencz et al.'s, for a disease with no rates by age: liability is r z + N(0, 1 - r²), and those above a threshold
    are affected. It has only two ages, birth and the end of life."""

    by_age = False

    def __init__(self, prevalence: float, per_sd: float) -> None:
        self._threshold = -_NORMAL.inv_cdf(prevalence)
        self._r = math.copysign(math.sqrt(liability_r2(per_sd, prevalence)), per_sd - 1)

    def net(self, z: Floats) -> Floats:
        excess = (self._r * z - self._threshold) / math.sqrt(1 - self._r**2)
        return np.array([(0, _NORMAL.cdf(each)) for each in excess])

    def curve(self, z: float, z_sd: float = 0.0, history: Adjustment = _unchanged) -> Floats:
        return np.asarray(_WEIGHTS @ history(self.net(z + z_sd * _NODES)))


Model = RiskModel | LifetimeModel
