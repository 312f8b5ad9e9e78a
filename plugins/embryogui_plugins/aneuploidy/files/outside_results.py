"""Importing a table of another laboratory's PGT-A results."""

from __future__ import annotations

from collections.abc import Mapping

from embryogui.case import Case, guess_embryo
from embryogui.case.embryos import Embryo
from embryogui.errors import InputError
from embryogui.tables import Table
from embryogui_plugins.aneuploidy.files.typed_result import FOOTNOTE, parse_result
from embryogui_plugins.aneuploidy.inputs import OutsideResult

COLUMNS = {
    "embryo": ("embryo", "embryo id", "embryo name", "sample", "sample id", "tube", "tube id", "id", "name"),
    "result": ("result", "pgt-a result", "pgt-a", "status", "interpretation", "ploidy", "diagnosis", "call"),
    "details": (
        "details",
        "karyotype",
        "iscn",
        "findings",
        "abnormality",
        "chromosomes",
        "chromosomes impacted",
    ),
    "laboratory": ("laboratory", "lab", "source"),
}


def guess_columns(table: Table) -> dict[str, str | None]:
    return {role: table.find(*names) for role, names in COLUMNS.items()}


def import_results(table: Table, columns: Mapping[str, str | None], case: Case) -> list[OutsideResult]:
    """A row goes to the biopsy whose tube it names. Rows that name an embryo go to its biopsies in turn, and so
    must be as many: one row alone does not say which biopsy it is of."""
    names, first = columns.get("embryo"), columns.get("result") or columns.get("details")
    if not names or not first:
        raise InputError("Choose the columns that hold the embryo and its result.")
    results: dict[str, OutsideResult] = {}
    in_turn: dict[int, Embryo] = {}
    cells = [table.texts(columns.get(role)) for role in COLUMNS]
    for row, (name, result, details, laboratory) in enumerate(zip(*cells, strict=True)):
        if not (
            text := "; ".join(
                cell for cell in (result, details) if cell.casefold() not in ("", "-", "n/a", "na", "none")
            )
        ):
            continue
        if FOOTNOTE.search(name) and not any(name == each.name for each in case.embryos):
            raise table.error(row, names, "has a footnote mark. Write what the footnote says into the result")
        if (embryo := guess_embryo(case, name)) is None:
            raise table.error(
                row, names, "is no embryo or tube of this case. Add the embryo, or remove the row"
            )
        named = [biopsy for biopsy in embryo.biopsies if biopsy.tube.casefold() == name.casefold()]
        free = [biopsy for biopsy in named or embryo.biopsies if biopsy.id not in results]
        if not free:
            raise table.error(row, names, "has more results than biopsies. Add its second biopsy first")
        if not named:
            in_turn[row] = embryo
        try:
            karyotype = parse_result(text, case.build)
        except ValueError as problem:
            raise InputError(f"{table.name}, row {table.lines[row]}: “{text}” {problem}.") from None
        results[free[0].id] = OutsideResult(
            embryo=embryo.id, biopsy=free[0].id, karyotype=karyotype, laboratory=laboratory
        )
    for row, embryo in in_turn.items():
        if any(biopsy.id not in results for biopsy in embryo.biopsies):
            raise table.error(row, names, "has several biopsies. Name the tube that this result is of")
    if not results:
        raise InputError(f"{table.name} holds no results.")
    return list(results.values())
