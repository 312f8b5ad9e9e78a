"""What scoring takes from a case."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from embryogui.analysis.contract import CaseView, Document, Library
from embryogui.case import (
    GENOTYPE_KINDS,
    Build,
    Case,
    Condition,
    DataFile,
    Role,
    Sex,
    role_of,
    role_of_person,
)
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.errors import NotReady
from embryogui.values import Value
from embryogui_plugins.prs.risk.rates import DEATH, Rates, all_rates
from embryogui_plugins.prs.scores.library import SCORES
from embryogui_plugins.prs.scores.shipped import OVARIAN, ovarian_info

NAME = "prs"
KINDS = (*GENOTYPE_KINDS, "plink")
Absent = Literal["ask", "reference", "missing"]
Secret = Literal["", "parentage", "ploidy"]
ABSENT_WORDS: dict[Absent, str] = {
    "ask": "Not answered",
    "reference": "Reference: the whole genome was read",
    "missing": "Unknown: they may not have been read",
}
# In kb, on GRCh37 and GRCh38, for a condition that names no gene.
_GENE_SPANS = {
    "BRCA1": ("17", (41_190, 41_280), (43_040, 43_130)),
    "BRCA2": ("13", (32_885, 32_980), (32_310, 32_405)),
}
# fmt: off
_CANCER_GENES = (
    "APC", "ATM", "BARD1", "BRCA1", "BRCA2", "BRIP1", "CDH1", "CHEK2", "EPCAM", "HOXB13", "MLH1", "MSH2",
    "MSH6", "MUTYH", "NF1", "PALB2", "PMS2", "PTEN", "RAD51C", "RAD51D", "STK11", "TP53",
)
# fmt: on


class Settings(Value):
    """``scores`` are IDs. ``ancestry`` and ``components`` (principal components) go by a person's id."""

    scores: tuple[str, ...] = (OVARIAN,)
    absent: Absent = Field(
        default="ask",
        title="Sites that a VCF does not list",
        json_schema_extra={"labels": {str(name): words for name, words in ABSENT_WORDS.items()}},
    )
    mortality: bool = Field(default=True, title="Allow for death from other causes")
    fasta: str = Field(
        default="",
        title="Reference FASTA",
        description="Tells the reference allele at sites that a VCF does not spell out. Needed for CRAM.",
    )
    ancestry: dict[str, str] = Field(default_factory=dict)
    components: dict[str, tuple[float, ...]] = Field(default_factory=dict)


class Tube(Value):
    """One DNA sample, as (file id, sample name) in each file that has it."""

    role: Role
    amplified: bool = False
    data: tuple[tuple[str, str], ...]


class Variant(Value):
    """A PGT-M gene in which the subject has a variant, or (not ``sure``) is not cleared of one."""

    gene: str
    sure: bool
    cancer: bool


class Subject(Value):
    """``withheld`` is another analysis's reason for giving no score."""

    id: str
    name: str
    role: Role
    sex: Sex = "unknown"
    tubes: tuple[Tube, ...]
    variants: tuple[Variant, ...] = ()
    withheld: str = ""
    secret: Secret = ""
    aneuploid: bool = False


class Inputs(Value):
    """Of ``settings.scores``, one that is not among the ``documents`` is the shipped one."""

    build: Build | None
    files: tuple[DataFile, ...]
    subjects: tuple[Subject, ...]
    documents: tuple[Document, ...] = ()
    rates: tuple[Rates, ...] = ()
    settings: Settings = Settings()
    # Whether a risk curve would show which healthy embryos are carriers.
    recessive: bool = False


def documents_for(library: Library, ids: tuple[str, ...], build: Build | None) -> list[Document]:
    kept, found = library.documents(SCORES), []
    for name in ids:
        own = [document for document in kept if document.summary["id"] == name]
        fitting = [each for each in own if each.summary["build"] == build]
        fitting = fitting or [each for each in own if not (build and each.summary["build"])]
        if not own and name != OVARIAN:
            raise NotReady(f"The score {name} has left the library. Untick it, or add it again.")
        found += (fitting or ([] if name == OVARIAN else own))[:1]
    return found


def gather(view: CaseView) -> Inputs:
    case = view.case
    settings, subjects = case.settings_of(NAME, Settings), subjects_of(view)
    if not any(subject.role in ("father", "mother") for subject in subjects):
        raise NotReady("Add the parents' genotypes: a VCF, PLINK files or SNP arrays.", "files")
    if not settings.scores:
        raise NotReady("Tick at least one score.")
    documents = documents_for(view.library, settings.scores, case.build)
    traits = [*(each.summary["trait"] for each in documents), ovarian_info().trait, "breast cancer"]
    used = {file for subject in subjects for tube in subject.tubes for file, _ in tube.data}
    return Inputs(
        build=case.build,
        files=tuple(file for file in case.files if file.id in used),
        subjects=subjects,
        documents=tuple(documents),
        rates=tuple(r for r in all_rates(view.library) if r.disease == DEATH or any(map(r.is_of, traits))),
        settings=settings,
        recessive=any(each.inheritance == "AR" and _is_cancer(each, case) for each in case.conditions),
    )


def subjects_of(view: CaseView) -> tuple[Subject, ...]:
    case, kinds = view.case, {file.id: file.kind for file in view.case.files}
    accepted = {embryo.id: embryo.accepted_biopsy for embryo in case.embryos}
    tubes: dict[str, dict[object, Tube]] = {}
    for sample in sorted(case.samples_in(*KINDS), key=lambda each: kinds[each.file] == "alignments"):
        role = role_of(case, sample)
        if role.startswith("polar") or accepted.get(sample.subject) not in (None, sample.biopsy):
            continue
        own, which = tubes.setdefault(sample.subject, {}), sample.name if role == "sperm" else sample.biopsy
        tube = own.get(which) or Tube(role=role, amplified=sample.amplified, data=())
        if not tube.data or kinds[sample.file] != "alignments":
            own[which] = tube.replace(data=(*tube.data, (sample.file, sample.name)))
    subjects = []
    for person in sorted(
        case.family.people, key=lambda each: (each.id != case.father, each.id != case.mother)
    ):
        if person.id in tubes:
            role = role_of_person(case, person.id)
            variants = [
                Variant(
                    gene=_gene(each, case), sure=role in ("father", "mother"), cancer=_is_cancer(each, case)
                )
                for each in case.conditions
                if role not in ("father", "mother") or any(v.parent == role for v in each.variants)
            ]
            sex: Sex = (
                "male" if role.endswith("father") else "female" if role.endswith("mother") else person.sex
            )
            own_tubes = tuple(tubes[person.id].values())
            subjects.append(
                Subject(
                    id=person.id,
                    name=person.label,
                    role=role,
                    sex=sex,
                    tubes=own_tubes,
                    variants=tuple(variants),
                )
            )
    for embryo in case.embryos:
        if embryo.id in tubes:
            subject = Subject(
                id=embryo.id, name=embryo.name, role="embryo", tubes=tuple(tubes[embryo.id].values())
            )
            subjects.append(_with_findings(subject, view))
    return tuple(subjects)


def _gene(condition: Condition, case: Case) -> str:
    at = condition.variants[0].position / 1000
    for gene, (chrom, *spans) in _GENE_SPANS.items():
        start, end = spans[case.build == "GRCh38"]
        if chrom == condition.chrom and start <= at <= end:
            return gene
    return condition.gene.strip().upper() or condition.label


def _is_cancer(condition: Condition, case: Case) -> bool:
    return condition.effect == "cancer_risk" or _gene(condition, case) in _CANCER_GENES


def _with_findings(embryo: Subject, view: CaseView) -> Subject:
    calls = {each.condition: each for each in view.found(CarrierFinding) if each.subject == embryo.id}
    variants = []
    for condition in view.case.conditions:
        status = calls[condition.id].status if condition.id in calls else "inconclusive"
        if status != "unaffected":
            sure = status == ("carrier" if condition.inheritance == "AR" else "affected")
            variants.append(
                Variant(gene=_gene(condition, view.case), sure=sure, cancer=_is_cancer(condition, view.case))
            )
    embryo = embryo.replace(variants=tuple(variants))
    if any(call.sample_failed for call in calls.values()):
        return embryo.replace(withheld="Its sample did not pass linkage's checks.")
    for ploidy in view.found(PloidyFinding):
        if ploidy.subject == embryo.id and ploidy.sets != 2:
            return embryo.replace(withheld="It does not have two sets of chromosomes.", secret="ploidy")
        if ploidy.subject == embryo.id and ploidy.status == "aneuploid":
            embryo = embryo.replace(aneuploid=True)
    return embryo
