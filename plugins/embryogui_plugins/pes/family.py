"""The family's history as the calculator takes it: a letter for each close relative."""

from __future__ import annotations

from embryogui.case import Case, Condition, Person
from embryogui.errors import NotReady
from embryogui.risk import (
    MAX_RELATIVES,
    OLD_ENOUGH,
    SIDES,
    Disease,
    bears_on,
    health_in,
    history_text,
    may_carry,
    parse_history,
    unclear_diagnoses,
)


def bearing_conditions(case: Case, disease: Disease) -> list[Condition]:
    return [condition for condition in case.conditions if bears_on(condition, disease.name, case)]


def pedigree_history(case: Case, disease: Disease) -> str:
    """Identical twins count once. Whoever may have a variant that bears on the disease is left out: it would be
    taken for many variants of small effect, which an embryo without it could still inherit."""
    if unclear := unclear_diagnoses(case, disease.name, disease.sex):
        raise NotReady(
            f"The pedigree has “{unclear[0]}”, which may or may not be {disease.name}. Give the disease's plain name "
            "there, or type the family history."
        )
    health = health_in(case, disease.name, disease.sex)
    for condition in bearing_conditions(case, disease):
        for variant in condition.variants:
            carriers = may_carry(case, condition, variant)
            health = {who: each for who, each in health.items() if who not in carriers}

    def letters(*people: Person) -> str:
        by_genome: dict[object, str] = {}
        for person in people:
            known = health.get(person.id)
            genome = person.twins if person.identical and person.twins is not None else person.id
            if known and known.affected:
                by_genome[genome] = "A"
            elif known and (known.age or 0) >= OLD_ENOUGH:
                by_genome.setdefault(genome, "U")
        return "".join(sorted(by_genome.values()))[:MAX_RELATIVES]

    history = {"sibling": letters(*case.children)}
    for role, side in SIDES.items():
        parent = case.family.person(getattr(case, role))
        history[role] = letters(parent)
        for link in ("mother", "father"):
            if grandparent := getattr(parent, link):
                history[f"{side}_grand{link}"] = letters(case.family.person(grandparent))
        if parent.father and parent.mother:
            history[f"{side}_aunt_or_uncle"] = letters(*_siblings_of(parent, case))
    return history_text(history)


def _siblings_of(parent: Person, case: Case) -> list[Person]:
    """Full ones, less an identical twin."""
    full = [
        each for each in case.family.people if (each.father, each.mother) == (parent.father, parent.mother)
    ]
    if parent.identical and parent.twins is not None:
        full = [each for each in full if not (each.identical and each.twins == parent.twins)]
    return [each for each in full if each.id != parent.id]


def without_carriers(typed: str, case: Case, disease: Disease) -> str:
    """A typed history does not say who has the family's variant, so all on its side are left out."""
    parents = {variant.parent for each in bearing_conditions(case, disease) for variant in each.variants}
    if not parents:
        return typed
    left_out = ("sibling", *parents, *(SIDES[parent] for parent in parents))
    history = parse_history(typed)
    return history_text({who: letters for who, letters in history.items() if not who.startswith(left_out)})
