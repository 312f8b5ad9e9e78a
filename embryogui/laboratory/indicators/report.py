"""The indicators as blocks, for the screen and for print, and as numbers for a spreadsheet."""

from __future__ import annotations

import datetime
import statistics
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from embryogui.laboratory.euploidy_by_age import published_euploidy
from embryogui.laboratory.indicators.limits import Rate
from embryogui.laboratory.indicators.measuring import Grouping, measure
from embryogui.laboratory.indicators.tallies import CaseFigures
from embryogui.project.worklist import UNCHECKED, StoredStates
from embryogui.report.blocks import Block, Cell, Facts, Figure, Paragraph, Table, Tone

_NOT_RECORDED = "Not recorded"
_FLAGS_NAMED = 8
_METHOD = (
    "A rate is marked High or Low where it lies beyond the limits under it, which are exact binomial limits around "
    "this laboratory's own rate in the period. They allow for a couple's embryos being alike, for a run's reports "
    "being late together, and for the number of rows. A mark is a reason to look, and no proof of a fault. The "
    "figures are of the program's own calls, before any overruling."
)


class Indicator(NamedTuple):
    """``of`` says what its trials are, and ``worrying`` on which side of its limits a rate is bad news."""

    title: str
    of: str
    worrying: str
    rates: Mapping[str, Rate]


class Indicators:
    """Of the latest ``months``, this one included, or with 0 of all time."""

    def __init__(self, stored: StoredStates, by: Grouping, months: int) -> None:
        self.by = by
        self.first_month = _months_back(months - 1) if months else ""
        self.unchecked = stored.counts().get(UNCHECKED, 0)
        texts, self.simulated = stored.figures(self.first_month)
        cases = list(map(CaseFigures.model_validate_json, texts))
        self.measured = measured = measure(cases, by, self.first_month)
        self.each = [
            Indicator("No result", "biopsies", "high", measured.no_result),
            Indicator("Mosaic", "embryos with a call", "high", measured.mosaic),
            Indicator("Contaminated", "biopsies with genotypes", "high", measured.contamination),
            Indicator("Euploid", "embryos with a call and a known age", "low", measured.euploid),
            Indicator("Slow reports", "first reports", "high", measured.slow),
        ]

    @property
    def title(self) -> str:
        return f"Indicators by {self.by}, " + (
            f"from {self.first_month}" if self.first_month else "all months"
        )

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        if self.unchecked:
            text = f"Incomplete: cases that are still being checked are left out ({self.unchecked:,})."
            blocks.append(Paragraph(text=text, tone="caution"))
        if not self.measured.groups:
            return [*blocks, Paragraph(text="No biopsy of this period has been analysed.")]
        if self.simulated:
            text = "Simulated data. Once a real case has been analysed, simulated ones are left out."
            blocks.append(Paragraph(text=text, tone="info"))
        totals = Facts(items=list(self._totals()))
        return [*blocks, self._answer(), totals, self._table(), self._chart(), self._method()]

    def _answer(self) -> Paragraph:
        flags = [
            f"{group or _NOT_RECORDED}: {each.title.lower()} {each.rates[group].beyond}"
            for group in self.measured.groups
            for each in self.each
            if group in each.rates and each.rates[group].beyond
        ]
        if len(self.measured.groups) == 1:
            return Paragraph(text=f"The table has one row, so no {self.by} can be compared with another.")
        if not flags:
            return Paragraph(text=f"No {self.by} differs from the laboratory beyond chance.", tone="good")
        more = f"; and {len(flags) - _FLAGS_NAMED} more" if len(flags) > _FLAGS_NAMED else ""
        return Paragraph(text=f"Beyond chance. {'; '.join(flags[:_FLAGS_NAMED])}{more}.", tone="caution")

    def _totals(self) -> Iterator[tuple[str, str]]:
        measured = self.measured
        for each in self.each:
            trials = sum(rate.trials for rate in each.rates.values())
            events = sum(rate.events for rate in each.rates.values())
            if not trials:
                yield each.title, f"No {each.of}"
                continue
            words = f"{events / trials:.1%}: {events:,} of {trials:,} {each.of}"
            if each.rates is measured.euploid:
                words += f". Published for these ages: {measured.published:.0%}"
            elif each.rates is measured.slow:
                median = statistics.median(took for days in measured.days.values() for took in days)
                words += f" took over {measured.slow_after_days} days. Median turnaround: {median:g} days"
            yield each.title, words

    def _table(self) -> Table:
        rows = [
            [group or _NOT_RECORDED, *(_cell(each, group) for each in self.each), self._median_days(group)]
            for group in self.measured.groups
        ]
        return Table(
            columns=[self.by.capitalize(), *(each.title for each in self.each), "Median days"], rows=rows
        )

    def _median_days(self, group: str) -> str:
        days = self.measured.days.get(group)
        return f"{statistics.median(days):g}" if days else "–"

    def _chart(self) -> Figure:
        groups = self.measured.groups
        charts = {
            each.title: [
                (place, 100 * rate.share, 100 * rate.low, 100 * rate.high, bool(rate.beyond))
                for place, group in enumerate(groups)
                if (rate := each.rates.get(group))
            ]
            for each in self.each
            if each.rates
        }
        return Figure(
            draw="embryogui.window.indicator_chart:draw",
            data={"groups": [group or _NOT_RECORDED for group in groups], "charts": charts},
            height=340,
            caption="The bars span what chance allows. A triangle lies beyond it.",
        )

    def _method(self) -> Paragraph:
        table = published_euploidy()
        euploidy = (
            f"Euploidy is expected by the egg provider's age. {table.source} {table.outcome}. "
            "Sound laboratories differ widely, so the table is scaled to this one's own total."
        )
        return Paragraph(text=f"{_METHOD} {euploidy}", tone="muted")

    def numbers(self) -> tuple[list[str], list[list[str | float]]]:
        """The headings, and a row for each group's indicator."""
        headings = [self.by, "indicator", "events", "of", "rate", "expected", "lower limit", "upper limit"]
        rows: list[list[str | float]] = []
        caveats = {"simulated data": self.simulated, "incomplete": self.unchecked}
        note = ", ".join(words for words, holds in caveats.items() if holds)
        for group in self.measured.groups:
            for each in self.each:
                if rate := each.rates.get(group):
                    shares = [round(share, 4) for share in (rate.share, rate.expected, rate.low, rate.high)]
                    days = (
                        statistics.median(self.measured.days[group])
                        if each.rates is self.measured.slow
                        else ""
                    )
                    name = group or _NOT_RECORDED
                    rows.append(
                        [name, each.title, rate.events, rate.trials, *shares, rate.beyond, days, note]
                    )
        return [*headings, "beyond chance", "median days", "note"], rows


def _cell(indicator: Indicator, group: str) -> Cell:
    if not (rate := indicator.rates.get(group)):
        return Cell(text="–", tone="muted")
    text = f"{rate.share:.1%} of {rate.trials:,}"
    detail = f"Expected {rate.expected:.1%} ({100 * rate.low:.1f}–{rate.high:.1%})"
    if not rate.beyond:
        return Cell(text=text, detail=detail)
    tone: Tone = "bad" if rate.beyond == indicator.worrying else "info"
    return Cell(text=f"{rate.beyond.capitalize()}: {text}", tone=tone, detail=detail)


def _months_back(count: int) -> str:
    today = datetime.date.today()
    year, month = divmod(12 * today.year + today.month - 1 - count, 12)
    return f"{year}-{month + 1:02}"
