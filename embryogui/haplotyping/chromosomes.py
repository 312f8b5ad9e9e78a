"""What aneuploidy testing found on a tested chromosome."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case import Sex
from embryogui.case.findings import CopyNumberEvent, PloidyFinding
from embryogui.values import Value


class Chromosomes(Value):
    """What aneuploidy testing found that bears on the tested chromosomes. The defaults stand for nothing."""

    sets: int = 2
    events: tuple[CopyNumberEvent, ...] = ()
    sexes: tuple[Sex, ...] = ()
    sex_chromosomes_abnormal: bool = False


def chromosomes_of(findings: Sequence[PloidyFinding], tested: set[str]) -> Chromosomes:
    """Whatever any of them found counts, as none can cancel another."""
    on_x = findings if "X" in tested else []
    sexes = {each.sex for each in on_x if each.status != "no_result" and not each.stopped}
    return Chromosomes(
        sets=next((each.sets for each in findings if each.sets != 2), 2),
        events=tuple(event for each in findings for event in each.events if event.chrom in tested),
        sexes=tuple(sorted(sexes - {"unknown"})),
        sex_chromosomes_abnormal=any(each.sex_chromosomes_abnormal for each in on_x),
    )
