"""The one table of a case's embryos, for the screen, the report and the spreadsheet alike."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from embryogui.analysis.contract import Analysis
from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.conditions import Condition
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Embryo
from embryogui.case.findings import (
    CarrierFinding,
    EuploidChanceFinding,
    NoteFinding,
    PloidyFinding,
    ScoreFinding,
    status_cell,
)
from embryogui.laboratory.suitability import PENDING, Pending, Suitability, in_doubt, judge
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Cell, Table

F = TypeVar("F", CarrierFinding, PloidyFinding, EuploidChanceFinding, ScoreFinding, NoteFinding)

_OUT_OF_DATE = Cell(text="Out of date", tone="caution", detail="Run the analysis again")
_NOT_RUN = Cell(text="Not run yet", tone="muted")
_NOT_TESTED = Cell(text="Not tested", tone="muted")
_NONE = Cell(text="–", tone="muted")
FATES = {"stored": "Stored", "transferred": "Transferred", "discarded": "Discarded", "donated": "Donated"}


@dataclass(frozen=True)
class Column:
    """``analysis`` names where its evidence is."""

    title: str
    cells: list[Cell]
    analysis: str = ""


class Overview:
    def __init__(
        self,
        case: Case,
        standings: Mapping[str, Standing],
        analyses: Mapping[str, Analysis[Any, Any]],
        settings: LaboratorySettings,
        disclosure: Disclosure,
    ) -> None:
        self.case, self._standings, self._analyses = case, standings, analyses
        self._settings, self._disclosure = settings, disclosure
        self._carriers = {
            condition.id: self._latest(CarrierFinding, "carrier", condition=condition.id)
            for condition in case.conditions
        }
        self._ploidy = self._latest(PloidyFinding, "ploidy")

    def _findings(self, kind: type[F]) -> Iterator[tuple[str, F]]:
        for name, standing in self._standings.items():
            if standing.record and standing.record.is_shown_in(self.case):
                yield from ((name, f) for f in standing.record.findings if isinstance(f, kind))

    def _latest(
        self, kind: type[F], published: str, **fields: str
    ) -> tuple[str, dict[str, F | Pending | None]]:
        """The analysis behind a column, and each embryo's finding in it."""
        publishers = [name for name, analysis in self._analyses.items() if published in analysis.publishes]
        due = any(
            self._standings[name].inputs is not None and self._standings[name].state != "current"
            for name in publishers
        )
        found: dict[str, F | Pending | None] = {e.id: PENDING if due else None for e in self.case.embryos}
        source = publishers[0] if publishers else ""
        for name, finding in self._findings(kind):
            if all(getattr(finding, field) == value for field, value in fields.items()):
                source = name
                found[finding.subject] = finding if self._standings[name].state == "current" else PENDING
        return source, found

    def suitability(self, embryo: Embryo) -> Suitability:
        carriers = [(each, self._carriers[each.id][1][embryo.id]) for each in self.case.conditions]
        return judge(carriers, self._ploidy[1][embryo.id], self._settings, self.case.consent)

    def _absent(self, source: str, finding: Pending | None, untested: Cell = _NOT_TESTED) -> Cell:
        if finding is None:
            return untested
        return _OUT_OF_DATE if self._standings[source].record else _NOT_RUN

    def columns(self) -> list[Column]:
        embryos = self.case.embryos
        cycles = {embryo.id: cycle.name for cycle in self.case.cycles for embryo in cycle.embryos}
        names = [Cell(text=e.name, detail=cycles[e.id] if len(self.case.cycles) > 1 else "") for e in embryos]
        return [
            Column("Embryo", names),
            Column("Suitability", [self._suitability_cell(embryo) for embryo in embryos]),
            *map(self._carrier_column, self.case.conditions),
            *(self._ploidy_columns() if self._disclosure.ploidy else ()),
            *self._sex_column(),
            *self._score_columns(),
            *self._note_columns(),
        ]

    def _suitability_cell(self, embryo: Embryo) -> Cell:
        found = self.suitability(embryo)
        reasons = [g.reason for g in found.grounds if self._disclosure.ploidy or not g.on_ploidy]
        return Cell(text=found.words, tone=found.tone, detail="; ".join(reasons))

    def _carrier_column(self, condition: Condition) -> Column:
        source, found = self._carriers[condition.id]
        cells = [
            self._carrier_cell(condition, each)
            if isinstance(each, CarrierFinding)
            else self._absent(source, each)
            for each in (found[embryo.id] for embryo in self.case.embryos)
        ]
        return Column(condition.label, cells, source)

    def _carrier_cell(self, condition: Condition, finding: CarrierFinding) -> Cell:
        if finding.withheld and finding.status == "inconclusive":
            inside = self._disclosure.parentage
            return Cell(
                text="No result", tone="caution", detail=finding.withheld if inside else "Call withheld"
            )
        # A flag may come from the chromosome result.
        detail = "See its remarks" * (bool(finding.flags) and self._disclosure.ploidy)
        return status_cell(finding.status, condition, self._disclosure, detail)

    def _ploidy_cell(self, finding: PloidyFinding) -> Cell:
        words = finding.status.replace("_", " ").capitalize()
        if finding.status != "euploid":
            return Cell(
                text=words,
                tone="bad" if finding.status == "aneuploid" else "caution",
                detail=finding.description,
            )
        if in_doubt(finding, (found[finding.subject] for _, found in self._carriers.values())):
            return Cell(text="Euploid, in doubt", tone="caution", detail="A sample failed its checks")
        return Cell(text=words, tone="good")

    def _ploidy_columns(self) -> Iterator[Column]:
        source, found = self._ploidy
        cells = []
        for embryo in self.case.embryos:
            each = found[embryo.id]
            cells.append(
                self._ploidy_cell(each) if isinstance(each, PloidyFinding) else self._absent(source, each)
            )
        yield Column("Chromosomes", cells, source)
        source, chances = self._latest(EuploidChanceFinding, "")
        cells = []
        for embryo in self.case.embryos:
            measured, chance = found[embryo.id], chances[embryo.id]
            if isinstance(measured, PloidyFinding) and measured.status != "no_result":
                cells.append(_NONE)
            elif isinstance(chance, EuploidChanceFinding):
                spread = "{:.0%} to {:.0%}; ".format(*chance.interval) if chance.interval else ""
                cells.append(Cell(text=f"{chance.probability:.0%}", detail=f"{spread}not a test"))
            else:
                cells.append(self._absent(source, chance, _NONE))
        if any(cell is not _NONE for cell in cells):
            yield Column("Chance of being euploid", cells, source)

    def _sex_column(self) -> Iterator[Column]:
        x_linked = any(condition.x_linked for condition in self.case.conditions)
        if not self._disclosure.shows_sex(medical=x_linked):
            return
        cells = []
        for embryo in self.case.embryos:
            findings = [
                self._ploidy[1][embryo.id],
                *(found[embryo.id] for _, found in self._carriers.values()),
            ]
            sexes = {f.sex for f in findings if f and not isinstance(f, str)} | {embryo.sex}
            known = sexes - {"unknown"}
            cells.append(Cell(text=known.pop().capitalize() if len(known) == 1 else "Unknown"))
        yield Column("Sex", cells)

    def _score_columns(self) -> Iterator[Column]:
        for score, trait in {f.score: f.trait for _, f in self._findings(ScoreFinding)}.items():
            source, found = self._latest(ScoreFinding, "", score=score)
            cells = []
            for each in (found[embryo.id] for embryo in self.case.embryos):
                if not isinstance(each, ScoreFinding):
                    cells.append(self._absent(source, each))
                elif each.percentile is None:
                    cells.append(Cell(text="No score", tone="muted"))
                else:
                    cells.append(Cell(text=f"Percentile {min(max(each.percentile, 1), 99):.0f}"))
            yield Column(f"{trait or score} score (research)", cells, source)

    def _note_columns(self) -> Iterator[Column]:
        for label in dict.fromkeys(finding.label for _, finding in self._findings(NoteFinding)):
            source, found = self._latest(NoteFinding, "", label=label)
            cells = [
                Cell(text=each.text) if isinstance(each, NoteFinding) else self._absent(source, each, _NONE)
                for each in (found[embryo.id] for embryo in self.case.embryos)
            ]
            yield Column(label, cells, source)


def record_columns(case: Case) -> list[Column]:
    """Where each embryo is, and what became of it."""
    embryos = case.embryos
    return [
        Column("Storage", [Cell(text=embryo.storage) for embryo in embryos]),
        Column("Fate", [Cell(text=FATES[e.fate], detail=str(e.fate_date or "")) for e in embryos]),
        Column("Prenatal confirmation", [Cell(text=embryo.prenatal_confirmation) for embryo in embryos]),
    ]


def as_table(columns: list[Column], caption: str = "") -> Table:
    rows = list(zip(*(column.cells for column in columns), strict=True))
    return Table(columns=[column.title for column in columns], rows=rows, caption=caption)
