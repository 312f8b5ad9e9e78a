"""What linkage takes from a case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import Field, SerializationInfo, SerializerFunctionWrapHandler, WrapSerializer, field_validator

from embryogui.analysis.contract import CaseView
from embryogui.case import (
    HAPLOTYPE_KINDS,
    PARENTS,
    Build,
    Case,
    Condition,
    DataFile,
    Parent,
    Role,
    Sex,
    Tube,
    Variant,
    role_of_person,
    tubes_of,
)
from embryogui.case.findings import PloidyFinding
from embryogui.errors import NotReady
from embryogui.haplotyping.chromosomes import Chromosomes, chromosomes_of
from embryogui.haplotyping.parameters import WINDOW_MB
from embryogui.values import ONLY_SHOWN, Value

NAME = "linkage"

_GRANDPARENTS: dict[Parent, tuple[Role, Role]] = {
    "father": ("paternal_grandfather", "paternal_grandmother"),
    "mother": ("maternal_grandfather", "maternal_grandmother"),
}


def _in_any_order(items: Any, write: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
    return sorted(write(items), key=repr) if info.context == "fingerprint" else write(items)


def _without_wording(
    condition: Condition, write: SerializerFunctionWrapHandler, info: SerializationInfo
) -> Any:
    if info.context == "fingerprint":
        tests = [test.replace(method="") for test in condition.direct_tests]
        condition = condition.replace(
            name="",
            gene=condition.gene.strip().upper(),
            transcript=condition.transcript if any(each.hgvs for each in condition.variants) else "",
            effect="disease",
            variants=sorted(condition.variants, key=repr),
            statuses=sorted(condition.statuses, key=repr),
            direct_tests=sorted(tests, key=repr),
        )
    return write(condition)


# Neither an order nor a condition's wording can change a result, so the fingerprint leaves them out.
_ANY_ORDER = WrapSerializer(_in_any_order)
_ANY_WORDING = WrapSerializer(_without_wording)


class Exclusion(Value):
    """``what`` is a sample's id, or a site as ``1:45974001``."""

    what: str
    reason: Annotated[str, ONLY_SHOWN]

    @field_validator("reason")
    @classmethod
    def _is_given(cls, reason: str) -> str:
        if not reason.strip():
            raise ValueError("Give the reason. The report prints it.")
        return reason.strip()


class Settings(Value):
    window_mb: float = Field(default=WINDOW_MB, ge=0.01, le=25, title="Window on each side (Mb)")
    min_markers: int = Field(
        default=6,
        ge=0,
        le=1000,
        title="Markers wanted on each flank",
        description="Informative SNPs within 1 Mb; an STR counts as three. Fewer are noted; "
        "the probability already reflects them.",
    )
    compare: bool = Field(
        default=False,
        title="Compare without each source of phase",
        description="Also call the embryos without the children, grandparents, other relatives, sperm, "
        "polar bodies and long reads in turn.",
    )
    excluded_samples: Annotated[tuple[Exclusion, ...], _ANY_ORDER] = ()
    excluded_sites: Annotated[tuple[Exclusion, ...], _ANY_ORDER] = ()


class TestedEmbryo(Value):
    __test__ = False

    id: str
    name: Annotated[str, ONLY_SHOWN]
    sex: Sex = "unknown"
    accepted_biopsy: str | None = None
    resolution: Annotated[str, ONLY_SHOWN] = ""
    chromosomes: Chromosomes = Chromosomes()


class Unsampled(Value):
    """A living blood relative with no genotypes. ``carries`` is what is stated of them, by the condition's id."""

    id: str
    name: str
    role: Role
    carries: dict[str, dict[Parent, bool]]

    def stated_for(self, condition: Condition) -> dict[Parent, bool]:
        return self.carries.get(condition.id, {})


class Inputs(Value):
    """With no ``embryos`` this is a work-up.

    The ``conditions`` keep only the stated statuses and typed tests that can count; the core lists the rest. A status
    whose subject is "father" or "mother" goes against the variants. ``grandparents`` gives the role of each whose
    status can count, sampled or not. ``donors`` are ids of people. The ``unsampled`` serve only the advice.
    """

    build: Build | None
    conditions: Annotated[tuple[Annotated[Condition, _ANY_WORDING], ...], _ANY_ORDER]
    files: Annotated[tuple[DataFile, ...], _ANY_ORDER]
    tubes: Annotated[tuple[Tube, ...], _ANY_ORDER]
    embryos: Annotated[tuple[TestedEmbryo, ...], _ANY_ORDER]
    grandparents: dict[str, Role]
    settings: Settings
    donors: Annotated[tuple[str, ...], ONLY_SHOWN] = ()
    unsampled: Annotated[tuple[Unsampled, ...], ONLY_SHOWN] = ()
    reference: Annotated[DataFile | None, ONLY_SHOWN] = None

    @property
    def tubes_with_exclusions(self) -> set[str]:
        excluded = {each.what for each in self.settings.excluded_samples}
        return {tube.id for tube in self.tubes if any(sample.id in excluded for sample in tube.samples)}

    @property
    def names(self) -> dict[str, str]:
        """Of the files, the tubes and the embryos, by id."""
        names = {file.id: file.name for file in self.files}
        names |= {tube.id: tube.label for tube in self.tubes}
        return names | {embryo.id: embryo.name for embryo in self.embryos}


def gather(view: CaseView) -> Inputs:
    case = view.case
    if not case.conditions:
        raise NotReady("Add the condition and the parents' variants.", "condition")
    chromosomes = {condition.chrom for condition in case.conditions}
    donors = tuple(
        person for person in (case.father, case.mother) if person not in (case.patient, case.partner)
    )
    tubes = _tubes(case, "X" in chromosomes, donors)
    if not any(tube.role in PARENTS for tube in tubes):
        raise NotReady(
            "Add the parents' genotypes: a VCF, aligned reads, SNP arrays or STR alleles.", "files"
        )
    tested = {tube.subject for tube in tubes_of(case, *HAPLOTYPE_KINDS, set_aside=True) if tube.of_embryo}
    grandparents = _grandparents(case, tubes)
    files = {sample.file for tube in tubes for sample in tube.samples}
    found = view.found(PloidyFinding)
    return Inputs(
        build=case.build,
        conditions=tuple(
            _what_can_count(case, each, tubes, tested, grandparents) for each in case.conditions
        ),
        files=tuple(file for file in case.files if file.id in files),
        tubes=tubes,
        embryos=tuple(
            TestedEmbryo(
                id=embryo.id,
                name=embryo.name,
                sex=embryo.sex if "X" in chromosomes else "unknown",
                accepted_biopsy=embryo.accepted_biopsy,
                resolution=embryo.resolution,
                chromosomes=chromosomes_of(
                    [each for each in found if each.subject == embryo.id], chromosomes
                ),
            )
            for embryo in case.embryos
            if embryo.id in tested
        ),
        grandparents=grandparents,
        settings=case.settings_of(NAME, Settings),
        donors=donors,
        unsampled=tuple(_unsampled(case, tubes)),
        reference=view.reference() if _needs_reference(case, files) else None,
    )


def _needs_reference(case: Case, files: set[str]) -> bool:
    """A CRAM cannot be read without it, and all but a change of one base can be written in several ways."""
    variants = [variant for condition in case.conditions for variant in condition.variants]
    longer = any(len(variant.ref) > 1 or len(variant.alt) > 1 for variant in variants)
    unspelled = any(variant.hgvs and not variant.ref for variant in variants)
    return longer or unspelled or any(case.file(file).is_cram for file in files)


def _tubes(case: Case, on_x: bool, donors: Sequence[str]) -> tuple[Tube, ...]:
    order = {file.id: (file.sha256, file.name) for file in case.files}
    tubes = []
    sperm = 0
    for tube in tubes_of(case, *HAPLOTYPE_KINDS):
        label = tube.label
        if tube.role == "sperm" and tube.subject in donors:
            # A sperm goes by its sample's name, which may hold the donor's.
            sperm += 1
            label = f"Sperm {sperm}"
        samples = sorted(tube.samples, key=lambda sample: order[sample.file])
        tubes.append(tube.replace(label=label, sex=tube.sex if on_x else "unknown", samples=samples))
    return tuple(tubes)


def _unsampled(case: Case, tubes: Sequence[Tube]) -> Iterator[Unsampled]:
    sampled = {tube.subject for tube in tubes}
    for person in case.family.people:
        available = (
            not (person.id in sampled or person.deceased or person.donor) and person.pregnancy == "born"
        )
        if available and (role := role_of_person(case, person.id)) not in (*PARENTS, "relative"):
            carries = {condition.id: stated_of(condition, person.id) for condition in case.conditions}
            yield Unsampled(id=person.id, name=person.label, role=role, carries=carries)


def _grandparents(case: Case, tubes: Sequence[Tube]) -> dict[str, Role]:
    """Those with a stated status, on a side where either has a sample to show which haplotype is whose."""
    sampled = {tube.role for tube in tubes}
    shown = [role for pair in _GRANDPARENTS.values() if sampled & set(pair) for role in pair]
    stated = sorted({status.subject for condition in case.conditions for status in condition.statuses})
    return {person: role for person in stated if (role := role_of_person(case, person)) in shown}


def _what_can_count(
    case: Case, condition: Condition, tubes: Sequence[Tube], embryos: set[str], grandparents: dict[str, Role]
) -> Condition:
    counting = set(grandparents)
    for tube in tubes:
        if tube.role not in (*PARENTS, "embryo", "relative"):
            counting.add(tube.status_in(condition).subject)
    statuses = [status for status in condition.statuses if status.subject in counting]
    for parent, person in zip(PARENTS, (case.father, case.mother), strict=True):
        # A parent's status says no more than the variants do, unless it says otherwise.
        if _contradicts(condition, parent, person):
            statuses.append(condition.status_of(person).replace(subject=parent))
    tests = [test for test in condition.direct_tests if test.embryo in embryos]
    variants = [
        variant.replace(origin="inherited") if _shown_inherited(case, condition, variant) else variant
        for variant in condition.variants
    ]
    return condition.replace(variants=variants, statuses=statuses, direct_tests=tests)


def _shown_inherited(case: Case, condition: Condition, variant: Variant) -> bool:
    """Whether no origin is stated, but the parent's own parent or sibling is stated to carry the variant."""
    carrier = case.family.person(getattr(case, variant.parent))
    elders = {carrier.father, carrier.mother} - {None}
    whose = PARENTS if condition.shares_variant else (variant.parent,)
    return variant.origin == "unknown" and any(
        stated_of(condition, person.id).get(parent)
        for person in case.family.people
        if person.id != carrier.id and elders & {person.id, person.father, person.mother}
        for parent in whose
    )


def stated_of(condition: Condition, subject: str) -> dict[Parent, bool]:
    """Whether the subject is stated to carry each parent's variant, where that is stated."""
    status = condition.status_of(subject)
    stated = zip(PARENTS, (status.paternal, status.maternal), strict=True)
    return {parent: carries for parent, carries in stated if carries is not None}


def _contradicts(condition: Condition, parent: Parent, person: str) -> bool:
    stated = stated_of(condition, person)
    own = condition.variant_of(parent)
    if own is None:
        return any(stated.values())
    if condition.shares_variant and any(stated.values()):
        return False
    has_another = any(stated.get(each.parent) and each != own for each in condition.variants)
    return has_another or (stated.get(parent) is False and own.in_every_cell)
