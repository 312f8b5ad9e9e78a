"""What scoring takes from a case."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from embryogui.analysis.contract import CaseView, Document, Library
from embryogui.case import (
    GENOTYPE_KINDS,
    ROLE_NAMES,
    Build,
    Case,
    DataFile,
    Message,
    Person,
    Role,
    Sample,
    Sex,
    Tube,
    role_of_person,
    tubes_of,
)
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.errors import InputError, NotReady
from embryogui.risk import gene_of
from embryogui.values import ONLY_SHOWN, Value
from embryogui_plugins.prs import messages
from embryogui_plugins.prs.risk.family import Family, family_for
from embryogui_plugins.prs.risk.rates import DEATH, Rates, all_rates
from embryogui_plugins.prs.risk.variants import RECESSIVE, Variant, variants_of
from embryogui_plugins.prs.scores.library import SCORES
from embryogui_plugins.prs.scores.shipped import OVARIAN, ovarian_info

NAME = "prs"
KINDS = (*GENOTYPE_KINDS, "plink")
Absent = Literal["ask", "reference", "missing"]
ABSENT_WORDS: dict[Absent, str] = {
    "ask": "Not answered",
    "reference": "Reference: the whole genome was read",
    "missing": "Unknown: they may not have been read",
}


class Settings(Value):
    """``scores`` are IDs. ``ancestry`` and ``components`` (principal components) go by a person's id."""

    scores: tuple[str, ...] = (OVARIAN,)
    absent: Absent = Field(
        default="ask",
        title="Sites that a VCF does not list",
        json_schema_extra={"labels": {str(name): words for name, words in ABSENT_WORDS.items()}},
    )
    mortality: bool = Field(default=True, title="Allow for death from other causes")
    ancestry: dict[str, str] = Field(default_factory=dict)
    components: dict[str, tuple[float, ...]] = Field(default_factory=dict)


class Subject(Value):
    """A person or an embryo to be scored. ``withheld`` is another analysis's reason for giving no score.

    ``place`` is its place in tables. A ``relative`` is anyone but the couple and their embryos, a donor too.
    """

    id: str
    name: Annotated[str, ONLY_SHOWN]
    place: Annotated[int, ONLY_SHOWN] = 0
    relative: Annotated[bool, ONLY_SHOWN] = False
    role: Role
    sex: Sex = "unknown"
    tubes: tuple[Tube, ...]
    variants: tuple[Variant, ...] = ()
    withheld: Message | None = None
    aneuploid: Annotated[bool, ONLY_SHOWN] = False


class Inputs(Value):
    """Of ``settings.scores``, one that is not among the ``documents`` is the shipped one.

    Nothing follows the case's order but each subject's ``place``, so that reordering changes no result.
    """

    build: Build | None
    files: tuple[DataFile, ...]
    subjects: tuple[Subject, ...]
    documents: tuple[Document, ...] = ()
    rates: tuple[Rates, ...] = ()
    # By a score's ID.
    families: dict[str, Family] = Field(default_factory=dict)
    settings: Settings = Settings()
    reference: Annotated[DataFile | None, ONLY_SHOWN] = None
    # Whether a risk curve would show which healthy embryos are carriers.
    recessive: Annotated[bool, ONLY_SHOWN] = False

    @property
    def in_order(self) -> list[Subject]:
        return sorted(self.subjects, key=lambda subject: subject.place)


def documents_for(library: Library, ids: tuple[str, ...], build: Build | None) -> list[Document]:
    kept, found = library.documents(SCORES), []
    for name in ids:
        own = [document for document in kept if document.summary["id"] == name]
        fitting = [each for each in own if each.summary["build"] == build]
        fitting = fitting or [each for each in own if not (build and each.summary["build"])]
        if not own and name != OVARIAN:
            raise InputError(f"The score {name} has left the library. Untick it, or add it again.")
        found += (fitting or ([] if name == OVARIAN else own))[:1]
    return found


def gather(view: CaseView) -> Inputs:
    case = view.case
    settings = case.settings_of(NAME, Settings)
    if not any(tube.subject in (case.father, case.mother) for tube in tubes_of(case, *KINDS)):
        raise NotReady("Add the parents' genotypes: a VCF, PLINK files or SNP arrays.", "files")
    if not settings.scores:
        raise NotReady("Tick at least one score.")
    documents = documents_for(view.library, settings.scores, case.build)
    traits = {OVARIAN: ovarian_info().trait} | {
        each.summary["id"]: each.summary["trait"] for each in documents
    }
    traits = {name: traits[name] for name in settings.scores}
    genes = {gene_of(condition, case) for condition in case.conditions}
    rates = [
        table
        for table in all_rates(view.library)
        if table.disease == DEATH or table.gene in genes or any(map(table.is_of, traits.values()))
    ]
    subjects = subjects_of(view)
    scored = sorted(subject.id for subject in subjects)
    families = {name: family_for(trait, view, rates, scored) for name, trait in traits.items()}
    bearing = {gene for family in families.values() for gene in family.genes}
    subjects = tuple(each.replace(variants=variants_of(each.id, view, bearing)) for each in subjects)
    recessive = [gene_of(each, case) for each in case.conditions if each.inheritance in RECESSIVE]
    used = {sample.file for subject in subjects for tube in subject.tubes for sample in tube.samples}
    return Inputs(
        build=case.build,
        files=tuple(sorted((file for file in case.files if file.id in used), key=lambda file: file.sha256)),
        subjects=subjects,
        documents=tuple(documents),
        rates=rates,
        families=families,
        settings=settings.replace(
            ancestry={who: settings.ancestry[who] for who in scored if who in settings.ancestry},
            components={who: settings.components[who] for who in scored if who in settings.components},
        ),
        reference=view.reference() if any(case.file(file).kind != "plink" for file in used) else None,
        recessive=not bearing.isdisjoint(recessive),
    )


def subjects_of(view: CaseView) -> tuple[Subject, ...]:
    """The father, the mother, other people, then the embryos."""
    case = view.case
    tubes: dict[str, list[Tube]] = {}
    for tube in sorted((_as_used(tube, case) for tube in tubes_of(case, *KINDS)), key=_by_data):
        if tube.role not in ("polar_body_1", "polar_body_2"):
            tubes.setdefault(tube.subject, []).append(tube)
    people = sorted(case.family.people, key=lambda each: (each.id != case.father, each.id != case.mother))
    subjects = [_person(each, tubes[each.id], case) for each in people if each.id in tubes]
    for embryo in case.embryos:
        if embryo.id in tubes:
            subject = Subject(id=embryo.id, name=embryo.name, role="embryo", tubes=tuple(tubes[embryo.id]))
            subjects.append(_with_findings(subject, view))

    def rank(subject: Subject) -> tuple[object, ...]:
        return (
            subject.role != "father",
            subject.role != "mother",
            subject.role == "embryo",
            _by_data(subject.tubes[0]),
        )

    return tuple(sorted((each.replace(place=place) for place, each in enumerate(subjects)), key=rank))


def _by_data(tube: Tube) -> tuple[bool, str, str]:
    return tube.role == "sperm", tube.samples[0].name, tube.id


def _as_used(tube: Tube, case: Case) -> Tube:
    """With its largest file first, and no sex: an embryo's plays no part, and a person's is the subject's."""

    def rank(sample: Sample) -> tuple[int, str]:
        file = case.file(sample.file)
        return -file.size, file.sha256

    return tube.replace(samples=sorted(tube.samples, key=rank), sex="unknown")


def _person(person: Person, tubes: Sequence[Tube], case: Case) -> Subject:
    role = role_of_person(case, person.id)
    sex: Sex = "male" if role.endswith("father") else "female" if role.endswith("mother") else person.sex
    return Subject(
        id=person.id,
        name=_printed_name(person, role, case),
        relative=person.id not in (case.patient, case.partner),
        role=role,
        sex=sex,
        tubes=tuple(tubes),
    )


def _printed_name(person: Person, role: Role, case: Case) -> str:
    """A donor is never named, and nor is a donor's parent."""
    for provider, title, side in (
        (case.father, "Sperm donor", "paternal"),
        (case.mother, "Egg donor", "maternal"),
    ):
        if provider not in (case.patient, case.partner):
            if person.id == provider:
                return title
            if role.startswith(side):
                return ROLE_NAMES[role]
    return "Donor" if person.donor else person.label


def _with_findings(embryo: Subject, view: CaseView) -> Subject:
    calls = [each for each in view.found(CarrierFinding) if each.subject == embryo.id]
    ploidies = [each for each in view.found(PloidyFinding) if each.subject == embryo.id]
    withheld = None
    if any(each.sets != 2 and each.status == "aneuploid" for each in ploidies):
        withheld = messages.NOT_TWO_SETS()
    elif any(call.sample_failed for call in calls):
        withheld = messages.FAILED_LINKAGE_CHECKS()
    elif any(each.sets != 2 for each in ploidies):
        withheld = messages.NOT_ONE_OF_EACH()
    aneuploid = any(each.status == "aneuploid" for each in ploidies)
    return embryo.replace(withheld=withheld, aneuploid=aneuploid)
