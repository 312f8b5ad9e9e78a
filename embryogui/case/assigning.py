"""Giving a file's samples to a case's people, embryos and tubes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from embryogui.case.case import Case
from embryogui.case.conditions import Condition, DirectTest, KnownStatus, Parent
from embryogui.case.embryos import Biopsy, Embryo
from embryogui.case.people import Sex
from embryogui.case.relatives import person_for
from embryogui.case.roles import AMPLIFIED_ROLES, EMBRYO_ROLES, ROLE_NAMES, material_of
from embryogui.case.samples import DataFile, Role, Sample
from embryogui.errors import InputError
from embryogui.values import new_id

# A sample by its file's id and its name there.
Place = tuple[str, str]


@dataclass(frozen=True)
class Assignment:
    """One row of a sample sheet. ``of`` names the embryo or child, where that is not the sample's name.

    Where that embryo has data already, the row says how this sample stands to them: it is of this ``biopsy``
    (counted from 1), of the ``same_tube`` as another sample, a ``rebiopsy``, or ``another`` sperm that only shares
    the name. If it says nothing, one name is one tube, and the analyses check that. ``cycle`` is the id of the
    embryo's cycle, where that has been stated. ``as_zygosity`` says that the two statuses stand for one of the
    ``ZYGOSITIES``.
    """

    file: DataFile
    sample: str
    role: Role
    of: str = ""
    sex: Sex = "unknown"
    amplified: bool | None = None
    paternal: bool | None = None
    maternal: bool | None = None
    as_zygosity: bool = False
    biopsy: int = 0
    same_tube: Place | None = None
    rebiopsy: bool = False
    another: bool = False
    cycle: str = ""

    @property
    def place(self) -> Place:
        return self.file.id, self.sample

    @property
    def owner(self) -> str:
        return self.of or self.sample

    @property
    def stated(self) -> dict[Parent, bool]:
        said: dict[Parent, bool | None] = {"father": self.paternal, "mother": self.maternal}
        return {parent: carries for parent, carries in said.items() if carries is not None}


def assign(
    case: Case,
    rows: Sequence[Assignment],
    condition_id: str = "",
    earlier: Mapping[Place, Sample] | None = None,
) -> Case:
    """Add files and their samples, making the relatives, embryos and biopsies that they call for.

    Stated statuses go to the condition with that id, or to the only one. ``earlier`` has the samples that these
    rows replace: their ids carry over, and with one condition a blank then clears a stated status.
    """
    _check(case, rows, condition_id)
    condition_id = condition_id or (case.conditions[0].id if len(case.conditions) == 1 else "")
    for row in rows:
        if row.file.build and case.build and row.file.build != case.build:
            raise InputError(
                f"{row.file.name} is on {row.file.build}, but this case is on {case.build}. "
                "Use files and variant positions of one genome build."
            )
        case = case.with_file(row.file).replace(build=case.build or row.file.build)
        before = (earlier or {}).get(row.place)
        case, subject, tube = _tube_for(case, row, before)
        if case.is_embryo(subject) and tube and not (before and before.biopsy == tube):
            case = case.with_embryo(case.embryo(subject).with_new_data(tube))
        sample = Sample(
            id=before.id if before else new_id(),
            file=row.file.id,
            name=row.sample,
            subject=subject,
            material=material_of(row.role),
            biopsy=tube,
            amplified=row.role in AMPLIFIED_ROLES if row.amplified is None else row.amplified,
        )
        case = case.replace(samples=(*case.samples, sample))
        if condition_id and (row.stated or (before and len(case.conditions) == 1)):
            case = case.with_condition(_with_stated(case, case.condition(condition_id), sample, row))
    return case


def reassign(
    case: Case, files: Sequence[DataFile], rows: Sequence[Assignment], condition_id: str = ""
) -> Case:
    """Replace what the case says of these files' samples with these rows, stated statuses included."""
    if not rows:
        raise InputError("No sample has a role, so there is nothing to add.")
    for file in files:
        if not any(row.file.id == file.id for row in rows):
            raise InputError(f"No sample of {file.name} has a role. Give one a role, or leave that file out.")
    ids = {file.id for file in files}
    earlier = {(s.file, s.name): s for s in case.samples if s.file in ids}
    order = {sample.id: number for number, sample in enumerate(case.samples)}
    case = case.replace(samples=[sample for sample in case.samples if sample.file not in ids])
    case = assign(case, sorted(rows, key=lambda row: row.role.startswith("polar")), condition_id, earlier)
    # Samples keep their places, or confirming the same roles again would put results out of date.
    return case.replace(samples=sorted(case.samples, key=lambda sample: order.get(sample.id, len(order))))


def _check(case: Case, rows: Sequence[Assignment], condition_id: str) -> None:
    for (_, role), number in Counter((row.file.id, row.role) for row in rows).items():
        if number > 1 and role.endswith(("father", "mother")):
            raise InputError(f"{number} samples of one file have the role “{ROLE_NAMES[role]}”. Choose one.")
    rebiopsies: dict[str, Assignment] = {}
    for row in (each for each in rows if each.rebiopsy):
        first = rebiopsies.setdefault(row.owner.casefold(), row)
        if first.file.id != row.file.id:
            raise InputError(
                f"“{row.owner}” has a rebiopsy in both {first.file.name} and {row.file.name}. If that is one tube, "
                f"say that the second is the same tube as “{first.sample}” in {first.file.name}. If they are two, "
                "choose each biopsy's number."
            )
    if len(case.conditions) > 1 and not condition_id and any(row.stated for row in rows):
        raise InputError(
            f"This case has {len(case.conditions)} conditions. Choose the one that these statuses are for."
        )


def _with_stated(case: Case, condition: Condition, sample: Sample, row: Assignment) -> Condition:
    if row.as_zygosity and not condition.shares_variant:
        raise InputError(
            f"A zygosity is stated for “{row.sample}”, but the parents do not have the same variant. "
            "State yes or no for each parent's variant."
        )
    if row.role in ("father", "mother"):
        _check_parent(condition, row)
        return condition
    if row.role != "embryo":
        subject = sample.subject if sample.material == "tissue" else sample.id
        status = KnownStatus(subject=subject, paternal=row.paternal, maternal=row.maternal)
        return condition if status == condition.status_of(subject) else condition.with_status(status)
    tests = {(test.embryo, test.parent): test for test in condition.direct_tests}
    for parent, present in row.stated.items():
        if present or condition.variant_of(parent):
            new = DirectTest(embryo=sample.subject, parent=parent, present=present, method="Direct test")
            if tests.setdefault((sample.subject, parent), new).present != present:
                raise InputError(
                    f"Two direct tests of {case.name_of(sample.subject)} disagree on the {parent}'s variant. "
                    "Correct the earlier one among the condition's direct tests, or leave this one out."
                )
    return condition.replace(direct_tests=tuple(tests.values()))


def _check_parent(condition: Condition, row: Assignment) -> None:
    """A parent's variants are the condition's, so their row can only agree or contradict."""
    stated = row.stated
    if condition.shares_variant and any(stated.values()):
        return
    for parent, carries in stated.items():
        variant = condition.variant_of(parent)
        if variant is None:
            continue
        has = parent == row.role or condition.shares_variant
        if carries and not has:
            raise InputError(
                f"“{row.sample}”, the {row.role}, is stated to have the {parent}'s variant. If that is so, add it to "
                f"the condition as the {row.role}'s too; if not, correct the sheet."
            )
        if not carries and parent == row.role and variant.in_every_cell:
            raise InputError(
                f"“{row.sample}”, the {row.role}, is stated not to have the {parent}'s variant. Correct the sheet, "
                "or mark the variant as de novo or mosaic."
            )


def _tube_for(case: Case, row: Assignment, before: Sample | None) -> tuple[Case, str, str | None]:
    """The case with all that the row calls for, the sample's subject, and its ``Sample.biopsy``."""
    if row.same_tube:
        for sample in case.samples:
            if (sample.file, sample.name) == row.same_tube:
                return case, sample.subject, sample.biopsy
        raise InputError(f"“{row.sample}” is of the same tube as “{row.same_tube[1]}”, which has no role.")
    if row.role == "sperm":
        kept = before.biopsy if before and before.material == "sperm" else None
        return case, case.father, kept or (new_id() if row.another else None)
    if row.role not in EMBRYO_ROLES:
        return *person_for(case, row.role, row.owner, row.sex, before.subject if before else None), None
    if row.role != "embryo" and not row.of:
        raise InputError(f"Say which embryo the polar body “{row.sample}” belongs to.")
    name = row.owner
    embryo = case.embryo_named(name) or Embryo(name=name)
    case = case.with_embryo(embryo, row.cycle or None)
    if row.cycle not in ("", case.cycle_of(embryo.id).id):
        raise InputError(
            f"“{name}” is an embryo of {case.cycle_of(embryo.id).name}. Give this one another name."
        )
    if row.role != "embryo":
        return case, embryo.id, None
    ids = [biopsy.id for biopsy in embryo.biopsies]
    recorded = ids.index(before.biopsy) + 1 if before and before.biopsy in ids else 0
    if not recorded:
        _check_tube_id(case, embryo, row)
    number = recorded if recorded and not (row.biopsy or row.rebiopsy) else _biopsy_number(case, embryo, row)
    biopsies = (*embryo.biopsies, *(Biopsy() for _ in range(number - len(embryo.biopsies))))
    embryo = embryo.replace(biopsies=biopsies, sex=embryo.sex if row.sex == "unknown" else row.sex)
    return case.with_embryo(embryo), embryo.id, biopsies[number - 1].id


def _check_tube_id(case: Case, embryo: Embryo, row: Assignment) -> None:
    owners = case.embryos_with_tube(row.sample)
    if owners and embryo not in owners:
        raise InputError(
            f"“{row.sample}” is given to {embryo.name}, but is the tube ID of {owners[0].name}, in "
            f"{case.cycle_of(owners[0].id).name}. Correct the row or the cycle, or first record that tube ID for "
            f"{embryo.name}."
        )


def _biopsy_number(case: Case, embryo: Embryo, row: Assignment) -> int:
    """Counted from 1. One past the last is a biopsy that has yet to be recorded."""
    if row.biopsy:
        return row.biopsy
    ids = [biopsy.id for biopsy in embryo.biopsies]
    own = [sample for sample in case.samples if sample.subject == embryo.id and sample.biopsy in ids]
    if row.rebiopsy:
        # An earlier biopsy with no file may have been tested elsewhere.
        candidates = ids[max((ids.index(str(sample.biopsy)) + 1 for sample in own), default=0) :]
    else:
        alike = {sample.biopsy for sample in own if case.file(sample.file).kind == row.file.kind}
        candidates = [
            biopsy.id for biopsy in embryo.biopsies if biopsy.tube.casefold() == row.sample.casefold()
        ]
        candidates += [str(sample.biopsy) for sample in reversed(own) if sample.name == row.sample]
        # Under another name, data of the same kind are a further biopsy, and data of another kind are not.
        candidates += [each for each in ids if each not in alike]
    return ids.index(candidates[0]) + 1 if candidates else len(ids) + 1
