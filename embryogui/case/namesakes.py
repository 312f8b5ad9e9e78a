"""Where a name does not settle which embryo or tube a new sample is of, someone must say."""

from __future__ import annotations

from collections.abc import Container, Sequence

from embryogui.case.assigning import Assignment, Place
from embryogui.case.case import Case
from embryogui.case.roles import AMPLIFIED_ROLES, EMBRYO_ROLES, role_of


def possible_twins(case: Case, row: Assignment, earlier: Sequence[Assignment]) -> dict[Place, str]:
    """The samples of other files, in the case or in ``earlier`` rows, that may be of the same tube as this row's,
    each with the name of its embryo or sperm.

    Empty where there is nothing to ask: a person is the same in every file, and a tube ID names its biopsy.
    """
    if row.role not in AMPLIFIED_ROLES or _is_recorded(case, row):
        return {}
    known = {
        (sample.file, sample.name): sample.name if row.role == "sperm" else case.name_of(sample.subject)
        for sample in case.samples
        if role_of(case, sample) == row.role
    }
    known |= {each.place: each.owner for each in earlier if each.role == row.role}
    elsewhere = {place: name for place, name in known.items() if place[0] != row.file.id}
    own = {place: name for place, name in elsewhere.items() if name.casefold() == row.owner.casefold()}
    namesakes = {place: name for place, name in elsewhere.items() if place[1] == row.sample}
    if not own or (not namesakes and _names_a_free_biopsy(case, row)):
        return {}
    return own | namesakes


def may_be_another_embryo(case: Case, row: Assignment, tested: Container[str], among_twins: bool) -> bool:
    """Whether a row that names an embryo of the case may be of a later one that shares the name.

    It may if that embryo is of an earlier cycle, or has a result already (``tested`` has their ids), or if the row
    comes ``among_twins``: with others whose names are in other files too.
    """
    embryo = case.embryo_named(row.owner) if row.role in EMBRYO_ROLES else None
    if embryo is None or _is_recorded(case, row) or _names_a_free_biopsy(case, row):
        return False
    typed = any(test.embryo == embryo.id for each in case.conditions for test in each.direct_tests)
    return among_twins or typed or embryo.id in tested or embryo not in case.cycles[-1].embryos


def _is_recorded(case: Case, row: Assignment) -> bool:
    return any((sample.file, sample.name) == row.place for sample in case.samples)


def _names_a_free_biopsy(case: Case, row: Assignment) -> bool:
    embryo = case.embryo_named(row.owner)
    biopsies = embryo.biopsies if embryo and row.role == "embryo" else ()
    used = {sample.biopsy for sample in case.samples}
    return any(
        biopsy.tube.casefold() == row.sample.casefold() and biopsy.id not in used for biopsy in biopsies
    )
