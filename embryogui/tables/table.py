"""A table that has been read, and its columns as typed values."""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from embryogui.errors import InputError
from embryogui.tables.cells import YES_NO, decimal_mark, is_missing, key, parse_date, parse_number
from embryogui.tables.headings import heading_keys, legend

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")


def _word(text: str) -> str:
    """A number keeps its sign and its point: ``1.0`` is ``1``, and neither is ``-1`` or ``10``."""
    if re.fullmatch(r"[-+−]?\d+([.,]\d+)?", text):
        return f"{float(text.replace('−', '-').replace(',', '.')):g}"
    return key(text) or text


@dataclass(frozen=True)
class Table:
    """``cells`` has each column's trimmed text, ``lines`` each row's number in the file, and ``preamble``
    the lines above the header. ``left_out`` says which rows and sheets were not read: pass it on to the user.

    A table that is not ``headed`` has its columns called 1, 2, 3 and so on.
    """

    name: str
    cells: dict[str, list[str]]
    lines: list[int]
    preamble: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    headed: bool = True

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    def find(self, *aliases: str) -> str | None:
        """The column that goes by the earliest of these names, whatever its case, spacing or brackets.

        Where words in brackets could change what the values mean, use ``find_columns``.
        """
        for alias in aliases:
            found = (
                [column for column in self.cells if key(column) == key(alias)]
                or [column for column in self.cells if key(alias) in heading_keys(column)]
            )  # fmt: skip
            if alias in found and not any(other.strip() == alias for other in found if other != alias):
                return alias
            if any(self.cells[other] != self.cells[found[0]] for other in found[1:]):
                raise InputError(f"{self.name} has {len(found)} columns called “{alias}”. Keep one of them.")
            if found:
                return found[0]
        return None

    def require(self, *aliases: str) -> str:
        if (column := self.find(*aliases)) is None:
            raise InputError(f"{self.name} needs a column called “{aliases[0]}”. {self.described()}")
        return column

    def described(self) -> str:
        if not self.headed:
            return f"It has no header row, so its columns are called 1 to {len(self.cells)}."
        return f"Its columns are: {', '.join(self.columns[:16])}{', …' if len(self.cells) > 16 else ''}."

    def error(self, row: int, column: str, problem: str) -> InputError:
        """An error for one cell; ``problem`` continues a sentence that starts with the cell's text."""
        text = " ".join(self.cells[column][row].split())
        what = f"“{text[:60]}”" if text else "the empty cell"
        return InputError(f"{self.name}, row {self.lines[row]}, column “{column}”: {what} {problem}.")

    def texts(self, column: str | None) -> list[str]:
        """Like every typed reader here, this takes the None of ``find`` as an empty column."""
        return self.cells[column] if column is not None else [""] * len(self)

    def parsed(self, column: str | None, parse: Callable[[str], T]) -> list[T | None]:
        """``parse`` of each cell, None where missing. Its ValueError becomes an error that names the cell."""
        texts = self.texts(column)
        values: dict[str, T | None] = {}
        for text in dict.fromkeys(texts):
            try:
                values[text] = None if is_missing(text) else parse(text)
            except ValueError as problem:
                raise self.error(texts.index(text), str(column), str(problem)) from None
        return [values[text] for text in texts]

    def numbers(
        self, column: str | None, *, whole: bool = False, percent: bool = False
    ) -> NDArray[np.float64]:
        """NaN where missing. See ``parse_number``."""
        import numpy as np

        texts = self.texts(column)
        mark = next(filter(None, map(decimal_mark, texts[:2000])), "") or self._decimal_mark
        joined = "".join(texts)
        if not re.search(r"[^\d-]" if whole or mark == "," else r"[^\d.eE+-]", joined):
            try:
                return np.array([float(text) if text else math.nan for text in texts])
            except ValueError:
                pass
        values = self.parsed(column, lambda text: parse_number(text, mark=mark, whole=whole, percent=percent))
        return np.array(values, dtype=float)

    def choices(self, column: str | None, meanings: Mapping[str, T]) -> list[T | None]:
        """Each cell's meaning, matched whatever its case and spacing. A legend in the heading explains codes."""
        known = {_word(word): meaning for word, meaning in meanings.items()}
        codes = {_word(code): word for code, word in legend(column or "").items() if not is_missing(word)}
        unknown = {_word(code) for code in legend(column or "")} - codes.keys()
        usual = all(
            code in known and _word(word) in known and known[code] == known[_word(word)]
            for code, word in codes.items()
        )

        def meaning_of(text: str) -> T | None:
            if _word(text) in unknown:
                return None
            text = codes.get(_word(text), text)
            if not usual and text.isdigit():
                raise ValueError("is a code that the heading does not explain. Explain each, or write words")
            if _word(text) not in known:
                called = f"stands for “{text}”, which " if text in codes.values() else ""
                raise ValueError(f"{called}is not one of: {', '.join(list(meanings)[:12])}")
            return known[_word(text)]

        return self.parsed(column, meaning_of)

    def flags(self, column: str | None) -> list[bool | None]:
        return self.choices(column, {"yes": True, "no": False} | YES_NO)

    def dates(self, column: str | None) -> list[datetime.date | None]:
        """Whether days or months come first is taken from any date in the column that settles it."""
        pairs = [m for text in self.texts(column) if (m := re.match(r"(\d\d?)[/-](\d\d?)[/-]", text))]
        day_first, month_first = (any(int(m[place]) > 12 for m in pairs) for place in (1, 2))
        order = day_first if day_first != month_first else None
        return self.parsed(column, lambda text: parse_date(text, order))

    @cached_property
    def _decimal_mark(self) -> str:
        marks = {decimal_mark(text) for texts in self.cells.values() for text in texts[:200]} - {""}
        return marks.pop() if len(marks) == 1 else ""
