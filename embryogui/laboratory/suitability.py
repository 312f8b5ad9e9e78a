"""Whether an embryo is suitable for transfer, under the laboratory's policy. Polygenic results play no part."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from embryogui.case.conditions import Condition
from embryogui.case.disclosure import Consent
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CarrierFinding, PloidyFinding
from embryogui.errors import InputError
from embryogui.project.settings import VERDICT_NAMES, LaboratorySettings, Verdict
from embryogui.report.blocks import Tone

# An analysis that is out of date, or that could run and has not. It calls for no new biopsy.
Pending = Literal["pending"]
PENDING: Pending = "pending"

_RANK: tuple[Verdict | Pending, ...] = ("not_suitable", "pending", "retest", "counselling", "suitable")
_TONES: tuple[Tone, ...] = ("bad", "muted", "caution", "info", "good")


@dataclass(frozen=True)
class Ground:
    """One reason. ``on_ploidy`` marks those that need the couple's consent to be printed."""

    verdict: Verdict | Pending
    reason: str
    on_ploidy: bool = False


@dataclass(frozen=True)
class Suitability:
    verdict: Verdict | Pending
    grounds: tuple[Ground, ...]

    @property
    def words(self) -> str:
        return VERDICT_NAMES.get(self.verdict, "No decision yet")

    @property
    def tone(self) -> Tone:
        return _TONES[_RANK.index(self.verdict)]


def judge(
    carriers: Iterable[tuple[Condition, CarrierFinding | Pending | None]],
    ploidy: PloidyFinding | Pending | None,
    settings: LaboratorySettings,
    consent: Consent,
) -> Suitability:
    """The worst ground decides. None stands for a test that this embryo has not had."""
    carriers = list(carriers)
    grounds = [
        g for condition, finding in carriers for g in _on_carrier(condition, finding, settings, consent)
    ]
    grounds += _on_ploidy(ploidy, settings)
    if in_doubt(ploidy, (finding for _, finding in carriers)):
        grounds.append(Ground("counselling", "Chromosome result in doubt", True))
    if not carriers and ploidy is None:
        grounds = [Ground("retest", "No genetic test")]
    verdict = next((each for each in _RANK if any(g.verdict == each for g in grounds)), _RANK[-1])
    return Suitability(verdict, tuple(ground for ground in grounds if ground.verdict == verdict))


def in_doubt(
    ploidy: PloidyFinding | Pending | None, carriers: Iterable[CarrierFinding | Pending | None]
) -> bool:
    """Depth cannot tell whose DNA it counts: a contaminated or swapped tube reads as euploid too."""
    euploid = isinstance(ploidy, PloidyFinding) and ploidy.status == "euploid"
    return euploid and any(isinstance(each, CarrierFinding) and each.sample_failed for each in carriers)


def _on_carrier(
    condition: Condition,
    finding: CarrierFinding | Pending | None,
    settings: LaboratorySettings,
    consent: Consent,
) -> Iterator[Ground]:
    name = condition.gene or condition.name or "PGT-M"
    if isinstance(finding, str):
        yield Ground(PENDING, f"{name}: analysis to run")
    elif finding is None:
        yield Ground("retest", f"{name}: not tested")
    elif finding.status == "affected":
        yield Ground(
            "not_suitable", f"{name}: {'affected' if condition.effect == 'disease' else 'variant present'}"
        )
    elif finding.status == "inconclusive":
        yield Ground("retest", f"{name}: inconclusive")
    # A verdict that followed carrier status would tell it to a couple who chose not to know.
    elif finding.status != "unaffected" and consent.carrier_status:
        policy = settings.x_linked_carriers if condition.x_linked else settings.carriers
        if finding.status == "carrier":
            yield Ground(policy, f"{name}: carrier")
        else:
            yield Ground("retest" if policy == "not_suitable" else policy, f"{name}: carrier status unknown")


def _on_ploidy(ploidy: PloidyFinding | Pending | None, settings: LaboratorySettings) -> Iterator[Ground]:
    if isinstance(ploidy, str):
        yield Ground(PENDING, "Chromosomes: analysis to run", True)
    elif ploidy is None:
        yield Ground(settings.untested_ploidy, "Chromosomes not tested", True)
    elif ploidy.status == "aneuploid":
        yield Ground("not_suitable", "Aneuploid", True)
    elif ploidy.status == "mosaic":
        yield Ground(settings.mosaics, "Mosaic", True)
    elif ploidy.status == "no_result":
        yield Ground("retest", "No chromosome result", True)


def policy_words(settings: LaboratorySettings) -> str:
    names = {verdict: name.lower() for verdict, name in VERDICT_NAMES.items()}
    return (
        "The laboratory's policy: affected or aneuploid, not suitable; inconclusive or no result, to retest; "
        f"carrier of a recessive condition, {names[settings.carriers]}; carrier of an X-linked condition, "
        f"{names[settings.x_linked_carriers]}; mosaic, {names[settings.mosaics]}; chromosomes not tested, "
        f"{names[settings.untested_ploidy]}. Predictions and polygenic results play no part."
    )


def check_transfer(before: Embryo, after: Embryo, suitability: Suitability) -> None:
    """Recording the transfer of an affected or unresolved embryo needs a reason, which then stays."""
    cleared = suitability.verdict in ("suitable", "counselling")
    had_no_need = before.fate == "transferred" and not before.transfer_reason
    if after.fate == "transferred" and not (cleared or had_no_need or after.transfer_reason.strip()):
        grounds = "; ".join(ground.reason for ground in suitability.grounds)
        raise InputError(
            f"{after.name}: {suitability.words.lower()} ({grounds}). Give the reason for its transfer."
        )
