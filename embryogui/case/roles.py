"""A sample's role, read off the family graph."""

from __future__ import annotations

from typing import cast

from embryogui.case.case import Case
from embryogui.case.conditions import PARENTS, Parent
from embryogui.case.people import Family, Person
from embryogui.case.samples import Material, Role, Sample

ROLE_NAMES: dict[Role, str] = {
    "father": "Father",
    "mother": "Mother",
    "child": "Child",
    "embryo": "Embryo",
    "sperm": "Sperm",
    "polar_body_1": "First polar body",
    "polar_body_2": "Second polar body",
    "paternal_grandfather": "Paternal grandfather",
    "paternal_grandmother": "Paternal grandmother",
    "maternal_grandfather": "Maternal grandfather",
    "maternal_grandmother": "Maternal grandmother",
    "paternal_half_sibling": "Paternal half-sibling",
    "maternal_half_sibling": "Maternal half-sibling",
    "paternal_aunt_or_uncle": "Paternal aunt or uncle",
    "maternal_aunt_or_uncle": "Maternal aunt or uncle",
    "paternal_cousin": "Paternal cousin",
    "maternal_cousin": "Maternal cousin",
    "paternal_relative": "Other paternal relative",
    "maternal_relative": "Other maternal relative",
    "relative": "Other relative",
}
# Those that several people may have, so that each goes by a name.
NAMED_ROLES: tuple[Role, ...] = (
    "child",
    *(role for role in ROLE_NAMES if role.endswith(("sibling", "uncle", "cousin", "relative"))),
)
SIDES: dict[Parent, str] = {"father": "paternal", "mother": "maternal"}
AMPLIFIED_ROLES: tuple[Role, ...] = ("embryo", "sperm", "polar_body_1", "polar_body_2")
EMBRYO_ROLES: tuple[Role, ...] = ("embryo", "polar_body_1", "polar_body_2")
_MATERIALS: dict[Role, Material] = {
    "sperm": "sperm",
    "polar_body_1": "polar_body_1",
    "polar_body_2": "polar_body_2",
}


def role_of_person(case: Case, person_id: str) -> Role:
    """As the embryos would call them. A plain ``relative`` has no known blood tie to either parent."""
    father, mother = case.family.person(case.father), case.family.person(case.mother)
    roles: dict[str | None, Role] = {
        father.father: "paternal_grandfather",
        father.mother: "paternal_grandmother",
        mother.father: "maternal_grandfather",
        mother.mother: "maternal_grandmother",
        father.id: "father",
        mother.id: "mother",
    }
    if person_id in roles:
        return roles[person_id]
    if any(child.id == person_id for child in case.children):
        return "child"
    people = {person.id: person for person in case.family.people}
    if person_id not in people or (parent := _closer_parent(case, person_id)) is None:
        return "relative"
    kind = _kind_of_relative(people, people[person_id], people[getattr(case, parent)])
    return cast(Role, f"{SIDES[parent]}_{kind}")


def _ancestors(family: Family, person_id: str) -> dict[str, int]:
    """Each with the generations up to them, and the person too."""
    people, found = {person.id: person for person in family.people}, {person_id: 0}
    waiting = [person_id]
    for each in waiting:
        for elder in (people[each].father, people[each].mother):
            if elder and elder not in found:
                found[elder] = found[each] + 1
                waiting.append(elder)
    return found


def _closer_parent(case: Case, person_id: str) -> Parent | None:
    """By the meioses between them. Of two who are as close, it is one who has a variant."""
    own, ranked = _ancestors(case.family, person_id), []
    for parent in PARENTS:
        theirs = _ancestors(case.family, getattr(case, parent))
        if meioses := [own[each] + theirs[each] for each in own.keys() & theirs.keys()]:
            has_variant = any(condition.variant_of(parent) for condition in case.conditions)
            ranked.append((min(meioses), not has_variant, parent))
    return min(ranked)[2] if ranked else None


def _kind_of_relative(people: dict[str, Person], person: Person, parent: Person) -> str:
    def is_sibling(other: Person) -> bool:
        elders = other.father, other.mother
        return other.id != parent.id and all(elders) and elders == (parent.father, parent.mother)

    if parent.id in (person.father, person.mother):
        return "half_sibling"
    if is_sibling(person):
        return "aunt_or_uncle"
    if any(is_sibling(people[elder]) for elder in (person.father, person.mother) if elder):
        return "cousin"
    return "relative"


def role_of(case: Case, sample: Sample) -> Role:
    if sample.material != "tissue":
        return sample.material
    if case.is_embryo(sample.subject):
        return "embryo"
    return role_of_person(case, sample.subject)


def material_of(role: Role) -> Material:
    return _MATERIALS.get(role, "tissue")
