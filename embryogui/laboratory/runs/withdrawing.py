"""Taking a run back out of its cases, to remove it or to put it right."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from embryogui.analysis.runs import Additions, Run
from embryogui.case.case import UNNAMED_PARTNER, Case
from embryogui.case.embryos import Biopsy, Cycle, Embryo
from embryogui.case.people import Person
from embryogui.errors import InputError
from embryogui.project import erasing, runs
from embryogui.project.signed_reports import stored_issues
from embryogui.project.store import Project
from embryogui.project.unfinished import Unfinished

Thing = TypeVar("Thing", Case, Person, Cycle, Embryo, Biopsy)


class Withdrawal(NamedTuple):
    """``after`` is None for a case that the run made, and to which nobody has added anything."""

    before: Case
    after: Case | None


def withdrawals(project: Project, run: Run) -> dict[str, Withdrawal]:
    """By the cases' ids. Nothing is saved."""
    found = {}
    for case_id in runs.case_ids(project.database, run):
        case, added = project.case(case_id), run.additions.get(case_id, Additions())
        if len(stored_issues(project, case_id)) > added.reports:
            raise InputError(
                f"Case {case.code} has been signed since the run {run.code} was imported, so the run stays as it is. "
                "Correct the samples under Family and samples, and issue an amendment."
            )
        found[case_id] = Withdrawal(case, _without_run(case, run, added))
    return found


def withdraw(project: Project, run: Run, cases: Mapping[str, Withdrawal]) -> None:
    """Within a transaction. Results go too, as they may be of another couple's samples."""
    analysed = runs.head(project.database, run.id).review.analysed
    if analysed and analysed.doubts:
        # Another sheet could leave the control out.
        project.require("reviewer", "take back a run whose control has failed")
        doubts = "\n".join(doubt.text() for doubt in analysed.doubts)
        with project.writing(f"Took back the run {run.code}, which was in doubt", None, doubts):
            pass
    checksums = {file.sha256 for file in run.files_at_hand}
    runs.delete(project.database, run.id)
    for case_id, (before, after) in cases.items():
        # Saving it first refuses a case that someone else is editing.
        project.save_case(after or before, f"Took back the samples of the run {run.code}", before)
        if after is None:
            erasing.erase(project.database, case_id)
            owed = Unfinished.of(project.database)
            owed.replace(taken_back=(*owed.taken_back, case_id)).save(project.database)
            continue
        for record in project.records(case_id).values():
            if any(file.sha256 in checksums for file in record.files):
                project.discard_result(case_id, record)


def remove_run(project: Project, run_id: str) -> None:
    with project.together():
        run = runs.load(project.database, run_id)
        with project.writing(f"Removed the run {run.code}"):
            withdraw(project, run, withdrawals(project, run))


def _without_run(case: Case, run: Run, added: Additions) -> Case | None:
    """What the import made goes, unless someone has since added to it or referred to it."""
    checksums = {file.sha256 for file in run.files_at_hand}
    for file in case.files:
        if file.sha256 in checksums:
            case = case.without_file(file.id)
    case = _emptied(case, added).with_person(_emptied(case.family.person(case.patient), added))
    for partner in case.couple[1:]:
        if added.filled.get(partner.id) == {"name": partner.name}:
            case = case.with_person(partner.replace(name=UNNAMED_PARTNER))
    # An id that is written twice is referred to, as by a sample or a typed result.
    text = case.model_dump_json()
    spare = {each for each in added.made if text.count(each) == 1}
    cycles = []
    for cycle in case.cycles:
        embryos = [_embryo_without(embryo, added, spare) for embryo in cycle.embryos]
        cycle = _emptied(cycle, added).replace(embryos=list(filter(None, embryos)))
        if cycle.id not in spare or cycle != Cycle(id=cycle.id, name=cycle.name):
            cycles.append(cycle)
    case = case.replace(cycles=cycles or [Cycle()])
    if case.id in added.made and not case.files:
        case = case.replace(build=None)
    return None if case.id in added.made and _is_blank(case) else case


def _embryo_without(embryo: Embryo, added: Additions, spare: set[str]) -> Embryo | None:
    biopsies = [_emptied(biopsy, added) for biopsy in embryo.biopsies]
    kept = [biopsy for biopsy in biopsies if biopsy.id not in spare or biopsy != Biopsy(id=biopsy.id)]
    embryo = _emptied(embryo, added).replace(biopsies=kept)
    if embryo.id in spare and embryo == Embryo(id=embryo.id, name=embryo.name, biopsies=()):
        return None
    return embryo.replace(biopsies=kept or biopsies[:1])


def _emptied(thing: Thing, added: Additions) -> Thing:
    """Without the values that the sheet recorded, where they still stand."""
    filled = added.filled.get(thing.id, {})
    now = thing.model_dump(mode="json", include=set(filled))
    fields = type(thing).model_fields
    return thing.replace(
        **{name: fields[name].default for name, value in filled.items() if now[name] == value}
    )


def _is_blank(case: Case) -> bool:
    patient = case.family.person(case.patient)
    if case.embryos or len(case.family.people) > len(case.couple):
        return False
    if patient != Person(id=patient.id, name=patient.name, sex=patient.sex):
        return False
    needed = {name: getattr(case, name) for name, info in Case.model_fields.items() if info.is_required()}
    return case == Case(**needed, id=case.id, opened=case.opened, partner=case.partner, cycles=case.cycles)
