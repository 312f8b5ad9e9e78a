"""Finding the table in a file as people save it: any separator, a title above, empty rows, Excel, gzip."""

from __future__ import annotations

import csv
import datetime
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from isal import igzip, isal_zlib

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables.cells import key
from embryogui.tables.table import Table, heading_keys

MAX_BYTES = 2_000_000_000
_HEAD_BYTES = 400_000
_HEAD_ROWS = 200
_SEPARATORS = "\t;,| "
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OPEN_DOCUMENT = b"mimetypeapplication/vnd.oasis"
_UNIT = re.compile(
    r"[(\[]\D[^()]*[)\]]|%|(?:years?|yrs?|days?|units?|counts?|reads|[kM]?bp?|kg|mm|IU)|\w+/(?:m?[lL]|m2|m²)"
)
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "cp1254", "cp1255", "cp1256", "gb18030", "cp932", "cp949"),
)

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Layout:
    """Where a delimited table lies, for readers that parse a huge body themselves.

    The body starts after ``skip`` lines. A separator of one space stands for any run of white space.
    """

    separator: str
    skip: int
    columns: tuple[str, ...]
    preamble: tuple[str, ...]


def read_table(
    path: Path | str, expect: Iterable[str] = (), *, header: bool = True, progress: Progress | None = None
) -> Table:
    """Read CSV, TSV or a workbook. ``expect`` lists headings that help to find the header and the sheet.

    With no ``header`` the columns are called 1, 2, 3 and so on.
    """
    path = Path(path)
    content = _read_bytes(path)
    if not content.startswith(_WORKBOOKS):
        return parse_table(_decode(content, path), expect, name=path.name, header=header, progress=progress)
    wanted = {key(name) for name in expect}
    sheets = [rows for rows in _sheets(content, path) if rows] or [[]]
    rows = max(sheets, key=lambda sheet: max((_matches(cells, wanted) for _, cells in sheet[:50]), default=0))
    start = _header_index(rows[:_HEAD_ROWS], wanted) if rows else 0
    preamble = tuple(" ".join(filter(None, cells)) for _, cells in rows[:start])
    return _table(path.name, iter(rows[start:]), preamble, header, progress)


def parse_table(
    text: str,
    expect: Iterable[str] = (),
    *,
    name: str = "The pasted table",
    header: bool = True,
    progress: Progress | None = None,
) -> Table:
    layout = _layout(text[:_HEAD_BYTES], expect, name)
    rows = (row for row in _split(text, layout.separator, name) if row[0] > len(layout.preamble))
    return _table(name, rows, layout.preamble, header, progress)


def locate_table(path: Path | str, expect: Iterable[str] = ()) -> Layout | None:
    """The layout of a delimited file, from its first lines alone; None for a workbook."""
    path = Path(path)
    head = _read_bytes(path, _HEAD_BYTES)
    return None if head.startswith(_WORKBOOKS) else _layout(_decode(head, path), expect, path.name)


def read_text(path: Path | str) -> str:
    """A text file, gzipped or not, in whatever encoding it was saved."""
    return _decode(_read_bytes(Path(path)), Path(path))


def _read_bytes(path: Path, limit: int | None = None) -> bytes:
    too_large = InputError(f"{path.name} is larger than the {MAX_BYTES // 10**9} GB that a table may be.")
    try:
        size = path.stat().st_size
        if limit is None and size > MAX_BYTES:
            raise too_large
        with path.open("rb") as file:
            if file.peek(2)[:2] != b"\x1f\x8b":
                return file.read(limit)
            with igzip.open(file) as inflated:
                content = bytearray()
                while len(content) < (limit or MAX_BYTES) and (block := inflated.read(limit or 1 << 24)):
                    content += block
    except (EOFError, isal_zlib.error, gzip.BadGzipFile):  # type: ignore[misc]
        raise InputError(f"{path.name} is cut short or damaged. Copy it again from its source.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) >= MAX_BYTES:
        raise too_large
    return bytes(content)


def _decode(content: bytes, path: Path) -> str:
    import chardet

    encoding = chardet.detect(content, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{path.name} is neither text nor a spreadsheet.")
    return content.decode("utf-8" if encoding == "ascii" else encoding, errors="replace")


def _sheets(content: bytes, path: Path) -> Iterator[list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                cells = book.get_sheet_by_name(
                    sheet.name, load_merged_cells=not content.startswith(_OPEN_DOCUMENT, 30)
                )
                grid = cells.to_python(skip_empty_area=False)
                # A patient's cell merged down over her embryos' rows belongs to each of them.
                for (top, left), (bottom, _) in cells.merged_cell_ranges or ():
                    for below in grid[top + 1 : bottom + 1]:
                        below[left : left + 1] = grid[top][left : left + 1]
                rows = ((line, [_cell_text(cell) for cell in row]) for line, row in enumerate(grid, 1))
                yield [row for row in rows if any(row[1])]
    except CalamineError as error:
        raise InputError(f"{path.name} cannot be opened as a workbook ({error}). Save it again.") from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = f"{cell:.15g}"
        # A workbook's 1.234 is certainly a fraction; a fourth decimal keeps it from reading as thousands.
        return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell).strip()


def _split(text: str, separator: str, name: str) -> Iterator[Row]:
    """The rows that are not empty, each with the number of its last line."""
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for raw in reader:
            if any(cells := list(map(str.strip, raw))):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{name}, row {reader.line_num}, is not a row of a table ({error}).") from None


def _matches(cells: Sequence[str], wanted: set[str]) -> int:
    return sum(bool(heading_keys(cell) & wanted) for cell in cells[:500])


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and not cells[0][1:2].isdigit() and cells[0] != "#N/A"


def _has_number(cell: str) -> bool:
    return cell.lstrip("+-.")[:1].isdigit()


def _header_index(rows: Sequence[Row], wanted: set[str]) -> int:
    """The first row with the most expected headings, or else the first about as full as the body."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    body = sorted(count for count, (_, cells) in zip(filled, rows, strict=True) if not _is_comment(cells))
    usual = body[len(body) * 3 // 4] if body else 1
    full = [index for index, count in enumerate(filled) if count >= max(0.6 * usual, min(2, usual))]
    scores = {index: _matches(rows[index][1], wanted) for index in full[:100]} if wanted else {}
    if any(scores.values()):
        return max(scores, key=lambda index: scores[index])
    plain = [index for index in full if not _is_comment(rows[index][1]) or rows[index][1][0] == "#"]
    first = (plain or full or [0])[0]
    for index in plain[1:4]:
        # A title may have several cells too, but a fuller row of words alone follows it.
        if rows[first][1][0] and filled[index] > filled[first] and not any(map(_has_number, rows[index][1])):
            first = index
    above = rows[first - 1][1]
    # Genetics programs start their header with a hash: #CHROM, #IID.
    hashed = (
        first and len(above) == len(rows[first][1]) > 1 and above[0][:1] == "#" and above[0][1:].isalpha()
    )
    return first - 1 if hashed else first


def _layout(head: str, expect: Iterable[str], name: str) -> Layout:
    wanted = {key(heading) for heading in expect}
    best: tuple[tuple[bool, int, int], str, list[Row]] | None = None
    for separator in _SEPARATORS:
        try:
            rows = list(islice(_split(head, separator, name), _HEAD_ROWS))
        except InputError:
            continue
        if not rows:
            continue
        cells = rows[start := _header_index(rows, wanted)][1]
        widths = Counter(len(row) for _, row in rows[start:] if not _is_comment(row))
        even = widths[len(cells)] if len(cells) > 1 else 0
        # Names hold spaces, so a space separates only where nothing else does.
        score = (separator != " " and 2 * even > widths.total(), _matches(cells, wanted), even)
        if best is None or score > best[0]:
            best = score, separator, rows[start:]
    if best is None:
        raise InputError(f"{name} is empty, or holds no table.")
    _, separator, ((line, cells), *_) = best
    first_line = line - sum(cell.count("\n") for cell in cells)
    preamble = tuple(text.rstrip("\n") for text in islice(io.StringIO(head, newline=None), first_line - 1))
    return Layout(separator, line, tuple(_unique(cells)), preamble)


def _unique(headings: Sequence[str]) -> list[str]:
    """Repeats get trailing spaces: they stay apart, and ``Table.find`` still sees the clash."""
    seen: Counter[str] = Counter()
    names = []
    for number, heading in enumerate(headings, 1):
        name = " ".join(heading.split()) or f"Column {number}"
        names.append(name + " " * seen[name])
        seen[name] += 1
    return names


def _table(
    name: str, rows: Iterator[Row], preamble: tuple[str, ...], header: bool, progress: Progress | None
) -> Table:
    headings = next(rows, (0, []))[1] if header else []
    columns: list[list[str]] = [[] for _ in headings]
    lines: list[int] = []
    widths: Counter[int] = Counter()
    # Small batches keep few row lists alive, which spares the garbage collector.
    while batch := list(islice(rows, 500)):
        if progress:
            progress.check()
        batch = [row for row in batch if row[1] != headings and not _is_comment(row[1])]
        widths.update(len(cells) for _, cells in batch)
        transposed = zip_longest(*(cells for _, cells in batch), fillvalue="")
        for index, texts in enumerate(transposed):
            if index == len(columns):
                columns.append([""] * len(lines))
            columns[index] += texts
        lines += (line for line, _ in batch)
        for column in columns:
            column += [""] * (len(lines) - len(column))
    if not headings and not lines:
        raise InputError(f"{name} is empty, or holds no table.")
    _drop_footnotes(columns, lines)
    if header and lines and _are_units([column[0] for column in columns]):
        del lines[0]
        columns = [column[1:] for column in columns]
    if not header:
        return Table(name, {str(number): texts for number, texts in enumerate(columns, 1)}, lines, preamble)
    if set(widths) == {len(headings) + 1} and all(columns[-1]) and columns[0][:2] == ["1", "2"]:
        headings = ["", *headings]  # R leaves its column of row numbers unnamed.
    for surplus in columns[len(headings) :]:
        if (row := next((row for row, text in enumerate(surplus) if text), None)) is not None:
            raise InputError(
                f"{name}, row {lines[row]}, has more cells than the header has. "
                "A separator inside a value needs quotes around that value."
            )
    named = zip(_unique(headings), headings, columns, strict=False)
    return Table(
        name, {title: texts for title, heading, texts in named if heading or any(texts)}, lines, preamble
    )


def _are_units(cells: Sequence[str]) -> bool:
    """A row of units under the header: ``(years)``, ``kg``."""
    return all(cell in ("", "-", "–") or _UNIT.fullmatch(cell) for cell in cells)


def _drop_footnotes(columns: list[list[str]], lines: list[int]) -> None:
    """Remove closing remarks and totals: last rows that hold one phrase, or that start with “Total”."""
    while len(columns) > 1 and len(lines) > 1:
        filled = [column[-1] for column in columns if column[-1]]
        remark = len(filled) == 1 and (
            filled[0].count(" ") > 1 or lines[-1] - lines[-2] > 1 < len(filled[0].split())
        )
        if not remark and (not filled or key(filled[0]) not in ("total", "totals", "sum")):
            return
        lines.pop()
        for column in columns:
            column.pop()
