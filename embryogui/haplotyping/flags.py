"""Tubes' assessments as messages."""

from __future__ import annotations

from collections.abc import Iterator

from embryogui.case import PARENTS, Message, Tube
from embryogui.haplotyping import messages
from embryogui.haplotyping.region import FittedRegion
from embryogui.haplotyping.survey import Survey
from embryogui.inheritance import Assessment


def flag_of(assessment: Assessment, tube: Tube) -> Message | None:
    best, named = assessment.best, tube.named
    parent = str(best.parent)
    match assessment.trouble:
        case None:
            return None
        case "failed_amplification":
            return messages.FAILED_AMPLIFICATION(tube=named, call_rate=assessment.quality.call_rate)
        case "not_this_family" if best.parent:
            return messages.NOT_THEIR_CHILD(tube=named, parent=parent)
        case "not_this_family":
            return messages.UNRELATED(tube=named)
        case "maternal_contamination":
            kind = messages.CONTAMINATED_BY_SEVERAL if best.composition.foreign else messages.CONTAMINATED
            return kind(tube=named, share=round(best.composition.contamination, 1))
        case "paternal_contamination":
            return messages.CONTAMINATED_BY_FATHER(tube=named, share=round(best.composition.paternal, 1))
        case "foreign_contamination":
            return messages.CONTAMINATED_BY_STRANGER(tube=named)
        case "trisomy":
            kind = messages.TRISOMY_DOUBLED if best.doubled else messages.TRISOMY
            return kind(tube=named, parent=parent)
        case "monosomy":
            return messages.MONOSOMY(tube=named, parent=parent)
        case "uniparental_disomy":
            return messages.UNIPARENTAL(tube=named, parent=parent)
        case "not_haploid":
            return messages.NOT_HAPLOID(tube=named)
        case "strs_disagree":
            return messages.STRS_DISAGREE(tube=named)
        case "sex_mismatch":
            return messages.SEX_MISMATCH(tube=named)


def traces_in(assessment: Assessment, tube: Tube) -> Message | None:
    shares = assessment.best.composition.mixture
    # Array calls cannot tell a trace from noise.
    if assessment.trouble or not assessment.quality.depth or not any(shares):
        return None
    whose = ("the mother's", "a stranger's", "the father's")[shares.index(max(shares))]
    return messages.TRACES(tube=tube.named, whose=whose)


def parents_flags(region: FittedRegion, survey: Survey) -> Iterator[Message]:
    if survey.parents_exchanged:
        yield messages.PARENTS_EXCHANGED()
    for tube, assessment in zip(region.tubes, region.assessments, strict=True):
        if tube.role in PARENTS and assessment.trouble == "failed_amplification":
            yield messages.PARENT_FAILED(parent=tube.role)
        elif tube.role in PARENTS and assessment.trouble:
            yield messages.PARENT_MISMATCH(parent=tube.role)
