"""Who is a case, and the covariates: from a .fam or from tables, joined to the genotypes by sample."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from embryogui.errors import InputError
from embryogui.tables import YES_NO, Table, is_missing, key, legend, parse_number, read_table
from embryogui_plugins.prs.building.association import Flags
from embryogui_plugins.prs.building.files.cohort import Cohort, Index, Roster
from embryogui_plugins.prs.scores.score import Floats

SAMPLE = ("iid", "sample", "sample id", "id", "individual", "person", "participant", "eid", "name")
STATUS = ("status", "case", "phenotype", "pheno", "pheno1", "affected", "outcome", "disease", "event", "y")
FEWEST = 10
_MOST_LEVELS = 200
_WORDS = {"case": True, "affected": True, "control": False, "unaffected": False} | YES_NO


@dataclass(frozen=True)
class Study:
    """The people whose status and covariates [covariate, person] are all known."""

    cohort: Cohort
    case: Flags
    covariates: Floats
    notes: Sequence[str] = ()

    @property
    def described(self) -> str:
        return f"{self.cohort.path.name}: {self.case.sum():,} cases and {(~self.case).sum():,} controls"


def read_people(path: Path) -> Table:
    """PLINK's files may have no header: FID, IID and then values."""
    table = read_table(path, (*SAMPLE, *STATUS, "fid"))
    if len(table.columns) > 2 and not table.find(*SAMPLE) and not table.columns[2].strip()[:1].isalpha():
        bare = read_table(path, header=False)
        names = ["FID", "IID", *(f"Column {name}" for name in bare.columns[2:])]
        return Table(
            bare.name, dict(zip(names, bare.cells.values(), strict=True)), bare.lines, left_out=bare.left_out
        )
    return table


def statuses(table: Table, column: str) -> Floats:
    """1 for a case, 0 for a control, NaN where unknown. With any 2, the codes are PLINK's: 0 is unknown."""

    if legend(column):
        return np.array(table.choices(column, _WORDS | {"-9": None}), float)
    if re.fullmatch("(is)?(controls?|unaffected|healthy)", key(column)):
        raise InputError(
            f"{table.name}: the column “{column}” seems to mark the controls. Give one that marks the cases."
        )

    def meaning(text: str) -> int | bool:
        if not text[:1].isalpha():
            if (number := parse_number(text, mark="," if "," in text else ".")) in (-9, 0, 1, 2):
                return int(number)
        elif key(text) in _WORDS:
            return _WORDS[key(text)]
        raise ValueError(
            "is neither a case nor a control. Write 2 and 1 as PLINK does, 1 and 0, or the words"
        )

    codes = table.parsed(column, meaning)
    numbers = {2: 1.0, 1: 0.0} if 2 in codes else {1: 1.0, 0: 0.0}
    return np.array([code if isinstance(code, bool) else numbers.get(code, np.nan) for code in codes], float)  # type: ignore[arg-type]


def status_column(table: Table) -> str:
    others = [column for column in table.columns if column not in (table.find(*SAMPLE), table.find("fid"))]
    return others[0] if len(others) == 1 else table.require(*STATUS)


def fam_table(cohort: Roster) -> Table:
    if cohort.status is None:
        raise InputError(
            f"{cohort.path.name} does not say who is a case. Add a table of phenotypes, "
            "with the columns “sample” and “status”.",
            "Use --phenotypes.",
        )
    cells = {"FID": cohort.families, "IID": cohort.samples, "phenotype": cohort.status}
    name, lines = cohort.path.with_suffix(".fam").name, list(range(1, len(cohort) + 1))
    return Table(name, {title: texts.tolist() for title, texts in cells.items()}, lines)


def rows_of(table: Table, cohort: Roster) -> Index:
    """Each genotyped person's row, or -1. Family IDs count only where the others repeat."""
    names, wanted = table.texts(table.find(*SAMPLE) or table.require("sample")), cohort.samples.tolist()
    if (family := table.find("fid")) and (len(set(wanted)) < len(wanted) or not set(wanted) & set(names)):
        names = [f"{fid}_{iid}" for fid, iid in zip(table.texts(family), names, strict=True)]
        if cohort.status is not None:
            wanted = [f"{fid}_{iid}" for fid, iid in zip(cohort.families, wanted, strict=True)]
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if name and rows.setdefault(name, row) != row:
            raise InputError(f"{table.name}, row {table.lines[row]}, repeats the sample “{name}”.")
    found = np.array([rows.get(name, -1) for name in wanted])
    if (found < 0).all():
        raise InputError(
            f"{table.name} names none of the samples of {cohort.path.name}, such as “{wanted[0]}”."
        )
    return found


def covariate_rows(table: Table, columns: Sequence[str]) -> Floats:
    """[covariate, row], NaN where unknown. A column of words gives an indicator for each but the first."""
    rows = [np.empty((0, len(table)))]
    for column in columns:
        texts = table.texts(column)
        levels = sorted({text.casefold() for text in texts if not is_missing(text)})
        if 2 * sum(map(_is_number, levels)) > len(levels):
            numbers = table.numbers(column)
            # PLINK writes -9 for unknown.
            rows.append(np.where(numbers == -9, np.nan, numbers)[None])
        elif len(levels) > _MOST_LEVELS:
            raise InputError(
                f"{table.name}: “{column}” has {len(levels):,} different words, too many for a covariate."
            )
        elif levels:
            codes = np.array([text.casefold() for text in texts])
            rows.append(np.where(np.isin(codes, levels), codes == np.array(levels[1:], str)[:, None], np.nan))
    return np.vstack(rows)


def _is_number(text: str) -> bool:
    try:
        parse_number(text, mark=".")
    except ValueError:
        return False
    return True


def check_enough(case: Flags, source: str) -> None:
    if min(case.sum(), (~case).sum()) < FEWEST:
        raise InputError(
            f"{source} gives {case.sum():,} cases and {(~case).sum():,} controls; at least {FEWEST} of each are "
            "needed. Code cases as 2 and controls as 1, or add a table of phenotypes.",
            "Use --phenotypes.",
        )


def read_covariates(path: Path, roster: Roster) -> tuple[Floats, list[str]]:
    """[covariate, person] from every column but the IDs and the status, and those columns' names."""
    table = read_people(path)
    skipped, rows = (table.find(*SAMPLE), table.find("fid"), table.find(*STATUS)), rows_of(table, roster)
    columns = [column for column in table.columns if column not in skipped]
    return np.where(rows >= 0, covariate_rows(table, columns)[:, rows], np.nan), columns


def load_study(cohort: Cohort, phenotypes: Path | None = None, covariates: Path | None = None) -> Study:
    table = read_people(phenotypes) if phenotypes else fam_table(cohort)
    rows = rows_of(table, cohort) if phenotypes else np.arange(len(cohort))
    status = np.where(rows >= 0, statuses(table, status_column(table))[rows], np.nan)
    values, notes = np.empty((0, len(cohort))), list(table.left_out)
    if covariates:
        values, columns = read_covariates(covariates, cohort)
        notes.append(f"Adjusted for {', '.join(columns) or 'nothing'}.")
    known = ~np.isnan(status) & ~np.isnan(values).any(axis=0)
    check_enough(status[known] == 1, table.name)
    if not known.all():
        notes.append(
            f"{(~known).sum():,} people of {cohort.path.name} lack a status or a covariate, and are left out."
        )
    return Study(cohort.of_people(known), status[known] == 1, values[:, known], notes)
