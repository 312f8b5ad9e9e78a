"""When a new sample's embryo or name has data already, nothing tells whether it is the same tube: someone must say."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case.assigning import Assignment, Place
from embryogui.case.case import Case
from embryogui.case.roles import AMPLIFIED_ROLES, role_of


def possible_twins(case: Case, row: Assignment, earlier: Sequence[Assignment]) -> list[Place]:
    """The samples of other files, in the case or in ``earlier`` rows, that may be of the same tube as this row's.

    Empty where there is nothing to ask: a person is the same in every file, and a tube ID names its biopsy.
    """
    if row.role not in AMPLIFIED_ROLES or any((s.file, s.name) == row.place for s in case.samples):
        return []
    known = [
        ((sample.file, sample.name), sample.name if row.role == "sperm" else case.name_of(sample.subject))
        for sample in case.samples
        if role_of(case, sample) == row.role
    ]
    known += [(each.place, each.of or each.sample) for each in earlier if each.role == row.role]
    owner = (row.of or row.sample).casefold()
    elsewhere = [(place, name.casefold()) for place, name in known if place[0] != row.file.id]
    namesakes = [place for place, _ in elsewhere if place[1] == row.sample]
    if not any(name == owner for _, name in elsewhere) or (not namesakes and _names_a_free_biopsy(case, row)):
        return []
    return list(dict.fromkeys([*namesakes, *(place for place, name in elsewhere if name == owner)]))


def _names_a_free_biopsy(case: Case, row: Assignment) -> bool:
    embryo = case.embryo_named(row.of or row.sample)
    biopsies = embryo.biopsies if embryo and row.role == "embryo" else ()
    used = {sample.biopsy for sample in case.samples}
    return any(
        biopsy.tube.casefold() == row.sample.casefold() and biopsy.id not in used for biopsy in biopsies
    )
