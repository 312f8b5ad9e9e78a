"""Splitting millions of rows of delimited text. Plain numbers are read at once; other cells are only told apart."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.errors import InputError

_CELLS = 1 << 20
_TAB, _NEWLINE, _RETURN, _SPACE, _QUOTE = b'\t\n\r "'
_COMMA, _MINUS, _POINT, _ZERO = b",-.0"
_MOST_DIGITS = 15
_POWERS = 10.0 ** np.arange(_MOST_DIGITS + 1)
# The codes of a cell that is a plain number, and of an empty one.
_NUMBER, _EMPTY = 0, 1


@dataclass(frozen=True)
class Cells:
    """``codes`` is [column, row], each a place in ``texts``. The first columns also have ``numbers``."""

    file: str
    columns: dict[str, int]
    texts: list[str]
    codes: NDArray[np.int32]
    numbers: NDArray[np.float64]

    def only(self, rows: NDArray[np.bool_]) -> Cells:
        if rows.all():
            return self
        return Cells(
            self.file, self.columns, self.texts, self.codes.compress(rows, 1), self.numbers.compress(rows, 1)
        )

    def distinct(self, column: str) -> list[int]:
        return _distinct(self.codes[self.columns[column]], len(self.texts)).tolist()  # type: ignore[no-any-return]

    def mapped(self, column: str, parse: Callable[[str], float], dtype: Any) -> NDArray[Any]:
        """``parse`` of each cell, called once for each distinct text."""
        codes, distinct = self.codes[self.columns[column]], self.distinct(column)
        numbers = self.numbers[self.columns[column]] if self.columns[column] < len(self.numbers) else None
        if numbers is not None and distinct == [_NUMBER]:
            return np.array(numbers, dtype)
        values = np.zeros(len(self.texts), dtype)
        for code in distinct:
            try:
                values[code] = parse(self.texts[code])
            except ValueError as problem:
                raise InputError(
                    f"{self.file}, column “{column}”: “{self.texts[code][:40]}” {problem}."
                ) from None
        if numbers is None:
            return np.asarray(values.take(codes))
        return np.asarray(np.where(codes == _NUMBER, numbers, values.take(codes)), dtype)


@dataclass(frozen=True)
class Splitter:
    """A separator of one space stands for any run of white space. The first of the ``numbers`` is whole."""

    file: str
    separator: str
    headings: Sequence[str]
    numbers: Sequence[str]
    texts: Sequence[str]

    def split(self, lines: bytes) -> Iterator[Cells]:
        """Whole lines, the last with its line end. Empty rows are passed over, and a short row ends in empty cells."""
        columns = {name: place for place, name in enumerate(dict.fromkeys([*self.numbers, *self.texts]))}
        places = np.array([columns.get(heading, -1) for heading in self.headings])
        places = places[: np.flatnonzero(places >= 0)[-1] + 1]
        text, at = np.frombuffer(lines, np.uint8), 0
        while at < len(text):
            codes = np.empty((len(columns), _CELLS // len(columns) + 1), np.int32)
            numbers = np.empty((len(self.numbers), codes.shape[1]))
            at, rows, spans = _split(text, at, ord(self.separator), places, codes, numbers)
            texts = [_decoded(lines[start:stop]) for start, stop in spans.tolist()]
            yield Cells(self.file, columns, texts, codes[:, :rows], numbers[:, :rows])


def _decoded(cell: bytes) -> str:
    try:
        text = cell.decode()
    except UnicodeDecodeError:
        text = cell.decode("cp1252", "replace")
    return text.replace('""', '"').strip()


@compiled()
def _distinct(codes: NDArray[np.int32], count: int) -> NDArray[np.int64]:
    """In the order of their first rows."""
    seen, found, size = np.zeros(count, np.bool_), np.empty(count, np.int64), 0
    for code in codes:
        if not seen[code]:
            seen[code] = True
            found[size] = code
            size += 1
    return found[:size]


@compiled(inline="always")
def _byte(text: NDArray[np.uint8], at: int) -> Any:
    # An unsigned place spares numba its check for a negative one.
    return np.int64(text[np.uint64(at)])


@compiled(inline="always")
def _ends_line(byte: int) -> bool:
    return (byte == _NEWLINE) | (byte == _RETURN)


@compiled()
def _split(
    text: NDArray[np.uint8],
    at: int,
    separator: int,
    places: NDArray[np.int64],
    codes: NDArray[np.int32],
    numbers: NDArray[np.float64],
) -> tuple[int, int, NDArray[np.int64]]:
    """Fill ``codes`` and ``numbers``. Returns where it stopped, the rows, and the span of each code's text."""
    spans = np.empty((codes.size + 2, 2), np.int64)
    spans[:2] = 0
    slots = np.zeros(4 * _CELLS, np.int32)
    other_separator = _TAB if separator == _SPACE else separator
    known, row = 2, 0
    while at < len(text) and row < codes.shape[1]:
        filled = False
        for place in places:
            byte = _byte(text, at)
            while byte == _SPACE or (byte == _TAB and separator == _SPACE):
                at += 1
                byte = _byte(text, at)
            start = stop = at
            quoted = byte == _QUOTE
            if quoted:
                start += 1
                stop = at = _closing_quote(text, start)
                byte = _byte(text, at)
            # The last eight bytes tell short texts apart, and lead to the slot of a longer one.
            tail = 0
            while byte != separator and byte != other_separator and not _ends_line(byte):
                tail = tail << 8 | byte
                at += 1
                byte = _byte(text, at)
            if not quoted:
                stop = at
            if not _ends_line(byte):
                at += 1
            if place < 0:
                continue
            if start == stop:
                codes[place, row] = _EMPTY
                continue
            filled = True
            if place < len(numbers):
                numbers[place, row] = number = _plain_number(text, start, stop, place == 0)
                if not np.isnan(number):
                    codes[place, row] = _NUMBER
                    continue
            if quoted or stop - start > 8:
                for each in range(start, stop):
                    tail = tail * 31 + _byte(text, each)
            slot = (tail * 0x1E3779B97F4A7C15 >> 30) & (4 * _CELLS - 1)
            while slots[slot] and not _same(text, spans[slots[slot], 0], spans[slots[slot], 1], start, stop):
                slot = (slot + 1) & (4 * _CELLS - 1)
            if not slots[slot]:
                slots[slot] = known
                spans[known, 0] = start
                spans[known, 1] = stop
                known += 1
            codes[place, row] = slots[slot]
        while not _ends_line(_byte(text, at)):
            at += 1
        while at < len(text) and _ends_line(_byte(text, at)):
            at += 1
        row += filled
    return at, row, spans[:known]


@compiled()
def _closing_quote(text: NDArray[np.uint8], at: int) -> int:
    while not _ends_line(text[at]):
        if text[at] == _QUOTE:
            if text[at + 1] != _QUOTE:
                break
            at += 1
        at += 1
    return at


@compiled(inline="always")
def _same(text: NDArray[np.uint8], start: int, stop: int, other_start: int, other_stop: int) -> bool:
    if stop - start != other_stop - other_start:
        return False
    step = 0
    while start + step < stop and _byte(text, start + step) == _byte(text, other_start + step):
        step += 1
    return start + step == stop


@compiled(inline="always")
def _plain_number(text: NDArray[np.uint8], start: int, stop: int, whole: bool) -> float:
    """Digits with a minus and, unless it is whole, a decimal point or comma. NaN for anything else."""
    negative = _byte(text, start) == _MINUS
    value, digits, mark = 0, 0, -1
    for at in range(start + negative, stop):
        byte = _byte(text, at)
        if _ZERO <= byte <= _ZERO + 9:
            value = value * 10 + byte - _ZERO
            digits += 1
        elif byte in (_POINT, _COMMA) and mark < 0 and not whole:
            mark = at
        else:
            return np.nan
    if not 0 < digits <= _MOST_DIGITS:
        return np.nan
    number = value / _POWERS[stop - 1 - mark] if mark >= 0 else float(value)
    return float(-number if negative else number)
