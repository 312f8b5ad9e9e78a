"""The alleles of records, one entry for each, in one spelling however the caller joined or padded them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.formats.letters import COMMA, DOT, Bytes, code_of, find, helper
from embryogui.formats.vcf.scan import ALT, ID, QUAL, REF, Ints, Records, last_position, passed
from embryogui.formats.words import HASHED, Codes, word_code
from embryogui.genome.alleles import simple_parts

_NO_ALLELE = tuple(np.uint64(word_code(word)) for word in ("<NON_REF>", "<*>", "<X>", "."))


class Entries(NamedTuple):
    """An ALT in its shortest spelling, and also each SNV and the indel that a longer one is made of.

    ``row`` is the record, and ``allele`` the ALT's number there. ``name``, ``ref`` and ``alt`` are word codes.
    With no ALT (0) it is a reference call, which reaches to ``end``. ``whole`` tells apart the longer alleles
    that parts came from, and is 0 for the rest. A part is not ``sure`` where its allele aligns in several ways.
    """

    row: NDArray[np.int64]
    allele: NDArray[np.int64]
    locus: NDArray[np.int64]
    end: NDArray[np.int64]
    name: Codes
    ref: Codes
    alt: Codes
    failed: NDArray[np.bool_]
    whole: Codes
    sure: NDArray[np.bool_]

    def part(self, which: Any) -> Entries:
        return Entries(*(array[which] for array in self))


def is_no_allele(alt: str) -> bool:
    return np.uint64(word_code(alt)) in _NO_ALLELE


def entries_of(records: Records, rows: NDArray[Any], words: dict[int, str]) -> Entries:
    """Those of one locus lie together. ``words`` gains the spelling of each allele that its code does not hold."""
    arrays, odd = _entries(records.text, records.chrom, records.position, records.starts, rows)
    entries = Entries._make((*arrays, np.zeros(len(odd), np.uint64), np.ones(len(odd), bool)))
    if not odd.any():
        return entries
    sources, shifts, codes, sure = [], [], [], []
    for entry in np.flatnonzero(odd).tolist():
        ref = records.field(entries.row[entry], REF).upper()
        alt = records.field(entries.row[entry], ALT).upper().split(",")[entries.allele[entry] - 1]
        parts = simple_parts(ref, alt)
        first = parts[0][0]
        for part, certain in parts:
            own = word_code(part.ref), word_code(part.alt)
            words.update((code, word) for code, word in zip(own, part[1:], strict=True) if code >= HASHED)
            whole = (
                0 if part == first else word_code(f"{part.position - first.position}{first.ref}>{first.alt}")
            )
            sources.append(entry)
            shifts.append(part.position)
            codes.append((*own, whole))
            sure.append(certain)
    made = entries.part(sources)
    refs, alts, wholes = np.array(codes, np.uint64).T
    locus = made.locus + shifts
    made = made._replace(
        locus=locus,
        end=locus,
        name=made.name * (wholes == 0),
        ref=refs,
        alt=alts,
        whole=wholes,
        sure=np.array(sure),
    )
    joined = Entries(*(np.concatenate(pair) for pair in zip(entries.part(~odd), made, strict=True)))
    return joined.part(np.lexsort((joined.allele, joined.row, joined.locus)))


@helper
def allele_count(text: Bytes, starts: Ints, row: int) -> int:
    """With REF."""
    at, stop = starts[row, ALT], starts[row, QUAL] - 1
    if text[at] == DOT and stop - at == 1:
        return 1
    count = 2
    for place in range(at, stop):
        count += text[place] == COMMA
    return count


@compiled()
def _entries(
    text: Bytes, chrom: NDArray[np.int8], position: Ints, starts: Ints, rows: NDArray[np.int64]
) -> tuple[Any, NDArray[np.bool_]]:
    """Each ALT as it is written, and which of them may have a shorter spelling or are too long for a code."""
    most = 0
    for row in rows:
        most += max(allele_count(text, starts, row) - 1, 1)
    numbers, codes = np.empty((4, most), np.int64), np.empty((3, most), np.uint64)
    failed, odd = np.empty(most, np.bool_), np.empty(most, np.bool_)
    count = 0
    for row in rows:
        first, following, stop = starts[row, REF], starts[row, ALT], starts[row, QUAL] - 1
        ref_length, allele, listed = following - 1 - first, 0, count
        while following <= stop:
            at = following
            end = find(text, COMMA, at, stop)
            following, allele = end + 1, allele + 1
            alt, last = code_of(text, at, end), int(position[row])
            if alt in _NO_ALLELE:
                if count > listed or end < stop:
                    continue
                alt, last = np.uint64(0), last_position(text, position, starts, row)
            base = np.int64(chrom[row]) << 32
            numbers[0, count], numbers[1, count] = row, allele
            numbers[2, count], numbers[3, count] = base + position[row], base + last
            codes[0, count] = code_of(text, starts[row, ID], first - 1)
            # Of a record's REF, a reference call and "*" speak only of the first base.
            bases = text[at] >= 65
            codes[1, count] = code_of(text, first, first + (ref_length if bases or text[at] == 60 else 1))
            codes[2, count] = alt
            failed[count] = not passed(text, starts, row)
            odd[count] = bases and (min(ref_length, end - at) > 1 or max(ref_length, end - at) > 8)
            count += 1
    rows_, alleles, locus, ends = (
        numbers[0, :count],
        numbers[1, :count],
        numbers[2, :count],
        numbers[3, :count],
    )
    found = rows_, alleles, locus, ends, codes[0, :count], codes[1, :count], codes[2, :count], failed[:count]
    return found, odd[:count]
