"""Which of a cohort's columns can be predictors, and the terms that each gives."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np

from embryogui.errors import InputError
from embryogui.statistics import auc
from embryogui_plugins.euploidy.files.columns import RARE
from embryogui_plugins.euploidy.method.ages import Ageing
from embryogui_plugins.euploidy.method.cohort import Cohort
from embryogui_plugins.euploidy.method.model import Term, Variable
from embryogui_plugins.euploidy.method.predictors import GRADES

# The effect of the egg provider's age is one line, or may bend at the knot, or starts only above it.
AgeShape = Literal["straight", "bent", "above"]
AGE_KNOT = 35.0
_MOST_MISSING = 0.25
_GIVEAWAY_AUC = 0.93
_UNCLEAR_AGE = (
    "it seems to be made from an age, and it is unclear how, so the chance might rise with age. Add the age itself "
    "and, for an age times something else, that column too"
)


def usable(cohort: Cohort, select: bool, notes: list[str]) -> list[Variable]:
    """With ``select``, an unusable column is left out with a note. Otherwise it is refused."""

    def reject(variable: Variable, problem: str) -> None:
        if not select:
            raise InputError(f"“{variable.label}” cannot be a predictor: {problem}.")
        notes.append(f"“{variable.label}” was left out: {problem}.")

    variables = []
    for variable in cohort.candidates:
        values = cohort.values[variable.key]
        if problem := _problem(cohort, variable, select):
            reject(variable, problem)
        else:
            variables.append(variable.replace(low=float(np.nanmin(values)), high=float(np.nanmax(values))))
            notes.extend(_rare_values(cohort, variable))
    terms = [term for variable in variables for term in terms_of(cohort, variable, "straight")]
    for variable in Ageing(variables, terms, cohort.values).unclear:
        reject(variable, _UNCLEAR_AGE)
        variables.remove(variable)
    return variables


def _problem(cohort: Cohort, variable: Variable, select: bool) -> str:
    values = cohort.values[variable.key]
    missing = np.isnan(values)
    if len(np.unique(values[~missing])) < 2:
        return "it has the same value for every embryo, or none"
    if select and missing.mean() > _MOST_MISSING:
        return f"it is missing for {missing.mean():.0%} of the embryos"
    if select and not variable.standard and abs(auc(values, cohort.euploid) - 0.5) > _GIVEAWAY_AUC - 0.5:
        return "it all but gives the outcome away, as something known only after testing would"
    return ""


def _rare_values(cohort: Cohort, variable: Variable) -> Iterator[str]:
    values = cohort.values[variable.key]
    codes, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if variable.levels and (rare := [variable.words(code) for code in codes[counts < RARE]]):
        yield f"{variable.label} {' and '.join(rare)}: under {RARE} embryos, so the effect rests on the other grades."
    if merged := [word for word, code in variable.levels.items() if code == 0][1:]:
        yield f"{variable.label}: the rare values {', '.join(merged[:8])} were counted with the commonest."


def terms_of(cohort: Cohort, variable: Variable, age: AgeShape) -> list[Term]:
    name = cohort.names.get(variable.key, variable.key)
    if variable.levels and not variable.standard and variable.levels != GRADES and variable.high > 1:
        return [
            Term(name=f"{name}={word}", variable=variable.key, level=code)
            for word, code in variable.levels.items()
            if code
        ]
    line = Term(name=name, variable=variable.key)
    if variable.key != "female_age" or not variable.standard:
        return [line]
    bend = Term(name=f"{name}>{AGE_KNOT:g}", variable=variable.key, knot=AGE_KNOT)
    return {"straight": [line], "bent": [line, bend], "above": [bend]}[age]
