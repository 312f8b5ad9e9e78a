"""A biopsy's record as a row of a grid."""

from __future__ import annotations

import datetime
from collections.abc import Sequence

from embryogui.case.embryos import SAMPLE_TYPE_WORDS, SAMPLE_TYPES, Biopsy
from embryogui.errors import InputError
from embryogui.tables.cells import key, parse_date

COLUMNS = ("Tube ID", "Biopsy date", "Operator", "Witness", "Sample type", "Received")


def as_cells(biopsy: Biopsy) -> list[str]:
    kind = SAMPLE_TYPES[biopsy.sample_type] if biopsy.sample_type else ""
    return [
        biopsy.tube,
        str(biopsy.date or ""),
        biopsy.operator,
        biopsy.witness,
        kind,
        str(biopsy.received or ""),
    ]


def from_cells(cells: Sequence[str], earlier: Biopsy | None = None) -> Biopsy:
    tube, date, operator, witness, kind, received = cells
    sample_type = next((meant for words, meant in SAMPLE_TYPE_WORDS.items() if key(words) == key(kind)), None)
    if kind and not sample_type:
        raise InputError(f"The sample type “{kind}” is not one of: {', '.join(SAMPLE_TYPES.values())}.")
    return (earlier or Biopsy()).replace(
        tube=tube,
        date=_day(date, "The biopsy date"),
        operator=operator,
        witness=witness,
        sample_type=sample_type,
        received=_day(received, "The date received"),
    )


def _day(text: str, what: str) -> datetime.date | None:
    try:
        return parse_date(text) if text else None
    except ValueError as error:
        raise InputError(f"{what} “{text}” {error}.") from None
