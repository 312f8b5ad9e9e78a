"""The doubts and confirmations that a case's results raise, each with its answer if it has one."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from embryogui.analysis.standing import Standing
from embryogui.case.answers import Answer
from embryogui.case.case import Case
from embryogui.case.findings import CarrierFinding, Finding, PloidyFinding
from embryogui.case.messages import Message, MessageKind, Named
from embryogui.case.samples import Sample
from embryogui.case.tubes import tubes_of
from embryogui.values import values_in

TUBE_IN_DOUBT = MessageKind(
    "tube_in_doubt",
    "A sample failed its checks",
    "A sample of this embryo failed the checks of its genotypes, and read depth cannot tell whose DNA it counts.",
    "doubt",
    ("ploidy",),
)
NOT_THE_STATED_SEX = MessageKind(
    "not_the_stated_sex",
    "Sex differs from the stated one",
    "The chromosomes go against the sex that is stated for this embryo. They may be another embryo's.",
    "doubt",
    ("ploidy",),
)
NOT_TWO_PRONUCLEI = MessageKind(
    "not_two_pronuclei",
    "Not 2PN, and its chromosome sets are untested",
    "It is recorded as {pronuclei}, and no test has counted its chromosome sets. It may be haploid or triploid.",
    "doubt",
)
BIOPSY_WITHOUT_RESULT = MessageKind(
    "biopsy_without_result",
    "A biopsy has no result",
    "Its biopsy {number} has no data in this case, and might disagree with the other.",
    "doubt",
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

    ``id`` changes with the data behind it, so that an answer never outlives what it was given for. A doubt about a
    whole ``run`` has its id, and the run keeps the answer.
    """

    id: str
    message: Message
    analysis: str
    tests: frozenset[str]
    embryos: tuple[str, ...]
    answer: Answer | None = None
    run: str = ""

    @property
    def accepted(self) -> bool:
        return self.answer is not None and self.answer.accepted


def clinical_findings(standings: Mapping[str, Standing]) -> Iterator[tuple[str, Finding]]:
    """Those on which a verdict may rest, each with its analysis's name: up to date, and not research."""
    for name, standing in standings.items():
        if standing.state == "current" and not standing.research:
            yield from ((name, finding) for finding in standing.findings)


def questions(case: Case, standings: Mapping[str, Standing], further: Iterable[Question]) -> list[Question]:
    """Each once. ``further`` are those that only the rest of the project can raise."""
    answers = {answer.id: answer for answer in case.answers}
    found: dict[str, Question] = {}
    for each in (
        *_of_findings(case, standings),
        *_of_pronuclei(case, standings),
        *_of_biopsies(case, standings),
        *further,
    ):
        earlier = found.get(each.id, each)
        embryos = tuple(dict.fromkeys(earlier.embryos + each.embryos))
        answer = each.answer if each.run else answers.get(each.id)
        found[each.id] = replace(each, tests=earlier.tests | each.tests, embryos=embryos, answer=answer)
    return list(found.values())


def _of_findings(case: Case, standings: Mapping[str, Standing]) -> Iterator[Question]:
    findings = list(clinical_findings(standings))
    data = {name: _Data(case, standings[name]) for name in {name for name, _ in findings}}
    genotyped = defaultdict(list)
    for name, finding in findings:
        if isinstance(finding, CarrierFinding):
            genotyped[finding.subject].append((name, finding))
    embryos = tuple(embryo.id for embryo in case.embryos)
    for name, finding in findings:
        raised = [(message, "") for message in finding.messages]
        if isinstance(finding, PloidyFinding) and finding.status in ("euploid", "mosaic"):
            checks = (
                data[other].behind(f) for other, f in genotyped[finding.subject] if _casts_doubt(f, finding)
            )
            if failed := "".join(checks):
                raised.append((TUBE_IN_DOUBT(), failed))
            stated = case.embryo(finding.subject).sex if case.is_embryo(finding.subject) else "unknown"
            if {stated, finding.sex} == {"male", "female"}:
                raised.append((NOT_THE_STATED_SEX(), stated))
        # What is said of a parent or a relative bears on every embryo.
        touched = (finding.subject,) if case.is_embryo(finding.subject) else embryos
        for message, further in raised:
            if message.consequence in ("doubt", "confirmation"):
                rests_on = data[name].shared(finding) if message.shared else data[name].behind(finding)
                identity = _identity(message, name, rests_on, further)
                message = message.replace(consent=(*message.consent, finding.consent))
                yield Question(identity, message, name, frozenset({finding.test}), touched)


def _casts_doubt(genotypes: CarrierFinding, ploidy: PloidyFinding) -> bool:
    """Once one of an embryo's tubes has failed, its chromosome call must come from one that has passed."""
    vouched_for = not set(genotypes.sound_tubes).isdisjoint(ploidy.tubes)
    return genotypes.sample_failed or (bool(genotypes.failed_tubes) and not vouched_for)


class _Data:
    """What an analysis's doubts rest on. One embryo's does not rest on another's samples, such as a later cycle's."""

    def __init__(self, case: Case, standing: Standing) -> None:
        self.whole = standing.record.fingerprint if standing.record else ""
        self._case, self._inputs = case, standing.inputs

    @cached_property
    def _samples(self) -> dict[str, list[str]]:
        """By embryo; the family's are under the empty name."""
        found: dict[str, list[str]] = defaultdict(list)
        checksums = {file.id: file.sha256 for file in self._case.files}
        for sample in values_in(self._inputs, Sample):
            whose = sample.subject if self._case.is_embryo(sample.subject) else ""
            found[whose].append(
                f"{checksums.get(sample.file)} {sample.name} {sample.subject} {sample.biopsy}"
            )
        return found

    def shared(self, finding: Finding) -> str:
        """What a doubt about a family or a run rests on. Each cycle's chromosomes are called apart."""
        if not (isinstance(finding, PloidyFinding) and self._samples.get(finding.subject)):
            return self.whole
        embryos = self._case.cycle_of(finding.subject).embryos
        return "\n".join(sorted(each for embryo in embryos for each in self._samples.get(embryo.id, ())))

    def behind(self, finding: Finding) -> str:
        own = self._samples.get(finding.subject)
        if not own or not isinstance(finding, CarrierFinding | PloidyFinding):
            return f"{finding.subject} {self.whole}"
        if isinstance(finding, PloidyFinding):
            about = finding.description
        else:
            variants = [v for each in self._case.conditions if each.id == finding.test for v in each.variants]
            about = " ".join([finding.test, *sorted(variant.label for variant in variants)])
        return "\n".join([finding.status, about, *sorted(own + self._samples.get("", []))])


def _of_pronuclei(case: Case, standings: Mapping[str, Standing]) -> Iterator[Question]:
    """Read depth alone sees neither a haploid embryo nor most triploid ones."""
    ploidies = (each for _, each in clinical_findings(standings) if isinstance(each, PloidyFinding))
    counted = {finding.subject for finding in ploidies if finding.sets_tested}
    for embryo in case.embryos:
        if embryo.pronuclei not in (None, "2PN") and embryo.id not in counted:
            message = NOT_TWO_PRONUCLEI(pronuclei=str(embryo.pronuclei))
            yield Question(_identity(message, embryo.id), message, "", frozenset(), (embryo.id,))


def _of_biopsies(case: Case, standings: Mapping[str, Standing]) -> Iterator[Question]:
    """Otherwise, to leave out one biopsy's file would choose the other, with nobody's name to it."""
    rebiopsied = [
        embryo for embryo in case.embryos if len(embryo.biopsies) > 1 and not embryo.accepted_biopsy
    ]
    if not rebiopsied:
        return
    tested = {tube.id for tube in tubes_of(case)}
    tested |= {tube for _, finding in clinical_findings(standings) for tube in finding.called_from}
    for embryo in rebiopsied:
        if any(biopsy.id in tested for biopsy in embryo.biopsies):
            for number, biopsy in enumerate(embryo.biopsies, 1):
                if biopsy.id not in tested:
                    message = BIOPSY_WITHOUT_RESULT(number=number)
                    yield Question(_identity(message, biopsy.id), message, "", frozenset(), (embryo.id,))


def sample_questions(case: Case, contested: Mapping[Sample, str]) -> Iterator[Question]:
    """``contested`` has the samples that someone else has too."""
    embryos = tuple(embryo.id for embryo in case.embryos)
    for sample, owner in contested.items():
        who = Named(id=sample.subject, name=case.name_of(sample.subject))
        message = SAMPLE_OF_TWO(sample=sample.name, who=who, owner=owner)
        touched = (sample.subject,) if sample.subject in embryos else embryos
        yield Question(_identity(message, sample.id), message, "", frozenset(), touched)


def _identity(message: Message, *origin: str) -> str:
    content = "\n".join([message.model_dump_json(context="fingerprint"), *origin])
    return hashlib.sha256(content.encode()).hexdigest()[:24]
