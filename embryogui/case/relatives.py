"""Finding the person whom a sample's role and name stand for, or giving them their place in the family."""

from __future__ import annotations

from typing import cast

from embryogui.case.case import Case
from embryogui.case.conditions import Parent
from embryogui.case.people import Person, Sex
from embryogui.case.roles import NAMED_ROLES, ROLE_NAMES, SIDES, role_of_person
from embryogui.case.samples import Role
from embryogui.errors import InputError

# By kind: the words that follow "paternal", and those that follow "father's". A niece is always the parent's.
_WORDS = {
    "half_sibling": (("half sibling", "half sib", "half brother", "half sister"), ("other child",)),
    "aunt_or_uncle": (("aunt", "uncle", "uncle or aunt"), ("brother", "sister", "sibling")),
    "cousin": (
        ("cousin", "first cousin", "niece", "nephew", "niece or nephew"),
        ("niece", "nephew", "niece or nephew"),
    ),
}
RELATIVES_WORDS: dict[str, Role] = {
    words: cast(Role, f"{side}_{kind}")
    for parent, side in SIDES.items()
    for kind, (of_embryo, of_parent) in _WORDS.items()
    for words in (
        *(f"{side} {word}" for word in of_embryo),
        *(f"{word} ({side})" for word in of_embryo),
        *(f"{parent}'s {word}" for word in of_parent),
    )
}
_SEXES: dict[Parent, Sex] = {"father": "male", "mother": "female"}


def needs_a_side(text: str) -> bool:
    """Whether it names a kind of relative, but not whose."""
    words = " ".join(text.casefold().replace("_", " ").replace("-", " ").split())
    return f"paternal {words}" in RELATIVES_WORDS or words == "aunt or uncle"


def people_called(case: Case, name: str) -> list[Person]:
    """The children and further relatives with this name or ID."""
    wanted = name.strip().casefold()
    return [
        person
        for person in case.family.people
        if wanted in (person.label.strip().casefold(), person.identifier.strip().casefold())
        if wanted and role_of_person(case, person.id) in NAMED_ROLES
    ]


def candidates_for(case: Case, role: Role) -> list[Person]:
    """Those in the pedigree who have this role. Any of the named roles may be entered as a plain relative."""
    roles = NAMED_ROLES if role == "relative" else (role,)
    return [person for person in case.family.people if role_of_person(case, person.id) in roles]


def person_for(case: Case, role: Role, name: str, sex: Sex, before: str | None = None) -> tuple[Case, str]:
    """The case with someone in this role, and their id. ``before`` is whose the sample was, if it had a role."""
    if role in SIDES:
        return case, getattr(case, role)
    if role not in NAMED_ROLES:
        case, grandfather, grandmother = _with_grandparents(case, _parent_of(role))
        return case, grandfather if role.endswith("grandfather") else grandmother
    namesakes = people_called(case, name)
    fitting = [person for person in namesakes if role in ("relative", role_of_person(case, person.id))]
    movable = [person for person in namesakes if _may_move(case, person, before)]
    if fitting:
        person = next((each for each in fitting if each.id == before), fitting[0])
        if len(fitting) > 1 and person.id != before:
            raise InputError(
                f"{len(fitting)} people in the pedigree are called “{name}”. Give this one's ID."
            )
    elif movable or not namesakes or role == "child":
        case, person = _placed(case, movable[0] if movable else Person(name=name), role)
    else:
        actual = ROLE_NAMES[role_of_person(case, namesakes[0].id)]
        raise InputError(
            f"“{name}” is given the role “{ROLE_NAMES[role]}”, but by the pedigree it is “{actual}”. "
            "Correct the role or the pedigree, or give another person a name of their own."
        )
    return case.with_person(person if sex == "unknown" else person.replace(sex=sex)), person.id


def _parent_of(role: Role) -> Parent:
    return "father" if role.startswith("paternal") else "mother"


def _may_move(case: Case, person: Person, before: str | None) -> bool:
    """Whether they have no place yet, or their sample's role is being corrected; and nobody would move with them."""
    childless = not any(person.id in other.links for other in case.family.people)
    return childless and (person.id == before or not person.links)


def _placed(case: Case, person: Person, role: Role) -> tuple[Case, Person]:
    """The person with the parents that the role calls for, who come as a pair so that the pedigree can be drawn."""
    if role == "relative":
        return case, person
    if role == "child":
        return case, person.replace(father=case.father, mother=case.mother)
    parent = _parent_of(role)
    if role.endswith("half_sibling"):
        other: Parent = "mother" if parent == "father" else "father"
        partner = Person(name=f"{other.capitalize()} of {person.label}", sex=_SEXES[other])
        return case.with_person(partner), person.replace(**{parent: getattr(case, parent), other: partner.id})
    if role.endswith("relative"):
        raise InputError(
            f"“{person.label}” is not in the pedigree. Add them there first, or choose the nearest role that has a "
            "name, such as a cousin."
        )
    case, grandfather, grandmother = _with_grandparents(case, parent)
    if role.endswith("aunt_or_uncle"):
        return case, person.replace(father=grandfather, mother=grandmother)
    # Nothing says whether a cousin is an aunt's or an uncle's child.
    elder = Person(name=f"Parent of {person.label}", father=grandfather, mother=grandmother)
    partner = Person(name=f"Other parent of {person.label}")
    return case.with_person(elder).with_person(partner), person.replace(father=elder.id, mother=partner.id)


def _with_grandparents(case: Case, parent: Parent) -> tuple[Case, str, str]:
    """The case with both of this parent's parents, and their ids."""
    person = case.family.person(getattr(case, parent))
    for link, sex in _SEXES.items():
        if not getattr(person, link):
            grandparent = Person(name=f"{SIDES[parent].capitalize()} grand{link}", sex=sex)
            person = person.replace(**{link: grandparent.id})
            case = case.with_person(grandparent).with_person(person)
    return case, str(person.father), str(person.mother)
