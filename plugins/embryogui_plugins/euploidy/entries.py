"""What was typed into a case's form, and what it means."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import isnan, nan

from pydantic import Field

from embryogui.analysis.contract import CaseView
from embryogui.case import Case
from embryogui.case.embryos import Cycle
from embryogui.case.findings import PloidyFinding, worst_by_subject
from embryogui.values import Value
from embryogui_plugins.euploidy.files.columns import parse_own
from embryogui_plugins.euploidy.method.model import Variable
from embryogui_plugins.euploidy.method.predictors import (
    FIELDS,
    OF_GRADE,
    RATES,
    parse_grade,
    rate_from_counts,
)


class Typed(Value):
    """Text as it was typed, by the id of a cycle or an embryo and then by field. Grades are the embryos' own."""

    texts: dict[str, dict[str, str]] = Field(default_factory=dict)
    model: str = ""


@dataclass
class Reading:
    values: dict[str, float] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    def take(self, name: str, label: str, text: str, parse: Callable[[str], float]) -> None:
        try:
            if text and not isnan(value := parse(text)):
                self.values[name] = value
        except ValueError as problem:
            self.values.pop(name, None)
            self.problems[name] = f"{label}: “{text}” {problem}"


class Entry(Value):
    """One embryo's values, its cycle's included. ``measured`` is its tested ploidy, if it has one.

    ``awaited``: it has been tested, but the result is out of date or not made yet. ``failed``: the test gave none.
    """

    id: str
    name: str
    cycle: str
    grade: str
    values: dict[str, float]
    problems: dict[str, str]
    measured: str
    awaited: bool = False
    failed: bool = False


def _age(born: datetime.date, on: datetime.date) -> int:
    return on.year - born.year - ((on.month, on.day) < (born.month, born.day))


def read_cycle(case: Case, cycle: Cycle, texts: Mapping[str, str]) -> Reading:
    """Ages come from dates of birth and rates from counts, unless they are typed."""
    reading = Reading()
    for name, provider in (("female_age", case.mother), ("male_age", case.father)):
        if (born := case.family.person(provider).birth_date) and cycle.retrieval_date and not texts.get(name):
            reading.take(name, FIELDS[name].label, str(_age(born, cycle.retrieval_date)), FIELDS[name].parse)
    for name, text in texts.items():
        reading.take(name, FIELDS[name].label, text, FIELDS[name].parse)
    for name, (part, whole) in RATES.items():
        try:
            rate = rate_from_counts(name, reading.values.get(part, nan), reading.values.get(whole, nan))
            if not isnan(rate) and not texts.get(name):
                reading.values[name] = rate
        except ValueError as problem:
            reading.problems[part] = f"{FIELDS[part].label}: {texts[part]} {problem}"
    return reading


def _awaiting_a_result(view: CaseView) -> set[str]:
    """Those with a sample. Where none has one, the results come from elsewhere, and may be of any embryo."""
    if "ploidy" not in view.awaited:
        return set()
    embryos = {embryo.id for embryo in view.case.embryos}
    sampled = embryos & {sample.subject for sample in view.case.samples}
    return sampled or embryos


def embryo_entries(view: CaseView, own: Sequence[Variable] = ()) -> Iterator[Entry]:
    """``own`` are a model's variables beyond the paper's."""
    case, texts = view.case, view.case.settings_of("euploidy", Typed).texts
    awaited = _awaiting_a_result(view)
    calls = worst_by_subject(f for f in view.found(PloidyFinding) if f.subject not in awaited)
    measured = {embryo: call.status for embryo, call in calls.items() if call.status != "no_result"}
    for cycle in case.cycles:
        shared = read_cycle(case, cycle, texts.get(cycle.id, {}))
        for embryo in cycle.embryos:
            reading, typed = Reading(dict(shared.values), dict(shared.problems)), texts.get(embryo.id, {})
            try:
                parts = zip(OF_GRADE, parse_grade(embryo.grade), strict=True)
                reading.values |= {part.key: value for part, value in parts if not isnan(value)}
            except ValueError as problem:
                reading.problems["grade"] = f"Grade: “{embryo.grade}” {problem}"
            if embryo.day and embryo.day >= FIELDS["biopsy_day"].low:
                reading.values["biopsy_day"] = embryo.day
            for name in sorted(typed.keys() & FIELDS.keys()):
                reading.take(name, FIELDS[name].label, typed[name], FIELDS[name].parse)
            for variable in own:
                reading.values.pop(variable.key, None)
                reading.take(
                    variable.key,
                    variable.label,
                    typed.get(own_field(variable), ""),
                    partial(parse_own, variable),
                )
            yield Entry(
                id=embryo.id,
                name=embryo.name,
                cycle=cycle.id,
                grade=embryo.grade,
                measured=measured.get(embryo.id, ""),
                awaited=embryo.id in awaited,
                failed=embryo.id in calls and embryo.id not in measured,
                **vars(reading),
            )


def own_field(variable: Variable) -> str:
    """Its name among the typed texts, apart from any of the paper's predictors that is called the same."""
    return f"own:{variable.key}"
