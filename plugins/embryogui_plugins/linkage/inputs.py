"""What linkage takes from a case."""

from __future__ import annotations

from collections import Counter

from pydantic import Field, field_validator

from embryogui.analysis.contract import CaseView
from embryogui.case import (
    EMBRYO_ROLES,
    GENOTYPE_KINDS,
    ROLE_NAMES,
    Build,
    Case,
    Condition,
    DataFile,
    Role,
    Sample,
    Sex,
    role_of,
    role_of_person,
)
from embryogui.case.findings import PloidyFinding
from embryogui.errors import NotReady
from embryogui.values import Value

NAME = "linkage"


class Exclusion(Value):
    """``what`` is a sample's id, or a site as ``1:45974001``."""

    what: str
    reason: str

    @field_validator("reason")
    @classmethod
    def _is_given(cls, reason: str) -> str:
        if not reason.strip():
            raise ValueError("Give the reason. The report prints it.")
        return reason.strip()


class Settings(Value):
    window_mb: float = Field(default=1.5, ge=0.01, le=25, title="Window on each side (Mb)")
    min_markers: int = Field(
        default=6,
        ge=0,
        le=1000,
        title="Markers wanted on each flank",
        description="Informative SNPs within 1 Mb. Fewer are noted; the probability already reflects them.",
    )
    compare: bool = Field(
        default=False,
        title="Compare without each source of phase",
        description="Also call the embryos without the children, grandparents, sperm and polar bodies in turn.",
    )
    reference: str = Field(default="", title="Reference FASTA (for CRAM)")
    excluded_samples: tuple[Exclusion, ...] = ()
    excluded_sites: tuple[Exclusion, ...] = ()


class Tube(Value):
    """One sample. ``label`` names it for people; ``name`` is its name in ``file``."""

    id: str
    label: str
    name: str
    file: str
    subject: str
    role: Role
    amplified: bool
    sex: Sex = "unknown"
    biopsy: str | None = None

    @property
    def of_embryo(self) -> bool:
        return self.role in EMBRYO_ROLES


class TestedEmbryo(Value):
    __test__ = False

    id: str
    name: str
    sex: Sex = "unknown"
    accepted_biopsy: str | None = None
    resolution: str = ""
    ploidy: PloidyFinding | None = None


class Inputs(Value):
    """``grandparents`` gives the role of each, sampled or not. With no ``embryos`` this is a work-up."""

    build: Build | None
    conditions: tuple[Condition, ...]
    files: tuple[DataFile, ...]
    tubes: tuple[Tube, ...]
    embryos: tuple[TestedEmbryo, ...]
    grandparents: dict[str, Role]
    settings: Settings


def gather(view: CaseView) -> Inputs:
    case = view.case
    if not case.conditions:
        raise NotReady("Add the condition and the parents' variants.", "condition")
    settings = case.settings_of(NAME, Settings)
    tubes = tuple(_tube(case, sample) for sample in _one_for_each_tube(case))
    tubes = tuple(tube for tube in tubes if tube.role != "relative")
    if not any(tube.role in ("father", "mother") for tube in tubes):
        raise NotReady("Add the parents' genotypes: a VCF, aligned reads or SNP arrays.", "files")
    ploidy = {finding.subject: finding for finding in view.found(PloidyFinding)}
    tested = {tube.subject for tube in tubes if tube.of_embryo}
    roles = {person.id: role_of_person(case, person.id) for person in case.family.people}
    return Inputs(
        build=case.build,
        conditions=case.conditions,
        files=tuple(file for file in case.files if any(tube.file == file.id for tube in tubes)),
        tubes=tubes,
        embryos=tuple(
            TestedEmbryo(
                id=embryo.id,
                name=embryo.name,
                sex=embryo.sex,
                accepted_biopsy=embryo.accepted_biopsy,
                resolution=embryo.resolution,
                ploidy=ploidy.get(embryo.id),
            )
            for embryo in case.embryos
            if embryo.id in tested
        ),
        grandparents={person: role for person, role in roles.items() if "grand" in role},
        settings=settings,
    )


def _one_for_each_tube(case: Case) -> list[Sample]:
    """One tube's DNA may be in several files, and must count once: in the kind of file that most are in."""
    samples = case.samples_in(*GENOTYPE_KINDS)
    kinds = {file.id: file.kind for file in case.files}
    counts = Counter(kinds[sample.file] for sample in samples)
    excluded = {each.what for each in case.settings_of(NAME, Settings).excluded_samples}

    def preference(sample: Sample) -> tuple[bool, bool, int, int]:
        kind = kinds[sample.file]
        return sample.id in excluded, kind == "alignments", -counts[kind], GENOTYPE_KINDS.index(kind)

    chosen: dict[object, str] = {}
    for sample in sorted(samples, key=preference):
        which = sample.name if sample.material == "sperm" else sample.biopsy
        chosen.setdefault((sample.subject, sample.material, which), sample.id)
    return [sample for sample in samples if sample.id in excluded or sample.id in chosen.values()]


def _tube(case: Case, sample: Sample) -> Tube:
    role, label = role_of(case, sample), case.name_of(sample.subject)
    owner = case.embryo(sample.subject) if role in EMBRYO_ROLES else case.family.person(sample.subject)
    if role == "sperm":
        label = sample.name
    elif role.startswith("polar"):
        label = f"{label} PB{role[-1]}"
    elif role == "embryo" and len(biopsies := [each.id for each in case.embryo(sample.subject).biopsies]) > 1:
        label = f"{label}, biopsy {biopsies.index(sample.biopsy) + 1}" if sample.biopsy in biopsies else label
    elif role not in ("embryo", "child"):
        label = ROLE_NAMES[role]
    return Tube(
        id=sample.id,
        label=label,
        name=sample.name,
        file=sample.file,
        subject=sample.subject,
        role=role,
        amplified=sample.amplified,
        sex=owner.sex if role in ("embryo", "child") else "unknown",
        biopsy=sample.biopsy,
    )
