"""Telling a pedigree file's format from its content."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables import (
    Limit,
    Stated,
    Table,
    parse_table,
    read_table,
    read_text,
    require_roles,
    sheet_text,
)
from embryogui_plugins.pedigree.files.canrisk import is_header, read_canrisk
from embryogui_plugins.pedigree.files.cohort import MAX_PEOPLE, Cohort
from embryogui_plugins.pedigree.files.sheets import (
    HEADINGS,
    ROLES,
    from_ped,
    from_table,
    guess_columns,
    match_columns,
)

LIMIT = Limit(megabytes=60, rows=MAX_PEOPLE)
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PED = (".ped", ".fam", ".pre", ".linkage", ".tfam", ".psam")


def open_pedigree(
    path: Path, gene: str = "", progress: Progress | None = None, stated: Stated | None = None
) -> Cohort | Table:
    """The families, or a table with a header, whose columns are still to be matched."""
    text = (
        sheet_text(path, LIMIT, _is_canrisk) if path.suffix.lower() in _WORKBOOKS else read_text(path, LIMIT)
    )
    head = text[:20_000].lstrip("\ufeff \t\r\n")
    if re.match(r"0\s+HEAD", head):
        from embryogui_plugins.pedigree.files.gedcom import read_gedcom

        return read_gedcom(text.lstrip("\ufeff"), path.name)
    if head.startswith("{"):
        from embryogui_plugins.pedigree.files.phenopacket import read_phenopacket

        return read_phenopacket(text, path.name)
    if _is_canrisk(text):
        return read_canrisk(text, path.name, gene)

    def needs(sheet: Table) -> None:
        require_roles(sheet, ROLES, match_columns(sheet, stated), "id", "father", "mother")

    def table(header: bool) -> Table:
        expect = (*HEADINGS, *(stated or {}).values()) if header else ()
        if not text:
            return read_table(path, expect, header=header, progress=progress, limit=LIMIT, needs=needs)
        return parse_table(text, expect, name=path.name, header=header, progress=progress, limit=LIMIT)

    first = (
        parse_table(head[: head.rfind("\n", 1) + 1 or None], name=path.name, header=False)
        if head
        else table(False)
    )
    if not _starts_with_a_person(first):
        return table(True)
    if stated:
        return table(header=not all(heading.isdigit() for heading in stated.values() if heading))
    # A header may hide behind a hash, as PLINK's does.
    if re.search(r"(?im)^#.*\bsex\b", head):
        with suppress(InputError):
            if {"id", "father", "mother"} <= guess_columns(headed := table(True))[0].keys():
                return headed
    # PED files mix tabs and spaces freely, where the IDs hold no spaces.
    lines = ["\t".join(line.split(maxsplit=11)[:11]) for line in text.splitlines()]
    widths = {line.count("\t") + 1 for line in lines if line and line[0] != "#"}
    if len(widths) == 1 and min(widths) >= 5 and not re.search("[,;]", head):
        text = "\n".join(lines)
    return from_ped(table(False))


def _starts_with_a_person(table: Table) -> bool:
    """A row of a PED file has a code for sex or for a missing parent, and a header has neither."""
    cells = [word for texts in list(table.cells.values())[:10] for text in texts[:1] for word in text.split()]
    return any(cell in ("0", "1", "2", "-9", "M", "F") for cell in cells[3:])


def _is_canrisk(text: str) -> bool:
    head = text[:20_000]
    return bool(re.search(r"(?im)^\W*(#\s*CanRisk \d|BOADICEA import)", head)) or any(
        map(is_header, head.splitlines())
    )


def codes_as_ped(path: Path) -> bool:
    return path.suffix.lower() in _PED


def read_pedigree(
    path: Path, columns: Stated | None = None, gene: str = "", progress: Progress | None = None
) -> Cohort:
    """``columns`` overrides the guessed heading of some roles."""
    found = open_pedigree(path, gene, progress, columns)
    if isinstance(found, Cohort):
        if columns:
            raise InputError(f"{path.name} is in a format that fixes its columns, so none can be chosen.")
        if gene and found.gene.casefold() != gene.casefold():
            raise InputError(f"{path.name} has no test results for {gene}.")
        return found
    return from_table(found, match_columns(found, columns), codes_as_ped(path))
