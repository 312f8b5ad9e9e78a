"""A model as points: 100 for the widest effect of one predictor, as R's rms counts them."""

from __future__ import annotations

from math import floor, log10

import numpy as np

from embryogui.statistics import Floats
from embryogui_plugins.euploidy.method.model import Model, Variable


def round_steps(low: float, high: float, most: int = 9) -> Floats:
    unit = 10.0 ** floor(log10(max(high - low, 1e-9) / most))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= most)
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step + 0.0


class Nomogram:
    def __init__(self, model: Model) -> None:
        self.model = model
        effects = {v.key: model.effect(v.key, self._corners(v)) for v in model.variables}
        self._least = {name: float(effect.min()) for name, effect in effects.items()}
        widths = {name: float(np.ptp(effect)) for name, effect in effects.items()}
        self._per_logit = 100 / (max(widths.values(), default=0) or 1)
        self.widths = {name: width * self._per_logit for name, width in widths.items()}

    def _corners(self, variable: Variable) -> Floats:
        """The values between which its effect is a straight line."""
        terms = [term for term in self.model.terms if term.variable == variable.key]
        inner = [value for term in terms for value in (term.knot, term.level) if value is not None]
        return np.unique(np.clip([variable.low, *inner, variable.high], variable.low, variable.high))

    def points(self, variable: str, values: Floats) -> Floats:
        return (self.model.effect(variable, values) - self._least[variable]) * self._per_logit

    def total_for(self, chance: Floats) -> Floats:
        logit = np.log(chance / (1 - chance))
        return (logit - self.model.intercept - sum(self._least.values())) * self._per_logit

    def ticks(self, variable: Variable) -> list[tuple[float, str]]:
        """Points and labels, with the ends and corners first. Values of equal points share one tick."""
        corners = self._corners(variable)
        steps = list(variable.levels.values()) or round_steps(variable.low, variable.high).tolist()
        whole = variable.low.is_integer() and variable.high.is_integer()
        steps = [
            v for v in steps if variable.low <= v <= variable.high and (not whole or float(v).is_integer())
        ]
        values = np.array([*corners, *steps])
        shared: dict[float, list[float]] = {}
        for value, points in zip(values.tolist(), self.points(variable.key, values).tolist(), strict=True):
            shared.setdefault(round(points, 6), []).append(value)
        return [
            (points, "–".join(dict.fromkeys(map(variable.words, (min(group), max(group))))))
            for points, group in shared.items()
        ]
