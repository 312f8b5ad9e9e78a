"""PGT-M results, and the words for them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Self

from pydantic import Field

from embryogui.case.case import Case
from embryogui.case.conditions import Condition, Parent
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings.base import Finding, no_result_cell
from embryogui.case.grounds import CARRIERS, X_LINKED_CARRIERS, Ground
from embryogui.case.messages import WITHHELD
from embryogui.case.people import Sex
from embryogui.case.risks import PROBABLY_AFFECTED, SURELY_AFFECTED, one_in, risk_words
from embryogui.report.blocks import Cell, Tone

CarrierStatus = Literal["unaffected", "carrier", "not_affected", "affected", "inconclusive"]

_CARRIER_TONES: dict[CarrierStatus, Tone] = {
    "unaffected": "good",
    "carrier": "info",
    "not_affected": "info",
    "affected": "bad",
    "inconclusive": "caution",
}


class CarrierFinding(Finding):
    """An embryo's PGT-M result for one condition.

    ``paternal`` and ``maternal`` are the chances of carrying that parent's variant: None where the parent
    has none or the call is withheld. ``withheld`` is the reason for giving no call, in words for the
    laboratory alone, as it may speak of parentage. ``sample_failed`` says that the sample itself is unsound.
    ``failed_tubes`` are the ids of its tubes that failed a check or were excluded, even if another gave the call,
    and ``sound_tubes`` of those that passed. ``risk`` is the chance that the embryo is affected, and ``would_help``
    names what could settle an unresolved call.
    """

    title = "PGT-M"

    kind: Literal["carrier"] = "carrier"
    condition: str
    status: CarrierStatus
    paternal: float | None = None
    maternal: float | None = None
    risk: float | None = Field(default=None, ge=0, le=1)
    would_help: str = ""
    sex: Sex = "unknown"
    flags: tuple[str, ...] = ()
    withheld: str = ""
    sample_failed: bool = False
    failed_tubes: tuple[str, ...] = ()
    sound_tubes: tuple[str, ...] = ()

    @property
    def test(self) -> str:
        return self.condition

    @property
    def called_from(self) -> tuple[str, ...]:
        return self.sound_tubes

    @property
    def unresolved(self) -> bool:
        """Inconclusive, or affected with less certainty than discarding an embryo needs."""
        unsure = self.status == "affected" and self.risk is not None and self.risk < SURELY_AFFECTED
        return unsure or self.status == "inconclusive"

    @property
    def probably_affected(self) -> bool:
        return self.unresolved and not self.withheld and (self.risk or 0) >= PROBABLY_AFFECTED

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        return self.cell_among([self], case.condition(self.condition), disclosure)

    def cell_among(self, findings: Iterable[Finding], condition: Condition, disclosure: Disclosure) -> Cell:
        """``findings`` are all the embryo's, whose risks count together."""
        if self.withheld and self.unresolved:
            reason = self.withheld if disclosure.parentage else WITHHELD.title
            return no_result_cell(reason)
        if not self.unresolved:
            return status_cell(self.status, condition, disclosure)
        # The size of a risk tells whether the other parent's variant is there.
        risk = self.risk if disclosure.carrier_status else None
        lines = disclosure.risks
        if at_low_risk(findings, lines.limit):
            figure = f"under {one_in(lines.limit)}" if risk is None else one_in(risk)
            residual = f"Beside a residual risk of {one_in(lines.residual)}" if lines.residual else ""
            return Cell(text=f"Low risk: {figure}", tone="info", detail=residual, meaning="low_risk")
        details = ["" if risk is None else f"Risk {risk_words(risk)}", self.would_help]
        words = _probable_words(condition) if self.probably_affected else "Inconclusive"
        meaning = "probably_affected" if self.probably_affected else "inconclusive"
        return Cell(text=words, tone="caution", detail=". ".join(filter(None, details)), meaning=meaning)

    def grounds(self, case: Case) -> Sequence[Ground]:
        """Unless the embryo is ``at_low_risk``."""
        condition = case.condition(self.condition)
        name = condition.short_name
        if self.probably_affected:
            return [Ground("retest", f"{name}: {_probable_words(condition).lower()}")]
        if self.unresolved:
            words = "no result" if self.withheld or self.stopped else "inconclusive"
            return [Ground("retest", f"{name}: {words}")]
        if self.status == "affected":
            words = "affected" if condition.effect == "disease" else "variant present"
            return [Ground("not_suitable", f"{name}: {words}")]
        return [] if self.status == "unaffected" else self._as_a_carrier(case, self.status == "carrier")

    def low_risk_grounds(self, case: Case, limit: float) -> Sequence[Ground]:
        """For an unresolved call of an embryo that is ``at_low_risk``. It may still be a carrier."""
        condition = case.condition(self.condition)
        reason = f"{condition.short_name}: low risk, prenatal diagnosis advised"
        grounds = [Ground("counselling", reason, name="low_risk")]
        chances = [chance for chance in (self.paternal, self.maternal) if chance is not None]
        one_untested = condition.inheritance == "AR" and len(chances) < 2
        if condition.inheritance in ("AR", "XLR") and (one_untested or sum(chances) >= limit):
            grounds += self._as_a_carrier(case, max(chances, default=0) > PROBABLY_AFFECTED)
        return grounds

    def other_calls(self, case: Case) -> Mapping[str, str]:
        condition = case.condition(self.condition)
        statuses: list[CarrierStatus] = ["unaffected", "affected", "inconclusive"]
        if condition.inheritance in ("AR", "XLR"):
            statuses[1:1] = ["carrier", "not_affected"]
        return {status: status_words(status, condition) for status in statuses}

    def overruled(self, call: str, description: str) -> Self:
        return self.replace(status=call, paternal=None, maternal=None, risk=None, would_help="", withheld="")

    def _as_a_carrier(self, case: Case, known: bool) -> list[Ground]:
        # A verdict that followed carrier status would tell it to a couple who chose not to know.
        if not case.consent.carrier_status:
            return []
        condition = case.condition(self.condition)
        name, policy = condition.short_name, X_LINKED_CARRIERS if condition.chrom == "X" else CARRIERS
        if known:
            return [Ground(policy, f"{name}: carrier", "carrier_status")]
        # Where carriers are not suitable, another biopsy may still show that this embryo is none.
        return [Ground(policy, f"{name}: carrier status unknown", "carrier_status", at_worst="retest")]


def at_low_risk(findings: Iterable[Finding], limit: float) -> bool:
    """Whether one embryo's risks, summed over its conditions, are under the limit. An unknown risk is not."""
    risks: dict[str, float] = {}
    for finding in findings:
        if isinstance(finding, CarrierFinding):
            risk = finding.risk
            if finding.stopped or finding.withheld or finding.status == "affected":
                risk = 1.0
            elif risk is None:
                risk = 1.0 if finding.unresolved else 0.0
            risks[finding.condition] = max(risk, risks.get(finding.condition, 0.0))
    return sum(risks.values()) < limit


def _probable_words(condition: Condition) -> str:
    return "Probably affected" if condition.effect == "disease" else "Variant probably present"


class GenotypeFinding(Finding):
    """What a person's own reads show of one condition. It gives no grounds, and has no column in the overview.

    ``copies`` counts each parent's variant, where the reads leave no doubt: 2 means that they show no other
    allele, as on a man's X. Where both parents have the same variant, both entries count that one.
    """

    kind: Literal["genotype"] = "genotype"
    condition: str
    copies: dict[Parent, int]


_CARRIES_NO_DISEASE = ("unaffected", "carrier", "not_affected")


def not_affected(status: str) -> bool:
    return status in _CARRIES_NO_DISEASE


def status_words(status: CarrierStatus, condition: Condition, show_carriers: bool = True) -> str:
    """A PGT-M status as a report words it for this condition."""
    if not show_carriers and not_affected(status):
        return "Not affected"
    present = {
        "disease": "Affected",
        "cancer_risk": "Variant present: increased cancer risk",
        "risk": "Variant present: increased risk",
    }
    return {
        "unaffected": "Unaffected",
        "carrier": "Carrier: may have symptoms" if condition.x_linked else "Carrier",
        "not_affected": "Not affected; carrier status unknown",
        "affected": present[condition.effect],
        "inconclusive": "Inconclusive",
    }[status]


def status_cell(
    status: CarrierStatus, condition: Condition, disclosure: Disclosure, detail: str = ""
) -> Cell:
    """Where carrier status is not disclosed, the colour must not give it away either."""
    tone = "good" if not_affected(status) and not disclosure.carrier_status else _CARRIER_TONES[status]
    words = status_words(status, condition, disclosure.carrier_status)
    return Cell(text=words, tone=tone, detail=detail, meaning=_meaning(status, condition, disclosure))


def _meaning(status: CarrierStatus, condition: Condition, disclosure: Disclosure) -> str:
    if not_affected(status) and not disclosure.carrier_status:
        return "not_affected"
    if status == "not_affected":
        return "carrier_status_unknown"
    if status == "carrier" and condition.x_linked:
        return "x_linked_carrier"
    return "raised_risk" if status == "affected" and condition.effect != "disease" else status
