"""Which of a model's terms change with age, so that a fitted chance can be kept from rising with it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np

from embryogui.statistics import Floats
from embryogui_plugins.euploidy.method.model import Model, Term, Variable

_AGE = re.compile(r"(\b|maternal|paternal|male|donor|oocyte|egg)age(?!n[ct])|\bama\b")
_NOT_A_PARENTS = re.compile(r"embryo|blastocyst|gestation")
_YOUNGER = re.compile(r"<|≤|under|below|young|less|up to|\bl[te]\b")
_OLDER = re.compile(r">|≥|\+|over|above|old|advanced")
_PRODUCT = re.compile(r"[*×:]|\b(x|by|times|interaction)\b")
# Columns that were worked out in a spreadsheet are exact but for rounding, as a share of their SD.
_ROUNDING = 0.02


def _words(heading: str) -> str:
    return re.sub(r"[_\d]+|(?<=[a-z])(?=[A-Z])", " ", heading).lower()


def is_age(heading: str) -> bool:
    """Whether a variable's key is either provider's age, or says that its column is made from an age."""
    words = _words(heading)
    return bool(_AGE.search(words)) and not _NOT_A_PARENTS.search(words)


def _is_named_as_product(variable: Variable) -> bool:
    return bool(_PRODUCT.search(_words(variable.key)))


def _band_middle(band: str) -> float:
    """Where a category such as “<35”, “35-37” or “old” stands among the others."""
    years = [float(number) for number in re.findall(r"\d+", band)]
    middle = sum(years) / len(years) if years else 0
    return middle + 0.5 * bool(_OLDER.search(_words(band))) - 0.5 * bool(_YOUNGER.search(_words(band)))


def _young_to_old(variable: Variable, values: Floats) -> Floats | None:
    """Its values in order of age, judged by its own words. None where they do not tell."""
    seen = np.unique(values[~np.isnan(values)])
    if _is_named_as_product(variable):
        return None
    if not variable.levels or "Yes" in variable.levels:
        return seen[::-1] if _YOUNGER.search(_words(variable.key)) else seen
    middles = [_band_middle(variable.words(code)) for code in seen]
    return seen[np.argsort(middles)] if len(set(middles)) == len(middles) else None


def _following(values: Floats, ages: Floats) -> Floats | None:
    """Its value at each age in turn, where age alone sets it: a square, a band, the years above 35."""
    known = ~np.isnan(values + ages)
    pairs = np.unique(np.column_stack([ages[known], values[known]]), axis=0)
    if len(pairs) < 2 or len(np.unique(pairs[:, 0])) < len(pairs):
        return None
    runs = pairs[np.diff(pairs[:, 1], prepend=np.nan) != 0, 1]
    # Where no two patients share an age, anything passes the test above, but it jumps about.
    turns = np.count_nonzero(np.diff(np.sign(np.diff(runs))))
    return runs if len(runs) > 1 and (turns <= 1 or 2 * len(runs) <= len(pairs)) else None


def _slopes_of_product(values: Floats, ages: Floats, other: Floats) -> Floats | None:
    """Its least and greatest change for a year of age, where it is the product of an age and another column."""
    known = ~np.isnan(values + ages + other)
    if known.sum() < 10:
        return None
    values, ages, other = values[known], ages[known], other[known]
    parts = np.column_stack([np.ones(len(ages)), ages, other, ages * other])
    weights = np.linalg.lstsq(parts, values, rcond=None)[0]
    if np.std(values - parts @ weights) > _ROUNDING * np.std(values):
        return None
    return np.array([weights[1] + weights[3] * end for end in (other.min(), other.max())])


class Ageing:
    """``steps`` is [step, term]: how the terms change from an age to the next. No step may raise the log odds.

    ``unclear`` are the columns that are made from an age in a way that cannot be worked out.
    """

    def __init__(
        self, variables: Sequence[Variable], terms: Sequence[Term], values: Mapping[str, Floats]
    ) -> None:
        self._variables, self._terms, self._values = variables, terms, values
        self.unclear: list[Variable] = []
        # Plain ages come first, so that the columns made from them find them.
        ages = [variable for variable in variables if is_age(variable.key)]
        ages.sort(key=lambda each: (not each.standard, _is_named_as_product(each), bool(each.levels)))
        # The values of each age that is a number, from young to old.
        self._orders: dict[str, Floats] = {}
        steps = [step for variable in ages for step in self._steps_of(variable)]
        self.steps: Floats = np.array(steps).reshape(len(steps), len(terms))

    def _along(self, key: str, order: Floats) -> Floats:
        """[step, term] for one variable, for each unit that it moves."""
        rows = np.column_stack([t.of(order) if t.variable == key else 0 * order for t in self._terms])
        steps = np.diff(rows, axis=0) / np.abs(np.diff(order))[:, None]
        return np.unique(steps.round(9), axis=0)

    def _steps_of(self, variable: Variable) -> list[Floats]:
        key, values = variable.key, self._values[variable.key]
        order: Floats | None
        if variable.standard:
            # A model is also used beyond the ages that it saw.
            knots = [term.knot for term in self._terms if term.variable == key and term.knot is not None]
            order = np.array([0, *knots, 100.0])
        else:
            order = self._order_by_another_age(values)
        if order is None:
            if steps := self._steps_of_product(variable):
                return steps
            order = _young_to_old(variable, values)
        if order is None:
            self.unclear.append(variable)
            return []
        if not variable.levels:
            self._orders[key] = order
        return list(self._along(key, order))

    def _order_by_another_age(self, values: Floats) -> Floats | None:
        for key, order in self._orders.items():
            if (found := _following(values, self._values[key])) is not None:
                return found if order[-1] > order[0] else found[::-1]
        return None

    def _steps_of_product(self, variable: Variable) -> list[Floats]:
        own = np.array([float(term.variable == variable.key) for term in self._terms])
        for age, order in self._orders.items():
            for other in self._variables:
                if variable.levels or other.key in (variable.key, age):
                    continue
                factors = self._values[age], self._values[other.key]
                slopes = _slopes_of_product(self._values[variable.key], *factors)
                if slopes is not None:
                    slopes *= np.sign(order[-1] - order[0])
                    return [step + slope * own for step in self._along(age, order) for slope in slopes]
        return []


def rising_ages(model: Model) -> list[Variable]:
    """The providers' ages with which a model's chance rises somewhere. Only one that was made elsewhere has any."""
    return [
        variable
        for variable in model.variables
        if variable.standard and is_age(variable.key)
        if np.diff(model.effect(variable.key, np.linspace(variable.low, variable.high, 200))).max() > 1e-9
    ]
