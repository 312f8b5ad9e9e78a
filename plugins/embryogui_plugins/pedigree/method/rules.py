"""What no family can be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from embryogui.case import Family, Person
from embryogui.errors import InputError
from embryogui_plugins.pedigree.method.graph import loop_of_descent


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def check_descent(family: Family) -> None:
    """Refuses what can be neither drawn nor computed."""
    for person in family.people:
        if person.father and person.father == person.mother:
            both = family.person(person.father).label
            raise InputError(f"{both} cannot be both the father and the mother of {person.label}.")
    if loop := loop_of_descent(family):
        names = [family.person(each).label for each in (*loop, loop[0])[:12]]
        raise InputError(f"{names[0]} would be their own ancestor ({' → '.join(names)}).")


def conflicts(family: Family) -> Iterator[str]:
    """Statements that contradict each other."""
    people = {person.id: person for person in family.people}
    twins: dict[int, Person] = {}
    identical: dict[int, Person] = {}
    for person in family.people:
        for link, role, wrong in ((person.father, "father", "female"), (person.mother, "mother", "male")):
            if link and people[link].sex == wrong:
                yield f"{people[link].label} is {wrong}, so cannot be the genetic {role} of {person.label}."
        for link in person.links:
            if people[link].pregnancy != "born":
                yield f"{people[link].label} is a pregnancy or a loss, so cannot be a parent."
        if person.twins is not None:
            twin = twins.setdefault(person.twins, person)
            if (twin.father, twin.mother) != (person.father, person.mother):
                yield f"{twin.label} and {person.label} are twins, so must have the same parents."
            twin = identical.setdefault(person.twins, person) if person.identical else person
            if {twin.sex, person.sex} == {"male", "female"}:
                yield f"{twin.label} and {person.label} differ in sex, so cannot be identical twins."
    fathers = {person.father for person in family.people}
    for mother in dict.fromkeys(person.mother for person in family.people):
        if mother and mother in fathers and people[mother].sex == "unknown":
            yield f"{people[mother].label} cannot be one child's genetic father and another's mother."


def check_change(before: Family, after: Family) -> None:
    """Refuses new conflicts only, so that an imported one can be mended step by step."""
    check_descent(after)
    found, earlier = list(conflicts(after)), list(conflicts(before))
    if len(found) > len(earlier):
        raise InputError(next((each for each in found if each not in earlier), found[0]))
