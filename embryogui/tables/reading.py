"""Reading a table whole, and accounting for each row that is not part of it."""

from __future__ import annotations

import locale
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.streams import first_bytes
from embryogui.tables.cells import key
from embryogui.tables.layout import (
    HEAD_BYTES,
    HEAD_ROWS,
    Layout,
    alike,
    find_layout,
    header_index,
    is_comment,
    matches,
    split,
    unique,
    wanted_keys,
)
from embryogui.tables.limits import ANY_TABLE, MOST_COLUMNS, Limit, read_within
from embryogui.tables.table import Table
from embryogui.tables.workbooks import WORKBOOK_STARTS, Row, sheets

_MOST_LISTED = 10
_UNIT = re.compile(
    r"[(\[]\D[^()]*[)\]]|%|(?:years?|yrs?|days?|units?|counts?|reads|[kM]?bp?|kg|mm|IU)|\w+/(?:m?[lL]|m2|m²)"
)
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1254", "cp1255", "cp1256", "gb18030", "cp932", "cp949")
_WINDOWS_CODE_PAGE = re.compile(r"cp(874|932|936|949|950|125\d)")


class SeveralSheets(InputError):
    """A workbook is of the right kind, but which of its sheets is meant cannot be told."""


def read_table(
    path: Path | str,
    expect: Iterable[str] = (),
    *,
    header: bool = True,
    progress: Progress | None = None,
    limit: Limit = ANY_TABLE,
    needs: Callable[[Table], object] | None = None,
) -> Table:
    """Read CSV, TSV or a workbook. ``expect`` lists headings that help to find the header and the sheet.

    ``needs`` raises InputError for a sheet that lacks a needed column, so that another is taken if there is one.
    Without it, any sheet with two of the headings would do. Several that would do, and differ, are refused.
    With no ``header`` the columns are called 1, 2, 3 and so on.
    """
    path = Path(path)
    content = read_within(path, limit)
    if not content.startswith(WORKBOOK_STARTS):
        text = _decode(content, path)
        return parse_table(text, expect, name=path.name, header=header, progress=progress, limit=limit)
    wanted = wanted_keys(expect)
    found = {title: rows for title, rows in sheets(content, path.name, limit) if rows} or {"": []}

    def table_of(rows: list[Row]) -> Table:
        start = header_index(rows[:HEAD_ROWS], wanted) if rows else 0
        preamble = tuple(" ".join(filter(None, cells)) for _, cells in rows[:start])
        table = _table(path.name, rows[:start], iter(rows[start:]), wanted, header, limit, progress)
        return replace(table, preamble=preamble)

    def fits(title: str) -> bool:
        if needs is None:
            return known[title] > 1
        try:
            needs(table_of(found[title][:HEAD_ROWS]))
        except InputError:
            return False
        return True

    def headings(title: str) -> list[str]:
        return found[title][header_index(found[title][:HEAD_ROWS], wanted)][1]

    known = {
        title: max((matches(cells, wanted) for _, cells in rows[:50]), default=0)
        for title, rows in found.items()
    }
    fitting = [title for title in found if fits(title)] if len(found) > 1 else []
    chosen = max(fitting or found, key=known.__getitem__)
    table = table_of(found[chosen])
    # Where the headings are still to be matched, a sheet with the same ones would do as well.
    rivals = fitting or [
        title for title in found if header and len(table) and headings(title) == headings(chosen)
    ]
    _refuse_several(
        path,
        [t for t in rivals if t == chosen or ((other := table_of(found[t])) and other.cells != table.cells)],
    )
    if others := ", ".join(f"“{title}”" for title in found if title != chosen):
        note = f"{path.name}: the sheet “{chosen}” was read, and not {others}."
        return replace(table, left_out=(note, *table.left_out))
    return table


def sheet_text(path: Path, limit: Limit, fits: Callable[[str], bool]) -> str:
    """The workbook's sheet that ``fits``, as lines with tabs, for a format that is not one table. Empty if none."""
    content, found = read_within(path, limit), {}
    for title, rows in sheets(content, path.name, limit) if content.startswith(WORKBOOK_STARTS) else ():
        lines = {line: "\t".join(" ".join(cell.split()) for cell in cells) for line, cells in rows}
        if fits(text := "\n".join(lines.get(line + 1, "") for line in range(max(lines, default=0)))):
            found[text] = title
    _refuse_several(path, list(found.values()))
    return next(iter(found), "")


def _refuse_several(path: Path, titles: Sequence[str]) -> None:
    if len(titles) > 1:
        listed = ", ".join(f"“{title}”" for title in titles[:_MOST_LISTED])
        raise SeveralSheets(
            f"{path.name} has several sheets that could be the one to read, and they differ: {listed}. "
            "Hide the others, or save the right one as a file of its own."
        )


def parse_table(
    text: str,
    expect: Iterable[str] = (),
    *,
    name: str = "The pasted table",
    header: bool = True,
    progress: Progress | None = None,
    limit: Limit = ANY_TABLE,
    lines_before: int = 0,
) -> Table:
    """``lines_before`` is added to the rows' numbers, for a text that is a later piece of a file."""
    expect = list(expect)
    layout = find_layout(text, expect, name)
    above = list(split("\n".join(layout.preamble), layout.separator, name))
    rows = (row for row in split(text, layout.separator, name) if row[0] > len(layout.preamble))
    if lines_before:
        rows = ((lines_before + line, cells) for line, cells in rows)
    as_r_quotes = bool(re.match(r'"[^"\n]+"[ \t,;]".*\n"', text))
    table = _table(name, above, rows, wanted_keys(expect), header, limit, progress, as_r_quotes)
    if '"' in text:
        _check_quotes(table, layout.separator)
    return replace(table, preamble=layout.preamble)


def locate_table(path: Path | str, expect: Iterable[str] = ()) -> Layout | None:
    """The layout of a delimited file, from its first lines alone; None for a workbook."""
    path = Path(path)
    head = first_bytes(path, HEAD_BYTES)
    if head.startswith((b"@HD\t", b"@SQ\t")):
        head = first_bytes(path, 10 * HEAD_BYTES)
    return None if head.startswith(WORKBOOK_STARTS) else find_layout(_decode(head, path), expect, path.name)


def read_text(path: Path | str, limit: Limit = ANY_TABLE) -> str:
    """A text file, gzipped or not, in whatever encoding it was saved."""
    return _decode(read_within(Path(path), limit), Path(path))


def rows_left_out(name: str, rows: Sequence[Row]) -> tuple[str, ...]:
    """What to tell the user of rows that were not read."""
    notes = [
        f"{name}, row {line}, was not read as data: “{' '.join(' '.join(cells).split())[:80]}”."
        for line, cells in sorted(rows)[:_MOST_LISTED]
    ]
    if len(rows) > _MOST_LISTED:
        notes.append(f"{name}: nor were {len(rows) - _MOST_LISTED:,} more such rows.")
    return tuple(notes)


def _decode(content: bytes, path: Path) -> str:
    import chardet

    # A name or two do not tell code pages apart. Where the computer has one, Excel saved the file in that.
    own = locale.getencoding()
    pages = (own,) if _WINDOWS_CODE_PAGE.fullmatch(own) else _CODE_PAGES
    encoding = chardet.detect(content, include_encodings=(*_UNICODE, *pages), no_match_encoding=pages[0])[
        "encoding"
    ]
    if encoding is None:
        raise InputError(f"{path.name} is neither text nor a spreadsheet.")
    return content.decode("utf-8" if encoding == "ascii" else encoding, errors="replace")


def _table(
    name: str,
    above: Sequence[Row],
    rows: Iterator[Row],
    wanted: set[str],
    header: bool,
    limit: Limit,
    progress: Progress | None,
    as_r_quotes: bool = False,
) -> Table:
    """``above`` are the rows before the header, and ``rows`` start with it."""
    first = list(islice(rows, 2))
    if not first:
        raise InputError(f"{name} is empty, or holds no table.")
    if wanted and not matches(first[0][1], wanted) and len(first) == 2 and alike(first[0][1], first[1][1]):
        header = False
    headings = first.pop(0)[1] if header else []
    skipped = [row for row in above if not is_comment(row[1])]
    for line, cells in skipped:
        if first and len(cells) > 2 and alike(cells, first[0][1]):
            raise InputError(f"{name}, row {line}, holds data above the header. Put the header first.")
    # A row of data that was put behind a hash is told, wherever it stands.
    skipped += [row for row in above if first and is_comment(row[1]) and alike(row[1], first[0][1])]
    columns, lines, widths = _body(name, chain(first, rows), headings, skipped, limit, progress)
    skipped += _take_footnotes(name, columns, lines)
    if header and lines and _are_units([column[0] for column in columns]):
        skipped.append((lines.pop(0), [column.pop(0) for column in columns]))
    left_out = rows_left_out(name, skipped)
    if not header:
        numbered = {str(number): texts for number, texts in enumerate(columns, 1)}
        return Table(name, numbered, lines, left_out=left_out, headed=False)
    if set(widths) == {len(headings) + 1} and all(columns[-1]) and _are_row_names(columns[0], as_r_quotes):
        headings = ["", *headings]  # R leaves its column of row names unnamed.
    for surplus in columns[len(headings) :]:
        if (row := next((row for row, text in enumerate(surplus) if text), None)) is not None:
            raise InputError(
                f"{name}, row {lines[row]}, has more cells than the header has. "
                "A separator inside a value needs quotes around that value."
            )
    named = zip(unique(headings), headings, columns, strict=False)
    filled = {title: texts for title, heading, texts in named if heading or any(texts)}
    return Table(name, filled, lines, left_out=left_out)


def _body(
    name: str,
    rows: Iterator[Row],
    headings: list[str],
    skipped: list[Row],
    limit: Limit,
    progress: Progress | None,
) -> tuple[list[list[str]], list[int], Counter[int]]:
    """The columns, the rows' numbers, and how many rows have each width. Comments are added to ``skipped``."""
    if len(headings) > MOST_COLUMNS:
        raise limit.passed(name)
    columns: list[list[str]] = [[] for _ in headings]
    lines: list[int] = []
    widths: Counter[int] = Counter()
    # Small batches keep few row lists alive, which spares the garbage collector.
    while batch := list(islice(rows, 500)):
        if progress:
            progress.check()
        batch = [row for row in batch if row[1] != headings]
        if comments := [row for row in batch if row[1][0].startswith("#") and is_comment(row[1])]:
            skipped += [(line, [" ".join(cells)]) for line, cells in comments]
            batch = [row for row in batch if not is_comment(row[1])]
        widths.update(len(cells) for _, cells in batch)
        height, width = len(lines) + len(batch), max([len(columns), *widths])
        if height > limit.rows or width > MOST_COLUMNS or height * width > limit.cells:
            raise limit.passed(name)
        transposed = zip_longest(*(cells for _, cells in batch), fillvalue="")
        for index, texts in enumerate(transposed):
            if index == len(columns):
                columns.append([""] * len(lines))
            columns[index] += texts
        lines += (line for line, _ in batch)
        for column in columns:
            column += [""] * (len(lines) - len(column))
    return columns, lines, widths


def _check_quotes(table: Table, separator: str) -> None:
    """A quotation mark that is not closed takes the rows after it into its cell."""
    width = len(table.cells)
    for column, texts in table.cells.items():
        for row in [row for row, text in enumerate(texts) if "\n" in text]:
            inner = [line.split(separator) for line in texts[row].split("\n")[1:]]
            if any(len(cells) == width > 1 and not cells[-1].startswith(" ") for cells in inner):
                raise table.error(row, column, "has a quotation mark that takes in the next rows. Remove it")


def _are_row_names(texts: Sequence[str], as_r_quotes: bool) -> bool:
    """Without such a sign, it may be the last heading that is missing."""
    signs = as_r_quotes or texts[:2] == ["1", "2"] or re.fullmatch(r"\w+:\d+-\d+", texts[0])
    return bool(signs) and len(set(texts)) == len(texts)


def _are_units(cells: Sequence[str]) -> bool:
    """A row of units under the header: ``(years)``, ``kg``."""
    return all(cell in ("", "-", "–") or _UNIT.fullmatch(cell) for cell in cells)


def _take_footnotes(name: str, columns: list[list[str]], lines: list[int]) -> list[Row]:
    """Remove closing remarks and totals: last rows that hold one phrase, or that start with “Total”."""
    taken = []
    while len(columns) > 1 and len(lines) > 1:
        filled = [column[-1] for column in columns if column[-1]]
        remark = len(filled) == 1 and (
            filled[0].count(" ") > 1 or lines[-1] - lines[-2] > 1 < len(filled[0].split())
        )
        if not remark and key(filled[0]) not in ("total", "totals", "sum"):
            break
        if remark and "\n" in filled[0] and re.search(r"\n.*[,;\t]", filled[0]):
            break  # It may be rows inside an open quotation mark.
        if remark and alike(filled[0].split(), [column[0] for column in columns]):
            raise InputError(
                f"{name}, row {lines[-1]}, has spaces between its cells, unlike the rows above. "
                "Separate all rows in the same way."
            )
        taken.append((lines.pop(), [column.pop() for column in columns]))
    return taken
