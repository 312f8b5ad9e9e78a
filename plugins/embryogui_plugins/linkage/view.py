"""One condition's result as one output may show it. Every table, figure and export decides by this."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from embryogui.case import PARENTS, WITHHELD, Condition, Disclosure, Message, Tube, disclosed, having
from embryogui.case.findings import no_result_cell, not_affected
from embryogui.report.blocks import Cell
from embryogui_plugins.linkage.findings import finding_of
from embryogui_plugins.linkage.inputs import Inputs
from embryogui_plugins.linkage.messages import IN_DOUBT
from embryogui_plugins.linkage.results import ConditionResult, EmbryoCall, Result


@dataclass(frozen=True)
class View:
    inputs: Inputs
    whole: Result
    result: ConditionResult
    disclosure: Disclosure

    @cached_property
    def condition(self) -> Condition:
        stated = next(each for each in self.inputs.conditions if each.id == self.result.condition)
        return stated.replace(variants=self.result.variants) if self.result.variants else stated

    @cached_property
    def names(self) -> dict[str, str]:
        return self.inputs.names

    def text(self, message: Message) -> str:
        return message.text(self.disclosure, self.names)

    @property
    def hides_carriers(self) -> bool:
        return self.condition.inheritance in ("AR", "XLR") and not self.disclosure.carrier_status

    @property
    def hides_sex(self) -> bool:
        return self.result.x_chromosome and not self.disclosure.shows_sex(medical=self.condition.x_linked)

    def _has_hidden_stop(self, messages: Iterable[Message]) -> bool:
        return any(not self.disclosure.allows(*stop.consent) for stop in having("stop", messages))

    def is_masked(self, embryo: EmbryoCall) -> bool:
        """Whether it has no result for a reason that may not be shown. All such embryos must look alike."""
        return embryo.status == "inconclusive" and self._has_hidden_stop(embryo.messages)

    @cached_property
    def is_void(self) -> bool:
        """Whether the whole family is masked. A wrong parent must then look like a run that failed."""
        embryos = self.result.embryos
        return self._has_hidden_stop(self.result.notes) or (
            bool(embryos) and all(map(self.is_masked, embryos))
        )

    @property
    def shows_evidence(self) -> bool:
        """Probabilities, tracks, reads and quality figures each tell carriers from the rest, and on X the sex."""
        return not (self.is_void or self.hides_carriers or self.hides_sex)

    def status_cell(self, embryo: EmbryoCall) -> Cell:
        """As the overview words it. The embryo's risks of all the conditions count together."""
        own = finding_of(self.condition, self.result, embryo, self.inputs)
        if own.withheld and own.unresolved:
            # The remarks beside it give the reason, where it may be given.
            return no_result_cell()
        findings = [own]
        conditions = {condition.id: condition for condition in self.inputs.conditions}
        for found in self.whole.conditions:
            calls = [
                call for call in found.embryos if call.embryo == embryo.embryo and found is not self.result
            ]
            findings += [finding_of(conditions[found.condition], found, call, self.inputs) for call in calls]
        return own.cell_among(findings, self.condition, self.disclosure)

    def sex_of(self, embryo: EmbryoCall) -> str:
        # A healthy male is known not to be a carrier.
        hidden = self.hides_sex or (self.hides_carriers and not self.disclosure.sex)
        if hidden or embryo.sex == "unknown" or self.is_masked(embryo):
            return ""
        return embryo.sex.capitalize()

    def messages_of(self, embryo: EmbryoCall) -> list[Message]:
        if self.is_void:
            return [WITHHELD()]
        messages = list(embryo.messages)
        if self.is_masked(embryo):
            return disclosed(having("stop", messages), self.disclosure)
        if embryo.status != "inconclusive":
            # Its result stands, so there is no withheld call for a stop to explain.
            messages = [each for each in messages if self.disclosure.allows(*each.consent)]
        doubts = having("doubt", [*embryo.messages, *self.result.notes])
        hidden = not all(self.disclosure.allows(*doubt.consent) for doubt in doubts)
        if hidden and self.disclosure.unreviewed and not_affected(embryo.status):
            messages.append(IN_DOUBT())
        if not self.shows_evidence:
            stops = having("stop", messages) if embryo.status == "inconclusive" else []
            messages = [*stops, *having("doubt", messages)]
        return disclosed(messages, self.disclosure)

    @cached_property
    def family_messages(self) -> list[Message]:
        if self.is_void:
            stops = [WITHHELD(), *having("stop", self.result.notes)]
            return disclosed(stops, self.disclosure)
        return disclosed(self.result.notes, self.disclosure)

    def may_name(self, tube: Tube) -> bool:
        return self.disclosure.relatives or not tube.of_relative

    @cached_property
    def masked_tubes(self) -> set[str]:
        """Those whose figures or genotypes would tell what is wrong with them."""
        masked = {embryo.embryo for embryo in self.result.embryos if self.is_masked(embryo)}
        failed = {check.tube for check in self.result.samples if check.flag} | self.result.unused.keys()
        return {
            tube.id
            for tube in self.inputs.tubes
            if tube.subject in masked or (tube.id in failed and not self.disclosure.parentage)
        }

    @cached_property
    def tubes(self) -> list[Tube]:
        """Those whose genotypes may be shown."""
        return [
            tube
            for tube in self.inputs.tubes
            if tube.id in self.result.evidence.tubes
            and tube.id not in self.masked_tubes
            and self.may_name(tube)
            and self.disclosure.covers(tube.subject)
            if self.shows_evidence or tube.role in PARENTS
        ]


def views_of(inputs: Inputs, result: Result, disclosure: Disclosure) -> list[View]:
    """With the embryos that the disclosure covers."""

    def covered(calls: Iterable[EmbryoCall]) -> list[EmbryoCall]:
        return [call for call in calls if disclosure.covers(call.embryo)]

    conditions = []
    for found in result.conditions:
        comparisons = [each.replace(embryos=covered(each.embryos)) for each in found.comparisons]
        conditions.append(found.replace(embryos=covered(found.embryos), comparisons=comparisons))
    whole = result.replace(conditions=conditions)
    return [View(inputs, whole, each, disclosure) for each in whole.conditions]
