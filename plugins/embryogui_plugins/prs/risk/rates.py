"""Yearly rates of a disease, or of death, by age."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from embryogui.analysis.contract import Library
from embryogui.errors import InputError
from embryogui.risk import is_of
from embryogui.values import Value
from embryogui_plugins.prs.scores.score import Floats
from embryogui_resources import resource

RATES, DEATH, LAST_AGE = "prs.rates", "Death", 80
Who = Literal["female", "male", "both"]
_AGE = ("age from", "age", "from", "age start", "age group", "start")
_RATE = ("rate", "incidence", "mortality", "mx", "hazard", "incidence rate")
_UNITS = {"hundred thousand": 1e5, "million": 1e6, "thousand": 1e3, "‰": 1e3, "%": 100, "percent": 100}


class Rates(Value):
    """``steps`` has the age at which each rate, per person-year, begins. No ``gene`` means everyone."""

    disease: str = Field(min_length=1)
    gene: str = ""
    sex: Who = "both"
    source: str = ""
    steps: tuple[tuple[int, float], ...]

    @property
    def key(self) -> str:
        return f"{self.disease}, {self.gene or 'general population'}, {self.sex}"

    def yearly(self) -> Floats:
        ages, rates = np.array([(-1, 0.0), *self.steps]).T
        return np.asarray(rates[np.searchsorted(ages, np.arange(LAST_AGE), "right") - 1])

    def is_of(self, trait: str) -> bool:
        return is_of(trait, self.disease)


@cache
def shipped_rates() -> tuple[Rates, ...]:
    return tuple(map(Rates.model_validate, json.loads(resource("prs", "rates.json").read_text("utf-8"))))


def all_rates(library: Library) -> list[Rates]:
    """The project's own come first, and so are used in place of the shipped ones."""
    return [*(Rates.model_validate(each.summary) for each in library.documents(RATES)), *shipped_rates()]


def add_rates(library: Library, rates: Rates) -> None:
    library.put(RATES, rates.key, rates.model_dump_json().encode(), rates.model_dump(mode="json"))


def rates_for(tables: Sequence[Rates], trait: str, gene: str = "") -> Rates | None:
    return next((t for t in tables if t.disease != DEATH and t.is_of(trait) and t.gene == gene), None)


def mortality_for(tables: Sequence[Rates], sex: Who) -> Rates | None:
    return next((t for t in tables if t.disease == DEATH and t.sex in (sex, "both")), None)


def _unit_of(heading: str) -> float:
    words = heading.casefold()
    if unit := re.search(r"(?:per|/)\D?(1[0,.\s_']*)(k)?", words):
        return float(re.sub(r"\D", "", unit[1])) * (1000 if unit[2] else 1)
    return next((size for word, size in _UNITS.items() if word in words), 1)


def read_rates(
    path: Path, disease: str, gene: str = "", sex: Who = "both", per: float | None = None
) -> Rates:
    """A table of age and rate. The unit is ``per``, or in the heading (``rate per 100,000``), or else 1."""
    from embryogui.tables import read_table

    table = read_table(path, _AGE + _RATE)
    age = table.require(*_AGE)
    column = table.find(*_RATE) or next((c for c in table.columns if re.search(r"per.?1", c.lower())), None)
    column = column or table.require(*_RATE)
    if re.search("cumul|lifetime|penetrance|log", column, re.IGNORECASE):
        raise InputError(f"{table.name}: “{column}” does not seem to hold yearly rates. Give those.")
    per = per or _unit_of(column)

    def start(text: str) -> int:
        if not (found := re.search(r"\d+", text)):
            raise ValueError("is not an age, or a span of ages such as 40-44")
        return 0 if text.startswith("<") else int(found[0])

    steps = {}
    for row, (at, rate) in enumerate(zip(table.parsed(age, start), table.numbers(column) / per, strict=True)):
        if at is None or at in steps:
            raise table.error(row, age, "must be an age that no other row has")
        if np.isnan(rate):
            raise table.error(row, column, "must give a rate, or 0")
        if not 0 <= rate <= (0.2 if at < LAST_AGE else 1):
            raise table.error(row, column, "is not a yearly rate. Give its unit, as in “rate per 100,000”")
        steps[at] = float(rate)
    if not steps or max(steps) < LAST_AGE - 20:
        raise InputError(f"{table.name} must give rates up to the age of {LAST_AGE}.")
    ordered = tuple(sorted(steps.items()))
    return Rates(
        disease=disease.strip(), gene=gene.strip().upper(), sex=sex, source=table.name, steps=ordered
    )
