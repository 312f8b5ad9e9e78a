"""The small typed results that analyses publish for each other and for the case overview."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, SerializeAsAny

from embryogui.case.absolute_risk import AbsoluteRisk
from embryogui.case.case import Case
from embryogui.case.conditions import Condition, Parent
from embryogui.case.disclosure import Disclosure
from embryogui.case.grounds import CARRIERS, LONE_SEGMENTS, MOSAICS, X_LINKED_CARRIERS, Ground, MosaicKind
from embryogui.case.messages import WITHHELD, Message
from embryogui.case.people import Sex
from embryogui.case.risks import PROBABLY_AFFECTED, SURELY_AFFECTED, one_in, risk_words
from embryogui.report.blocks import Cell, Tone
from embryogui.values import Value

CarrierStatus = Literal["unaffected", "carrier", "not_affected", "affected", "inconclusive"]
PloidyStatus = Literal["euploid", "aneuploid", "mosaic", "no_result"]

PLOIDY_TEST = "ploidy"
# A mosaic is high from this share of cells, and complex from this many chromosomes: see ``MosaicKind``.
HIGH_MOSAIC_LEVEL = 0.5
COMPLEX_MOSAIC_CHROMOSOMES = 3

_CARRIER_TONES: dict[CarrierStatus, Tone] = {
    "unaffected": "good",
    "carrier": "info",
    "not_affected": "info",
    "affected": "bad",
    "inconclusive": "caution",
}
_PLOIDY_TONES: dict[PloidyStatus, Tone] = {
    "euploid": "good",
    "aneuploid": "bad",
    "mosaic": "caution",
    "no_result": "caution",
}


class Finding(Value):
    """What an analysis says of one embryo or person, the ``subject``. A plugin's own kind subclasses it.

    ``indication`` is the id of the one that it answers, if any. A stop among its ``messages`` withholds the call,
    and a doubt sends the embryo to review. ``title`` heads its column, which needs the ``consent`` of that class.
    """

    title: ClassVar[str] = ""
    consent: ClassVar[str] = ""
    # How its ``preference`` orders the embryos, for the printed policy: “HLA-matched first”. Empty where it does not.
    ordering: ClassVar[str] = ""

    kind: str
    subject: str
    indication: str = ""
    messages: tuple[Message, ...] = ()

    @property
    def heading(self) -> str:
        return self.title or self.kind

    @property
    def test(self) -> str:
        """Findings of the same test share a column, whichever plugin made them."""
        return self.indication or f"{self.kind}:{self.heading}"

    @property
    def stopped(self) -> bool:
        return any(message.consequence == "stop" for message in self.messages)

    @property
    def called_from(self) -> tuple[str, ...]:
        """The ids of the tubes that gave the call, where that is known."""
        return ()

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        raise NotImplementedError

    def grounds(self, case: Case) -> Sequence[Ground]:
        """Its reasons for or against a transfer. The worst ground of all findings decides."""
        return ()

    @property
    def preference(self) -> int:
        """With an ``ordering``, embryos with more are transferred first. One with no such finding has 0."""
        return 0

    def other_calls(self, case: Case) -> Mapping[str, str]:
        """The words for each call that a person may put in this one's place, by name. None, by default."""
        return {}

    def overruled(self, call: str, description: str) -> Self:
        """This finding with one of its ``other_calls``, and without whatever only the program's own call had."""
        raise NotImplementedError


def kind_of(finding_type: type[Finding]) -> str:
    return str(finding_type.model_fields["kind"].default)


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


class CopyNumberEvent(Value):
    """``copy_number`` is the mean over cells; ``mosaic_level`` (0 to 1) is None where all cells have it.

    Uniparental disomy is an event with two copies.
    """

    chrom: str
    start: int
    end: int
    copy_number: float
    whole_chromosome: bool = False
    mosaic_level: float | None = None
    uniparental: bool = False


class PloidyFinding(Finding):
    """``description`` never gives away a normal sex; ``sets`` is 1 for haploidy and 3 for triploidy.

    ``tubes`` are the ids of the biopsies that gave the call. An aneuploid call with a ``lone_segment`` rests on one
    part of a chromosome that nothing else confirms, and which another biopsy often does not show. ``sets_tested``
    says that triploidy and haploidy would have been seen. ``stated_mosaic`` is a person's word for the kind of mosaic.
    """

    title = "Chromosomes"
    consent = "ploidy"

    kind: Literal["ploidy"] = "ploidy"
    status: PloidyStatus
    events: tuple[CopyNumberEvent, ...] = ()
    sets: int = 2
    sets_tested: bool = False
    sex: Sex = "unknown"
    sex_chromosomes_abnormal: bool = False
    description: str = ""
    lone_segment: bool = False
    tubes: tuple[str, ...] = ()
    stated_mosaic: MosaicKind | None = None

    @property
    def test(self) -> str:
        return PLOIDY_TEST

    @property
    def called_from(self) -> tuple[str, ...]:
        return self.tubes

    @property
    def mosaic_kind(self) -> MosaicKind:
        """For a mosaic. One whose changes or levels are not given counts as high."""
        if self.stated_mosaic or not self.events:
            return self.stated_mosaic or "high"
        whole = [event for event in self.events if event.whole_chromosome]
        if any((event.mosaic_level or 1) >= HIGH_MOSAIC_LEVEL for event in whole):
            return "high"
        if len({event.chrom for event in self.events}) >= COMPLEX_MOSAIC_CHROMOSOMES:
            return "complex"
        return "low" if whole else "segmental"

    def other_calls(self, case: Case) -> Mapping[str, str]:
        mosaics = {str(kind): line.title for kind, line in MOSAICS.items()}
        return {"euploid": "Euploid", **mosaics, "aneuploid": "Aneuploid", "no_result": "No result"}

    def overruled(self, call: str, description: str) -> Self:
        status, kind = ("mosaic", call) if call in MOSAICS else (call, None)
        return self.replace(
            status=status, stated_mosaic=kind, description=description, events=(), sets=2, lone_segment=False
        )

    def cell(self, case: Case, disclosure: Disclosure) -> Cell:
        words = self.status.replace("_", " ").capitalize()
        detail = "" if self.status == "euploid" else self.description
        meaning = "lone_segment" if self.status == "aneuploid" and self.lone_segment else self.status
        return Cell(text=words, tone=_PLOIDY_TONES[self.status], detail=detail, meaning=meaning)

    def grounds(self, case: Case) -> Sequence[Ground]:
        if self.status == "aneuploid" and self.lone_segment:
            return [Ground(LONE_SEGMENTS, "One segment gained or lost", self.consent)]
        mosaic = MOSAICS[self.mosaic_kind]
        return {
            "euploid": [],
            "aneuploid": [Ground("not_suitable", "Aneuploid", self.consent)],
            "mosaic": [Ground(mosaic, mosaic.title, self.consent)],
            "no_result": [Ground("retest", "No chromosome result", self.consent)],
        }[self.status]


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


class UnreadFinding(Finding):
    """A stored finding of a plugin's own kind, until that plugin's class has read it."""

    model_config = ConfigDict(extra="allow")


CORE_FINDINGS = (
    CarrierFinding,
    GenotypeFinding,
    PloidyFinding,
    EuploidChanceFinding,
    ScoreFinding,
    NoteFinding,
)


def read_finding(stored: Any, types: Sequence[type[Finding]] = CORE_FINDINGS) -> Any:
    if not isinstance(stored, dict):
        return stored
    fitting = (each for each in types if kind_of(each) == stored.get("kind"))
    return next(fitting, UnreadFinding).model_validate(stored)


# The type of a stored field that holds findings of several kinds.
AnyFinding = Annotated[SerializeAsAny[Finding], BeforeValidator(lambda stored: read_finding(stored))]

Call = TypeVar("Call", CarrierFinding, PloidyFinding)
_WORST_FIRST = (
    *("affected", "inconclusive", "carrier", "not_affected", "unaffected"),
    *("aneuploid", "no_result", "mosaic", "euploid"),
)


def worst_by_subject(findings: Iterable[Call]) -> dict[str, Call]:
    """Each embryo's one result of one test, where several plugins may have given one.

    A stop makes a finding no result, unless it speaks against the embryo anyway. Probably affected is inconclusive.
    """
    worst: dict[str, Call] = {}
    for finding in findings:
        if isinstance(finding, CarrierFinding) and finding.unresolved:
            finding = finding.replace(status="inconclusive")
        if finding.stopped and finding.status not in ("affected", "aneuploid"):
            finding = finding.replace(status="no_result" if finding.kind == "ploidy" else "inconclusive")
        other = worst.setdefault(finding.subject, finding)
        if _WORST_FIRST.index(finding.status) < _WORST_FIRST.index(other.status):
            worst[finding.subject] = finding
    return worst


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


def no_result_cell(reason: str = "") -> Cell:
    return Cell(text="No result", tone="caution", detail=reason, meaning="no_result")
