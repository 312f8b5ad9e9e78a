"""A PGT-M status as a table's cell, alike in the overview and in an analysis's own tables."""

from __future__ import annotations

from embryogui.case.conditions import Condition
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings import CarrierStatus, not_affected, status_words
from embryogui.report.blocks import Cell, Tone

_TONES: dict[CarrierStatus, Tone] = {
    "unaffected": "good",
    "carrier": "info",
    "not_affected": "info",
    "affected": "bad",
    "inconclusive": "caution",
}


def status_cell(status: CarrierStatus, condition: Condition, disclosure: Disclosure, detail: str) -> Cell:
    """Where carrier status is not disclosed, the colour must not give it away either."""
    tone = "good" if not_affected(status) and not disclosure.carrier_status else _TONES[status]
    return Cell(text=status_words(status, condition, disclosure.carrier_status), tone=tone, detail=detail)
