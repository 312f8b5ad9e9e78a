"""The small typed results that analyses publish for each other and for the case overview."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from embryogui.case.conditions import Condition
from embryogui.case.people import Sex
from embryogui.values import Value

CarrierStatus = Literal["unaffected", "carrier", "not_affected", "affected", "inconclusive"]
PloidyStatus = Literal["euploid", "aneuploid", "mosaic", "no_result"]


class CarrierFinding(Value):
    """An embryo's PGT-M result for one condition.

    ``paternal`` and ``maternal`` are the chances of carrying that parent's variant: None where the parent
    has none or the call is withheld. ``withheld`` is the reason for giving no call, in words for the
    laboratory alone, as it may speak of parentage. ``sample_failed`` says that the sample itself is unsound.
    """

    kind: Literal["carrier"] = "carrier"
    subject: str
    condition: str
    status: CarrierStatus
    paternal: float | None = None
    maternal: float | None = None
    sex: Sex = "unknown"
    flags: tuple[str, ...] = ()
    withheld: str = ""
    sample_failed: bool = False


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


class PloidyFinding(Value):
    """``description`` never gives away a normal sex; ``sets`` is 1 for haploidy and 3 for triploidy."""

    kind: Literal["ploidy"] = "ploidy"
    subject: str
    status: PloidyStatus
    events: tuple[CopyNumberEvent, ...] = ()
    sets: int = 2
    sex: Sex = "unknown"
    sex_chromosomes_abnormal: bool = False
    description: str = ""


class EuploidChanceFinding(Value):
    kind: Literal["euploid_chance"] = "euploid_chance"
    subject: str
    probability: float
    interval: tuple[float, float] | None = None


class ScoreFinding(Value):
    """A person's or an embryo's polygenic score, in standard deviations of its reference population."""

    kind: Literal["score"] = "score"
    subject: str
    score: str
    trait: str
    z: float | None = None
    z_sd: float = 0.0
    percentile: float | None = None
    withheld: str = ""


class NoteFinding(Value):
    """Anything else: the overview shows ``text`` in a column headed ``label``."""

    kind: Literal["note"] = "note"
    subject: str
    label: str
    text: str


Finding = Annotated[
    CarrierFinding | PloidyFinding | EuploidChanceFinding | ScoreFinding | NoteFinding,
    Field(discriminator="kind"),
]

_CARRIES_NO_DISEASE = ("unaffected", "carrier", "not_affected")


def not_affected(status: CarrierStatus) -> bool:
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
