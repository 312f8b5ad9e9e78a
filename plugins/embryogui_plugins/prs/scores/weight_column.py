"""Whether a column of weights holds betas or odds ratios."""

from __future__ import annotations

import re
from contextlib import suppress
from statistics import median

from embryogui.tables import Table, parse_number

ROWS_SEEN = 2000
_TYPE_STATED = re.compile(r"(?i)weight.?type\W+(or|odds|hr|hazard|rr|relative|beta|log|ln)")


def first_numbers(table: Table, column: str | None) -> list[float]:
    """Enough of a column to tell its kind. Cells that are no numbers are for the reader to refuse."""
    numbers = []
    for text in table.cells[column][:ROWS_SEEN] if column else ():
        with suppress(ValueError):
            numbers.append(parse_number(text.replace(",", ".")))
    return numbers


def ratio_doubt(table: Table, column: str | None) -> str:
    """Betas lie about 0. Values that are all positive and lie about 1 may be odds ratios, unless the file says."""
    if table.find("weight type") or _TYPE_STATED.search("\n".join(table.preamble)):
        return ""
    values = first_numbers(table, column)
    fractions = {value for value in values if value % 0.5}
    if len(fractions) < 2 or min(values) <= 0 or not 0.8 < median(values) < 1.6:
        return ""
    return (
        f"{table.name}: the values in “{column}” are all positive and lie about 1, as odds ratios do. "
        "Choose it as the odds ratio, or else as the weight to use as it is."
    )
