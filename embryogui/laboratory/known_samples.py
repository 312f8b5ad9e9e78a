"""The embryos whose results the laboratory knows, and reruns to check an upgrade or a changed limit."""

from __future__ import annotations

from collections.abc import Iterable

from pydantic import Field

from embryogui.case.case import Case
from embryogui.case.findings import CarrierFinding, CarrierStatus, Finding, PloidyFinding
from embryogui.errors import InputError
from embryogui.project.store import Project
from embryogui.values import Value

_COLLECTION = "known samples"


class KnownSample(Value):
    """What an embryo is known to be. ``statuses`` go by the condition's id. What is left out is not compared."""

    case: str
    embryo: str
    chromosomes: PloidyFinding | None = None
    statuses: dict[str, CarrierStatus] = Field(default_factory=dict)


def as_called(case: Case, embryo_id: str, findings: Iterable[Finding]) -> KnownSample:
    """From the case's findings, for a person to confirm or correct. No result is no knowledge."""
    known = KnownSample(case=case.id, embryo=embryo_id)
    for finding in findings:
        if finding.subject != embryo_id or finding.stopped:
            continue
        if isinstance(finding, PloidyFinding) and finding.status != "no_result":
            known = known.replace(chromosomes=finding.replace(messages=(), tubes=()))
        elif isinstance(finding, CarrierFinding) and not finding.unresolved:
            known = known.replace(statuses=known.statuses | {finding.condition: finding.status})
    return known


def known_samples(project: Project) -> list[KnownSample]:
    return [KnownSample.model_validate_json(each.read()) for each in project.documents(_COLLECTION)]


def mark(project: Project, known: KnownSample) -> None:
    project.require("reviewer", "mark a sample as known")
    case = project.case(known.case)
    name = case.name_of(known.embryo)
    if all(sample.subject != known.embryo for sample in case.samples):
        raise InputError(f"{name} has no sample in any file, so there is nothing to rerun.")
    if known.chromosomes is None and not known.statuses:
        raise InputError(f"Say what {name} is known to be.")
    with project.writing(f"Marked {name} as a known sample", case.id):
        project.put(_COLLECTION, known.embryo, known.model_dump_json().encode(), {"from_cases": [case.id]})


def unmark(project: Project, known: KnownSample) -> None:
    project.require("reviewer", "take away the mark of a known sample")
    project.delete(_COLLECTION, known.embryo)
