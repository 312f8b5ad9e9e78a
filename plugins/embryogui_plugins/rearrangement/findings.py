"""What PGT-SR tells the overview and the verdict."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, Self

from embryogui.case import Case, Disclosure, Ground, Phrase, PolicyLine
from embryogui.case.findings import Finding
from embryogui.report.blocks import Cell
from embryogui_plugins.rearrangement import messages
from embryogui_plugins.rearrangement.inputs import Inputs
from embryogui_plugins.rearrangement.messages import CARRIER_STATUS
from embryogui_plugins.rearrangement.results import BALANCED, Result, Status, worst_status

# No laboratory can change this. It is a line so that the printed policy states it.
UNBALANCED = PolicyLine("unbalanced", "Unbalanced", ("not_suitable",))
CARRIERS = PolicyLine(
    "rearrangement_carriers",
    "Carrier of a balanced rearrangement",
    ("suitable", "counselling", "not_suitable"),
    CARRIER_STATUS,
)
X_CARRIERS = PolicyLine(
    "x_rearrangement_carriers",
    "May carry an X-autosome translocation",
    ("counselling", "not_suitable"),
    CARRIER_STATUS,
)
DISOMY_UNTESTED = PolicyLine(
    "disomy_untested",
    "Uniparental disomy not tested, in a Robertsonian translocation of 14 or 15",
    ("counselling", "retest", "suitable"),
)

_CELLS: dict[Status, Cell] = {
    "unbalanced": Cell(text="Unbalanced", tone="bad", meaning="unbalanced"),
    # Such a call always has a stop, and the overview has one word for every stopped call.
    "inconclusive": Cell(text="No result", tone="caution", meaning="no_result"),
    "carrier": Cell(text="Balanced: carrier", tone="info", meaning="balanced_carrier"),
    "balanced": Cell(text="Balanced", tone="good", detail="Normal or carrier", meaning="balanced"),
    "normal": Cell(text="Balanced: normal", tone="good", meaning="balanced_normal"),
}

WORDING = {
    "unbalanced": Phrase(
        words="Unbalanced",
        explanation="The embryo has too much or too little of the rearranged chromosomes. That mostly ends in no "
        "pregnancy or a miscarriage, and can lead to a child with a serious condition.",
    ),
    "balanced": Phrase(
        words="Balanced",
        explanation="The embryo has the usual amount of the rearranged chromosomes. It may or may not carry the "
        "rearrangement, as its parent does.",
    ),
    "balanced_carrier": Phrase(
        words="Balanced, carrier",
        explanation="The embryo carries the rearrangement as its parent does, with nothing extra or missing.",
    ),
    "balanced_normal": Phrase(
        words="Balanced, not a carrier",
        explanation="The embryo did not inherit the rearrangement, and has nothing of it extra or missing.",
    ),
    f"counselling_{CARRIERS.name}": Phrase(
        explanation="A child who carries the rearrangement could have miscarriages or trouble conceiving as an adult."
    ),
    f"counselling_{X_CARRIERS.name}": Phrase(
        explanation="The rearrangement involves the X chromosome. A child who carries it could be affected in ways "
        "that the parent is not."
    ),
    f"counselling_{DISOMY_UNTESTED.name}": Phrase(
        explanation="With this rearrangement, both copies of a chromosome can rarely come from one parent, which "
        "causes a serious condition. That was not tested; a test in pregnancy can show it."
    ),
}


def status_cell(status: Status, disclosure: Disclosure) -> Cell:
    """Without consent, a carrier and a normal embryo have the same words and the same colour."""
    hidden = status in BALANCED and not disclosure.allows(CARRIER_STATUS)
    return _CELLS["balanced" if hidden else status]


class RearrangementFinding(Finding):
    """An embryo's result for one parent's karyotype: the worst, where that has several rearrangements."""

    title = "PGT-SR"

    kind: Literal["rearrangement"] = "rearrangement"
    status: Status
    x_autosome: bool = False
    disomy_untested: tuple[str, ...] = ()

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        return status_cell(self.status, disclosure)

    def grounds(self, case: Case) -> Sequence[Ground]:
        if self.status == "unbalanced":
            return [Ground("not_suitable", "Unbalanced rearrangement")]
        if self.status == "inconclusive":
            return [Ground("retest", "Rearrangement: no result")]
        grounds = self._as_a_carrier(case.consent.allows(CARRIER_STATUS))
        if self.disomy_untested:
            chromosomes = " and ".join(self.disomy_untested)
            grounds.append(Ground(DISOMY_UNTESTED, f"Not tested for uniparental disomy of {chromosomes}"))
        return grounds

    def other_calls(self, case: Case) -> Mapping[str, str]:
        return {status: cell.text for status, cell in _CELLS.items()}

    def overruled(self, call: str, description: str) -> Self:
        return self.replace(status=call)

    def _as_a_carrier(self, consented: bool) -> list[Ground]:
        if not consented:
            # A verdict that followed carrier status would tell it, so all balanced embryos get the same one.
            counselling = Ground("counselling", "May carry an X-autosome translocation", name=X_CARRIERS.name)
            return [counselling] if self.x_autosome else []
        policies = [CARRIERS, X_CARRIERS] if self.x_autosome else [CARRIERS]
        if self.status == "carrier":
            return [Ground(policy, "Carrier of the rearrangement", CARRIER_STATUS) for policy in policies]
        if self.status == "balanced":
            # Where carriers are not suitable, another test may still show that this embryo is none.
            reason = "May carry the rearrangement"
            return [Ground(policy, reason, CARRIER_STATUS, at_worst="retest") for policy in policies]
        return []


class MissingKaryotypeFinding(Finding):
    title = "PGT-SR"

    kind: Literal["missing_karyotype"] = "missing_karyotype"

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        return Cell(text="Karyotype not given", tone="caution")


def findings_of(inputs: Inputs, result: Result) -> Iterator[Finding]:
    for embryo in inputs.lacking_karyotype:
        yield MissingKaryotypeFinding(subject=embryo, messages=(messages.KARYOTYPE_MISSING(),))
    for karyotype in inputs.karyotypes:
        studies = [study for study in result.studies if study.indication == karyotype.id]
        translocations = [study for study in studies if study.rearrangement.kind == "reciprocal"]
        for calls in zip(*(study.calls for study in studies), strict=True):
            yield RearrangementFinding(
                subject=calls[0].embryo,
                indication=karyotype.id,
                status=worst_status(calls),
                x_autosome=any("X" in study.chromosomes for study in translocations),
                disomy_untested=tuple(chrom for call in calls for chrom in call.disomy_untested),
                messages=tuple(message for each in (*calls, *studies) for message in each.messages),
            )
