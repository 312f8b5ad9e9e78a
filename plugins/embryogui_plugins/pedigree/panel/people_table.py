"""The table beside the drawing, in which people's facts are typed or pasted."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QStyledItemDelegate, QWidget

from embryogui.case import PARENTS, ZYGOSITIES, Case, Condition, Parent, Person, zygosity
from embryogui.errors import InputError
from embryogui.shell.grids import PasteGrid
from embryogui.shell.host import Host
from embryogui.tables import is_missing, parse_number
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.carriers import typed_result
from embryogui_plugins.pedigree.chart import NAME, Settings, followed
from embryogui_plugins.pedigree.files import codes
from embryogui_plugins.pedigree.files.diagnoses import diagnoses_text, parse_age, parse_diagnoses

_SEXES = {"unknown": "", "male": "Male", "female": "Female"}
_YES_NO = {None: "", True: "Yes", False: "No"}
_RESULTS = {None: "", True: "Positive", False: "Negative"}


@dataclass(frozen=True)
class Column:
    """``write`` takes the case, a person's id and the typed text. With none, the column is only read."""

    title: str
    width: int
    read: Callable[[Person], str]
    write: Callable[[Case, str, str], Case] | None = None
    choices: tuple[str, ...] = ()


def _meaning(words: Mapping[str, Any], text: str) -> Any:
    if not is_missing(text) and text.lower() not in words:
        raise ValueError(f"is not {' or '.join(list(words)[:2])}")
    return words.get(text.lower())


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.6g}"


def _field(name: str, parse: Callable[[str], Any]) -> Callable[[Case, str, str], Case]:
    return lambda case, person, text: edits.changed(case, person, **{name: parse(text)})


def _result_column(case: Case, condition: Condition, parent: Parent) -> Column:
    return Column(
        f"{parent.capitalize()}'s variant" if len(condition.variants) > 1 else "Test",
        112 if len(condition.variants) > 1 else 72,
        lambda p: _RESULTS[typed_result(case, condition, p.id, parent)],
        lambda case, person, text: edits.with_result(
            case, condition, parent, person, _meaning(codes.RESULTS, text)
        ),
        tuple(_RESULTS.values()),
    )


def _covariate_column(name: str) -> Column:
    def write(case: Case, person: str, text: str) -> Case:
        others = {
            each: value for each, value in case.family.person(person).covariates.items() if each != name
        }
        return edits.changed(case, person, covariates=others | ({name: parse_number(text)} if text else {}))

    return Column(name, 84, lambda p: _number(p.covariates.get(name)), write)


def _zygosity_column(condition: Condition) -> Column:
    """Of one variant in both parents, a positive test under each would be taken for homozygous."""
    answers = {name.lower(): each for each, name in ZYGOSITIES.items()}

    def read(person: Person) -> str:
        status = condition.status_of(person.id)
        return ZYGOSITIES[zygosity(status.paternal, status.maternal)]

    def write(case: Case, person: str, text: str) -> Case:
        for parent, answer in zip(PARENTS, _meaning(answers, text) or (None, None), strict=True):
            case = edits.with_result(case, condition, parent, person, answer)
        return case

    return Column("The parents' variant", 200, read, write, tuple(ZYGOSITIES.values()))


def _columns(case: Case, reads: Mapping[str, str]) -> list[Column]:
    samples: dict[str, list[str]] = {}
    for sample in case.samples:
        samples.setdefault(sample.subject, []).append(sample.name)
    condition = followed(case)
    if condition and condition.shares_variant:
        results = [_zygosity_column(condition)]
    elif condition:
        results = [_result_column(case, condition, variant.parent) for variant in condition.variants]
    else:
        write = _field("carrier", partial(_meaning, codes.RESULTS))
        results = [Column("Test", 72, lambda p: _RESULTS[p.carrier], write, tuple(_RESULTS.values()))]
    if reads:
        results.append(Column("Own sample", 110, lambda p: reads.get(p.id, "")))
    named = (
        *case.settings_of(NAME, Settings).covariates,
        *(n for p in case.family.people for n in p.covariates),
    )
    sex = _field("sex", lambda text: _meaning(codes.SEXES, text) or "unknown")
    affected = _field("affected", partial(_meaning, {"yes": True, "no": False} | codes.STATUSES))
    return [
        Column("Name", 150, lambda p: p.name, _field("name", str)),
        Column("Sex", 60, lambda p: _SEXES[p.sex], sex, tuple(_SEXES.values())),
        Column("Age", 42, lambda p: _number(p.age), _field("age", parse_age)),
        Column("Affected", 67, lambda p: _YES_NO[p.affected], affected, tuple(_YES_NO.values())),
        Column("Onset", 51, lambda p: _number(p.onset_age), _field("onset_age", parse_age)),
        *results,
        *map(_covariate_column, dict.fromkeys(named)),
        Column("Diagnoses", 190, lambda p: diagnoses_text(p.diagnoses), _field("diagnoses", parse_diagnoses)),
        Column("Notes", 190, lambda p: p.notes, _field("notes", str)),
        Column("Sample", 70, lambda p: ", ".join(dict.fromkeys(samples.get(p.id, ())))),
    ]


class _Choices(QStyledItemDelegate):
    def __init__(self, table: PeopleTable) -> None:
        super().__init__(table)
        self._table = table

    def createEditor(self, parent: QWidget, option: Any, index: Any) -> QWidget:
        if not (choices := self._table.columns[index.column()].choices):
            return super().createEditor(parent, option, index)
        box = QComboBox(parent)
        box.addItems(choices)
        box.setMinimumWidth(90)
        box.activated.connect(lambda _: self.commitData.emit(box))
        return box


class PeopleTable(PasteGrid):
    chosen = Signal(str)

    def __init__(self, host: Host) -> None:
        super().__init__([], grows=False)
        self._host, self.columns = host, list[Column]()
        self._ids: list[str] = []
        self._shown: list[list[str]] = []
        self._reads: Mapping[str, str] = {}
        self.setAccessibleName("People")
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setItemDelegate(_Choices(self))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.horizontalHeader().setStretchLastSection(True)
        self.edited.connect(self._save)
        self.currentCellChanged.connect(self._moved_to)

    def _moved_to(self, row: int) -> None:
        if row >= 0:
            self.chosen.emit(self._ids[row])

    def show_case(self, case: Case, reads: Mapping[str, str]) -> None:
        """``reads`` says what each sampled person's own reads show."""
        self._reads = reads
        columns, blocked = _columns(case, reads), self.blockSignals(True)
        if [c.title for c in columns] != [c.title for c in self.columns]:
            self.setColumnCount(0)
            self.setColumnCount(len(columns))
            self.setHorizontalHeaderLabels([column.title for column in columns])
            for index, column in enumerate(columns):
                self.setColumnWidth(index, column.width)
        self.columns, self._ids = columns, [person.id for person in case.family.people]
        self._shown = [[column.read(person).strip() for column in columns] for person in case.family.people]
        self.set_texts(self._shown)
        self.lock_columns([index for index, column in enumerate(columns) if column.write is None])
        self.blockSignals(blocked)

    def select(self, person: str) -> None:
        if person in self._ids and self._ids.index(person) != self.currentRow():
            self.setCurrentCell(self._ids.index(person), max(self.currentColumn(), 0))

    def _save(self) -> None:
        typed = [
            (person, column, text)
            for person, now, before in zip(self._ids, self.texts(), self._shown, strict=True)
            for column, text, old in zip(self.columns, now, before, strict=True)
            if text != old
        ]

        def change(case: Case) -> Case:
            for person, column, text in typed:
                try:
                    case = column.write(case, person, text) if column.write else case
                except ValueError as problem:
                    raise InputError(f"{case.name_of(person)}, {column.title}: “{text}” {problem}.") from None
            return case

        self._host.edit("Edited the pedigree's table", change)
        if self._host.case:
            self.show_case(self._host.case, self._reads)
