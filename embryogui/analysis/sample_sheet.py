"""Sample sheets, which say whose DNA each sample is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from embryogui.analysis.accounting import Account, Taker
from embryogui.analysis.contract import Analysis
from embryogui.case.assigning import Assignment, assign
from embryogui.case.case import Case
from embryogui.case.conditions import ZYGOSITIES, Condition, zygosity
from embryogui.case.disclosure import Disclosure
from embryogui.case.messages import Message, MessageKind
from embryogui.case.people import Sex
from embryogui.case.relatives import RELATIVES_WORDS, needs_a_side
from embryogui.case.roles import EMBRYO_ROLES, ROLE_NAMES
from embryogui.case.samples import Build, DataFile, Role
from embryogui.errors import InputError
from embryogui.tables import (
    CODES,
    Limit,
    Stated,
    Table,
    UnclearColumns,
    expected,
    find_columns,
    read_table,
    require_roles,
)
from embryogui.tables import Role as Column
from embryogui.tables.cells import YES_NO, parse_number
from embryogui.values import Value

SAMPLE = ("sample", "sample id", "sample name", "id", "name")
ROLE = ("role", "relationship", "relation", "sample type", "type")
SHEET_COLUMNS = {
    "sample": Column("Sample", SAMPLE, "tube|as in .*"),
    "role": Column("Role", ROLE, r"[a-z_ ]+([/,][a-z_. ]+)+"),
    "sex": Column("Sex", ("sex", "gender"), CODES),
    "paternal_variant": Column("Has the father's variant", ("paternal variant",), CODES),
    "maternal_variant": Column("Has the mother's variant", ("maternal variant",), CODES),
    "zygosity": Column("Zygosity, of a variant in both parents", ("zygosity",), CODES),
    "amplified": Column("Amplified", ("amplified", "wga"), CODES),
    "of_embryo": Column("Of which embryo", ("of embryo", "embryo")),
    "in_file": Column("In which file", ("in file",)),
    "biopsy_number": Column("Biopsy number", ("biopsy number",)),
}
_LIMIT = Limit(megabytes=20, rows=20_000)
_MOST_BIOPSIES = 9
_LARGEST_SHEET = 1_000_000
_HAS = YES_NO | dict.fromkeys(("positive", "present", "detected"), True)
_HAS |= dict.fromkeys(("negative", "absent", "not detected"), False)
_ZYGOSITIES = {name: answers for answers, name in ZYGOSITIES.items()}
_ZYGOSITIES |= {
    "het": (True, False),
    "carrier": (True, False),
    "hom": (True, True),
    "noncarrier": (False, False),
}
SEXES: dict[str, Sex] = {
    **dict.fromkeys(("male", "m", "1", "xy", "man", "boy"), "male"),
    **dict.fromkeys(("female", "f", "2", "xx", "woman", "girl"), "female"),
    **dict.fromkeys(("u", "0"), "unknown"),
}
ROLE_WORDS: dict[str, Role] = {
    **{role: role for role in ROLE_NAMES},
    **{name: role for role, name in ROLE_NAMES.items()},
    **dict.fromkeys(("proband", "son", "daughter", "sibling"), "child"),
    **RELATIVES_WORDS,
    **dict.fromkeys(("earlier pregnancy", "previous pregnancy", "fetus", "foetus"), "child"),
    **dict.fromkeys(("biopsy", "blastocyst"), "embryo"),
    **dict.fromkeys(("dad", "sperm donor"), "father"),
    **dict.fromkeys(("mum", "mom", "egg donor"), "mother"),
    "pb1": "polar_body_1",
    "pb2": "polar_body_2",
}

UNREAD_COLUMNS = MessageKind(
    "unread_columns",
    "Columns not read",
    "These columns of {sheet}, which mean nothing here: {columns}.",
    "remark",
)
UNREAD_ROWS = MessageKind("unread_rows", "Rows not read", "{rows}", "remark")
STATUSES_WITHOUT_CONDITION = MessageKind(
    "statuses_without_condition",
    "Statuses not taken",
    "Who has which variant, as {sheet} states it: there is no condition to which that could apply.",
    "remark",
)


def _biopsy_number(text: str) -> int:
    number = int(parse_number(text, whole=True))
    if not 1 <= number <= _MOST_BIOPSIES:
        raise ValueError(f"must be a number from 1 to {_MOST_BIOPSIES}")
    return number


def _columns(table: Table, stated: Stated | None = None) -> dict[str, str]:
    found = find_columns(table, SHEET_COLUMNS, stated)
    require_roles(table, SHEET_COLUMNS, found, "sample", "role")
    return found


def _read(path: Path | str, stated: Stated | None = None) -> tuple[Table, dict[str, str]]:
    headings = expected({role: SHEET_COLUMNS[role] for role in ("sample", "role")}, stated)
    table = read_table(path, headings, limit=_LIMIT, needs=lambda sheet: _columns(sheet, stated))
    return table, _columns(table, stated)


def is_sample_sheet(path: Path) -> bool:
    try:
        return path.stat().st_size < _LARGEST_SHEET and bool(_read(path))
    except UnclearColumns as question:
        return {"sample", "role"} <= question.found.keys()
    except InputError:
        return False


class SampleSheet(NamedTuple):
    """``unread`` are the headings of the columns that have content and no known meaning."""

    name: str
    rows: list[Assignment]
    unread: list[str]
    left_out: tuple[str, ...] = ()

    def unused(self, case: Case) -> list[Message]:
        """What the sheet says that this case cannot take."""
        found = [UNREAD_COLUMNS(sheet=self.name, columns=", ".join(self.unread))] if self.unread else []
        found += [UNREAD_ROWS(rows=note) for note in self.left_out]
        if not case.conditions and any(row.stated for row in self.rows):
            found.append(STATUSES_WITHOUT_CONDITION(sheet=self.name))
        return found


def read_sample_sheet(
    path: Path | str, files: Sequence[DataFile], stated: Stated | None = None
) -> SampleSheet:
    """One assignment for each row and each file that has its sample. Samples are matched by whole names alone."""
    table, columns = _read(path, stated)
    names, role_column = columns["sample"], columns["role"]
    if not len(table):
        raise InputError(f"{table.name} lists no samples.")
    for row, text in enumerate(table.texts(role_column)):
        if needs_a_side(text):
            raise table.error(
                row, role_column, f"does not say on which side. Write “paternal {text}” or “maternal {text}”"
            )
    roles = table.choices(role_column, ROLE_WORDS)
    sexes = table.choices(columns.get("sex"), SEXES)
    paternal = table.choices(columns.get("paternal_variant"), _HAS)
    maternal = table.choices(columns.get("maternal_variant"), _HAS)
    zygosities = table.choices(columns.get("zygosity"), _ZYGOSITIES)
    amplified = table.flags(columns.get("amplified"))
    of_embryo = table.parsed(columns.get("of_embryo"), str)
    biopsies = table.parsed(columns.get("biopsy_number"), _biopsy_number)
    rows: dict[tuple[str, str], Assignment] = {}
    for row, role in enumerate(roles):
        if role is None:
            raise table.error(row, role_column, "must give a role, such as father, mother, child or embryo")
        answers = zygosities[row] or (paternal[row], maternal[row])
        if (paternal[row], maternal[row]) != (None, None) and zygosity(*answers) != zygosity(
            paternal[row], maternal[row]
        ):
            raise table.error(
                row, columns["zygosity"], "goes against that row's yes or no. Keep one of the two"
            )
        for file, sample in _matches(table, names, row, _files_of(table, columns.get("in_file"), row, files)):
            if (file.id, sample) in rows:
                raise table.error(
                    row, names, "is listed twice. Keep one row for it, or say which file each is in"
                )
            rows[file.id, sample] = Assignment(
                file=file,
                sample=sample,
                role=role,
                of=(of_embryo[row] or "") if role in EMBRYO_ROLES else "",
                sex=sexes[row] or "unknown",
                amplified=amplified[row],
                paternal=answers[0],
                maternal=answers[1],
                as_zygosity=zygosities[row] is not None,
                biopsy=biopsies[row] or 0,
            )
    _check_embryos_exist(table, list(rows.values()))
    read = set(columns.values())
    unread = [column for column in table.columns if column not in read and any(table.texts(column))]
    # Embryos come before their polar bodies and second biopsies, wherever those stand in the sheet.
    ordered = sorted(
        rows.values(), key=lambda each: bool(each.of) and each.of.casefold() != each.sample.casefold()
    )
    return SampleSheet(table.name, ordered, unread, table.left_out)


def _files_of(table: Table, column: str | None, row: int, files: Sequence[DataFile]) -> Sequence[DataFile]:
    """The files that a row is about: the one that it names, or else all."""
    if column is None or not (named := PureWindowsPath(table.texts(column)[row]).name.casefold()):
        return files
    if found := [file for file in files if file.name.casefold() == named]:
        return found
    raise table.error(
        row, column, f"is not among the files, which are: {', '.join(file.name for file in files[:20])}"
    )


def _matches(table: Table, column: str, row: int, files: Sequence[DataFile]) -> list[tuple[DataFile, str]]:
    name = table.texts(column)[row]
    present = [(file, sample) for file in files for sample in file.samples]
    found = [pair for pair in present if pair[1] == name] or [
        pair for pair in present if pair[1].casefold() == name.casefold()
    ]
    if len({sample for _, sample in found}) != 1:
        known = list(dict.fromkeys(sample for _, sample in present))
        listed = ", ".join(known[:20]) + (", …" if len(known) > 20 else "")
        where = files[0].name if len(files) == 1 else "the files"
        raise table.error(row, column, f"is missing from {where}. The samples there are: {listed}")
    return found


def _check_embryos_exist(table: Table, assignments: Sequence[Assignment]) -> None:
    """A polar body may stand for an embryo with no biopsy, so only a clash with a relative is an error."""
    others = {each.sample.casefold() for each in assignments if each.role != "embryo" and not each.of}
    for each in assignments:
        if each.of.casefold() in others:
            raise InputError(f"{table.name}: “{each.sample}” is of “{each.of}”, which is not an embryo.")


def case_from_sheet(
    files: Sequence[DataFile],
    sheet: Path | str,
    build: Build | None = None,
    conditions: Sequence[Condition] = (),
    stated: Stated | None = None,
) -> Case:
    """The case that a command's files and sample sheet describe, so that it runs as the window would."""
    case = Case.for_couple(Path(sheet).stem).replace(
        build=build, conditions=tuple(conditions), files=tuple(files)
    )
    return assign(case, read_sample_sheet(sheet, files, stated).rows)


def not_used(
    case: Case,
    sheet: Path | str,
    analysis: Analysis[Any, Any],
    inputs: Value,
    result: Value,
    stated: Stated | None = None,
    also: Sequence[str] = (),
) -> Callable[[Disclosure], list[str]]:
    """For a command's ``Output``: what played no part, of a case from ``case_from_sheet``."""
    account = Account(case, [Taker(analysis.title, inputs, analysis.unused(inputs, result))])
    of_sheet = [message.text() for message in read_sample_sheet(sheet, case.files, stated).unused(case)]
    return lambda disclosure: [*account.not_used(disclosure), *of_sheet, *also]
