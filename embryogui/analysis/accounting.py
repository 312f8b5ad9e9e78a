"""Every input of a case is used, or listed as not used with the reason."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.conditions import Condition, KnownStatus, Parent
from embryogui.case.disclosure import Disclosure
from embryogui.case.messages import Message, MessageKind, Named, disclosed
from embryogui.case.roles import NAMED_ROLES, role_of_person
from embryogui.case.samples import DataFile, Sample
from embryogui.case.tubes import Tube, names_in, tubes_of
from embryogui.values import Value, values_in

SET_ASIDE = MessageKind("set_aside", "Biopsy set aside", "The laboratory stands by another biopsy.", "remark")
NOT_TAKEN = MessageKind("not_taken", "No analysis uses it", "No analysis of this case can use it.", "remark")
NOT_OF_THIS_CASE = MessageKind(
    "not_of_this_case",
    "Samples not of this case",
    "{count} of the {total} samples in {file}: they were not given to anyone in this case.",
    "remark",
)
ROWS_LEFT_OUT = MessageKind("rows_left_out", "Rows not used", "In {file}, {which}.", "remark")
UNREAD_GENE = MessageKind(
    "unread_gene",
    "A gene was not read",
    "Any records or reads in {gene}. They were not read, and this is said whether there are any or not.",
    "remark",
)
STATUS_WITHOUT_SAMPLE = MessageKind(
    "status_without_sample",
    "Status with no sample",
    "{condition}, the stated status of {who}: it can set the phase only with a sample that is in use.",
    "remark",
    ("relatives",),
)
VALUE_WITHOUT_VARIANT = MessageKind(
    "value_without_variant",
    "Result for no variant",
    "{condition}, the result typed for {who} and the {parent}'s variant: the {parent} has none in this condition.",
    "remark",
    ("relatives", "carrier_status"),
)
TEST_WITHOUT_SAMPLE = MessageKind(
    "test_without_sample",
    "Direct test with no sample",
    "{condition}, the direct test of {who}: it is weighed only with a sample of that embryo that is in use.",
    "remark",
)


@dataclass(frozen=True)
class SampleUse:
    """``used_by`` are the titles of the analyses that used it, and ``awaiting`` of those that have yet to.

    ``reason`` says why none did. ``overlooked`` is a biopsy's data that no analysis has even taken.
    """

    tube: Tube
    sample: Sample
    used_by: tuple[str, ...] = ()
    awaiting: tuple[str, ...] = ()
    reason: Message | None = None
    overlooked: bool = False


class Taker(NamedTuple):
    """An analysis with its inputs. ``unused`` is what its result says of them, or None until it is up to date."""

    title: str
    inputs: Value
    unused: Mapping[str, Message] | None


def takers(standings: Mapping[str, Standing]) -> Iterator[Taker]:
    """Research takes nothing until it has been run."""
    for standing in standings.values():
        if standing.inputs is not None and (standing.record or not standing.research):
            current = standing.record if standing.state == "current" else None
            yield Taker(standing.title, standing.inputs, current.unused if current else None)


class Account:
    """``samples`` has each of the case's samples once; ``other_samples`` are those of its files that
    it does not have, and ``typed_values`` are the statuses and direct tests that played no part."""

    def __init__(self, case: Case, analyses: Iterable[Taker]) -> None:
        self._case = case
        self._takers = [(taker, _taken(case, taker.inputs)) for taker in analyses]
        tubes = tubes_of(case, set_aside=True)
        self.samples = [self._use(tube, sample) for tube in tubes for sample in tube.samples]
        in_use = [use for use in self.samples if use.reason is None]
        self._in_use = {each for use in in_use for each in (use.sample.id, use.tube.id, use.tube.subject)}
        self.other_samples = list(self._other_samples())
        self.typed_values = list(self._typed_values())

    @property
    def others(self) -> list[Message]:
        return [*self.typed_values, *self.other_samples]

    def not_used(self, disclosure: Disclosure) -> list[str]:
        """All that played no part, in words."""
        names, lines = names_in(self._case), []
        for use in self.samples:
            if use.reason and (disclosure.relatives or not use.tube.of_relative):
                why = use.reason.text(disclosure, names) if disclosure.allows(*use.reason.consent) else ""
                lines.append(
                    f"The sample “{use.sample.name}” of {self._case.file(use.sample.file).name}. {why}".strip()
                )
        return lines + [message.text(disclosure, names) for message in disclosed(self.others, disclosure)]

    def _use(self, tube: Tube, sample: Sample) -> SampleUse:
        if tube.set_aside:
            return SampleUse(tube, sample, reason=SET_ASIDE())
        used_by, awaiting, reasons = [], [], []
        for taker, taken in self._takers:
            if sample.id not in taken:
                continue
            if taker.unused is None:
                awaiting.append(taker.title)
            elif sample.id in taker.unused:
                reasons.append(taker.unused[sample.id])
            else:
                used_by.append(taker.title)
        if used_by or awaiting:
            return SampleUse(tube, sample, tuple(used_by), tuple(awaiting))
        if reasons:
            # An analysis comes after those whose findings it reads, so the last one knows the most.
            return SampleUse(tube, sample, reason=reasons[-1])
        return SampleUse(tube, sample, reason=NOT_TAKEN(), overlooked=tube.role == "embryo")

    def _other_samples(self) -> Iterator[Message]:
        case = self._case
        yield from (UNREAD_GENE(gene=each.gene) for each in case.unread_genes)
        for file in case.files:
            given = {sample.name for sample in case.samples if sample.file == file.id}
            if others := set(file.samples) - given:
                yield NOT_OF_THIS_CASE(count=len(others), total=len(file.samples), file=file.name)
            if file.left_out:
                yield ROWS_LEFT_OUT(file=file.name, which=file.left_out)

    def _typed_values(self) -> Iterator[Message]:
        case = self._case
        for condition in case.conditions:
            for status in condition.statuses:
                yield from self._status(condition, status)
            for test in condition.direct_tests:
                who = Named(id=test.embryo, name=case.name_of(test.embryo))
                if not condition.variant_of(test.parent):
                    yield VALUE_WITHOUT_VARIANT(condition=condition.short_name, who=who, parent=test.parent)
                elif test.embryo not in self._in_use:
                    yield TEST_WITHOUT_SAMPLE(condition=condition.short_name, who=who)

    def _status(self, condition: Condition, status: KnownStatus) -> Iterator[Message]:
        case = self._case
        names = {person.id: person.label for person in case.family.people}
        names |= {sample.id: sample.name for sample in case.samples}
        who = Named(id=status.subject, name=names.get(status.subject, "a removed sample"), relative=True)
        stated: dict[Parent, bool | None] = {"father": status.paternal, "mother": status.maternal}
        for parent, carries in stated.items():
            if carries and not condition.variant_of(parent):
                yield VALUE_WITHOUT_VARIANT(condition=condition.short_name, who=who, parent=parent)
        if not self._in_use.intersection(self._shown_by(status.subject)):
            yield STATUS_WITHOUT_SAMPLE(condition=condition.short_name, who=who)

    def _shown_by(self, subject: str) -> set[str]:
        """Whose samples show the haplotype that a status is about. Either grandparent shows the other's too."""
        case = self._case
        if role_of_person(case, subject) not in NAMED_ROLES:
            for parent in map(case.family.person, (case.father, case.mother)):
                if subject in (parent.father, parent.mother):
                    return {str(parent.father), str(parent.mother)}
        return {subject}


def _taken(case: Case, inputs: Value) -> set[str]:
    """The ids of the samples among an analysis's inputs. One that names only files takes all that is in them."""
    if named := {sample.id for sample in values_in(inputs, Sample)}:
        return named
    files = {file.id for file in values_in(inputs, DataFile)}
    return {sample.id for sample in case.samples if sample.file in files}
