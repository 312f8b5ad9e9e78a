"""Whether a column of weights holds betas or odds ratios."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from statistics import median

from embryogui.tables import Role, Table, UnclearColumns, parse_number

ROWS_SEEN = 2000


def first_numbers(table: Table, column: str | None) -> list[float]:
    """Enough of a column to tell its kind. Cells that are no numbers are for the reader to refuse."""
    numbers = []
    for text in table.cells[column][:ROWS_SEEN] if column else ():
        with suppress(ValueError):
            numbers.append(parse_number(text.replace(",", ".")))
    return numbers


def ask_if_ratios(table: Table, roles: Mapping[str, Role], found: Mapping[str, str], role: str) -> None:
    """Betas lie about 0. Values that are all positive and lie about 1 may be odds ratios."""
    values = first_numbers(table, column := found.get(role))
    fractions = {value for value in values if value % 0.5}
    if len(fractions) > 1 and min(values) > 0 and 0.8 < median(values) < 1.6:
        problem = (
            f"{table.name}: the values in “{column}” are all positive and lie about 1, as odds ratios do. "
            "Say whether they are odds ratios, or weights to use as they are."
        )
        others = {name: heading for name, heading in found.items() if name != role}
        question = UnclearColumns(problem, table, roles, others, "odds_ratio")
        question.on_command_line = f"Give --column odds_ratio=HEADING or --column {role}=HEADING."
        raise question
