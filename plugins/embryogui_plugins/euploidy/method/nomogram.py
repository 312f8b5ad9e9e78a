"""A model as points: 100 for the widest effect of one predictor, as R's rms counts them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from math import floor, log10

import numpy as np

from embryogui.statistics import Floats, expit
from embryogui_plugins.euploidy.method.model import Model, Variable

# A predictor that moves the total by less than this many points gets no rule.
_FEWEST_POINTS = 0.5
# In the order in which they are labelled where there is room.
_CHANCES = np.array([0.5, 0.1, 0.3, 0.7, 0.9, 0.2, 0.4, 0.6, 0.8, 0.05, 0.95, 0.02, 0.98, 0.01])


def round_steps(low: float, high: float, most: int = 9) -> Floats:
    unit = 10.0 ** floor(log10(max(high - low, 1e-9) / most))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= most)
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step + 0.0


@dataclass(frozen=True)
class Rule:
    """A variable from ``low`` to ``high``. Its ``ticks`` are points and labels, with the two ends first."""

    variable: Variable
    low: float
    high: float
    ticks: list[tuple[float, str]]


class Nomogram:
    """``idle`` are the variables that have no rule, as they add no points to speak of."""

    def __init__(self, model: Model) -> None:
        self.model = model
        effects = {v.key: model.effect(v.key, self._corners(v)) for v in model.variables}
        self._least = {name: float(effect.min()) for name, effect in effects.items()}
        widths = {name: float(np.ptp(effect)) for name, effect in effects.items()}
        self._per_logit = 100 / (max(widths.values(), default=0) or 1)
        self.most_points = sum(widths.values()) * self._per_logit
        self.idle = [v for v in model.variables if widths[v.key] * self._per_logit < _FEWEST_POINTS]
        self.rules = [
            Rule(variable, low, high, self._ticks(variable, low, high))
            for variable in model.variables
            if variable not in self.idle
            for low, high in self._stretches(variable)
        ]

    def _corners(self, variable: Variable) -> Floats:
        """The values between which its effect is a straight line."""
        terms = [term for term in self.model.terms if term.variable == variable.key]
        inner = [value for term in terms for value in (term.knot, term.level) if value is not None]
        return np.unique(np.clip([variable.low, *inner, variable.high], variable.low, variable.high))

    def _stretches(self, variable: Variable) -> list[tuple[float, float]]:
        """Numbers must read in order along a rule, so an effect that turns back gets a rule for each way."""
        corners = self._corners(variable)
        slopes = np.diff(self.points(variable.key, corners)).round(6)
        turns = [] if variable.levels else corners[1:-1][slopes[:-1] * slopes[1:] < 0].tolist()
        return list(pairwise([variable.low, *turns, variable.high]))

    def points(self, variable: str, values: Floats) -> Floats:
        return (self.model.effect(variable, values) - self._least[variable]) * self._per_logit

    def _ticks(self, variable: Variable, low: float, high: float) -> list[tuple[float, str]]:
        """Values of equal points share one tick."""
        steps = list(variable.levels.values()) or round_steps(low, high).tolist()
        if variable.low.is_integer() and variable.high.is_integer():
            steps = [step for step in steps if float(step).is_integer()]
        values = np.array([value for value in (*self._corners(variable), *steps) if low <= value <= high])
        shared: dict[float, list[float]] = {}
        for value, points in zip(values.tolist(), self.points(variable.key, values).tolist(), strict=True):
            shared.setdefault(round(points, 6), []).append(value)
        ends = min(shared), max(shared)
        return [
            (points, "–".join(dict.fromkeys(map(variable.words, (min(shared[points]), max(shared[points]))))))
            for points in dict.fromkeys((*ends, *shared))
        ]

    def chance_ticks(self) -> list[tuple[float, str]]:
        """Total points and labels. Where the model spans few round chances, finer ones are taken."""
        lowest = self.model.intercept + sum(self._least.values())
        low, high = expit(np.array([lowest, lowest + self.most_points / self._per_logit])).tolist()
        chances = _CHANCES[(low <= _CHANCES) & (high >= _CHANCES)]
        if len(chances) < 4:
            chances = round_steps(low, high).clip(1e-12, 1 - 1e-12)
        totals = (np.log(chances / (1 - chances)) - lowest) * self._per_logit
        return [
            (total, f"{100 * chance:.4g}%") for total, chance in zip(totals.tolist(), chances, strict=True)
        ]
