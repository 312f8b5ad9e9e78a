"""The risk of the embryo that a strategy chooses, by quadrature.

With R(t) the risk of an embryo whose score lies t within-family SDs from its parents' mean, Q = 1 - Φ, and f
the generating function of the number of embryos that would be born, given at least one:

    lowest-risk prioritisation   ∫ f'(Q(t)) φ(t) R(t) dt
    high-risk exclusion          (1 - f(Q(γ)))/Φ(γ) ∫_{t<γ} φR  +  f(Q(γ))/Q(γ) ∫_{t>γ} φR

where γ is the cut-off on the scale of t. Both are averaged over the parents.
"""

from __future__ import annotations

from functools import cached_property
from math import ceil, sqrt

import numpy as np
from numpy.polynomial import legendre
from scipy.special import ndtr, ndtri

from embryogui_plugins.pes.method.parents import Floats, Parents, bell, parents_of
from embryogui_plugins.pes.method.scenario import Scenario

_ORDER = 10
_PANEL = 1.25
_LOWEST = -8.0
_NODES, _WEIGHTS = legendre.leggauss(_ORDER)
# From a panel's weighted values to the power series of their integral, counted from the panel's left end.
_PARTIAL = np.stack(
    [
        legendre.leg2poly(
            legendre.legint(legendre.legvander(node, _ORDER - 1)[0] * (np.arange(_ORDER) + 0.5), lbnd=-1)
        )
        for node in _NODES
    ]
)
_EDGE = 1e-15


def _births(scenario: Scenario, embryos: int, above: Floats, below: Floats) -> tuple[Floats, Floats, Floats]:
    """f(Q), 1 - f(Q) and f'(Q), for Q = ``above`` = 1 - ``below``, each free of cancellation where it counts."""
    rate = 1.0 if scenario.birth_model == "fixed" else scenario.live_birth_rate or 1.0
    if scenario.birth_model == "poisson":
        mean = embryos * rate
        some, log_none_below = -np.expm1(-mean), -mean * below
        all_above, slope = -np.expm1(-mean * above) * np.exp(log_none_below), mean * np.exp(log_none_below)
    else:
        log_one = np.log1p(-rate * np.minimum(below, 1 - _EDGE))
        some, log_none_below = 1 - (1 - rate) ** embryos, embryos * log_one
        log_ratio = embryos * np.log1p(-np.minimum(rate * above / np.exp(log_one), 1 - _EDGE))
        all_above = -np.expm1(log_ratio) * np.exp(log_none_below)
        slope = embryos * rate * np.exp((embryos - 1) * log_one)
    return all_above / some, -np.expm1(log_none_below) / some, slope / some


class Selection:
    """One family's φ(t) R(t) on Gauss-Legendre panels, which then serves any number of embryos and cut-off."""

    def __init__(self, scenario: Scenario, parents: Parents | None = None, fine: float = 1.0) -> None:
        self.scenario, self._fine = scenario, fine
        self.parents = p = parents or parents_of(scenario, fine)
        # A rare disease's cases come from far up the score's range.
        mean = float(np.sum(p.weights @ p.genetic))
        peak = (p.threshold - mean) * p.slope / (p.slope**2 + p.residual**2)
        self._low = fine * _LOWEST + min(0, max(peak, -12))
        self._width = _PANEL / fine / max(1, 1.2 * abs(p.slope) / p.residual)
        self._panels = ceil((7 * fine + min(max(peak, 0), 12) - self._low) / self._width)
        self._t = t = (
            self._low + self._width * (np.arange(self._panels)[:, None] + (_NODES + 1) / 2)
        ).ravel()
        self._risk = ndtr((p.genetic[:, None] - p.threshold + p.slope * t) / p.residual)
        self._rule = np.tile(_WEIGHTS, self._panels) * bell(t) * self._width / sqrt(8 * np.pi)
        self._overall = (p.weights if p.weights.ndim == 1 else p.weights.sum(0)) @ self._risk * self._rule
        self.baseline = float(self._overall.sum())

    def chosen(self) -> float:
        """The risk under the scenario's own strategy."""
        scenario = self.scenario
        if scenario.strategy == "lrp":
            return self.lowest(scenario.embryos)
        return self.excluding(scenario.embryos, scenario.excluded_fraction or 0)

    def lowest(self, embryos: int) -> float:
        return float(_births(self.scenario, embryos, ndtr(-self._t), ndtr(self._t))[2] @ self._overall)

    @cached_property
    def _integrals(self) -> tuple[Floats, Floats, Floats]:
        """For each value of the parents' score and each panel: all before it, all from it on, and its series."""
        weights = self.parents.weights
        mass = (weights[:, None] * self._risk if weights.ndim == 1 else weights @ self._risk) * self._rule
        mass = mass.reshape(len(weights), self._panels, _ORDER)
        totals = mass.sum(2)
        before = np.concatenate([np.zeros((len(weights), 1)), totals[:, :-1].cumsum(1)], axis=1)
        return before, totals[:, ::-1].cumsum(1)[:, ::-1], mass @ _PARTIAL

    def excluding(self, embryos: int, fraction: float) -> float:
        """Embryos in the population's top ``fraction`` are set aside, unless all are."""
        p = self.parents
        spread = p.score_sd / p.sigma
        step = 0.8 / self._fine / sqrt(1 + 12 * spread**2)
        x = step * np.arange(-ceil(7.5 / step), ceil(7.5 / step) + 1) if spread > 1e-6 else np.zeros(1)
        cut = -sqrt(2) * ndtri(np.clip(fraction, 1e-300, 1 - 1e-16)) - p.score[:, None] / p.sigma - spread * x
        place = np.clip((cut - self._low) / self._width, 0, self._panels - 1e-9)
        rows, panel = np.arange(len(cut))[:, None], place.astype(int)
        before, onward, series = (table[rows, panel] for table in self._integrals)
        inside, u = series[..., -1], 2 * (place - panel) - 1
        for power in range(_ORDER - 1, -1, -1):
            inside = inside * u + series[..., power]
        above, below = np.maximum(ndtr(-cut), 1e-300), np.maximum(ndtr(cut), 1e-300)
        all_above, some_below, _ = _births(self.scenario, embryos, above, below)
        risk = some_below / below * (before + inside) + all_above / above * (onward - inside)
        return float(risk.sum(0) @ bell(x) / bell(x).sum())
