"""A sample's role: read off the family graph, guessed from a name, or used to place a new sample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from embryogui.case.case import Case
from embryogui.case.conditions import DirectTest, KnownStatus
from embryogui.case.embryos import Biopsy, Embryo
from embryogui.case.people import Person, Sex
from embryogui.case.samples import DataFile, Material, Role, Sample
from embryogui.errors import InputError
from embryogui.values import new_id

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
    # Counted from 1; 0 leaves it to be worked out.
    biopsy: int = 0


def assign(
    case: Case, rows: Sequence[Assignment], earlier: Mapping[tuple[str, str], Sample] | None = None
) -> Case:
    """Add files and their samples, making the relatives, embryos and biopsies that they call for.

    Stated statuses go to the case's condition, if it has just one. ``earlier`` has the samples that these rows
    replace, by file and name: their ids carry over, and a blank then clears a stated status.
    """
    for (_, role), count in Counter((row.file.id, row.role) for row in rows).items():
        if count > 1 and role.endswith(("father", "mother")):
            raise InputError(f"{count} samples of one file have the role “{ROLE_NAMES[role]}”. Choose one.")
    for row in rows:
        if row.file.build and case.build and row.file.build != case.build:
            raise InputError(
                f"{row.file.name} is on {row.file.build}, but this case is on {case.build}. "
                "Use files and variant positions of one genome build."
            )
        case = case.with_file(row.file).replace(build=case.build or row.file.build)
        case, subject = _embryo_for(case, row) if row.role in EMBRYO_ROLES else _person_for(case, row)
        biopsy, before = None, (earlier or {}).get((row.file.id, row.sample))
        if row.role == "embryo":
            case, biopsy = _biopsy_for(case, case.embryo(subject), row)
        sample = Sample(
            id=before.id if before else new_id(),
            file=row.file.id,
            name=row.sample,
            subject=subject,
            material=_MATERIALS.get(row.role, "tissue"),
            biopsy=biopsy,
            amplified=row.role in AMPLIFIED_ROLES if row.amplified is None else row.amplified,
        )
        case = case.replace(samples=(*case.samples, sample))
        if len(case.conditions) == 1 and (before or row.paternal is not None or row.maternal is not None):
            case = _state_status(case, sample, row)
    return case


def reassign(case: Case, files: Sequence[DataFile], rows: Sequence[Assignment]) -> Case:
    """Replace what the case says of these files' samples with these rows, stated statuses included."""
    if not rows:
        raise InputError("No sample has a role, so there is nothing to add.")
    ids = {file.id for file in files}
    earlier = {(s.file, s.name): s for s in case.samples if s.file in ids}
    case = case.replace(samples=[sample for sample in case.samples if sample.file not in ids])
    return assign(case, sorted(rows, key=lambda row: row.role.startswith("polar")), earlier)


def _state_status(case: Case, sample: Sample, row: Assignment) -> Case:
    (condition,) = case.conditions
    if row.role == "embryo":
        tests = {(test.embryo, test.parent): test for test in condition.direct_tests}
        for variant in condition.variants:
            present = row.paternal if variant.parent == "father" else row.maternal
            test = tests.get((sample.subject, variant.parent))
            if present is not None and test and test.present != present:
                raise InputError(
                    f"Two direct tests of {case.name_of(sample.subject)} disagree on the {variant.parent}'s variant. "
                    "Give the one that the laboratory stands by."
                )
            if present is not None and not test:
                tests[sample.subject, variant.parent] = DirectTest(
                    embryo=sample.subject, parent=variant.parent, present=present, method="Direct test"
                )
        return case.with_condition(condition.replace(direct_tests=tuple(tests.values())))
    subject = sample.subject if sample.material == "tissue" else sample.id
    status = KnownStatus(subject=subject, paternal=row.paternal, maternal=row.maternal)
    return (
        case if status == condition.status_of(subject) else case.with_condition(condition.with_status(status))
    )


def _embryo_for(case: Case, row: Assignment) -> tuple[Case, str]:
    if row.role != "embryo" and not row.of:
        raise InputError(f"Say which embryo the polar body “{row.sample}” belongs to.")
    name = row.of or row.sample
    embryo = next((e for e in case.embryos if e.name.casefold() == name.casefold()), Embryo(name=name))
    if row.role == "embryo" and row.sex != "unknown":
        embryo = embryo.replace(sex=row.sex)
    return case.with_embryo(embryo), embryo.id


def _biopsy_for(case: Case, embryo: Embryo, row: Assignment) -> tuple[Case, str]:
    """The biopsy that the row names, or else the likeliest. A new one is recorded where there is none."""
    own = [s for s in case.samples if s.subject == embryo.id and s.biopsy]
    alike = [s for s in own if case.file(s.file).kind == row.file.kind]
    taken = {s.biopsy for s in alike}
    candidates = [
        *(b.id for b in embryo.biopsies if b.tube.casefold() == row.sample.casefold()),
        *(s.biopsy for s in reversed(own) if s.name == row.sample and s.biopsy not in taken),
        *(b.id for b in embryo.biopsies if b.id not in taken),
        # One tube's data may come in several files, one for each locus.
        *(s.biopsy for s in reversed(alike) if s.name == row.sample),
    ]
    if candidates and not row.biopsy:
        return case, str(candidates[0])
    number = row.biopsy or len(embryo.biopsies) + 1
    biopsies = (*embryo.biopsies, *(Biopsy() for _ in range(number - len(embryo.biopsies))))
    return case.with_embryo(embryo.replace(biopsies=biopsies)), biopsies[number - 1].id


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
