"""What HLA matching tells the overview and the order of transfer. The match has no bearing on a verdict."""

from __future__ import annotations

from typing import Literal

from embryogui.case import Case, Disclosure, Message, Named, Phrase, disclosed, having
from embryogui.case.findings import Finding
from embryogui.report.blocks import Cell
from embryogui_plugins.hla import messages
from embryogui_plugins.hla.genes import MATCHING
from embryogui_plugins.hla.inputs import Inputs
from embryogui_plugins.hla.results import Comparison, Result

WORDING = {
    "hla_matched": Phrase(
        words="Tissue match",
        explanation="The embryo inherited the same tissue type (HLA) as your child who needs a transplant. That is "
        "checked again before any transplant.",
    ),
    "hla_in_doubt": Phrase(
        words="Tissue match, in doubt",
        explanation="It seems to match, but the laboratory has reason to question that.",
    ),
    "hla_half_matched": Phrase(
        words="Half a match", explanation="The tissue type matches from one parent, and not from the other."
    ),
    "hla_unmatched": Phrase(
        words="No match",
        explanation="The tissue type matches from neither parent. That is no fault in the embryo.",
    ),
    "hla_recombinant": Phrase(
        words="Partial match",
        explanation="From one parent, some of the tissue type's genes match and others do not. The transplant team "
        "can say whether that is enough.",
    ),
    "hla_under_half": Phrase(
        words="Less than half a match",
        explanation="Most of the tissue type differs. That is no fault in the embryo.",
    ),
    "hla_no_full_match": Phrase(
        words="Not a full match",
        explanation="A part of the tissue type differs. The test could not tell how much.",
    ),
}


def with_notes(comparison: Comparison, result: Result) -> Comparison:
    """With the whole family's stops and doubts among its own messages."""
    shared = (*having("stop", result.notes), *having("doubt", result.notes))
    return comparison.replace(messages=(*comparison.messages, *shared))


def match_cell(comparison: Comparison, disclosure: Disclosure) -> Cell:
    if not comparison.copies:
        stops = disclosed(having("stop", comparison.messages), disclosure)
        return Cell(
            text="No result", tone="caution", detail=stops[0].title if stops else "", meaning="no_result"
        )
    cell = _called(comparison)
    if comparison.match == "matched" and having("doubt", comparison.messages):
        return cell.replace(text="Matched, in doubt", tone="caution", meaning="hla_in_doubt")
    return cell


def _called(comparison: Comparison) -> Cell:
    states = comparison.states
    matching, unsure = states.count(True), states.count(None)
    count = f"{matching} to {matching + unsure} of 10" if unsure else f"{matching} of 10"
    match comparison.match:
        case "matched":
            dpb1 = {True: "DPB1 too", False: "DPB1 differs", None: "DPB1 not known"}[comparison.dpb1]
            return Cell(text="Matched", tone="good", detail=f"{count}; {dpb1}", meaning="hla_matched")
        case "half_matched":
            parent = next(parent for parent, copy in comparison.copies.items() if copy.genes[0])
            return Cell(
                text="Half matched", detail=f"{count}: the {parent}'s side", meaning="hla_half_matched"
            )
        case "unmatched":
            return Cell(text="Unmatched", detail=count, meaning="hla_unmatched")
        case "recombinant":
            meaning = "hla_under_half" if matching + unsure < MATCHING else "hla_recombinant"
            return Cell(text="Recombinant", tone="info", detail=count, meaning=meaning)
    if False in states:
        return Cell(text="Not a full match", detail=count, meaning="hla_no_full_match")
    return Cell(
        text="Inconclusive", tone="caution", detail="A match is not ruled out", meaning="inconclusive"
    )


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
    """The reviewer confirms what would elsewhere be a doubt of the match.

    A sample that failed only here is a doubt of the embryo: PGT-A alone cannot see that a tube is another couple's.
    """
    said = (*comparison.messages, *result.notes)
    asked: list[Message] = having("confirmation", said)
    asked += [each.replace(consequence="confirmation") for each in having("doubt", said)]
    own = {tube.id for tube in inputs.tubes if tube.subject == comparison.subject}
    # Every check of a tube has this class. What aneuploidy testing found is in the verdict already.
    failed = any("parentage" in stop.consent for stop in having("stop", comparison.messages))
    if failed and own.isdisjoint(inputs.distrusted):
        embryo = Named(id=comparison.subject, name=inputs.names[comparison.subject])
        asked.append(messages.SAMPLE_FAILED(embryo=embryo))
    return HlaFinding(
        subject=comparison.subject,
        indication=inputs.indication,
        comparison=with_notes(comparison, result),
        messages=tuple(asked),
    )
