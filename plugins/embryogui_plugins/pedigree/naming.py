"""Names for people who have just been added: what they are to the embryos, as roles are elsewhere.

A name never quotes another person's, which may be changed later or be withheld from a report.
"""

from __future__ import annotations

import networkx as nx

from embryogui.case import Case, Person
from embryogui_plugins.pedigree.method.graph import genetic_graph

# By the generations from a provider of the gametes up to the shared ancestor, and from there down to the person.
# The words are for a man, a woman, and someone of unknown sex.
_KIN = {
    (0, 1): ("half-brother", "half-sister", "half-sibling"),
    (1, 0): ("grandfather", "grandmother", "grandparent"),
    (1, 1): ("uncle", "aunt", "aunt or uncle"),
    (1, 2): ("cousin", "cousin", "cousin"),
    (2, 0): ("great-grandfather", "great-grandmother", "great-grandparent"),
    (2, 1): ("great-uncle", "great-aunt", "great-aunt or uncle"),
}
_CHILD = ("son", "daughter", "child")
# What a person is to the one whose relative was added.
_RELATIONS = {
    "partner": ("partner", "partner", "partner"),
    "parent": ("father", "mother", "parent"),
    "sibling": ("brother", "sister", "sibling"),
    "child": _CHILD,
}


def _for(person: Person, words: tuple[str, str, str]) -> str:
    return words[("male", "female", "unknown").index(person.sex)]


def _kin_word(case: Case, person: Person) -> str:
    """Empty where there is no everyday word."""
    if (person.father, person.mother) == (case.father, case.mother):
        return _for(person, _CHILD)
    upwards = genetic_graph(case.family).reverse(copy=False)
    own = nx.single_source_shortest_path_length(upwards, person.id)
    paths = []
    for side, provider in (("paternal", case.father), ("maternal", case.mother)):
        above = nx.single_source_shortest_path_length(upwards, provider)
        paths += [(up + own[each], up, own[each], side) for each, up in above.items() if each in own]
    if not paths:
        return ""
    _, up, down, side = min(paths)
    return f"{side} {_for(person, _KIN[up, down])}" if (up, down) in _KIN else ""


def _described(case: Case, person: Person) -> str:
    roles = {case.father: "the sperm donor", case.mother: "the egg donor"}
    roles |= {str(case.partner): "the partner", case.patient: "the patient"}
    return roles.get(person.id) or _kin_word(case, person) or "a relative"


def name_for(case: Case, person_id: str, relation: str, of: str) -> str:
    """For someone already linked into the family as that ``relation`` of another. Namesakes are numbered."""
    person = case.family.person(person_id)
    words = _kin_word(case, person)
    if not words:
        words = f"{_for(person, _RELATIONS[relation])} of {_described(case, case.family.person(of))}"
    name = words.capitalize()
    taken = {each.name.casefold() for each in case.family.people}
    names = (f"{name} {number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(each for each in names if each.casefold() not in taken)
