"""A run's controls, and whether a result is the one that was expected."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Mapping
from typing import Any

from embryogui.analysis.runs import CONTROLS, Run, RunAnalysis
from embryogui.case.findings import CopyNumberEvent, PloidyFinding
from embryogui.case.messages import Message, MessageKind

# Of the run's median reads. A tube with no cells that gives more holds DNA from somewhere.
NEGATIVE_CONTROL_SHARE = 0.1
# Of the longer of two segments. A laboratory knows a control's breakpoints only to a band.
_SAME_SEGMENT = 0.5

NEGATIVE_CONTROL = MessageKind(
    "negative_control",
    "Negative control has reads",
    "The run's negative control “{control}” has {reads:,} reads, over a tenth of its median of {median:,}. "
    "Any sample of the run may be contaminated, or in the wrong place.",
    "doubt",
    shared=True,
)
POSITIVE_CONTROL = MessageKind(
    "positive_control",
    "Positive control missed",
    "The run's positive control “{control}” should give “{expected}”, but gave “{found}”. "
    "The run may miss changes, or its samples may be in the wrong places.",
    "doubt",
    shared=True,
)
SAME_READS = MessageKind(
    "same_reads",
    "Same data as another run",
    "The run's samples have just as many reads as those of the run {run}. It seems to be that run's file, saved anew.",
    "doubt",
    shared=True,
)


def median_reads(run: Run, analysis: RunAnalysis[Any, Any], calls: Mapping[int, Any]) -> int:
    """Of the cases' samples."""
    others = (*CONTROLS, "unused")
    reads = [analysis.reads(call) for number, call in calls.items() if run.samples[number].role not in others]
    return round(statistics.median(reads or [0]))


def control_doubts(
    run: Run, analysis: RunAnalysis[Any, Any], calls: Mapping[int, Any], median: int
) -> Iterator[Message]:
    for number, sample in enumerate(run.samples):
        if sample.role == "negative_control":
            reads = analysis.reads(calls[number])
            if reads > NEGATIVE_CONTROL_SHARE * median:
                yield NEGATIVE_CONTROL(control=sample.name, reads=reads, median=median)
        elif sample.role == "positive_control":
            expected = analysis.read_result(sample.expected, run.build)
            found = analysis.finding(calls[number], run.build)
            if not agrees(expected, found):
                words = result_words(found, expected)
                yield POSITIVE_CONTROL(control=sample.name, expected=sample.expected, found=words)


def result_words(finding: PloidyFinding, expected: PloidyFinding | None = None) -> str:
    """They name no normal sex, but say where it is not the one ``expected``."""
    words = finding.status.replace("_", " ").capitalize()
    if finding.status != "no_result" and (finding.events or finding.sets != 2):
        words = finding.description
    return f"{words}, of the other sex" if expected and _sexes_differ(expected, finding) else words


def _sexes_differ(one: PloidyFinding, other: PloidyFinding) -> bool:
    return {one.sex, other.sex} == {"male", "female"}


def agrees(expected: PloidyFinding, found: PloidyFinding) -> bool:
    """In status, sets and sex, and in each change. What is not expected, such as a sex, is not compared."""
    if (expected.status, expected.sets) != (found.status, found.sets) or _sexes_differ(expected, found):
        return False
    if not expected.events:
        return True
    male = found.sex == "male"
    all_found = all(any(_same(one, other, male) for other in found.events) for one in expected.events)
    no_more = all(any(_same(one, other, male) for one in expected.events) for other in found.events)
    return all_found and no_more


def _same(one: CopyNumberEvent, other: CopyNumberEvent, male: bool) -> bool:
    if (one.chrom, one.uniparental) != (other.chrom, other.uniparental):
        return False
    if one.mosaic_level is None or other.mosaic_level is None:
        alike = one.mosaic_level == other.mosaic_level and round(one.copy_number) == round(other.copy_number)
    else:
        normal = 1 if male and one.chrom in ("X", "Y") else 2
        alike = (one.copy_number > normal) == (other.copy_number > normal)
    if one.whole_chromosome or other.whole_chromosome:
        return alike and one.whole_chromosome == other.whole_chromosome
    common = min(one.end, other.end) - max(one.start, other.start)
    return alike and common >= _SAME_SEGMENT * max(one.end - one.start, other.end - other.start)
