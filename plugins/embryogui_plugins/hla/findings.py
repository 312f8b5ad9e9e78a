"""What HLA matching tells the overview and the order of transfer. It gives no grounds, stops or doubts."""

from __future__ import annotations

from typing import Literal

from embryogui.case import Case, Disclosure, Message, Named, disclosed, having
from embryogui.case.findings import Finding
from embryogui.report.blocks import Cell
from embryogui_plugins.hla import messages
from embryogui_plugins.hla.genes import MATCHING
from embryogui_plugins.hla.inputs import Inputs
from embryogui_plugins.hla.results import Comparison, Result


def with_notes(comparison: Comparison, result: Result) -> Comparison:
    """With what stops the whole family among its own messages."""
    return comparison.replace(messages=(*comparison.messages, *having("stop", result.notes)))


def match_cell(comparison: Comparison, disclosure: Disclosure) -> Cell:
    if not comparison.copies:
        stops = disclosed(having("stop", comparison.messages), disclosure)
        return Cell(text="No result", tone="caution", detail=stops[0].title if stops else "")
    cell = _called(comparison)
    if comparison.match == "matched" and having("doubt", comparison.messages):
        return cell.replace(text="Matched, in doubt", tone="caution")
    return cell


def _called(comparison: Comparison) -> Cell:
    states = comparison.states
    matching, unsure = states.count(True), states.count(None)
    count = f"{matching} to {matching + unsure} of 10" if unsure else f"{matching} of 10"
    match comparison.match:
        case "matched":
            dpb1 = {True: "DPB1 too", False: "DPB1 differs", None: "DPB1 not known"}[comparison.dpb1]
            return Cell(text="Matched", tone="good", detail=f"{count}; {dpb1}")
        case "half_matched":
            parent = next(parent for parent, copy in comparison.copies.items() if copy.genes[0])
            return Cell(text="Half matched", detail=f"{count}: the {parent}'s side")
        case "unmatched":
            return Cell(text="Unmatched", detail=count)
        case "recombinant":
            return Cell(text="Recombinant", tone="info", detail=count)
    if False in states:
        return Cell(text="Not a full match", detail=count)
    return Cell(text="Inconclusive", tone="caution", detail="A match is not ruled out")


class HlaFinding(Finding):
    title = "HLA match"
    ordering = (
        "HLA-matched first (with DPB1 before without), then those that match at 9 of 10 or may match in full, and "
        "those with no HLA result last"
    )

    kind: Literal["hla"] = "hla"
    comparison: Comparison

    @property
    def called_from(self) -> tuple[str, ...]:
        return self.comparison.tubes

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        return match_cell(self.comparison, disclosure)

    @property
    def preference(self) -> int:
        comparison = self.comparison
        if not comparison.copies:
            # Its sample failed, so its other results are the least to be trusted.
            return -1
        if comparison.match == "matched" and not having("doubt", comparison.messages):
            return 3 if comparison.dpb1 else 2
        states = comparison.states
        may_match = False not in states
        return int(may_match or states.count(True) == 2 * MATCHING - 1)


def finding_of(comparison: Comparison, inputs: Inputs, result: Result) -> HlaFinding:
    """The reviewer confirms what would elsewhere be a doubt, and is told of a sample that failed only here."""
    said = (*comparison.messages, *result.notes)
    to_confirm: list[Message] = having("confirmation", said)
    to_confirm += [each.replace(consequence="confirmation") for each in having("doubt", said)]
    own = {tube.id for tube in inputs.tubes if tube.subject == comparison.subject}
    # Every check of a tube has this class. What aneuploidy testing found is in the verdict already.
    failed = any("parentage" in stop.consent for stop in having("stop", comparison.messages))
    if failed and own.isdisjoint(inputs.distrusted):
        embryo = Named(id=comparison.subject, name=inputs.names[comparison.subject])
        to_confirm.append(messages.SAMPLE_FAILED(embryo=embryo))
    return HlaFinding(
        subject=comparison.subject,
        indication=inputs.indication,
        comparison=with_notes(comparison, result),
        messages=tuple(to_confirm),
    )
