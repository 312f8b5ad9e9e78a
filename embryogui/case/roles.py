"""A sample's role: read off the family graph, guessed from a name, or used to place a new sample."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from embryogui.case.case import Case
from embryogui.case.conditions import DirectTest, KnownStatus
from embryogui.case.embryos import Biopsy, Embryo
from embryogui.case.people import Person, Sex
from embryogui.case.samples import DataFile, Material, Role, Sample
from embryogui.errors import InputError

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
    if any(embryo.id == sample.subject for embryo in case.embryos):
        return "embryo"
    return role_of_person(case, sample.subject)


@dataclass(frozen=True)
class Assignment:
    """One row of a sample sheet. ``of`` names the embryo or child, where that is not the sample's name."""

    file: DataFile
    sample: str
    role: Role
    of: str = ""
    sex: Sex = "unknown"
    amplified: bool | None = None
    paternal: bool | None = None
    maternal: bool | None = None


def assign(case: Case, rows: Sequence[Assignment], condition_id: str | None = None) -> Case:
    """Add files and their samples, making the relatives, embryos and biopsies that they call for.

    Stated statuses go to the named condition, or to the case's only one.
    """
    for (_, role), count in Counter((row.file.id, row.role) for row in rows).items():
        if count > 1 and role.endswith(("father", "mother")):
            raise InputError(f"{count} samples of one file have the role “{ROLE_NAMES[role]}”. Choose one.")
    if condition_id is None and len(case.conditions) == 1:
        condition_id = case.conditions[0].id
    for row in rows:
        if row.file.build and case.build and row.file.build != case.build:
            raise InputError(
                f"{row.file.name} is on {row.file.build}, but this case is on {case.build}. "
                "Use files and variant positions of one genome build."
            )
        case = case.with_file(row.file).replace(build=case.build or row.file.build)
        case, subject = _embryo_for(case, row) if row.role in EMBRYO_ROLES else _person_for(case, row)
        biopsy = None
        if row.role == "embryo":
            case, biopsy = _biopsy_for(case, case.embryo(subject), row)
        sample = Sample(
            file=row.file.id,
            name=row.sample,
            subject=subject,
            material=_MATERIALS.get(row.role, "tissue"),
            biopsy=biopsy,
            amplified=row.role in AMPLIFIED_ROLES if row.amplified is None else row.amplified,
        )
        case = case.replace(samples=(*case.samples, sample))
        if condition_id and (row.paternal is not None or row.maternal is not None):
            case = _state_status(case, condition_id, sample, row)
    return case


def _state_status(case: Case, condition_id: str, sample: Sample, row: Assignment) -> Case:
    condition = next(each for each in case.conditions if each.id == condition_id)
    if row.role == "embryo":
        stated = {"father": row.paternal, "mother": row.maternal}
        tests = tuple(
            DirectTest(embryo=sample.subject, parent=variant.parent, present=present, method="Direct test")
            for variant in condition.variants
            if (present := stated[variant.parent]) is not None
        )
        return case.with_condition(condition.replace(direct_tests=condition.direct_tests + tests))
    subject = sample.subject if sample.material == "tissue" else sample.id
    status = KnownStatus(subject=subject, paternal=row.paternal, maternal=row.maternal)
    return case.with_condition(condition.with_status(status))


def _embryo_for(case: Case, row: Assignment) -> tuple[Case, str]:
    if row.role != "embryo" and not row.of:
        raise InputError(f"Say which embryo the polar body “{row.sample}” belongs to.")
    name = row.of or row.sample
    embryo = next((e for e in case.embryos if e.name.casefold() == name.casefold()), Embryo(name=name))
    if row.role == "embryo" and row.sex != "unknown":
        embryo = embryo.replace(sex=row.sex)
    return case.with_embryo(embryo), embryo.id


def _biopsy_for(case: Case, embryo: Embryo, row: Assignment) -> tuple[Case, str]:
    """A sample is of the tube that bears its name; else of the first with no data of this kind; else new."""
    own = [s for s in case.samples if s.subject == embryo.id and s.biopsy]
    taken = {s.biopsy for s in own if case.file(s.file).kind == row.file.kind}
    candidates = [
        *(b.id for b in embryo.biopsies if b.tube.casefold() == row.sample.casefold()),
        *(s.biopsy for s in own if s.name == row.sample and s.biopsy),
        *(b.id for b in embryo.biopsies if b.id not in taken),
    ]
    if candidates:
        return case, candidates[0]
    biopsy = Biopsy()
    return case.with_embryo(embryo.replace(biopsies=(*embryo.biopsies, biopsy))), biopsy.id


def _person_for(case: Case, row: Assignment) -> tuple[Case, str]:
    if row.role in ("father", "sperm"):
        return case, case.father
    if row.role == "mother":
        return case, case.mother
    name = row.of or row.sample
    if row.role in ("child", "relative"):
        kin = case.children if row.role == "child" else case.family.people
        parents = (case.father, case.mother) if row.role == "child" else (None, None)
        person = next((p for p in kin if p.name.casefold() == name.casefold()), None) or Person(
            name=name, father=parents[0], mother=parents[1]
        )
        if row.sex != "unknown":
            person = person.replace(sex=row.sex)
        return case.with_person(person), person.id
    parent = case.family.person(case.father if row.role.startswith("paternal") else case.mother)
    if not (parent.father and parent.mother):
        # Grandparents come as a pair, so that the pedigree can be drawn.
        side = "Paternal" if row.role.startswith("paternal") else "Maternal"
        for link, sex in (("father", "male"), ("mother", "female")):
            if not getattr(parent, link):
                grandparent = Person.model_validate({"name": f"{side} grand{link}", "sex": sex})
                parent = parent.replace(**{link: grandparent.id})
                case = case.with_person(grandparent)
        case = case.with_person(parent)
    return case, str(parent.father if row.role.endswith("grandfather") else parent.mother)
