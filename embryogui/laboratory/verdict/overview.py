"""The one table of a case's embryos, for the screen, the report and the spreadsheet alike."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from embryogui.analysis.registry import Registry
from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import OUTCOMES, Embryo, named
from embryogui.case.findings import (
    PLOIDY_TEST,
    CarrierFinding,
    EuploidChanceFinding,
    Finding,
    GenotypeFinding,
    PloidyFinding,
    UnreadFinding,
    no_result_cell,
    worst_by_subject,
)
from embryogui.case.grounds import VERDICT_NAMES, severity
from embryogui.case.messages import WITHHELD, Message, disclosed, having
from embryogui.case.typed_words import TypedWords
from embryogui.laboratory.verdict.doubts import Question
from embryogui.laboratory.verdict.improvements import Improvement
from embryogui.laboratory.verdict.overruling import call_words
from embryogui.laboratory.verdict.policy import policy_words
from embryogui.laboratory.verdict.transfers import order_words, transfer_order
from embryogui.laboratory.verdict.verdicts import TONES, Verdicts
from embryogui.logs import log_failure
from embryogui.report.blocks import Cell, Table

_OUT_OF_DATE = Cell(text="Out of date", tone="caution", detail="Run the analysis again", meaning="unfinished")
_CANNOT_RUN = Cell(text="Cannot run", tone="caution", detail="See the list of analyses", meaning="unfinished")
_NOT_RUN = Cell(text="Not run yet", tone="muted", meaning="unfinished")
_NOT_TESTED = Cell(text="Not tested", tone="muted", meaning="not_tested")
_NONE = Cell(text="–", tone="muted")
FATES = {"stored": "Stored", "transferred": "Transferred", "discarded": "Discarded", "donated": "Donated"}


@dataclass(frozen=True)
class Column:
    """``analyses`` names, for each cell, where its evidence is. A clinical result's column has its ``test``."""

    title: str
    cells: list[Cell]
    analyses: list[str] = field(default_factory=list)
    test: str = ""


@dataclass
class _Test:
    """What is behind one column: the analyses that may fill it, and their findings by subject.

    ``clinical`` is the test's name, unless it is research.
    """

    sources: dict[str, Standing] = field(default_factory=dict)
    findings: defaultdict[str, list[tuple[str, Finding]]] = field(default_factory=lambda: defaultdict(list))
    example: Finding | None = None
    clinical: str = ""


class Overview:
    """Of the embryos that the disclosure covers. Only those that are stored have a place in the order of transfer,
    by default today and otherwise in the case ``as_it_was``."""

    def __init__(self, verdicts: Verdicts, disclosure: Disclosure, as_it_was: Case | None = None) -> None:
        self.case = verdicts.case
        self.verdicts = verdicts
        self.disclosure = disclosure
        self.embryos = [embryo for embryo in self.case.embryos if disclosure.covers(embryo.id)]
        self.doubts = self._about_its_embryos(verdicts.doubts)
        self.confirmations = self._about_its_embryos(verdicts.confirmations)
        self._gone = {
            each.id: each.fate for each in (as_it_was or self.case).embryos if each.fate != "stored"
        }
        self.order = transfer_order(verdicts, [each for each in self.embryos if each.id not in self._gone])
        # By the test, and whether it is research: that never shares a column with a clinical result.
        self._tests: defaultdict[tuple[str, bool], _Test] = defaultdict(_Test)
        for name, standing in verdicts.decided.items():
            if standing.record and standing.record.is_shown_in(self.case):
                self._add(name, standing)

    def _about_its_embryos(self, asked: Iterable[Question]) -> list[Question]:
        return [each for each in asked if not each.embryos or any(map(self.disclosure.covers, each.embryos))]

    @property
    def open_doubts(self) -> list[Question]:
        """Those that block signing."""
        blocking = {doubt.id for embryo in self.embryos for doubt in self.verdicts.of(embryo).doubts}
        return [doubt for doubt in self.doubts if doubt.id in blocking]

    @property
    def improvements(self) -> dict[Improvement, list[Embryo]]:
        """Each with the embryos whose verdict it makes better."""
        found: dict[Improvement, list[Embryo]] = {}
        for embryo in self.embryos:
            for improvement in self.verdicts.of(embryo).improvements:
                found.setdefault(improvement, []).append(embryo)
        return found

    @property
    def withheld(self) -> list[str]:
        """The consent classes of which typed words must say nothing."""
        run = [standing for standing in self.verdicts.standings.values() if standing.record]
        classes = [
            "carrier_status",
            "ploidy",
            "relatives",
            *(name for each in run for name in each.consent_classes),
        ]
        hidden = [name for name in classes if not self.disclosure.allows(name)]
        return hidden if self._shows_sex else [*hidden, "sex"]

    def may_print(self, words: TypedWords) -> bool:
        return words.may_be_printed(self.withheld)

    @property
    def _shows_sex(self) -> bool:
        return self.disclosure.shows_sex(medical=any(each.x_linked for each in self.case.conditions))

    def _add(self, name: str, standing: Standing) -> None:
        for finding in standing.findings:
            if isinstance(finding, UnreadFinding | GenotypeFinding):
                continue
            test = self._tests[finding.test, standing.research]
            test.sources[name] = standing
            test.example = finding
            test.clinical = "" if standing.research else finding.test
            if standing.state == "current":
                test.findings[finding.subject].append((name, finding))

    def answer(self) -> str:
        """The result in a sentence or two."""
        if not self.embryos:
            return "The case has no embryos yet."
        counts = Counter(self.verdicts.of(embryo).verdict for embryo in self.embryos)
        words = {verdict: name.lower() for verdict, name in VERDICT_NAMES.items()}
        words["pending"] = "with no decision yet"
        parts = ", ".join(
            f"{counts[verdict]} {words[verdict]}" for verdict in reversed(words) if counts[verdict]
        )
        answer = f"{counts.total()} {'embryo' if counts.total() == 1 else 'embryos'}: {parts}."
        if len(self.order) < 2:
            return answer
        return f"{answer} First for transfer: {named(self.order[:1])}."

    def policy(self, registry: Registry) -> str:
        """An analysis's own lines are told only where it was run, whatever it found."""
        run = [name for name, standing in self.verdicts.standings.items() if standing.record]
        lines = [
            line
            for line in registry.policy(run)
            if not line.consent or self.case.consent.allows(line.consent)
        ]
        return policy_words(self.verdicts.settings, lines, bool(self.case.conditions), self.disclosure.ploidy)

    @property
    def unreported(self) -> list[str]:
        """The consent classes that a reader would otherwise take for tested and normal."""
        classes = ["carrier_status", "ploidy"] if self.case.conditions else ["ploidy"]
        return [name for name in classes if not self.disclosure.allows(name)]

    def rules(self, registry: Registry) -> str:
        return f"{self.policy(registry)} {order_words(self.verdicts)}"

    def columns(self) -> list[Column]:
        case = self.case
        cycles = {embryo.id: cycle.name for cycle in case.cycles for embryo in cycle.embryos}
        several = len({cycles[embryo.id] for embryo in self.embryos}) > 1
        names = [Cell(text=e.name, detail=cycles[e.id] if several else "") for e in self.embryos]
        return [
            Column("Embryo", names),
            Column("Suitability", [self._suitability_cell(embryo) for embryo in self.embryos]),
            *self._test_columns(),
            *self._sex_column(),
            *self._other_columns(),
            *self._grade_column(),
            Column("Order", self.ranks()),
        ]

    def clinical_columns(self) -> list[Column]:
        """Those of the tests that some embryo has had, or that it needs."""
        columns = [column for column in (*self._test_columns(), *self._other_columns()) if column.test]
        return [each for each in columns if each.test != PLOIDY_TEST or set(each.cells) != {_NOT_TESTED}]

    def ranks(self) -> list[Cell]:
        """An embryo that is no longer stored has its fate in place of a number."""
        return [
            Cell(text=FATES[fate], tone="muted", meaning=f"fate_{fate}")
            if (fate := self._gone.get(embryo.id))
            else Cell(text=str(self.rank(embryo) or "–"))
            for embryo in self.embryos
        ]

    def rank(self, embryo: Embryo) -> int | None:
        """Its place in the order of transfer, from 1."""
        return next((place for place, each in enumerate(self.order, 1) if each.id == embryo.id), None)

    def _grade_column(self) -> Iterator[Column]:
        cells = []
        for embryo in self.embryos:
            details = (embryo.day and f"Day {embryo.day}", embryo.pronuclei != "2PN" and embryo.pronuclei)
            cells.append(
                Cell(text=embryo.grade or "–", detail=", ".join(str(each) for each in details if each))
            )
        if any(cell != Cell(text="–") for cell in cells):
            yield Column("Grade", cells)

    def _suitability_cell(self, embryo: Embryo) -> Cell:
        found = self.verdicts.of(embryo)
        return Cell(
            text=found.words, tone=TONES[found.verdict], detail="; ".join(found.explained(self.disclosure))
        )

    def _test_columns(self) -> Iterator[Column]:
        """The tests that the case calls for have a column, with or without results."""
        clinical = {name: each for name, each in self.verdicts.standings.items() if not each.research}
        for condition in self.case.conditions:
            able = {name: each for name, each in clinical.items() if "carrier" in each.kinds}
            yield self._column(condition.label, self._clinical(condition.id, able), _NOT_TESTED)
        for indication in self.case.indications:
            if self.disclosure.allows(indication.consent):
                able = {name: each for name, each in clinical.items() if indication.kind in each.indications}
                test = self._clinical(indication.id, able)
                if test.example is None or self.disclosure.allows(test.example.consent):
                    yield self._column(indication.label, test, _NOT_TESTED if able else _CANNOT_RUN)
        if self.disclosure.ploidy:
            able = {name: each for name, each in clinical.items() if "ploidy" in each.kinds}
            yield self._column(PloidyFinding.title, self._clinical(PLOIDY_TEST, able), _NOT_TESTED)

    def _clinical(self, test: str, able: dict[str, Standing]) -> _Test:
        found = self._tests.get((test, False), _Test())
        return _Test(able | found.sources, found.findings, found.example, test)

    def _other_columns(self) -> Iterator[Column]:
        case = self.case
        placed = {
            PLOIDY_TEST,
            *(each.id for each in case.conditions),
            *(each.id for each in case.indications),
        }
        for (name, research), test in self._tests.items():
            example = test.example
            # An out-of-date result may answer a condition or an indication that has since been removed.
            orphan = example is not None and bool(isinstance(example, CarrierFinding) or example.indication)
            if example is None or (not research and (name in placed or (orphan and not test.findings))):
                continue
            if self.disclosure.allows(example.consent):
                column = self._column(example.heading + (" (research)" if research else ""), test, _NONE)
                if isinstance(example, EuploidChanceFinding):
                    column = self._where_unmeasured(column)
                if any(cell != _NONE for cell in column.cells):
                    yield column

    def _where_unmeasured(self, chances: Column) -> Column:
        """A prediction never stands beside a measurement."""
        ploidies = worst_by_subject(each for each in self._calls() if isinstance(each, PloidyFinding))
        measured = {embryo for embryo, finding in ploidies.items() if finding.status != "no_result"}
        cells = [
            _NONE if e.id in measured else cell for e, cell in zip(self.embryos, chances.cells, strict=True)
        ]
        return Column(chances.title, cells, chances.analyses)

    def _calls(self) -> Iterator[Finding]:
        for (_, research), test in self._tests.items():
            if not research:
                yield from (finding for found in test.findings.values() for _, finding in found)

    def _column(self, title: str, test: _Test, untested: Cell) -> Column:
        entries = [self._entry(test, embryo, untested) for embryo in self.embryos]
        return Column(
            title, [cell for cell, _ in entries], [analysis for _, analysis in entries], test.clinical
        )

    def _entry(self, test: _Test, embryo: Embryo, untested: Cell) -> tuple[Cell, str]:
        """An embryo's cell, and the analysis behind it. Of several results, the worst is shown."""
        found = sorted(test.findings.get(embryo.id, ()), key=lambda pair: -self._weight(pair[1]))
        cells = [self._beside_the_programs_call(self._cell(finding), finding) for _, finding in found]
        for name, standing in test.sources.items():
            if standing.awaited and not (cells and cells[0].tone == "bad"):
                return _CANNOT_RUN if standing.broken else _OUT_OF_DATE if standing.record else _NOT_RUN, name
        if not found:
            return untested, next(iter(test.sources), "")
        if others := [text for text in dict.fromkeys(cell.text for cell in cells) if text != cells[0].text]:
            detail = "; ".join(filter(None, (cells[0].detail, f"Another result: {', '.join(others)}")))
            return cells[0].replace(detail=detail), found[0][0]
        return cells[0], found[0][0]

    def _beside_the_programs_call(self, cell: Cell, finding: Finding) -> Cell:
        for ruling in self.verdicts.rulings_on(finding.subject):
            if ruling.overruling.test == finding.test and ruling.shows_in(self.case, self.disclosure):
                note = f"Overruled. The program's call: {call_words(self.case, ruling.findings, self.disclosure)}"
                note = "It was overruled on earlier data" if ruling.lapsed else note
                return cell.replace(detail=". ".join(filter(None, (cell.detail, note))))
        return cell

    def _weight(self, finding: Finding) -> float:
        """Any ground outweighs none, even one that the policy finds suitable."""
        reasons = self.verdicts.reasons_of(finding)
        return max((severity(each.verdict) for each in reasons), default=severity("suitable") - 1)

    def _cell(self, finding: Finding) -> Cell:
        try:
            if isinstance(finding, CarrierFinding):
                together = [finding, *self.verdicts.findings_of(finding.subject)]
                cell = finding.cell_among(together, self.case.condition(finding.condition), self.disclosure)
            else:
                cell = finding.cell(self.case, self.disclosure)
        except Exception as error:
            log_failure(error)
            return Cell(text="Cannot be shown", tone="caution", detail="Its plugin met a fault")
        if cell.tone == "bad":
            return cell
        doubts = [d for d in self.verdicts.doubts if finding.test in d.tests and finding.subject in d.embryos]
        stops = having("stop", finding.messages)
        for doubt in doubts:
            if doubt.accepted and doubt.message.if_accepted == "retest":
                stops.append(doubt.message.replace(consequence="stop"))
        if stops:
            return no_result_cell(self._titles(stops) or WITHHELD.title)
        if titles := self._titles(
            doubt.message for doubt in doubts if doubt.answer is None or doubt.accepted
        ):
            detail = "; ".join(filter(None, (cell.detail, titles)))
            return Cell(text=f"{cell.text}, in doubt", tone="caution", detail=detail, meaning="in_doubt")
        return cell

    def _titles(self, messages: Iterable[Message]) -> str:
        return "; ".join(dict.fromkeys(message.title for message in disclosed(messages, self.disclosure)))

    def _sex_column(self) -> Iterator[Column]:
        if not self._shows_sex:
            return
        told = {embryo.id: {embryo.sex} for embryo in self.embryos}
        for finding in self._calls():
            if isinstance(finding, CarrierFinding | PloidyFinding) and finding.subject in told:
                told[finding.subject].add(finding.sex)
        known = (sexes - {"unknown"} for sexes in told.values())
        yield Column(
            "Sex", [Cell(text=sexes.pop().capitalize() if len(sexes) == 1 else "Unknown") for sexes in known]
        )


def record_columns(case: Case) -> list[Column]:
    """Where each embryo is, and what became of it."""
    embryos = case.embryos
    return [
        Column("Storage", [Cell(text=embryo.storage) for embryo in embryos]),
        Column("Fate", [Cell(text=FATES[e.fate], detail=str(e.fate_date or "")) for e in embryos]),
        Column("Prenatal confirmation", [Cell(text=embryo.prenatal_confirmation) for embryo in embryos]),
        Column("Outcome", [Cell(text=OUTCOMES.get(embryo.outcome or "", "")) for embryo in embryos]),
    ]


def as_table(columns: list[Column], caption: str = "") -> Table:
    rows = list(zip(*(column.cells for column in columns), strict=True))
    return Table(columns=[column.title for column in columns], rows=rows, caption=caption)
