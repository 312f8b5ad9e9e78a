"""Which embryo goes first, and when recording a transfer needs a reason."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CarrierFinding, EuploidChanceFinding, Finding, PloidyFinding
from embryogui.case.grades import Grade, read_grade
from embryogui.case.grounds import severity
from embryogui.errors import InputError
from embryogui.laboratory.verdict.verdicts import Suitability, Verdicts

_EUPLOID, _UNTESTED = 0, 2
_MOSAIC_PLACES = {"segmental": 1, "low": 1, "complex": 3, "high": 3}
# What was not recorded comes after all that was.
_LAST = 99

_BY_CHROMOSOMES = (
    "euploid, then mosaic for segments or in under half of the cells, then not tested (by the chance of being "
    "euploid, where that is shown), then other mosaics"
)
_BY_VERDICT = "suitable before suitable after counselling"


def order_words(verdicts: Verdicts) -> str:
    second = _BY_CHROMOSOMES if verdicts.case.consent.ploidy else _BY_VERDICT
    first = "cleared before low risk; " if verdicts.case.conditions else ""
    rules = (finding.ordering for embryo in verdicts.case.embryos for finding in _ordering(verdicts, embryo))
    first += "".join(f"{rule}; " for rule in dict.fromkeys(rules))
    return (
        f"The order of transfer: {first}{second}; within each group by grade (both letters, then the "
        "trophectoderm's, then expansion), the earlier day, and as listed."
    )


def transfer_order(verdicts: Verdicts, embryos: Sequence[Embryo]) -> list[Embryo]:
    """Those of these embryos that may be transferred, the first first.

    The order follows the couple's consent wherever it is shown, since the transfers themselves would give it away.
    """
    if any(standing.awaited and standing.needed for standing in verdicts.standings.values()):
        return []
    transferable = [embryo for embryo in embryos if verdicts.of(embryo).transferable]
    chances = _chances(verdicts) if verdicts.case.consent.ploidy else {}

    def place(embryo: Embryo) -> tuple[float, ...]:
        findings = verdicts.findings_of(embryo.id)
        low_risk = any(isinstance(each, CarrierFinding) and each.unresolved for each in findings)
        preference = sum(finding.preference for finding in _ordering(verdicts, embryo))
        if not verdicts.case.consent.ploidy:
            return low_risk, -preference, severity(verdicts.of(embryo).verdict), *_by_grade(embryo)
        group = max((_group(each) for each in findings if isinstance(each, PloidyFinding)), default=_UNTESTED)
        chance = chances.get(embryo.id, 0) if group == _UNTESTED else 0
        return low_risk, -preference, group, -chance, *_by_grade(embryo)

    return sorted(transferable, key=place)


def _ordering(verdicts: Verdicts, embryo: Embryo) -> list[Finding]:
    """Its findings that order embryos, as far as the couple has agreed to be told of them."""
    told = verdicts.settings.for_couple(verdicts.case.consent)
    return [each for each in verdicts.findings_of(embryo.id) if each.ordering and told.allows(each.consent)]


def _group(finding: PloidyFinding) -> int:
    """A lone segment, which a policy may let through, comes with the last of the mosaics."""
    if finding.status == "euploid":
        return _EUPLOID
    return _MOSAIC_PLACES[finding.mosaic_kind if finding.status == "mosaic" else "high"]


def _chances(verdicts: Verdicts) -> dict[str, float]:
    """The nomogram's, once it has been added to the case. No other prediction plays a part."""
    return {
        finding.subject: finding.probability
        for standing in verdicts.standings.values()
        if standing.state == "current" and standing.record and standing.record.is_shown_in(verdicts.case)
        for finding in standing.findings
        if isinstance(finding, EuploidChanceFinding)
    }


def _by_grade(embryo: Embryo) -> tuple[int, ...]:
    try:
        grade = read_grade(embryo.grade)
    except ValueError:
        grade = Grade()
    letters = trophectoderm = _LAST
    if grade.trophectoderm:
        trophectoderm = "ABCD".index(grade.trophectoderm)
        letters = trophectoderm + "ABCD".index(grade.inner_cell_mass)
    return letters, trophectoderm, -grade.expansion, embryo.day or _LAST


def check_transfer(before: Embryo, after: Embryo, suitability: Suitability) -> None:
    """Recording the transfer of an affected or unresolved embryo needs a reason, which then stays."""
    had_no_need = before.fate == "transferred" and not before.transfer_reason
    needs_a_verdict = after.fate == "transferred" and not (had_no_need or after.transfer_reason.strip())
    if needs_a_verdict and (before.accepted_biopsy, before.pronuclei) != (
        after.accepted_biopsy,
        after.pronuclei,
    ):
        raise InputError(
            "Save the choice of biopsy or the pronuclei, and see the verdict, before you record the transfer."
        )
    if needs_a_verdict and not suitability.transferable:
        reasons = "; ".join(suitability.explained(Disclosure()))
        raise InputError(
            f"{after.name}: {suitability.words.lower()} ({reasons}). Give the reason for its transfer."
        )
