"""Sample sheets, which say whose DNA each sample is."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from embryogui.case.case import Case
from embryogui.case.conditions import Condition
from embryogui.case.people import Sex
from embryogui.case.roles import ROLE_NAMES, Assignment, assign
from embryogui.case.samples import Build, DataFile, Role
from embryogui.errors import InputError
from embryogui.tables import Table, read_table
from embryogui.tables.cells import YES_NO

SAMPLE = ("sample", "sample id", "sample name", "id", "name")
ROLE = ("role", "relationship", "relation", "sample type", "type")
_LARGEST_SHEET = 1_000_000
_HAS = YES_NO | dict.fromkeys(("positive", "present", "detected"), True)
_HAS |= dict.fromkeys(("negative", "absent", "not detected"), False)
SEXES: dict[str, Sex] = {
    **dict.fromkeys(("male", "m", "1", "xy", "man", "boy"), "male"),
    **dict.fromkeys(("female", "f", "2", "xx", "woman", "girl"), "female"),
    **dict.fromkeys(("u", "0"), "unknown"),
}
_ROLES: dict[str, Role] = {
    **{role: role for role in ROLE_NAMES},
    **{name: role for role, name in ROLE_NAMES.items()},
    **dict.fromkeys(("proband", "son", "daughter", "sibling"), "child"),
    **dict.fromkeys(("biopsy", "blastocyst"), "embryo"),
    **dict.fromkeys(("dad", "sperm donor"), "father"),
    **dict.fromkeys(("mum", "mom", "egg donor"), "mother"),
    "pb1": "polar_body_1",
    "pb2": "polar_body_2",
}


def is_sample_sheet(path: Path) -> bool:
    try:
        table = read_table(path, SAMPLE + ROLE) if path.stat().st_size < _LARGEST_SHEET else None
        return bool(table and table.find(*SAMPLE) and table.find(*ROLE))
    except InputError:
        return False


def read_sample_sheet(path: Path | str, files: Sequence[DataFile]) -> list[Assignment]:
    """One assignment for each row and each file that has its sample. Samples are matched by name alone."""
    table = read_table(path, SAMPLE + ROLE)
    names, role_column = table.require(*SAMPLE), table.require(*ROLE)
    if not len(table):
        raise InputError(f"{table.name} lists no samples.")
    roles = table.choices(role_column, _ROLES)
    sexes = table.choices(table.find("sex", "gender"), SEXES)
    paternal, maternal = (
        table.choices(table.find(f"{side} variant"), _HAS) for side in ("paternal", "maternal")
    )
    amplified = table.flags(table.find("amplified", "wga"))
    of_embryo = table.parsed(table.find("of embryo", "embryo"), str)
    assignments: list[Assignment] = []
    for row, role in enumerate(roles):
        if role is None:
            raise table.error(row, role_column, "must give a role, such as father, mother, child or embryo")
        for file, sample in _matches(table, names, row, files):
            if any((each.file.id, each.sample) == (file.id, sample) for each in assignments):
                raise table.error(row, names, "is listed twice. Keep one row for it")
            of = of_embryo[row] or ""
            assignments.append(
                Assignment(
                    file=file,
                    sample=sample,
                    role=role,
                    of=of if role == "embryo" or role.startswith("polar") else "",
                    sex=sexes[row] or "unknown",
                    amplified=amplified[row],
                    paternal=paternal[row],
                    maternal=maternal[row],
                )
            )
    _check_embryos_exist(table, assignments)
    # Embryos come before their polar bodies and second biopsies, wherever those stand in the sheet.
    return sorted(
        assignments, key=lambda each: bool(each.of) and each.of.casefold() != each.sample.casefold()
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
) -> Case:
    """The case that a command's files and sample sheet describe, so that it runs as the window would."""
    case = Case.for_couple(Path(sheet).stem).replace(build=build, conditions=tuple(conditions))
    return assign(case, read_sample_sheet(sheet, files))
