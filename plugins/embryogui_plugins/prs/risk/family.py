"""What a case says about one disease in the embryos' family."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Annotated

from embryogui.analysis.contract import CaseView
from embryogui.case import Case, Condition, Message, Person
from embryogui.risk import (
    OLD_ENOUGH,
    SIDES,
    Affects,
    Disease,
    Health,
    bears_on,
    disease_of,
    gene_of,
    health_in,
    is_inherited,
    may_be_told,
    may_carry,
    parse_history,
    stated_carriers,
    stated_for,
    unclear_diagnoses,
    within_consent,
)
from embryogui.values import ONLY_SHOWN, Value
from embryogui_plugins.prs import messages
from embryogui_plugins.prs.risk.rates import LAST_AGE, Rates, rates_for


class Member(Value):
    """``twin`` is an identical one who is listed earlier. ``affected`` and ``age`` are as in ``Health``."""

    id: str
    father: str | None = None
    mother: str | None = None
    twin: str | None = None
    affected: bool | None = None
    age: float | None = None


class Descent(Value):
    """A variant in ``gene`` that the member ``carrier`` has. ``stated`` has other members' results by id."""

    gene: str
    carrier: str
    inherited: bool = True
    stated: dict[str, bool]


class Family(Value):
    """``genes`` are those of the case's conditions that bear on the disease. ``members`` come after their parents,
    and are empty where nobody's health counts. ``parents`` are the embryos' father and mother. ``unclear`` are the
    diagnoses that may or may not be the disease."""

    disease: Disease | None = None
    genes: tuple[str, ...] = ()
    parents: tuple[str, str] = ("", "")
    members: tuple[Member, ...] = ()
    descents: tuple[Descent, ...] = ()
    unclear: tuple[str, ...] = ()
    # Whether anyone's health, result or score may be used, and not only the couple's own.
    relatives: bool = False
    notes: Annotated[tuple[Message, ...], ONLY_SHOWN] = ()

    @property
    def heritability(self) -> float | None:
        """Where the family's variant is followed in its own right, only what rare variants do not explain."""
        if self.disease is None or self.disease.h2 is None:
            return None
        return self.disease.h2 * (1 - self.disease.rare_share) if self.descents else self.disease.h2


def family_for(trait: str, view: CaseView, rates: Sequence[Rates], scored: Collection[str]) -> Family:
    """``scored`` are the ids of those who are to get a risk."""
    case, disease = view.case, disease_of(trait, view.case, view.library)
    conditions = [
        condition
        for condition in sorted(case.conditions, key=lambda each: each.id)
        if bears_on(condition, trait, case) or rates_for(rates, trait, gene_of(condition, case))
    ]
    genes = tuple(sorted({gene_of(condition, case) for condition in conditions}))
    general = rates_for(rates, trait)
    sex: Affects = disease.sex if disease else "any"
    if general and general.sex != "both":
        sex = general.sex
    if unclear := unclear_diagnoses(case, trait, sex):
        return Family(disease=disease, genes=genes, unclear=unclear, relatives=case.consent.relatives)
    case, health, notes = _history(case, trait, sex, conditions)
    if general is None:
        health = {who: each for who, each in health.items() if each.affected or (each.age or 0) >= OLD_ENOUGH}
    descents = []
    for condition in conditions:
        gene = gene_of(condition, case)
        for variant in condition.variants:
            stated = stated_carriers(condition, variant) if case.consent.relatives else {}
            if rates_for(rates, trait, gene) and condition.chrom != "X":
                carrier, inherited = getattr(case, variant.parent), is_inherited(variant)
                descents.append(Descent(gene=gene, carrier=carrier, inherited=inherited, stated=stated))
            elif left_out := health.keys() & may_carry(case, condition, variant):
                health = {who: each for who, each in health.items() if who not in left_out}
                notes.append(messages.CARRIERS_LEFT_OUT(gene=gene))
    if not health:
        return Family(disease=disease, genes=genes, notes=notes)
    tested = [who for descent in descents for who in descent.stated]
    wanted = [case.father, case.mother, *sorted({*health, *scored, *tested})]
    return Family(
        disease=disease,
        genes=genes,
        parents=(case.father, case.mother),
        members=_members(case, wanted, health),
        descents=descents,
        relatives=case.consent.relatives,
        notes=notes,
    )


def _history(
    case: Case, disease: str, sex: Affects, conditions: Sequence[Condition]
) -> tuple[Case, dict[str, Health], list[Message]]:
    """The pedigree's history, and what a typed one adds to it."""
    notes = [] if case.consent.relatives else [messages.RELATIVES_LEFT_OUT()]
    health, stated = health_in(case, disease, sex), stated_for(case, disease)
    if stated and stated.family_history:
        case, health = _with_typed(case, health, within_consent(stated.family_history, case))
        notes.append(messages.TYPED_HISTORY())
    people = [each for each in case.family.people if may_be_told(case, each.id) and each.id not in health]
    unnamed = [each for each in people if each.affected and not each.diagnoses]
    if unnamed and (conditions or not case.conditions):
        notes.append(messages.AFFECTED_WITH_WHAT())
    others = {each.disease for person in people for each in person.diagnoses}
    if others:
        notes.append(messages.OTHER_DIAGNOSES(diagnoses=", ".join(sorted(others))))
    return case, health, notes


def _with_typed(case: Case, known: dict[str, Health], history: str) -> tuple[Case, dict[str, Health]]:
    """The case with a person for each letter that the pedigree does not account for, and everyone's health.

    A typed history never undoes a diagnosis in the pedigree. Someone typed as unaffected is so for life.
    """
    typed, health = parse_history(history), dict(known)
    meanings = {"A": Health(True, None), "U": Health(False, LAST_AGE)}
    singles = {parent: getattr(case, parent) for parent in SIDES}
    sibships = {"sibling": (case.father, case.mother)}
    for parent, side in SIDES.items():
        person = case.family.person(getattr(case, parent))
        father, mother = person.father or f"{side} grandfather", person.mother or f"{side} grandmother"
        for added in {father, mother} - {person.father, person.mother}:
            case = case.with_person(Person(id=added))
        case = case.with_person(person.replace(father=father, mother=mother))
        singles |= {f"{side}_grandfather": father, f"{side}_grandmother": mother}
        sibships[f"{side}_aunt_or_uncle"] = (father, mother)
    for kind, who in singles.items():
        if kind in typed and (who not in known or (typed[kind] == "A" and not known[who].affected)):
            health[who] = meanings[typed[kind]]
    for kind, (father, mother) in sibships.items():
        ids = {each.id for each in case.family.people if (each.father, each.mother) == (father, mother)}
        listed = [known[who].affected for who in ids - {case.father, case.mother} if who in known]
        for letter, meaning in meanings.items():
            for number in range(listed.count(meaning.affected), typed.get(kind, "").count(letter)):
                added = f"{kind} {letter}{number}"
                case = case.with_person(Person(id=added, father=father, mother=mother))
                health[added] = meaning
    return case, health


def _members(case: Case, wanted: Sequence[str], health: dict[str, Health]) -> tuple[Member, ...]:
    """These people and their ancestors, each after their parents."""
    people = {person.id: person for person in case.family.people}
    members: dict[str, Member] = {}
    first_twins: dict[tuple[object, ...], str] = {}

    def add(who: str | None) -> None:
        if who in members or who not in people:
            return
        person = people[who]
        add(person.father)
        add(person.mother)
        twin = None
        if person.identical and person.twins is not None:
            birth = (person.twins, person.father, person.mother)
            twin = first_twins.get(birth)
            first_twins.setdefault(birth, who)
        known = health[who]._asdict() if who in health else {}
        members[who] = Member(id=who, father=person.father, mother=person.mother, twin=twin, **known)

    for who in wanted:
        add(who)
    return tuple(members.values())
