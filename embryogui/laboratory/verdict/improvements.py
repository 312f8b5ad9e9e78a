"""People's decisions that make a verdict better. Each needs the agreement of both who sign the report."""

from __future__ import annotations

import hashlib
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from embryogui.case.answers import Answer, Departure, Overruling
from embryogui.case.embryos import Embryo
from embryogui.case.grounds import Verdict, severity


@dataclass(frozen=True)
class Improvement:
    """``id`` stands for what was decided, whoever words it again. ``words`` are for the laboratory alone."""

    id: str
    words: str


@dataclass(frozen=True)
class Agreed:
    """What a case's reports have been signed for: the ids of ``improvements``, and each embryo's latest verdict.

    That is None in a report of format 1, which kept no verdicts.
    """

    improvements: Container[str]
    verdicts: Mapping[str, Verdict | None]

    def covers(self, embryo: Embryo, verdict: Verdict, improvements: Sequence[Improvement]) -> bool:
        """An agreement for one embryo is none for another, and no report is bettered without a signature."""
        if embryo.id not in self.verdicts:
            return not improvements
        issued = self.verdicts[embryo.id]
        bettered = (
            issued is not None
            and verdict in ("suitable", "counselling")
            and severity(verdict) < severity(issued)
        )
        return not bettered and all(each.id in self.improvements for each in improvements)


def by_overruling(overruling: Overruling, new_call: str) -> Improvement:
    words = f"{overruling.by} overruled “{overruling.original}” as “{new_call}”: {overruling.reason}"
    return Improvement(
        _identity(overruling.id, overruling.call, overruling.original, overruling.basis), words
    )


def by_dismissing(answer: Answer) -> Improvement:
    return Improvement(answer.id, f"{answer.by} overruled the doubt “{answer.name}”: {answer.reason}")


def by_departing(departure: Departure, analysis_title: str) -> Improvement:
    words = f"{departure.by} departed from the laboratory's limits for {analysis_title}: {departure.reason}"
    return Improvement(_identity(analysis_title, sorted(departure.limits.items())), words)


def by_choosing_a_biopsy(embryo: Embryo) -> Improvement:
    """The upgrade to format 2 makes the same id, for a choice that was signed before."""
    identity = f"{embryo.accepted_biopsy} of {len(embryo.biopsies)}"
    return Improvement(identity, f"One biopsy was chosen: {embryo.resolution}")


def _identity(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
