"""Each sample of a run's files has exactly one row of its sheet. They are matched by whole names alone."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.laboratory.runs.sheet import Row, Sheet

_NAMES_LISTED = 8


def match_samples(sheet: Sheet, files: Sequence[DataFile]) -> list[tuple[Row, DataFile]]:
    """Each row, with its sample's name as the file spells it, and that file."""
    homes: dict[str, DataFile] = {}
    by_folded: dict[str, list[str]] = {}
    for file in files:
        for name in filter(None, file.samples):
            if homes.setdefault(name, file) is not file:
                raise InputError(
                    f"{homes[name].name} and {file.name} both hold a sample “{name}”. "
                    "Each sample of a run needs a name of its own."
                )
            by_folded.setdefault(name.casefold(), []).append(name)
    rows: dict[str, Row] = {}
    for row in sheet.rows():
        if not row.sample:
            raise row.error("it names no sample.")
        names = [row.sample] if row.sample in homes else by_folded.get(row.sample.casefold(), [])
        if len(names) != 1:
            raise row.error(
                f"the run's files have no sample “{row.sample}”. They have {_listed(list(homes))}."
            )
        if first := rows.get(names[0]):
            earlier = first.where.rpartition(", ")[2]
            raise row.error(f"the sample “{row.sample}” is in {earlier} too. Keep one row for each sample.")
        rows[names[0]] = row.replace(sample=names[0])
    if missing := [name for name in homes if name not in rows]:
        raise InputError(
            f"{sheet.table.name} has no row for {_listed(missing)}, of {homes[missing[0]].name}. "
            "Add a row for each. Give the role “unused” to a sample that belongs to no case."
        )
    return [(row, homes[name]) for name, row in rows.items()]


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"“{name}”" for name in names[:_NAMES_LISTED])
    return f"{shown} and {len(names) - _NAMES_LISTED} more" if len(names) > _NAMES_LISTED else shown
