"""Setting a case's couple, and who provides the eggs and the sperm."""

from __future__ import annotations

from typing import Literal

from embryogui.case.case import UNNAMED_PARTNER, Case
from embryogui.case.people import Family, Partnership, Person, Sex
from embryogui.errors import InputError

Source = Literal["patient", "partner", "donor"]


def is_unnamed(partner: Person) -> bool:
    """As in a case that a run's sheet made with no partner's name."""
    return partner.name == UNNAMED_PARTNER and not partner.identifier


def named_couple(case: Case) -> list[Person]:
    """Without a partner of whom nothing has been recorded."""
    return [person for person in case.couple if person.id == case.patient or not is_unnamed(person)]


def couple_names(case: Case) -> str:
    return " and ".join(person.label for person in named_couple(case))


def with_couple(
    case: Case | None, patient: Person, partner: Person | None, eggs: Source, sperm: Source
) -> Case:
    """The case with this couple, or a new one whose ID is still to be set. An earlier donor is kept."""
    if eggs == sperm != "donor":
        raise InputError("The eggs and the sperm cannot come from the same person.")
    family = (case.family if case else Family()).with_person(patient)
    if partner:
        family = family.with_person(partner)
        if not any({pair.first, pair.second} == {patient.id, partner.id} for pair in family.partnerships):
            pair = Partnership(first=partner.id, second=patient.id)
            family = family.replace(partnerships=(*family.partnerships, pair))
    links = {"patient": patient.id, "partner": partner.id if partner else None}
    gametes: tuple[tuple[str, Source, Sex, str], ...] = (
        ("mother", eggs, "female", "Egg donor"),
        ("father", sperm, "male", "Sperm donor"),
    )
    for link, source, sex, title in gametes:
        earlier = family.person(getattr(case, link)) if case else None
        donor = earlier if earlier and earlier.donor else Person(name=title, donor=True)
        provider = {"patient": patient, "partner": partner}.get(source) or donor
        family, links[link] = family.with_person(provider.replace(sex=sex)), provider.id
    return (
        case.replace(family=family, **links)
        if case
        else Case.model_validate({"code": "New", "family": family, **links})
    )
