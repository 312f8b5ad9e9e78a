"""One result where several plugins have given one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from embryogui.case.findings.carriers import CarrierFinding
from embryogui.case.findings.ploidy import PloidyFinding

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
