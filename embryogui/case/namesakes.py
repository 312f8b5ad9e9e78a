"""When a new sample's embryo has data already, nothing tells whether it is the same tube: someone must say."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case.assigning import Assignment, Place
from embryogui.case.case import Case
from embryogui.case.roles import AMPLIFIED_ROLES, role_of


def possible_twins(case: Case, row: Assignment, earlier: Sequence[Assignment]) -> list[Place]:
    """The samples of its embryo or sperm in other files, in the case or in ``earlier`` rows.

    Empty where there is nothing to ask: a person is the same in every file, and a tube ID names its biopsy.
    """
    if row.role not in AMPLIFIED_ROLES:
        return []
    owners = {
        (sample.file, sample.name): sample.name if row.role == "sperm" else case.name_of(sample.subject)
        for sample in case.samples
        if role_of(case, sample) == row.role
    }
    recorded = owners.get(row.place, "").casefold() == row.owner.casefold()
    owners |= {each.place: each.owner for each in earlier if each.role == row.role}
    own = [place for place, name in owners.items() if name.casefold() == row.owner.casefold()]
    twins = [place for place in own if place[0] != row.file.id]
    has_namesake = any(name == row.sample for _, name in twins)
    return [] if recorded or (not has_namesake and _names_a_free_biopsy(case, row)) else twins


def _names_a_free_biopsy(case: Case, row: Assignment) -> bool:
    embryo = case.embryo_named(row.owner)
    biopsies = embryo.biopsies if embryo and row.role == "embryo" else ()
    used = {sample.biopsy for sample in case.samples}
    return any(
        biopsy.tube.casefold() == row.sample.casefold() and biopsy.id not in used for biopsy in biopsies
    )
