"""Copying one case to another project, with or without its identifiers."""

from __future__ import annotations

from embryogui.case.case import Case
from embryogui.case.conditions import Condition
from embryogui.case.embryos import Biopsy, Cycle, Embryo
from embryogui.case.people import Person
from embryogui.errors import InputError
from embryogui.project.run_shares import receive, shares_of
from embryogui.project.store import Project
from embryogui.values import new_id

_TABLES = {"results": 5, "reviews": 3, "reports": 4, "history": 5}


def copy_case(source: Project, case_id: str, target: Project) -> None:
    """The whole case: its results, its signed reports, its history, and its share of its runs with their doubts."""
    with source.database.snapshot():
        case = source.case(case_id)
        shares = shares_of(source.database, case_id)
        tables = {
            table: source.database.rows(f"SELECT * FROM {table} WHERE case_id = ? ORDER BY rowid", case_id)
            for table in _TABLES
        }
    with target.database.transaction():
        if target.database.value("SELECT 1 FROM cases WHERE id = ?", case_id):
            raise InputError(f"{target.path.name} already has this case.")
        target.save_case(case, f"Copied the case from {source.path.name}")
        for table, width in _TABLES.items():
            for row in tables[table]:
                target.database.rows(f"INSERT INTO {table} VALUES ({','.join('?' * width)})", *row)
        for share in shares:
            receive(target.database, share)
        for record in target.records(case_id).values():
            target.note_if_deciding(record)


def copy_anonymously(source: Project, case_id: str, target: Project) -> Case:
    """Results, reports, history and file records all quote names, so they stay behind."""
    case = without_identifiers(source.case(case_id))
    target.save_case(case, "Received a case without identifiers")
    return case


def without_identifiers(case: Case) -> Case:
    """Keeps the family's shape and statuses, the conditions and the embryos' grades.

    The analyses' settings and the answers to doubts go too, as they hold free text and paths. So do a plugin's
    indications, since the core cannot tell which of their details identify; the notes then say what kinds to add again.
    """
    people = [_unnamed(person, number) for number, person in enumerate(case.family.people, 1)]
    numbers = {embryo.id: number for number, embryo in enumerate(case.embryos, 1)}
    cycles = [
        Cycle(
            id=cycle.id,
            name=f"Cycle {number}",
            embryos=tuple(_numbered(embryo, numbers[embryo.id]) for embryo in cycle.embryos),
        )
        for number, cycle in enumerate(case.cycles, 1)
    ]
    notes = ""
    if kinds := dict.fromkeys(indication.kind for indication in case.indications):
        notes = f"The original case also tests for: {', '.join(kinds)}. Add these again before analysing."
    kept = ("simulated", "patient", "partner", "mother", "father", "consent", "build")
    return Case(
        code=f"Anonymous {new_id()[:6]}",
        notes=notes,
        family=case.family.replace(people=people),
        cycles=tuple(cycles),
        conditions=tuple(_without_notes(condition, case) for condition in case.conditions),
        **{field: getattr(case, field) for field in kept},
    )


def _numbered(embryo: Embryo, number: int) -> Embryo:
    """Its pronuclei and its samples' types stay, as a verdict rests on them."""
    return Embryo(
        name=f"E{number}",
        biopsies=tuple(Biopsy(id=biopsy.id, sample_type=biopsy.sample_type) for biopsy in embryo.biopsies),
        **{field: getattr(embryo, field) for field in ("id", "sex", "grade", "day", "pronuclei", "fate")},
    )


def _without_notes(condition: Condition, case: Case) -> Condition:
    """A test's method is free text, and the status of a sperm or a polar body belongs to a sample."""
    people = {person.id for person in case.family.people}
    return condition.replace(
        statuses=[status for status in condition.statuses if status.subject in people],
        direct_tests=[test.replace(method="Direct test") for test in condition.direct_tests],
    )


def _unnamed(person: Person, number: int) -> Person:
    # Covariates, diagnoses and notes are free text, and may hold a year of birth, a postcode or a name.
    return person.replace(
        name=f"Person {number}", identifier="", birth_date=None, covariates={}, diagnoses=(), notes=""
    )
