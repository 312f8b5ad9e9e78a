"""A run's sheet, which says which sample is which case's embryo."""

from __future__ import annotations

import datetime
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from embryogui.analysis.runs import Run, RunRole
from embryogui.analysis.sample_sheet import ROLE_WORDS
from embryogui.case.embryos import SAMPLE_TYPE_WORDS, Pronuclei, SampleType
from embryogui.case.grades import read_day
from embryogui.case.roles import ROLE_NAMES
from embryogui.errors import InputError
from embryogui.tables import (
    Limit,
    Role,
    Stated,
    Table,
    UnclearColumns,
    ask_about,
    expected,
    find_columns,
    is_missing,
    read_table,
    require_roles,
    write_table,
)
from embryogui.values import Value

_DATE_FORM = r"[dmy./ -]+"
COLUMNS = {
    "sample": Role("Sample", ("sample", "sample id", "sample name"), "as in .*"),
    "case": Role("Case", ("case", "case id", "case number", "case no")),
    "patient": Role("Patient", ("patient", "patient name")),
    "embryo": Role("Embryo", ("embryo", "embryo id", "embryo number", "embryo no", "embryo name")),
    "role": Role("Role", ("role",), r"[a-z_ ]+([/,][a-z_. ]+)+"),
    "expected": Role("Expected", ("expected", "expected result")),
    "cycle": Role("Cycle", ("cycle", "cycle number", "cycle no", "cycle id", "ivf cycle")),
    "tube": Role("Tube", ("tube", "tube id", "tube number", "tube no")),
    "grade": Role("Grade", ("grade", "embryo grade", "morphology"), "gardner"),
    "day": Role("Day", ("day", "biopsy day", "day of biopsy")),
    "biopsy_date": Role("Biopsy date", ("biopsy date", "date of biopsy"), _DATE_FORM),
    "operator": Role("Operator", ("operator", "biopsied by")),
    "witness": Role("Witness", ("witness", "witnessed by")),
    "requester": Role("Requester", ("requester", "requested by", "referring clinician")),
    "sample_type": Role("Sample type", ("sample type", "biopsy type", "specimen type")),
    "received": Role("Received", ("received", "date received"), _DATE_FORM),
    "pronuclei": Role("Pronuclei", ("pronuclei", "pn", "pn status", "fertilisation", "fertilization")),
    "patient_id": Role("Patient ID", ("patient id", "patient number", "mrn")),
    "birth_date": Role("Birth date", ("birth date", "date of birth", "dob"), _DATE_FORM),
    "partner": Role("Partner", ("partner", "partner name")),
}
TITLES = [column.title for column in COLUMNS.values()]
ROLE_TITLES: dict[str, str] = {
    **{str(role): name for role, name in ROLE_NAMES.items()},
    "negative_control": "Negative control",
    "positive_control": "Positive control",
    "unused": "Not used",
}
MOST_SAMPLES = 2000

_NEEDED = ("sample", "case", "patient", "embryo")
# All that is read of a control or an unused sample.
_OF_NO_CASE = ("sample", "role", "expected")
_LARGEST_GUESSED = 1_000_000
_IDS = ("case", "embryo", "cycle", "tube", "patient_id")
_LIMIT = Limit(megabytes=20, rows=20_000)
_ROLES: dict[str, RunRole] = {
    "embryo": "embryo",
    "negative_control": "negative_control",
    "positive_control": "positive_control",
    "unused": "unused",
    **ROLE_WORDS,
    **dict.fromkeys(("ntc", "blank", "negative", "neg control"), "negative_control"),
    **dict.fromkeys(("positive", "pos control"), "positive_control"),
    "not used": "unused",
}
_PRONUCLEI: dict[str, Pronuclei] = {"2PN": "2PN", "0PN": "0PN", "1PN": "1PN", "2.1PN": "2.1PN", "3PN": "3PN"}
_PRONUCLEI |= {name.removesuffix("PN"): count for name, count in _PRONUCLEI.items()}
# What makes a verdict worse, and so must not be left in a column that is not read.
_TELLING = {
    "pronuclei": re.compile(r"\b([013]|2[.,]1) ?PN\b", re.IGNORECASE),
    "sample_type": re.compile(r"\b((culture|spent) medi(um|a)|SCM|SBM|niPGT)\b", re.IGNORECASE),
}
# The columns that are read, but in which people also note such things.
_FREE_TEXT = ("sample", "embryo", "tube", "grade")


class Row(Value):
    """``where`` names it in a message, and ``cells`` has its text by column."""

    where: str
    cells: dict[str, str]
    sample: str = ""
    role: RunRole = "embryo"
    case: str = ""
    patient: str = ""
    embryo: str = ""
    expected: str = ""
    cycle: str = ""
    tube: str = ""
    grade: str = ""
    day: int | None = None
    biopsy_date: datetime.date | None = None
    operator: str = ""
    witness: str = ""
    requester: str = ""
    sample_type: SampleType | None = None
    received: datetime.date | None = None
    pronuclei: Pronuclei | None = None
    patient_id: str = ""
    birth_date: datetime.date | None = None
    partner: str = ""

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")


@dataclass(frozen=True)
class Sheet:
    """``table`` has its cells as text, and ``columns`` the heading of each of the ``COLUMNS`` that it has."""

    table: Table
    columns: dict[str, str]

    @classmethod
    def read(cls, path: Path, stated: Stated | None = None) -> Sheet:
        headings = expected({name: COLUMNS[name] for name in _NEEDED}, stated)
        table = read_table(path, headings, limit=_LIMIT, needs=lambda sheet: _columns(sheet, stated))
        return cls(table, _columns(table, stated))

    @classmethod
    def typed(cls, name: str, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> Sheet:
        """From a grid that has all the ``COLUMNS``. ``lines`` are its rows' numbers."""
        kept = [(line, row) for line, row in zip(lines, rows, strict=True) if any(row)]
        cells = {title: [row[place] for _, row in kept] for place, title in enumerate(TITLES)}
        return cls(Table(name, cells, [line for line, _ in kept]), dict(zip(COLUMNS, TITLES, strict=True)))

    @classmethod
    def of_run(cls, run: Run) -> Sheet:
        """As it was imported, in the order of the files."""
        rows = [[sample.cells.get(name, "") for name in COLUMNS] for sample in run.samples]
        return cls.typed(f"The sheet of {run.code}", rows, range(1, len(rows) + 1))

    def grid(self) -> list[list[str]]:
        texts = [self.table.texts(self.columns.get(name)) for name in COLUMNS]
        return [list(row) for row in zip(*texts, strict=True)]

    def with_notes(self, notes: Sequence[str]) -> Sheet:
        return replace(self, table=replace(self.table, left_out=tuple(notes)))

    def notes(self) -> list[str]:
        """What of it is not read."""
        table = self.table
        unread = [
            name for name, texts in table.cells.items() if name not in self.columns.values() and any(texts)
        ]
        if not unread:
            return list(table.left_out)
        return [*table.left_out, f"These columns of {table.name} mean nothing here: {', '.join(unread)}."]

    def rows(self) -> list[Row]:
        table, column = self.table, self.columns.get
        if not len(table):
            raise InputError(f"{table.name} lists no samples.")
        if len(table) > MOST_SAMPLES:
            raise InputError(
                f"{table.name} lists {len(table):,} samples. A run has at most {MOST_SAMPLES:,}."
            )
        typed: dict[str, Sequence[object]] = {
            # A sample may be called “NA”.
            "sample": table.texts(column("sample")),
            "role": [role or "embryo" for role in table.choices(column("role"), _ROLES)],
            "day": table.parsed(column("day"), read_day),
            "sample_type": table.choices(column("sample_type"), SAMPLE_TYPE_WORDS),
            "pronuclei": table.choices(column("pronuclei"), _PRONUCLEI),
            **{name: [each or "" for each in table.parsed(column(name), _identifier)] for name in _IDS},
            **{name: table.dates(column(name)) for name in ("biopsy_date", "received", "birth_date")},
        }
        rows = []
        for place, (line, texts) in enumerate(zip(table.lines, self.grid(), strict=True)):
            cells = {name: text for name, text in zip(COLUMNS, texts, strict=True) if text}
            if typed["role"][place] not in ROLE_NAMES:
                cells = {name: text for name, text in cells.items() if name in _OF_NO_CASE}
            fields = {
                name: typed[name][place] if name in typed else _words(text) for name, text in cells.items()
            }
            row = Row.model_validate(fields | {"where": f"{table.name}, row {line}", "cells": cells})
            if row.role == "embryo":
                for name in _TELLING:
                    if not getattr(row, name):
                        _check_nothing_tells(name, [cells.get(each, "") for each in _FREE_TEXT], row.where)
            rows.append(row)
        return rows


def _columns(table: Table, stated: Stated | None) -> dict[str, str]:
    found = find_columns(table, COLUMNS, stated)
    require_roles(table, COLUMNS, found, *_NEEDED)
    unread = [heading for heading in table.columns if heading not in found.values()]
    doubts = {}
    for name, pattern in _TELLING.items():
        telling = (
            (heading, text) for heading in unread for text in table.cells[heading] if pattern.search(text)
        )
        if name not in found and name not in (stated or {}) and (first := next(telling, None)):
            doubts[name] = (
                f"{table.name}: the column “{first[0]}” has “{first[1]}”, which bears on an embryo's verdict. "
                f"Choose the column for “{COLUMNS[name].title}”, or give the sheet one."
            )
    ask_about(table, COLUMNS, found, doubts)
    for name in _TELLING:
        if name in found:
            for place, text in enumerate(table.texts(found[name])):
                if not text:
                    notes = [table.cells[heading][place] for heading in unread]
                    _check_nothing_tells(name, notes, f"{table.name}, row {table.lines[place]}")
    return found


def _check_nothing_tells(name: str, texts: Sequence[str], where: str) -> None:
    """``texts`` are other cells of a row whose own cell for ``name`` is empty."""
    for text in texts:
        if _TELLING[name].search(text):
            raise InputError(
                f"{where}: “{text}” bears on the embryo's verdict, and is not read where it stands. "
                f"Fill in this row's “{COLUMNS[name].title}”."
            )


def is_run_sheet(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size < _LARGEST_GUESSED and bool(Sheet.read(path))
    except UnclearColumns as question:
        return len(question.found.keys() & set(_NEEDED)) > 1
    except InputError:
        return False


def _words(text: str) -> str:
    return "" if is_missing(text) else " ".join(text.split())


def _identifier(text: str) -> str:
    """A spreadsheet or a script may have taken it for a number, and “12.0” must not become another case than “12”."""
    text = unicodedata.normalize("NFKC", _words(text))
    if re.fullmatch(r"\d([.,]\d+)?[eE][-+]\d+", text):
        raise ValueError("has been turned into a number with an exponent. Write it out in full")
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text)


def write_template(path: Path, rows: Sequence[Sequence[str]]) -> None:
    write_table(path, TITLES, [[text or None for text in row] for row in rows])
