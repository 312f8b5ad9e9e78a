"""From the cases' figures to each indicator's rates, by month, run or operator."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scipy.optimize import brentq

from embryogui.laboratory.euploidy_by_age import published_euploidy
from embryogui.laboratory.indicators.limits import Count, Rate, rates
from embryogui.laboratory.indicators.tallies import CaseFigures, Place, Tally
from embryogui.tables.cells import key

Grouping = Literal["month", "run", "operator"]
# A report is slow if it took longer than this share of the period's did.
SLOW_AFTER = 0.9
# The laboratory's odds of euploidy are sought within this factor of the published ones.
_ODDS_RANGE = 1e6


@dataclass(frozen=True)
class Measured:
    """The rates are by group; the empty name is that of biopsies with no run or operator recorded.

    ``days`` are each group's turnarounds. ``published`` is the share of all that the table by age expects.
    """

    groups: list[str]
    no_result: Mapping[str, Rate]
    mosaic: Mapping[str, Rate]
    contamination: Mapping[str, Rate]
    euploid: Mapping[str, Rate]
    slow: Mapping[str, Rate]
    days: Mapping[str, list[int]]
    slow_after_days: int
    published: float


class _Row(NamedTuple):
    group: str
    couple: int
    age: int
    tally: Tally


def measure(cases: Sequence[CaseFigures], by: Grouping, first_month: str = "") -> Measured:
    names = _GroupNames(by)
    rows = [
        _Row(names.of(place), couple, age, tally)
        for couple, case in enumerate(cases)
        for place, age, tally in case.tallies
        if place.month >= first_month
    ]
    # The reports of one run are late together.
    reports: list[tuple[str, Hashable, int]] = [
        (names.of(place), place.run or couple, days)
        for couple, case in enumerate(cases)
        for place, days in case.turnarounds
        if place.month >= first_month
    ]
    days: dict[str, list[int]] = {}
    for group, _, took in reports:
        days.setdefault(group, []).append(took)
    ordered = sorted(took for *_, took in reports)
    slow_after = ordered[int(SLOW_AFTER * len(ordered))] if ordered else 0
    euploid, published = _euploidy([row for row in rows if row.tally.aged])
    return Measured(
        groups=names.in_order(),
        no_result=_of_tallies(rows, lambda tally: (tally.tested, tally.no_result)),
        mosaic=_of_tallies(rows, lambda tally: (tally.called, tally.mosaic)),
        contamination=_of_tallies(rows, lambda tally: (tally.checked, tally.contaminated)),
        euploid=euploid,
        slow=_against_all([(group, run, 1, took > slow_after) for group, run, took in reports]),
        days=days,
        slow_after_days=slow_after,
        published=published,
    )


class _GroupNames:
    """An operator's name is typed, so “A. Smith” and “a smith” are one."""

    def __init__(self, by: Grouping) -> None:
        self._by = by
        self._spellings: dict[str, str] = {}
        self._names: dict[Place, str] = {}

    def of(self, place: Place) -> str:
        if place not in self._names:
            name: str = getattr(place, self._by)
            self._names[place] = (
                self._spellings.setdefault(key(name), name) if self._by == "operator" else name
            )
        return self._names[place]

    def in_order(self) -> list[str]:
        """Months and runs in the order of time, operators by name, and last what is not recorded."""
        began = {name: place.month for place, name in sorted(self._names.items(), reverse=True)}
        return sorted(began, key=lambda name: (not name, "" if self._by == "operator" else began[name], name))


def _of_tallies(rows: Sequence[_Row], pick: Callable[[Tally], tuple[int, int]]) -> Mapping[str, Rate]:
    return _against_all([(row.group, row.couple, *pick(row.tally)) for row in rows])


def _against_all(counts: Sequence[tuple[str, Hashable, int, int]]) -> Mapping[str, Rate]:
    """Each is a group, a cluster, its trials and its events."""
    counts = [each for each in counts if each[2]]
    if not counts:
        return {}
    chance = sum(each[3] for each in counts) / sum(each[2] for each in counts)
    return rates([Count(*each, chance) for each in counts])


def _euploidy(rows: Sequence[_Row]) -> tuple[Mapping[str, Rate], float]:
    """Sound laboratories differ widely, so the published odds are scaled until they give this one's total."""
    if not rows:
        return {}, 0.0
    embryos: Counter[int] = Counter()
    for row in rows:
        embryos[row.age] += row.tally.aged
    published = {age: published_euploidy().at(age) for age in embryos}

    def scaled(odds: float) -> dict[int, float]:
        return {age: odds * rate / (odds * rate + 1 - rate) for age, rate in published.items()}

    def expected(chances: Mapping[int, float]) -> float:
        return sum(embryos[age] * chance for age, chance in chances.items())

    seen = sum(row.tally.euploid for row in rows)
    if seen in (0, embryos.total()):
        chances = dict.fromkeys(embryos, seen / embryos.total())
    else:
        chances = scaled(brentq(lambda odds: expected(scaled(odds)) - seen, 1 / _ODDS_RANGE, _ODDS_RANGE))
    counts = [
        Count(row.group, row.couple, row.tally.aged, row.tally.euploid, chances[row.age]) for row in rows
    ]
    return rates(counts), expected(published) / embryos.total()
