"""The small typed results that analyses publish for each other and for the case overview."""

from embryogui.case.findings.base import Finding, kind_of, no_result_cell
from embryogui.case.findings.carriers import (
    CarrierFinding,
    CarrierStatus,
    GenotypeFinding,
    at_low_risk,
    not_affected,
    status_cell,
    status_words,
)
from embryogui.case.findings.informative import EuploidChanceFinding, NoteFinding, ScoreFinding
from embryogui.case.findings.ploidy import (
    COMPLEX_MOSAIC_CHROMOSOMES,
    HIGH_MOSAIC_LEVEL,
    PLOIDY_TEST,
    CopyNumberEvent,
    PloidyFinding,
    PloidyStatus,
)
from embryogui.case.findings.stored import CORE_FINDINGS, AnyFinding, UnreadFinding, read_finding
from embryogui.case.findings.worst import Call, worst_by_subject

__all__ = [
    "COMPLEX_MOSAIC_CHROMOSOMES",
    "CORE_FINDINGS",
    "HIGH_MOSAIC_LEVEL",
    "PLOIDY_TEST",
    "AnyFinding",
    "Call",
    "CarrierFinding",
    "CarrierStatus",
    "CopyNumberEvent",
    "EuploidChanceFinding",
    "Finding",
    "GenotypeFinding",
    "NoteFinding",
    "PloidyFinding",
    "PloidyStatus",
    "ScoreFinding",
    "UnreadFinding",
    "at_low_risk",
    "kind_of",
    "no_result_cell",
    "not_affected",
    "read_finding",
    "status_cell",
    "status_words",
    "worst_by_subject",
]
