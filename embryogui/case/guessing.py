"""Guessing whose a sample is from its name. A user always confirms the guess."""

from __future__ import annotations

import re

from embryogui.case.case import Case
from embryogui.case.embryos import Embryo
from embryogui.case.roles import EMBRYO_ROLES, Assignment, role_of
from embryogui.case.samples import DataFile, Role

# The first pattern that fits wins. A lone F or M is left alone: it may as well mean female or male.
_GUESSES: tuple[tuple[Role | None, str], ...] = (
    ("polar_body_1", r"(pb|polar ?body) ?(1|i)|(first|1 st) (pb|polar body)"),
    ("polar_body_2", r"(pb|polar ?body) ?(2|ii)|(second|2 nd) (pb|polar body)"),
    ("paternal_grandfather", r"pgf|pat(ernal)? ?(grand ?father|grandpa|gf)|father s father"),
    ("paternal_grandmother", r"pgm|pat(ernal)? ?(grand ?mother|grandma|gm)|father s mother"),
    ("maternal_grandfather", r"mgf|mat(ernal)? ?(grand ?father|grandpa|gf)|mother s father"),
    ("maternal_grandmother", r"mgm|mat(ernal)? ?(grand ?mother|grandma|gm)|mother s mother"),
    (None, r"grand ?\w+|control|blank|ntc|sperm (dna|donor)"),
    ("sperm", r"sperm|sp \d+"),
    ("father", r"father|dad|husband|paternal|male partner"),
    ("mother", r"mother|mum|mom|wife|maternal|female partner"),
    ("child", r"child|proband|son|daughter|sib(ling)?|offspring|index"),
    ("embryo", r"embryo|blastocyst|biopsy|te|(e|em|emb|cm|scm|bl) \d+"),
    ("sperm", r"^s \d+$"),
)

_PARENTS: dict[str, Role] = {"father": "father", "mother": "mother"}


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+|\d+", name.casefold()))


def guess_role(name: str) -> Role | None:
    words = _words(name)
    return next((role for role, pattern in _GUESSES if re.search(rf"\b(?:{pattern})\b", words)), None)


def guess_embryo(case: Case, name: str) -> Embryo | None:
    """The one embryo whose name or tube ID is this sample's name, or else is whole words of it."""
    words = f" {_words(name)} "
    labels = [
        (embryo, f" {_words(label)} ")
        for embryo in case.embryos
        for label in (embryo.name, *(biopsy.tube for biopsy in embryo.biopsies))
        if _words(label)
    ]
    found = [e for e, label in labels if label == words] or [
        e for e, label in labels if label in words and not label.strip().isdigit()
    ]
    return found[0] if len({embryo.id for embryo in found}) == 1 else None


def proposed(case: Case, file: DataFile, name: str) -> Assignment | None:
    """What the case already says of a sample of this name, or else a guess. A status is never guessed."""
    namesakes = sorted((s for s in case.samples if s.name == name), key=lambda sample: sample.file != file.id)
    if namesakes:
        sample, role = namesakes[0], role_of(case, namesakes[0])
        named = role in (*EMBRYO_ROLES, "child", "relative")
        stated = sample.subject if sample.material == "tissue" else sample.id
        status = case.conditions[0].status_of(stated) if len(case.conditions) == 1 else None
        tubes = [biopsy.id for biopsy in case.embryo(sample.subject).biopsies] if role == "embryo" else []
        return Assignment(
            file,
            name,
            role,
            of=case.name_of(sample.subject) if named else "",
            sex=case.family.person(sample.subject).sex if role in ("child", "relative") else "unknown",
            amplified=sample.amplified,
            paternal=status.paternal if status else None,
            maternal=status.maternal if status else None,
            biopsy=tubes.index(sample.biopsy) + 1 if sample.file == file.id and sample.biopsy in tubes else 0,
        )
    if any(sample.file == file.id for sample in case.samples):
        return None
    for parent, parent_role in _PARENTS.items():
        person = case.family.person(getattr(case, parent))
        if _words(name) in {_words(person.name), _words(person.identifier)} - {""}:
            return Assignment(file, name, parent_role)
    guess, embryo = guess_role(name), guess_embryo(case, name)
    if embryo and guess in (None, "sperm"):
        guess = "embryo"
    if guess == "embryo" and not embryo and case.cycles[-1].embryos:
        # A sequencing run's table also holds other couples' embryos.
        return None
    return (
        Assignment(file, name, guess, embryo.name if embryo and guess in EMBRYO_ROLES else "")
        if guess
        else None
    )
