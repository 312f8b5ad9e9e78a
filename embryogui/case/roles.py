"""A sample's role, read off the family graph."""

from __future__ import annotations

from embryogui.case.case import Case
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
    "relative": "Other relative",
}
AMPLIFIED_ROLES: tuple[Role, ...] = ("embryo", "sperm", "polar_body_1", "polar_body_2")
EMBRYO_ROLES: tuple[Role, ...] = ("embryo", "polar_body_1", "polar_body_2")
_MATERIALS: dict[Role, Material] = {
    "sperm": "sperm",
    "polar_body_1": "polar_body_1",
    "polar_body_2": "polar_body_2",
}


def role_of_person(case: Case, person_id: str) -> Role:
    father, mother = case.family.person(case.father), case.family.person(case.mother)
    roles: dict[str | None, Role] = {
        father.father: "paternal_grandfather",
        father.mother: "paternal_grandmother",
        mother.father: "maternal_grandfather",
        mother.mother: "maternal_grandmother",
        father.id: "father",
        mother.id: "mother",
    }
    return roles.get(person_id, "child" if any(c.id == person_id for c in case.children) else "relative")


def role_of(case: Case, sample: Sample) -> Role:
    if sample.material != "tissue":
        return sample.material
    if case.is_embryo(sample.subject):
        return "embryo"
    return role_of_person(case, sample.subject)


def material_of(role: Role) -> Material:
    return _MATERIALS.get(role, "tissue")
