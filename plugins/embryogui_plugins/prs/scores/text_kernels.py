"""Compiled loops over the text of a huge scoring file."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.formats import chromosome_at, code_of, number_at
from embryogui_plugins.prs.scores.cell_kinds import CHROMOSOME, FLAG, NAME, WORD
from embryogui_plugins.prs.scores.score import Codes

_TRUE, _FALSE = (int.from_bytes(word, "little") for word in (b"TRUE", b"FALSE"))


@compiled()
def split_cells(
    text: NDArray[np.uint8],
    at: int,
    stop: int,
    separator: int,
    kinds: NDArray[np.int64],
    slots: NDArray[np.int64],
    cells: Codes,
    row: int,
) -> tuple[int, NDArray[np.int64]]:
    """Fill ``cells`` [slot, row] from whole lines. Gives the next row, or -1 at a cell that is not plain, and
    the code, start and end of each long allele."""
    numbers, signed = cells.view(np.float64), cells.view(np.int64)
    long_words = [(0, 0, 0)]
    while at < stop and row >= 0:
        if text[at] == 10 or text[at] == 13:
            at += 1
            continue
        for column in range(len(kinds)):
            start, kind, slot = at, kinds[column], slots[column]
            value = np.nan
            if kind and kind not in (WORD, NAME, CHROMOSOME, FLAG):
                value, at = number_at(text, at)
            parsed = at
            while text[np.uint64(at)] != separator and text[np.uint64(at)] != 10:
                at += 1
            end = at - (at > start and text[at - 1] == 13)
            at += text[at] == separator
            if not kind:
                continue
            if end > start and (text[start] <= 35 or text[end - 1] == 32):
                row = -2
            elif kind in (WORD, NAME):
                cells[slot, row] = code_of(text, start, end)
                if kind == WORD and end - start > 8:
                    long_words.append((signed[slot, row], start, end))
            elif kind == CHROMOSOME:
                number = chromosome_at(text, start, end)
                if not number and code_of(text, start, end):
                    number = 23 if code_of(text, start, end) in (0x5958, 0x3532) else -1  # XY, 25
                signed[slot, row] = number
            elif kind == FLAG:
                code = code_of(text, start, end)
                cells[slot, row] = code == _TRUE
                row = row if np.int64(code) in (_TRUE, _FALSE, 0) else -2
            else:
                numbers[slot, row] = value
                row = row if parsed == end or code_of(text, start, end) == 0 else -2
            if row < 0:
                break
        row = row + 1 if text[at] == 10 else -1
        at += 1
    return row, np.array(long_words)
