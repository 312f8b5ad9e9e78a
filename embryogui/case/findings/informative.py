"""Findings that are shown and give no grounds: predictions, scores and notes."""

from __future__ import annotations

from typing import Literal

from embryogui.case.absolute_risk import AbsoluteRisk
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings.base import Finding
from embryogui.report.blocks import Cell


class EuploidChanceFinding(Finding):
    title = "Chance of being euploid"
    consent = "ploidy"

    kind: Literal["euploid_chance"] = "euploid_chance"
    probability: float
    interval: tuple[float, float] | None = None

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        spread = "{:.0%} to {:.0%}; ".format(*self.interval) if self.interval else ""
        return Cell(text=f"{self.probability:.0%}", detail=f"{spread}not a test")


class ScoreFinding(Finding):
    """A person's or an embryo's polygenic score, in standard deviations of its reference population.

    ``per_sd`` is the score's odds ratio there, and ``own_ancestry`` says that this is the family's stated one.
    """

    kind: Literal["score"] = "score"
    score: str
    trait: str
    z: float | None = None
    z_sd: float = 0.0
    percentile: float | None = None
    withheld: str = ""
    per_sd: float | None = None
    own_ancestry: bool = False
    risk: AbsoluteRisk = AbsoluteRisk()

    @property
    def heading(self) -> str:
        return f"{self.trait or self.score} score"

    @property
    def test(self) -> str:
        return f"{self.kind}:{self.score}"

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        if self.percentile is None:
            return Cell(text="No score", tone="muted")
        rank = f"Percentile {min(max(self.percentile, 1), 99):.0f}"
        risk = self.risk.disclosed(disclosure)
        if risk.total is None:
            return Cell(text=rank, detail="Its risk is not estimated" if risk.reason else "")
        return Cell(text=f"Risk {risk.words}", detail=rank)


class NoteFinding(Finding):
    """Anything else: the overview shows ``text`` in a column headed ``label``."""

    kind: Literal["note"] = "note"
    label: str
    text: str

    @property
    def heading(self) -> str:
        return self.label

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        return Cell(text=self.text)
