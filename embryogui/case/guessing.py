"""Guessing whose a sample is, from its whole name and never from a part of it. A user confirms every guess."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from embryogui.case.assigning import Assignment
from embryogui.case.case import Case
from embryogui.case.conditions import PARENTS
from embryogui.case.cycles import without_cycle
from embryogui.case.embryos import Embryo
from embryogui.case.relatives import RELATIVES_WORDS, people_called
from embryogui.case.roles import EMBRYO_ROLES, NAMED_ROLES, role_of
from embryogui.case.samples import DataFile, Role, Sample
from embryogui.case.tubes import biopsy_of

# Names that are nothing but a role. A lone F or M is left alone: it may as well mean female or male.
_ROLE_NAMES: dict[Role, str] = {
    "paternal_grandfather": r"pgf|pat(ernal)? ?(grand ?father|grandpa|gf)|father s father",
    "paternal_grandmother": r"pgm|pat(ernal)? ?(grand ?mother|grandma|gm)|father s mother",
    "maternal_grandfather": r"mgf|mat(ernal)? ?(grand ?father|grandpa|gf)|mother s father",
    "maternal_grandmother": r"mgm|mat(ernal)? ?(grand ?mother|grandma|gm)|mother s mother",
    "father": r"father|dad|husband|paternal|male partner",
    "mother": r"mother|mum|mom|wife|maternal|female partner",
    "child": r"(child|proband|son|daughter|sib(ling)?|offspring|index)( \d+)?",
    "sperm": r"sperm( \d+)?|sp? \d+",
    "embryo": r"(embryo|blastocyst|e|em|emb|cm|scm|bl) \d+",
}
_RELATIVES = {re.sub(r"[\W_]+", " ", words): role for words, role in RELATIVES_WORDS.items()}
_POLAR_BODY = re.compile(r"(.+?)[\W_]+(?:pb|polar ?body)[\W_]*([12])", re.IGNORECASE)

Basis = Literal["recorded", "namesake", "tube", "name", "role"]


class Proposal(NamedTuple):
    assignment: Assignment
    basis: Basis


def guess_role(name: str) -> Role | None:
    words = " ".join(re.findall(r"[^\W\d_]+|\d+", name.casefold()))
    if relative := _RELATIVES.get(words.rstrip("0123456789 ")):
        return relative
    return next((role for role, pattern in _ROLE_NAMES.items() if re.fullmatch(pattern, words)), None)


def _same(first: str, second: str) -> bool:
    return bool(first.strip()) and first.strip().casefold() == second.strip().casefold()


def guess_embryo(case: Case, name: str) -> Embryo | None:
    """The one embryo whose name or tube ID this is."""
    found = {each.id: each for each in case.embryos_with_tube(name)}
    for cycle in case.cycles:
        names = (name, without_cycle(cycle, name))
        found |= {each.id: each for each in cycle.embryos if any(_same(each.name, one) for one in names)}
    return next(iter(found.values())) if len(found) == 1 else None


def proposed(case: Case, file: DataFile, name: str, shared_file: bool = False) -> Proposal | None:
    """What the case already says of this sample, or else a guess. A status is never guessed.

    In a ``shared_file``, which another case uses too, “E1” and “father” may be anyone's: only IDs count there.
    """
    for sample in case.samples:
        if (sample.file, sample.name) == (file.id, name):
            return Proposal(as_recorded(case, file, sample), "recorded")
    if any(sample.file == file.id for sample in case.samples):
        return None
    for parent in PARENTS:
        person = case.family.person(getattr(case, parent))
        if _same(person.identifier, name) or (_same(person.name, name) and not guess_role(name)):
            return Proposal(Assignment(file, name, parent), "name")
    if len(known := people_called(case, name)) == 1:
        (person,) = known
        if _same(person.identifier, name) or not (shared_file or guess_role(name)):
            return Proposal(as_known(case, file, name, person.id), "name")
    if len(by_tube := case.embryos_with_tube(name)) == 1 and not (shared_file and guess_role(name)):
        return Proposal(Assignment(file, name, "embryo", by_tube[0].name), "tube")
    return None if shared_file or by_tube else _by_name(case, file, name)


def _by_name(case: Case, file: DataFile, name: str) -> Proposal | None:
    for sample in reversed(case.samples):
        if sample.name == name:
            return Proposal(as_recorded(case, file, sample), "namesake")
    if embryo := case.embryo_named(name):
        return Proposal(Assignment(file, name, "embryo", embryo.name), "name")
    if (body := _POLAR_BODY.fullmatch(name)) and (case.embryo_named(body[1]) or body[1] in file.samples):
        return Proposal(
            Assignment(file, name, "polar_body_1" if body[2] == "1" else "polar_body_2", body[1]), "name"
        )
    role = guess_role(name)
    # A sequencing run's table also holds other couples' embryos.
    if role is None or (role == "embryo" and case.cycles[-1].embryos):
        return None
    return Proposal(Assignment(file, name, role), "role")


def as_known(case: Case, file: DataFile, name: str, person_id: str) -> Assignment:
    """A relative of the pedigree, with what the case already says of them."""
    return as_recorded(case, file, Sample(file=file.id, name=name, subject=person_id))


def as_recorded(case: Case, file: DataFile, sample: Sample) -> Assignment:
    role, biopsy = role_of(case, sample), 0
    if role == "embryo" and sample.file == file.id:
        ids = [each.id for each in case.embryo(sample.subject).biopsies]
        biopsy = ids.index(biopsy_of(case, sample)) + 1 if ids else 0
    # A namesake in another file may be another cell, whose status is its own.
    stated = sample.subject if sample.material == "tissue" else sample.id if sample.file == file.id else ""
    status = case.conditions[0].status_of(stated) if len(case.conditions) == 1 else None
    of_parent = role in PARENTS
    return Assignment(
        file,
        sample.name,
        role,
        of=case.name_of(sample.subject) if role in (*EMBRYO_ROLES, *NAMED_ROLES) else "",
        sex=case.family.person(sample.subject).sex if role in NAMED_ROLES else "unknown",
        amplified=sample.amplified,
        paternal=status.paternal if status and not of_parent else None,
        maternal=status.maternal if status and not of_parent else None,
        biopsy=biopsy,
    )
