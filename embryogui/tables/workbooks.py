"""The sheets of an Excel or OpenDocument workbook, as rows of text."""

from __future__ import annotations

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from embryogui.errors import InputError
from embryogui.tables.limits import Limit

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OPEN_DOCUMENT = b"mimetypeapplication/vnd.oasis"
_MOST_UNPACKED_BYTES = 200_000_000
_MOST_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb'[<:]c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')

Row = tuple[int, list[str]]


def sheets(content: bytes, name: str, limit: Limit) -> Iterator[tuple[str, list[Row]]]:
    """Each visible sheet's name, and its rows that are not empty, with their numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(WORKBOOK_STARTS[0]):
            _check_size(zipfile.ZipFile(io.BytesIO(content)), name, limit)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                cells = book.get_sheet_by_name(
                    sheet.name, load_merged_cells=not content.startswith(_OPEN_DOCUMENT, 30)
                )
                _check_extent(*(cells.end or (0, 0)), name, limit)
                grid = cells.to_python(skip_empty_area=False)
                # A patient's cell merged down over her embryos' rows belongs to each of them.
                for (top, left), (bottom, _) in cells.merged_cell_ranges or ():
                    for below in grid[top + 1 : bottom + 1]:
                        below[left : left + 1] = grid[top][left : left + 1]
                rows = ((line, [_cell_text(cell) for cell in row]) for line, row in enumerate(grid, 1))
                yield sheet.name, [row for row in rows if any(row[1])]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{name} cannot be opened as a workbook ({error}). Save it again.") from None


def _check_size(archive: zipfile.ZipFile, name: str, limit: Limit) -> None:
    """A sheet is held as a full rectangle, so one stray cell far away can ask for more memory than there is."""
    if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
        raise InputError(
            f"{name} holds more than {_MOST_UNPACKED_BYTES // 10**6} MB once unpacked, which is the limit for "
            "a workbook. Save the sheet that is needed as CSV."
        )
    for member in archive.namelist():
        height, width = 0, 0
        with archive.open(member) as stream:
            while piece := stream.read(1 << 22):
                # Rows and cells need not state their places.
                height += piece.count(b"<row>")
                if found := _FILLED_CELL.findall(piece):
                    height = max(height, int(found[-1][1]))
                    width = max(width, *map(_column_number, {letters for letters, _ in found}))
                _check_extent(height, width, name, limit)


def _check_extent(height: int, width: int, name: str, limit: Limit) -> None:
    if height * width > _MOST_CELLS or height > limit.rows + 1000:
        raise InputError(
            f"{name} has a sheet that reaches row {height:,} and column {max(width, 1):,}. The limit is "
            f"{limit.rows:,} rows and {_MOST_CELLS:,} cells. Delete any stray cells, or split it."
        )


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = f"{cell:.15g}"
        # A workbook's 1.234 is certainly a fraction; a fourth decimal keeps it from reading as thousands.
        return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell).strip()
