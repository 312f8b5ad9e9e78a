"""One case, as the rows of a run's sheet add to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeVar, cast

from embryogui.analysis.runs import Additions
from embryogui.case.assigning import Assignment, assign
from embryogui.case.case import Case
from embryogui.case.couple import is_unnamed
from embryogui.case.embryos import Biopsy, Cycle, Embryo
from embryogui.case.grades import read_grade
from embryogui.case.people import Person
from embryogui.case.roles import EMBRYO_ROLES, ROLE_NAMES
from embryogui.case.samples import DataFile, Role
from embryogui.errors import InputError
from embryogui.laboratory.runs.placing import (
    biopsy_for,
    check_can_be_biopsied,
    check_is_another_biopsy,
    cycle_for,
    embryo_for,
)
from embryogui.laboratory.runs.sheet import COLUMNS, Row
from embryogui.laboratory.runs.spellings import same_id, same_name

Thing = TypeVar("Thing", Case, Person, Cycle, Embryo, Biopsy)

# Each field that a sheet may fill in, with its column.
_OF_CASE = {"requester": "requester"}
_OF_PATIENT = {"identifier": "patient_id", "birth_date": "birth_date"}
_OF_EMBRYO = {"grade": "grade", "pronuclei": "pronuclei"}
_OF_BIOPSY = {
    "tube": "tube",
    "date": "biopsy_date",
    "operator": "operator",
    "witness": "witness",
    "sample_type": "sample_type",
    "received": "received",
}


class Draft:
    """``before`` is the case as the project has it, if it does. ``case`` has the rows so far."""

    def __init__(self, before: Case | None, first: Row) -> None:
        self.before = before
        self._start = before or _new_case(first)
        self.case = self._start
        self._made = [] if before else [self.case.id]
        self._filled: dict[str, dict[str, Any]] = {}
        self._recorded: list[str] = []

    def cautions(self) -> Iterator[str]:
        """What may be meant, but would change a verdict or the order of transfer if it is a slip."""
        code = self.case.code
        rebiopsied = [
            each.name
            for each in self._start.embryos
            if len(self.case.embryo(each.id).biopsies) > len(each.biopsies) > 0
        ]
        if rebiopsied:
            yield (
                f"Case {code} gets a rebiopsy of embryo {' and of embryo '.join(rebiopsied)}. "
                "For a later cycle's embryos, go back and give that cycle's number."
            )
        grades = [self._filled.get(embryo.id, {}).get("grade") for embryo in self.case.embryos]
        if others := [f"“{grade}”" for grade in dict.fromkeys(grades) if grade and not _is_gardner(grade)]:
            yield (
                f"In case {code}, {', '.join(others)} will rank below every Gardner grade, such as 4AB, "
                "in the order of transfer."
            )

    def additions(self, reports: int) -> Additions:
        return Additions(made=self._made, filled=self._filled, reports=reports)

    def add(self, row: Row, file: DataFile) -> tuple[str, str]:
        """Gives the row's sample to its owner. Returns who that is, and what it does to the case, in words."""
        self._recorded = []
        self._check_couple(row)
        if not self.case.requester:
            self.case = self._with_values(self.case, f"case {self.case.code}", row, _OF_CASE)
        role = cast(Role, row.role)
        assignment = Assignment(file, row.sample, role)
        whose, effect = ROLE_NAMES[role], "Adds the sample"
        if role in EMBRYO_ROLES:
            cycle = self._cycle(row)
            embryo, number, effect = self._embryo(cycle, row)
            assignment = Assignment(file, row.sample, role, of=embryo.name, cycle=cycle.id, biopsy=number)
            whose = embryo.name if cycle.name in embryo.name else f"{embryo.name} ({cycle.name})"
        try:
            self.case = assign(self.case, [assignment])
        except InputError as error:
            raise row.error(str(error)) from None
        if self._recorded:
            effect += f"; records {', '.join(self._recorded)}"
        return whose, effect

    def _check_couple(self, row: Row) -> None:
        case = self.case
        patient, *partner = case.couple
        by_id_alone = not patient.name and same_id(row.patient, patient.identifier)
        if not (by_id_alone or same_name(row.patient, patient.name)):
            source = "in the project" if self.before else "in an earlier row"
            raise row.error(
                f"the patient is “{row.patient}”, but that of case {case.code} is “{patient.label}” {source}. "
                "Check the case ID and the name."
            )
        if row.partner and partner and is_unnamed(partner[0]):
            case = case.with_person(partner[0].replace(name=row.partner))
            self._filled[partner[0].id] = {"name": row.partner}
            self._recorded.append("partner")
        elif row.partner and not any(same_name(row.partner, each.name) for each in partner):
            raise row.error(
                f"“{row.partner}” is not recorded as the partner in case {case.code}. Correct the row, or the case."
            )
        patient = self._with_values(patient, f"the patient of case {case.code}", row, _OF_PATIENT)
        self.case = case.with_person(patient)

    def _cycle(self, row: Row) -> Cycle:
        cycle = cycle_for(self._start, self.case, row)
        if cycle not in self.case.cycles:
            self._made.append(cycle.id)
        # A couple may come back through another doctor, so a cycle with no samples yet may take its own.
        if row.requester and not same_id(row.requester, self.case.requester_of(cycle)):
            sampled = {sample.subject for sample in self.case.samples}
            if cycle.requester or any(embryo.id in sampled for embryo in cycle.embryos):
                cycle = cycle.replace(requester=self.case.requester_of(cycle))
            cycle = self._with_values(cycle, f"{cycle.name} of case {self.case.code}", row, _OF_CASE)
        self.case = self.case.with_cycle(cycle)
        return cycle

    def _embryo(self, cycle: Cycle, row: Row) -> tuple[Embryo, int, str]:
        """With the number of the row's biopsy, and what is new."""
        embryo = embryo_for(self.case, cycle, row)
        who = f"{embryo.name} of case {self.case.code}"
        effect = "Adds the sample"
        biopsy = biopsy_for(self.case, cycle, embryo, row) if row.role == "embryo" else None
        if biopsy and any(sample.biopsy == biopsy.id for sample in self.case.samples):
            effect = "Adds data to a tube that has some"
        if not self.case.is_embryo(embryo.id):
            self._made.append(embryo.id)
            effect = "Makes the embryo"
            embryo = embryo.replace(biopsies=[biopsy or Biopsy()])
            self._made.append(embryo.biopsies[0].id)
        elif biopsy and biopsy not in embryo.biopsies:
            check_can_be_biopsied(self.case, embryo, row)
            in_this_sheet = {each.biopsy for each in self.case.samples if each not in self._start.samples}
            for earlier in embryo.biopsies:
                if earlier.id in in_this_sheet:
                    check_is_another_biopsy(self.case, embryo, earlier, row)
            self._made.append(biopsy.id)
            embryo = embryo.replace(biopsies=[*embryo.biopsies, biopsy])
            effect = f"Makes biopsy {len(embryo.biopsies)}, a rebiopsy"
        number = 0
        if biopsy:
            biopsies = list(embryo.biopsies)
            number = biopsies.index(biopsy) + 1
            biopsies[number - 1] = self._with_values(biopsy, f"this biopsy of {who}", row, _OF_BIOPSY)
            embryo = embryo.replace(biopsies=biopsies)
        # An embryo has grown by the time of its rebiopsy, and its record is of the first.
        if number <= 1:
            embryo = self._with_values(embryo, who, row, _OF_EMBRYO | {"day": "day"})
        else:
            embryo = self._with_values(embryo, who, row, {"pronuclei": "pronuclei"})
            if row.grade or row.day:
                effect += " (the embryo keeps its first grade and day)"
        self.case = self.case.with_embryo(embryo, cycle.id)
        return embryo, number, effect

    def _with_values(self, thing: Thing, who: str, row: Row, fields: dict[str, str]) -> Thing:
        """A blank is filled in. A value that is recorded is never overwritten."""
        for field, column in fields.items():
            given, recorded, title = getattr(row, column), getattr(thing, field), COLUMNS[column].title
            if given and not recorded:
                thing = thing.replace(**{field: given})
                self._filled.setdefault(thing.id, {}).update(thing.model_dump(mode="json", include={field}))
                self._recorded.append(title.lower().replace(" id", " ID"))
            elif given and not same_id(str(given), str(recorded)):
                source = (
                    "An earlier row gives" if field in self._filled.get(thing.id, {}) else "The project has"
                )
                raise row.error(
                    f"{title} is “{given}”. {source} “{recorded}” for {who}. A sheet overwrites nothing: "
                    "correct one of them, or leave this cell empty."
                )
        return thing


def _is_gardner(grade: str) -> bool:
    try:
        read_grade(grade)
    except ValueError:
        return False
    return True


def _new_case(row: Row) -> Case:
    partner = Person(name=row.partner, sex="male") if row.partner else None
    case = Case.for_couple(row.case, Person(name=row.patient, sex="female"), partner)
    if not row.cycle:
        return case
    return case.replace(cycles=[cycle_for(case, case, row)])
