"""Edits to a case's family. Each returns the new case, or refuses with the reason."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from embryogui.case import Case, Condition, Diagnosis, Family, Parent, Partnership, Person, Sex
from embryogui.errors import InputError
from embryogui.values import new_id
from embryogui_plugins.pedigree.carriers import is_source
from embryogui_plugins.pedigree.chart import followed
from embryogui_plugins.pedigree.layout import MAX_DRAWN
from embryogui_plugins.pedigree.method.graph import descendants
from embryogui_plugins.pedigree.method.rules import check_change
from embryogui_plugins.pedigree.naming import name_for

_OTHER_SEX: dict[Sex, Sex] = {"male": "female", "female": "male", "unknown": "unknown"}


def fresh_ids(family: Family, count: int) -> list[str]:
    """Ids that sort after all the others, so that a new person is drawn last and moves nobody."""
    numbers = (p.id[1:].partition("-")[0] for p in family.people if p.id.startswith("p"))
    first = 1 + max((int(number) for number in numbers if number.isdecimal()), default=0)
    return [f"p{number}-{new_id()[:6]}" for number in range(first, first + count)]


def with_family(case: Case, family: Family) -> Case:
    check_change(case.family, family)
    if len(family.people) > max(len(case.family.people), MAX_DRAWN - 500):
        raise InputError(f"A case's family holds at most {MAX_DRAWN - 500:,} people.")
    for who, sex, gametes in ((case.mother, "female", "eggs"), (case.father, "male", "sperm")):
        person, before = family.person(who), case.family.person(who)
        if person.sex not in (sex, before.sex) or person.pregnancy != "born":
            raise InputError(f"{person.label} provides the {gametes}, so must stay a {sex} who was born.")
    return case.replace(family=family)


def with_people(case: Case, people: Iterable[Person]) -> Case:
    merged = {person.id: person for person in (*case.family.people, *people)}
    return with_family(case, case.family.replace(people=tuple(merged.values())))


def _diagnosed(case: Case, person: Person, added: Iterable[Diagnosis]) -> Person:
    """A diagnosis of the very condition that the pedigree follows makes a person affected."""
    condition = followed(case)
    own = [each for each in added if condition and each.disease.casefold() == condition.name.casefold()]
    if not own:
        return person
    ages = [age for age in (person.onset_age, *(each.age for each in own)) if age is not None]
    return person.replace(affected=True, onset_age=min(ages, default=None))


def changed(case: Case, person_id: str, **fields: Any) -> Case:
    before = case.family.person(person_id)
    person = before.replace(**fields)
    if person.affected is None:
        person = _diagnosed(case, person, set(person.diagnoses) - set(before.diagnoses))
    if person.onset_age is not None and before.onset_age is None and person.affected == before.affected:
        person = person.replace(affected=True)
    if not person.affected and before.affected:
        person = person.replace(onset_age=None)
    if (person.age, person.onset_age) != (before.age, before.onset_age) and (
        person.age is not None and int(person.onset_age or 0) > person.age
    ):
        raise InputError(
            f"{person.label} cannot fall ill at {person.onset_age:g} and be only {person.age:g}."
        )
    if (person.age, person.diagnoses) != (before.age, before.diagnoses) and person.age is not None:
        for each in person.diagnoses:
            if int(each.age or 0) > person.age:
                raise InputError(f"{person.label} cannot have had {each.label} and be only {person.age:g}.")
    return with_people(case, [person])


def _newcomer(case: Case, sex: Sex, **fields: Any) -> Person:
    return Person(id=fresh_ids(case.family, 1)[0], sex=sex, **fields)


def _named(case: Case, newcomer: Person, relation: str, of: str) -> Case:
    return case.with_person(newcomer.replace(name=name_for(case, newcomer.id, relation, of)))


def possible_parents(family: Family, person: Person, sex: Sex | None = None) -> list[Person]:
    """Those who were born, are not the person or their descendants, and are not of the other sex."""
    barred = {person.id, *descendants(family, person.id)}
    born = (each for each in family.people if each.id not in barred and each.pregnancy == "born")
    return [each for each in born if sex is None or each.sex in (sex, "unknown")]


def partners_of(family: Family, person_id: str) -> list[Person]:
    pairs: list[tuple[str | None, ...]] = [(pair.first, pair.second) for pair in family.partnerships]
    pairs += [p.social_parents or (p.father, p.mother) for p in family.people]
    others = {other for pair in pairs if person_id in pair for other in pair} - {person_id}
    return [person for person in family.people if person.id in others]


def with_partnership(case: Case, pair: Partnership, keep: bool = True) -> Case:
    people = [case.family.person(each) for each in (pair.first, pair.second)]
    if pair.first == pair.second or any(person.pregnancy != "born" for person in people):
        raise InputError("Partners are two different people who were born.")
    ends = {pair.first, pair.second}
    if not keep and (
        ends == {case.patient, case.partner} or any({p.father, p.mother} == ends for p in case.family.people)
    ):
        raise InputError(
            "They are the case's couple or have a child, so their line stays. Mark them as separated."
        )
    others = [each for each in case.family.partnerships if {each.first, each.second} != ends]
    return case.replace(family=case.family.replace(partnerships=[*others, pair] if keep else others))


def add_partner(case: Case, person_id: str) -> Case:
    person = case.family.person(person_id)
    partner = _newcomer(case, _OTHER_SEX[person.sex], shift=person.shift)
    case = with_partnership(with_people(case, [partner]), Partnership(first=person_id, second=partner.id))
    return _named(case, partner, "partner", person_id)


def add_parents(case: Case, person_id: str) -> Case:
    """Adds whichever genetic parents are missing, to twins as well."""
    person = case.family.person(person_id)
    if person.father and person.mother:
        father, mother = (case.family.person(each).label for each in (person.father, person.mother))
        raise InputError(
            f"{person.label} cannot have two genetic fathers or mothers, and already has {father} and {mother}. "
            "Add social parents under Details."
        )
    twins = [
        p.id for p in case.family.people if p is person or (p.twins is not None and p.twins == person.twins)
    ]
    links: tuple[tuple[str, Sex], ...] = (("father", "male"), ("mother", "female"))
    for link, sex in links:
        if not getattr(person, link):
            parent = _newcomer(case, sex)
            case = with_people(
                case, [parent, *(case.family.person(t).replace(**{link: parent.id}) for t in twins)]
            )
            case = _named(case, parent, "parent", person_id)
    return case


def add_child(case: Case, person_id: str, sex: Sex = "unknown", partner_id: str | None = None) -> Case:
    """With no ``partner_id`` the other parent is a new partner. A partner of the same sex is a social parent."""
    person = case.family.person(person_id)
    if person.sex == "unknown":
        raise InputError(f"Give the sex of {person.label} first, to tell a father from a mother.")
    if partner_id is None:
        case = add_partner(case, person_id)
        partner_id = case.family.people[-1].id
    own, other = ("father", "mother") if person.sex == "male" else ("mother", "father")
    same_sex = case.family.person(partner_id).sex == person.sex
    links = {"social_parents": (person_id, partner_id)} if same_sex else {other: partner_id}
    child = _newcomer(case, sex, **{own: person_id}, **links)
    return _named(with_people(case, [child]), child, "child", person_id)


def add_sibling(case: Case, person_id: str, sex: Sex = "unknown") -> Case:
    if not ((person := case.family.person(person_id)).father and person.mother):
        case = add_parents(case, person_id)
        person = case.family.person(person_id)
    social = person.social_parents if person.adoption == "no" else ()
    sibling = _newcomer(case, sex, father=person.father, mother=person.mother, social_parents=social)
    return _named(with_people(case, [sibling]), sibling, "sibling", person_id)


def with_twin(case: Case, person_id: str, twin_id: str | None, identical: bool) -> Case:
    """Joins a sibling's set of twins, or with None leaves the set."""
    person = case.family.person(person_id)
    people = {person_id: person.replace(twins=None, identical=False)}
    if twin_id:
        twin = case.family.person(twin_id)
        number = twin.twins or 1 + max(p.twins or 0 for p in case.family.people)
        people[person_id] = person.replace(twins=number, identical=identical)
        people[twin_id] = twin.replace(twins=number, identical=identical or twin.identical)
    everyone = [people.get(p.id, p) for p in case.family.people]
    return with_people(case, _without_lone_twins(everyone))


def _without_lone_twins(people: list[Person]) -> list[Person]:
    sets, same = [p.twins for p in people if p.twins], [p.twins for p in people if p.identical]
    return [
        p.replace(
            twins=p.twins if sets.count(p.twins) > 1 else None,
            identical=p.identical and same.count(p.twins) > 1,
        )
        if p.twins
        else p
        for p in people
    ]


def remove(case: Case, person_id: str) -> Case:
    family, label = case.family, case.family.person(person_id).label
    if person_id in (case.patient, case.partner, case.father, case.mother):
        raise InputError(
            f"{label} is one of the couple or provides the eggs or sperm, so stays in the family."
        )

    def unlinked(p: Person) -> Person:
        gone = {link: None for link in ("father", "mother", "carried_by") if getattr(p, link) == person_id}
        return p.replace(**gone, social_parents=[each for each in p.social_parents if each != person_id])

    people = [unlinked(p) if person_id in p.links else p for p in family.people if p.id != person_id]
    return case.replace(
        family=Family(
            people=tuple(_without_lone_twins(people)),
            partnerships=tuple(
                pair for pair in family.partnerships if person_id not in (pair.first, pair.second)
            ),
            gestational_carrier=None
            if family.gestational_carrier == person_id
            else family.gestational_carrier,
        ),
        conditions=[
            c.replace(statuses=[s for s in c.statuses if s.subject != person_id]) for c in case.conditions
        ],
    )


def dragged(case: Case, moves: Mapping[str, float]) -> Case:
    """Moves symbols sideways by so many places."""
    people = [
        p.replace(shift=round(p.shift + moves[p.id], 2)) if p.id in moves else p for p in case.family.people
    ]
    return case.replace(family=case.family.replace(people=people))


def with_result(
    case: Case, condition: Condition, parent: Parent, person_id: str, result: bool | None
) -> Case:
    """Records a person's test for one parent's variant where linkage reads it too."""
    if is_source(case, condition, person_id, parent):
        if result is False:
            raise InputError(
                f"{case.name_of(person_id)} is the {parent} whose variant is tested for, so cannot be negative. "
                "Change the condition under Family and samples."
            )
        return case
    condition = next(each for each in case.conditions if each.id == condition.id)
    status = condition.status_of(person_id).replace(
        **{"paternal" if parent == "father" else "maternal": result}
    )
    return (
        case
        if status == condition.status_of(person_id)
        else case.with_condition(condition.with_status(status))
    )


def tie_results(case: Case, condition: Condition, parent: Parent, only: Iterable[str] | None = None) -> Case:
    """Moves results that belong to no condition to one of its variants."""
    wanted = None if only is None else set(only)
    loose = [p for p in case.family.people if p.carrier is not None and (wanted is None or p.id in wanted)]
    for person in loose:
        status = condition.status_of(person.id)
        if (status.paternal if parent == "father" else status.maternal) not in (None, person.carrier):
            raise InputError(
                f"The result of {person.label} contradicts the one in the case. Correct one of them."
            )
        case = with_result(case, condition, parent, person.id, person.carrier)
    return with_people(case, [person.replace(carrier=None) for person in loose])


def with_sample(case: Case, person_id: str, sample_id: str) -> Case:
    """Says whose DNA a relative's sample is."""
    return case.replace(
        samples=[s.replace(subject=person_id) if s.id == sample_id else s for s in case.samples]
    )
