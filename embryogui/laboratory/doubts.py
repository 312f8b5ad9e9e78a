"""The doubts and confirmations that a case's results raise, each with its answer if it has one."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from embryogui.analysis.standing import Standing
from embryogui.case.answers import Answer
from embryogui.case.case import Case
from embryogui.case.findings import CarrierFinding, Finding, PloidyFinding
from embryogui.case.messages import Message, MessageKind, Named
from embryogui.case.samples import Sample

TUBE_IN_DOUBT = MessageKind(
    "tube_in_doubt",
    "A sample failed its checks",
    "A sample of this embryo failed the checks of its genotypes, and read depth cannot tell whose DNA it counts.",
    "doubt",
    ("ploidy",),
)
SAMPLE_OF_TWO = MessageKind(
    "sample_of_two",
    "Sample given twice",
    "The sample “{sample}” of {who} also belongs to {owner}.",
    "doubt",
    ("parentage",),
    shared=True,
)


@dataclass(frozen=True)
class Question:
    """A doubt or a confirmation about the results of ``test`` for these embryos, raised by ``analysis``.

    ``id`` changes with the data behind it, so that an answer never outlives what it was given for.
    """

    id: str
    message: Message
    analysis: str
    tests: frozenset[str]
    embryos: tuple[str, ...]
    answer: Answer | None = None

    @property
    def accepted(self) -> bool:
        return self.answer is not None and self.answer.accepted


def clinical_findings(standings: Mapping[str, Standing]) -> Iterator[tuple[str, Finding]]:
    """Those on which a verdict may rest, each with its analysis's name: up to date, and not research."""
    for name, standing in standings.items():
        if standing.state == "current" and not standing.research:
            yield from ((name, finding) for finding in standing.findings)


def questions(
    case: Case, standings: Mapping[str, Standing], contested: Mapping[Sample, str]
) -> list[Question]:
    """Each once. ``contested`` has the samples that someone else has too."""
    answers = {answer.id: answer for answer in case.answers}
    found: dict[str, Question] = {}
    for each in (*_of_findings(case, standings), *_of_samples(case, contested)):
        earlier = found.get(each.id, each)
        embryos = tuple(dict.fromkeys(earlier.embryos + each.embryos))
        found[each.id] = replace(
            each, tests=earlier.tests | each.tests, embryos=embryos, answer=answers.get(each.id)
        )
    return list(found.values())


def _of_findings(case: Case, standings: Mapping[str, Standing]) -> Iterator[Question]:
    findings = list(clinical_findings(standings))
    data = {name: standing.record.fingerprint for name, standing in standings.items() if standing.record}
    failed = {f.subject: name for name, f in findings if isinstance(f, CarrierFinding) and f.sample_failed}
    embryos = tuple(embryo.id for embryo in case.embryos)
    for name, finding in findings:
        raised = [(message, data[name]) for message in finding.messages]
        called = isinstance(finding, PloidyFinding) and finding.status in ("euploid", "mosaic")
        if called and finding.subject in failed:
            raised.append((TUBE_IN_DOUBT(), data[name] + data[failed[finding.subject]]))
        # What is said of a parent or a relative bears on every embryo.
        touched = (finding.subject,) if finding.subject in embryos else embryos
        for message, rests_on in raised:
            if message.consequence in ("doubt", "confirmation"):
                identity = _identity(message, name, rests_on, "" if message.shared else finding.subject)
                message = message.replace(consent=(*message.consent, finding.consent))
                yield Question(identity, message, name, frozenset({finding.test}), touched)


def _of_samples(case: Case, contested: Mapping[Sample, str]) -> Iterator[Question]:
    embryos = tuple(embryo.id for embryo in case.embryos)
    for sample, owner in contested.items():
        who = Named(id=sample.subject, name=case.name_of(sample.subject))
        message = SAMPLE_OF_TWO(sample=sample.name, who=who, owner=owner)
        touched = (sample.subject,) if sample.subject in embryos else embryos
        yield Question(_identity(message, sample.id), message, "", frozenset(), touched)


def _identity(message: Message, *origin: str) -> str:
    content = "\n".join([message.model_dump_json(context="fingerprint"), *origin])
    return hashlib.sha256(content.encode()).hexdigest()[:24]
