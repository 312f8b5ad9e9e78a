"""Exporting a table so that a spreadsheet program never takes a user's text for a formula."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from embryogui.errors import InputError
from embryogui.saving import save_bytes

CellValue = str | int | float | None
EXCEL_ROWS = 1_048_575


def write_table(path: Path | str, columns: Sequence[str], rows: Iterable[Sequence[CellValue]]) -> None:
    """Write Excel for ``.xlsx``, tabs for ``.tsv`` and ``.txt``, and otherwise CSV."""
    path = Path(path)
    grid = [
        columns,
        *([None if isinstance(c, float) and not math.isfinite(c) else c for c in r] for r in rows),
    ]
    suffix = path.suffix.lower()
    save_bytes(path, _workbook(grid) if suffix == ".xlsx" else _text(grid, suffix in (".tsv", ".txt")))


def _workbook(grid: Sequence[Sequence[CellValue]]) -> bytes:
    import xlsxwriter

    if len(grid) > EXCEL_ROWS:
        raise InputError(f"Excel holds at most {EXCEL_ROWS:,} rows. Export this table as CSV.")
    buffer = io.BytesIO()
    # In memory, so that no patient data reaches a temporary file.
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        for row, cells in enumerate(grid):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    sheet.write_string(row, column, cell, None if row else bold)
                elif cell is not None:
                    sheet.write_number(row, column, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return buffer.getvalue()


def _text(grid: Sequence[Sequence[CellValue]], tabs: bool) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter="\t" if tabs else ",").writerows(
        [f"'{cell}" if isinstance(cell, str) and _looks_like_formula(cell) else cell for cell in cells]
        for cells in grid
    )
    return buffer.getvalue().encode("utf-8-sig")


def _looks_like_formula(text: str) -> bool:
    return len(text) > 1 and text.lstrip().startswith(("=", "+", "-", "@"))
