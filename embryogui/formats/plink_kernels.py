"""The compiled loop over a .bim file, which may have millions of lines."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.formats.letters import NEWLINE, ZERO, Bytes, chromosome_at, code_of, find, number_at
from embryogui.formats.words import Codes, word_code
from embryogui.genome.builds import X

# PLINK's names for the pseudoautosomal parts of X.
_PARTS_OF_X = tuple(np.uint64(word_code(word)) for word in ("XY", "25", "PAR1", "PAR2", "chrXY"))


@compiled()
def read_bim(
    text: Bytes, locus: NDArray[np.int64], codes: Codes, centimorgans: NDArray[np.float64]
) -> tuple[int, int, list[tuple[int, int, int]]]:
    """Fill the arrays. Gives the count, the start of a bad line or -1, and each long allele's code, start and end."""
    spans, signed = np.empty((7, 2), np.int64), codes.view(np.int64)
    long_words = [(0, 0, 0)]
    count, following = 0, 0
    while following < len(text) and count < len(locus):
        line = at = following
        stop = find(text, NEWLINE, at, len(text))
        following, cells = stop + 1, 0
        while at < stop and cells < len(spans):
            if text[at] <= 32:
                at += 1
                continue
            spans[cells, 0] = at
            while text[at] > 32:
                at += 1
            spans[cells, 1] = at
            cells += 1
        if not cells:
            continue
        if cells != 6:
            return count, line, long_words
        position, end = number_at(text, spans[3, 0])
        distance, distance_end = number_at(text, spans[2, 0])
        if end != spans[3, 1] or distance_end != spans[2, 1] or not abs(position - np.rint(position)) < 1e-4:
            return count, line, long_words
        chrom = chromosome_at(text, spans[0, 0], spans[0, 1])
        if code_of(text, spans[0, 0], spans[0, 1]) in _PARTS_OF_X:
            chrom = X
        # A negative position marks a variant that is left out.
        locus[count] = (chrom << 32) + round(position) if chrom and 0 < position < 1 << 31 else 0
        centimorgans[count] = distance if distance == distance else 0
        for slot, cell in enumerate((1, 4, 5)):
            start, end = spans[cell, 0], spans[cell, 1]
            if end - start > 1 or text[start] != ZERO:
                codes[slot, count] = code_of(text, start, end)
            if slot and end - start > 8:
                long_words.append((signed[slot, count], start, end))
        count += 1
    return count, -1, long_words
