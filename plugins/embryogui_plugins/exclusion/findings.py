"""What exclusion testing tells the overview and the verdict."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from embryogui.case import Case, Disclosure, Ground, Phrase, PolicyLine, risk_words
from embryogui.case.findings import Finding
from embryogui.report.blocks import Cell
from embryogui_plugins.exclusion.results import status_of

# It has one choice, and is a line so that the printed policy states it.
NOT_EXCLUDED = PolicyLine("not_excluded", "Not excluded", ("not_suitable",))
WORDING = {
    "excluded": Phrase(
        words="Risk excluded",
        explanation="The embryo does not have the copy of the gene from the grandparent who has the condition.",
    ),
    "not_excluded": Phrase(
        words="Risk not excluded",
        explanation="The embryo has that grandparent's copy, and so the same chance of the condition as the parent "
        "at risk. The test does not tell whether either has the gene change.",
    ),
}


def status_cell(risk: float | None) -> Cell:
    status = status_of(risk)
    if risk is None:
        return Cell(text="No result", tone="caution", meaning="no_result")
    if status == "not_excluded":
        return Cell(text="Not excluded", tone="bad", meaning="not_excluded")
    chance = f"Chance of that haplotype: {risk_words(risk)}"
    if status == "excluded":
        return Cell(text="Excluded", tone="good", detail=chance, meaning="excluded")
    return Cell(text="Inconclusive", tone="caution", detail=chance, meaning="inconclusive")


class ExclusionFinding(Finding):
    title = "Exclusion"

    kind: Literal["exclusion"] = "exclusion"
    risk: float | None
    tubes: tuple[str, ...] = ()

    @property
    def called_from(self) -> tuple[str, ...]:
        return self.tubes

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        return status_cell(self.risk)

    def grounds(self, case: Case) -> Sequence[Ground]:
        status = status_of(self.risk)
        if status == "not_excluded":
            return [Ground(NOT_EXCLUDED, "Not excluded")]
        if status == "inconclusive":
            return [Ground("retest", f"Exclusion: {status_cell(self.risk).text.lower()}")]
        return []
