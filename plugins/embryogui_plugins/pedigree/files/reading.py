"""Telling a pedigree file's format from its content."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables import Table, parse_table, read_table, read_text
from embryogui_plugins.pedigree.files.cohort import Cohort
from embryogui_plugins.pedigree.files.sheets import HEADINGS, from_ped, from_table, guess_columns

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PED = (".ped", ".fam", ".pre", ".linkage", ".tfam", ".psam")


def open_pedigree(path: Path, gene: str = "", progress: Progress | None = None) -> Cohort | Table:
    """The families, or a table with a header, whose columns are still to be matched."""
    text = "" if path.suffix.lower() in _WORKBOOKS else read_text(path)
    head = text[:20_000].lstrip("\ufeff \t\r\n")
    if re.match(r"0\s+HEAD", head):
        from embryogui_plugins.pedigree.files.gedcom import read_gedcom

        return read_gedcom(text.lstrip("\ufeff"), path.name)
    if head.startswith("{"):
        from embryogui_plugins.pedigree.files.phenopacket import read_phenopacket

        return read_phenopacket(text, path.name)
    if re.search(r"(?im)^\W*(#\s*CanRisk \d|BOADICEA import|FamID\W+Name\W+Target)", head):
        from embryogui_plugins.pedigree.files.canrisk import read_canrisk

        return read_canrisk(text, path.name, gene)

    def table(header: bool) -> Table:
        if not text:
            return read_table(path, HEADINGS * header, header=header, progress=progress)
        return parse_table(text, HEADINGS * header, name=path.name, header=header, progress=progress)

    first = (
        parse_table(head[: head.rfind("\n", 1) + 1 or None], name=path.name, header=False)
        if head
        else table(False)
    )
    if not _starts_with_a_person(first):
        return table(True)
    # A header may hide behind a hash, as PLINK's does.
    if re.search(r"(?im)^#.*\bsex\b", head):
        with suppress(InputError):
            if {"id", "father", "mother"} <= guess_columns(headed := table(True)).keys():
                return headed
    # PED files mix tabs and spaces freely, where the IDs hold no spaces.
    words = [line.split(maxsplit=11)[:11] for line in text.splitlines()]
    widths = {len(line) for line in words if line and line[0][0] != "#"}
    if len(widths) == 1 and min(widths) >= 5 and not re.search("[,;]", head):
        text = "\n".join(map("\t".join, words))
    return from_ped(table(False))


def _starts_with_a_person(table: Table) -> bool:
    """A row of a PED file has a code for sex or for a missing parent, and a header has neither."""
    cells = [word for texts in list(table.cells.values())[:10] for text in texts[:1] for word in text.split()]
    return any(cell in ("0", "1", "2", "-9", "M", "F") for cell in cells[3:])


def codes_as_ped(path: Path) -> bool:
    return path.suffix.lower() in _PED


def read_pedigree(
    path: Path, columns: Mapping[str, str] | None = None, gene: str = "", progress: Progress | None = None
) -> Cohort:
    """``columns`` overrides the guessed heading of some roles."""
    found = open_pedigree(path, gene, progress)
    if isinstance(found, Cohort):
        if gene and found.gene.casefold() != gene.casefold():
            raise InputError(f"{path.name} has no test results for {gene}.")
        return found
    stated = {role: found.require(heading) for role, heading in (columns or {}).items()}
    guessed = {role: column for role, column in guess_columns(found).items() if column not in stated.values()}
    return from_table(found, guessed | stated, codes_as_ped(path))
