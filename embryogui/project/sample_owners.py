"""One sample of one file belongs to one embryo in the project. A person's sample may serve several cases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from embryogui.case.case import Case
from embryogui.case.samples import DataFile, Sample
from embryogui.errors import InputError
from embryogui.project.database import Database


class Owner(NamedTuple):
    """Another case that has a sample, by its ID."""

    code: str
    of_embryo: bool


def sample_key(file: DataFile, name: str) -> tuple[str, str]:
    """A file is known by its content. A lone sample may take its name from the file's, so that name is left out."""
    return file.sha256 or file.path, name if len(file.samples) + file.unnamed != 1 else ""


def other_owners(database: Database, case_id: str, files: Sequence[DataFile]) -> dict[tuple[str, str], Owner]:
    """The other cases' samples in these files, by ``sample_key``."""
    sql = (
        "SELECT name, code, of_embryo FROM samples JOIN cases ON id = case_id "
        "WHERE file = ? AND case_id != ? ORDER BY of_embryo"
    )
    owners = {}
    for content in {sample_key(file, "")[0] for file in files}:
        for name, code, of_embryo in database.rows(sql, content, case_id):
            owners[content, name] = Owner(code, bool(of_embryo))
    return owners


def contested(database: Database, case: Case) -> dict[Sample, str]:
    """The samples that another case or another subject has too, each with who that is, in words."""
    embryos = {embryo.id for embryo in case.embryos}
    owners = other_owners(database, case.id, case.files)
    first: dict[tuple[str, str], Sample] = {}
    found = {}
    for sample in case.samples:
        key = sample_key(case.file(sample.file), sample.name)
        earlier, owner = first.setdefault(key, sample), owners.get(key)
        if (earlier.subject, earlier.biopsy, earlier.material) != (
            sample.subject,
            sample.biopsy,
            sample.material,
        ):
            found[sample] = f"another tube, of {case.name_of(earlier.subject)}"
            found[earlier] = f"another tube, of {case.name_of(sample.subject)}"
        elif owner and (owner.of_embryo or sample.subject in embryos):
            found[sample] = f"case {owner.code}"
    return found


def claim_samples(database: Database, case: Case) -> None:
    """Record the case's samples, within the transaction that saves it.

    What the case had already is let through: a project of format 1 may hold such a clash, and must stay editable.
    """
    embryos = {embryo.id for embryo in case.embryos}
    claims = {
        sample: (*sample_key(case.file(sample.file), sample.name), sample.subject, sample.subject in embryos)
        for sample in case.samples
    }
    held = set(database.rows("SELECT file, name, subject, of_embryo FROM samples WHERE case_id = ?", case.id))
    if held == set(claims.values()):
        return
    for sample, owner in contested(database, case).items():
        if claims[sample] not in held:
            raise InputError(
                f"The sample “{sample.name}” of {case.file(sample.file).name} already belongs to {owner}. "
                "One sample cannot be of two. If it was given there by mistake, remove it there first."
            )
    database.rows("DELETE FROM samples WHERE case_id = ?", case.id)
    for claim in set(claims.values()):
        database.rows("INSERT INTO samples VALUES (?,?,?,?,?)", case.id, *claim)
