"""Finding the separator and the header of a table as people save it."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from embryogui.errors import InputError
from embryogui.tables.cells import is_missing, key
from embryogui.tables.headings import heading_keys
from embryogui.tables.workbooks import Row

HEAD_BYTES = 400_000
HEAD_ROWS = 200
_SEPARATORS = "\t;,| "
# GATK starts its tables with the alignment's header, which has a line for each of thousands of contigs.
_SAM_HEADER = re.compile(r"(?:@(?:HD|SQ|RG|PG|CO)\t.*\n)*")


@dataclass(frozen=True)
class Layout:
    """Where a delimited table lies, for readers that parse a huge body themselves.

    The body starts after ``skip`` lines. A separator of one space stands for any run of white space.
    """

    separator: str
    skip: int
    columns: tuple[str, ...]
    preamble: tuple[str, ...]


def wanted_keys(expect: Iterable[str]) -> set[str]:
    """A number stands for a column's place, and is no heading to look for."""
    return {key(heading) for heading in expect if not heading.isdigit()}


def split(text: str, separator: str, name: str) -> Iterator[Row]:
    """The rows that are not empty, each with the number of its last line."""
    # StringIO would take four bytes for each letter.
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for raw in reader:
            if any(cells := list(map(str.strip, raw))):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{name}, row {reader.line_num}, is not a row of a table ({error}).") from None


def matches(cells: Sequence[str], wanted: set[str]) -> int:
    return sum(bool(heading_keys(cell) & wanted) for cell in cells[:500])


def is_comment(cells: Sequence[str]) -> bool:
    """``#3`` is a name, and ``#NA`` and ``#REF!`` are what programs write for a value."""
    first = cells[0]
    if first in ("@HD", "@SQ", "@RG", "@PG", "@CO"):
        return True
    return first.startswith("#") and not is_missing(first) and not re.fullmatch(r"#\d.*|#[A-Z/0]+[!?]", first)


def _has_number(cell: str) -> bool:
    return cell.lstrip("+-.")[:1].isdigit()


def alike(cells: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two rows have numbers, in the same places, as two rows of one table's body do."""
    pairs = [
        (_has_number(mine), _has_number(theirs))
        for mine, theirs in zip(cells, other, strict=False)
        if not is_missing(mine) and not is_missing(theirs)
    ]
    same_width = len(cells) == len(other) and 2 * len(pairs) > len(cells)
    return same_width and (True, True) in pairs and all(mine == theirs for mine, theirs in pairs)


def header_index(rows: Sequence[Row], wanted: set[str]) -> int:
    """The first row with the most expected headings, or else the first about as full as the body."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    body = sorted(count for count, (_, cells) in zip(filled, rows, strict=True) if not is_comment(cells))
    usual = body[len(body) * 3 // 4] if body else 1
    full = [index for index, count in enumerate(filled) if count >= max(0.6 * usual, min(2, usual))]
    scores = {index: matches(rows[index][1], wanted) for index in full[:100]} if wanted else {}
    if any(scores.values()):
        return max(scores, key=lambda index: scores[index])
    plain = [index for index in full if not is_comment(rows[index][1]) or rows[index][1][0] == "#"]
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


def find_layout(text: str, expect: Iterable[str], name: str) -> Layout:
    wanted = wanted_keys(expect)
    sam_header = found[0] if (found := _SAM_HEADER.match(text)) else ""
    head = text[: len(sam_header) + HEAD_BYTES]
    without_sam = "\n" * sam_header.count("\n") + head[len(sam_header) :]
    best: tuple[tuple[bool, int, int], str, list[Row]] | None = None
    for separator in _SEPARATORS:
        try:
            rows = list(islice(split(without_sam, separator, name), HEAD_ROWS))
        except InputError:
            continue
        if not rows:
            continue
        cells = rows[start := header_index(rows, wanted)][1]
        widths = Counter(len(row) for _, row in rows[start:] if not is_comment(row))
        even = widths[len(cells)] if len(cells) > 1 else 0
        # Names hold spaces, so a space separates only where nothing else does.
        score = (separator != " " and 2 * even > widths.total(), matches(cells, wanted), even)
        if best is None or score > best[0]:
            best = score, separator, rows[start:]
    if best is None:
        raise InputError(f"{name} is empty, or holds no table.")
    _, separator, ((line, cells), *_) = best
    first_line = line - sum(cell.count("\n") for cell in cells)
    preamble = tuple(text.rstrip("\n") for text in islice(io.StringIO(head, newline=None), first_line - 1))
    return Layout(separator, line, tuple(unique(cells)), preamble)


def unique(headings: Sequence[str]) -> list[str]:
    """Repeats get trailing spaces: they stay apart, and ``Table.find`` still sees the clash."""
    seen: Counter[str] = Counter()
    names = []
    for number, heading in enumerate(headings, 1):
        unquoted = re.sub(r"^#?'(.*)'$", r"\1", heading)
        name = " ".join(unquoted.split()) or f"Column {number}"
        names.append(name + " " * seen[name])
        seen[name] += 1
    return names
