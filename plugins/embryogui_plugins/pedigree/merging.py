"""Bringing a file's family into a case, whose couple, samples and embryos stay linked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from embryogui.case import Case, Family, Person
from embryogui.errors import InputError
from embryogui.tables import key
from embryogui_plugins.pedigree.edits import fresh_ids, with_family
from embryogui_plugins.pedigree.layout.generations import natural

_LINKS = ("father", "mother", "carried_by")


def sexes_fit(first: Person, second: Person) -> bool:
    return {first.sex, second.sex} != {"male", "female"}


def namesakes(case: Case, family: Family) -> dict[str, str]:
    """The case's id for each of the file's people who shares a name, a patient ID or a sample's name with just one."""
    known = {person.id: person for person in case.family.people}
    names = {(key(name), p.id) for p in known.values() for name in (p.name, p.identifier)}
    names |= {(key(s.name), s.subject) for s in case.samples if s.subject in known and s.material == "tissue"}
    counts = Counter(name for name, _ in names)
    owners = {name: each for name, each in names if name and counts[name] == 1}
    pairs = {
        (p.id, owners[n])
        for p in family.people
        for n in (key(p.id), key(p.name))
        if n in owners and sexes_fit(p, known[owners[n]])
    }
    theirs, ours = Counter(first for first, _ in pairs), Counter(second for _, second in pairs)
    return {first: second for first, second in pairs if theirs[first] == ours[second] == 1}


def _matched(case: Case, family: Family, stated: Mapping[str, str], apart: Sequence[str]) -> dict[str, str]:
    """The stated pairs, then namesakes, each with their ancestors: nobody has two fathers."""
    known, read = ({p.id: p for p in each.people} for each in (case.family, family))
    same: dict[str, str] = {}
    taken: set[str] = set()

    def match(pairs: list[tuple[str, str]]) -> None:
        for theirs, ours in pairs:
            if theirs not in same and ours not in taken:
                if not sexes_fit(read[theirs], known[ours]):
                    raise InputError(
                        f"{read[theirs].label} is {read[theirs].sex}, so cannot be {known[ours].label}."
                    )
                same[theirs] = ours
                taken.add(ours)
                parents = ((getattr(read[theirs], link), getattr(known[ours], link)) for link in _LINKS[:2])
                pairs += [(first, second) for first, second in parents if first and second]

    match(list(stated.items()))
    match(sorted(pair for pair in namesakes(case, family).items() if pair[1] not in apart))
    return same


def _filled_in(ours: Person, read: Person) -> Person:
    named = {key(each.disease) for each in ours.diagnoses}
    both = {
        "covariates": read.covariates | ours.covariates,
        "diagnoses": [*ours.diagnoses, *(each for each in read.diagnoses if key(each.disease) not in named)],
        "notes": ours.notes if read.notes in ours.notes else f"{ours.notes}\n{read.notes}".strip(),
    }
    return read.replace(**ours.model_dump(exclude_defaults=True) | both)


def merged(
    case: Case, family: Family, stated: Mapping[str, str], apart: Sequence[str] = ()
) -> tuple[Case, list[str]]:
    """``stated`` maps ids in the file to ids in the case; those ``apart`` are not in the file, whatever its names.

    Also returns the case's ids of the file's people.
    What the case already says of a person stands, and the file fills in the rest. Nobody leaves the case.
    """
    same = _matched(case, family, stated, apart)
    new = sorted((p.id for p in family.people if p.id not in same), key=natural)
    ids = same | dict(zip(new, fresh_ids(case.family, len(new)), strict=True))
    people = {person.id: person for person in case.family.people}
    sets = max(person.twins or 0 for person in case.family.people)
    for read in family.people:
        person = read.replace(
            id=ids[read.id],
            social_parents=[ids[each] for each in read.social_parents],
            twins=read.twins and read.twins + sets,
            **{link: ids.get(getattr(read, link)) for link in _LINKS},
        )
        if ours := people.get(person.id):
            for link in _LINKS[:2]:
                if getattr(person, link) and getattr(ours, link) not in (None, getattr(person, link)):
                    raise InputError(
                        f"The file gives {ours.label} another {link} than the case does. Check who is who; "
                        "if they are two people, rename one."
                    )
            if {ours.affected, person.affected} == {True, False}:
                raise InputError(
                    f"The file and the case disagree on whether {ours.label} is affected. Correct one."
                )
            person = _filled_in(ours, person)
        people[person.id] = person
    pairs = [pair.replace(first=ids[pair.first], second=ids[pair.second]) for pair in family.partnerships]
    partnerships = {
        frozenset((pair.first, pair.second)): pair for pair in (*pairs, *case.family.partnerships)
    }
    joined = case.family.replace(people=tuple(people.values()), partnerships=tuple(partnerships.values()))
    return with_family(case, joined), list(ids.values())
