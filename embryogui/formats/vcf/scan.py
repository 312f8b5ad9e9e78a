"""Parsing blocks of VCF text, in two steps so that only wanted records cost their samples' time.

``scan`` finds each record's fixed columns; ``Records.calls`` parses the samples of chosen rows. Both release
the GIL.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.errors import InputError

Ints = NDArray[np.int32]
Bytes = NDArray[np.uint8]

# The columns of ``Records.starts``. Field k is text[starts[k] : starts[k + 1] - 1].
ID, REF, ALT, QUAL, FILTER, INFO, FORMAT, SAMPLES, END = range(9)
_TAB, _COLON, _COMMA, _DOT, _SLASH, _BAR, _ZERO = b"\t:,./|0"
_GT, _AD, _DP, _PL, _DS, _RO, _AO, _RD, _GL, _MIN_DP = range(1, 11)
_KEYS = np.zeros(1 << 16, np.int8)
for _number, _key in enumerate((b"GT", b"AD", b"DP", b"PL", b"DS", b"RO", b"AO", b"RD", b"GL"), 1):
    _KEYS[_key[0] << 8 | _key[1]] = _number


class Calls(NamedTuple):
    """Arrays of [row, sample] for one chosen allele of each row. -1 (or NaN) is "not given".

    ``copies`` counts that allele in GT and ``ploidy`` all its alleles: 0 if any is uncalled. ``others``
    counts those that are neither it nor REF. ``phase`` is 1 or 2 where a phased heterozygote has it first or
    second. ``likelihoods`` [row, sample, 3] are PL (or GL, as PL) for 0, 1 and 2 copies. ``dosage`` is DS.
    """

    copies: NDArray[np.int8]
    ploidy: NDArray[np.int8]
    others: NDArray[np.int8]
    phase: NDArray[np.int8]
    ref_reads: Ints
    alt_reads: Ints
    depth: Ints
    likelihoods: NDArray[np.float32]
    dosage: NDArray[np.float32]


@dataclass(frozen=True)
class Records:
    """``chrom`` is 1 to 24, or 0 for another contig. ``starts`` is [record, column] into ``text``."""

    name: str
    text: Bytes
    chrom: NDArray[np.int8]
    position: Ints
    starts: Ints

    def __len__(self) -> int:
        return len(self.position)

    def field(self, row: int, column: int) -> str:
        start, end = self.starts[row, column : column + 2]
        return self.text[start : end - 1].tobytes().decode(errors="replace")

    def ends(self, rows: NDArray[Any]) -> Ints:
        """INFO's END, or else the position."""
        return np.asarray(np.maximum(block_ends(self.text, self.starts[rows]), self.position[rows]))

    def calls(self, rows: NDArray[Any], alleles: NDArray[Any], columns: NDArray[Any], samples: int) -> Calls:
        """Parse the sample ``columns`` (0-based, distinct) of these rows, in a file of ``samples`` samples.

        ``alleles`` gives each row's allele of interest: 1 for the first ALT. Reads of an allele that the row
        lacks are 0.
        """
        shape = len(rows), len(columns)
        small, counts = np.zeros((4, *shape), np.int8), np.full((3, *shape), -1, np.int32)
        likelihoods, dosage = np.full((*shape, 3), np.nan, np.float32), np.full(shape, np.nan, np.float32)
        slots = np.full(samples, -1, np.int32)
        slots[columns] = np.arange(len(columns))
        chosen = np.ascontiguousarray(alleles, np.int32)
        bad = _samples(self.text, self.starts[rows], chosen, slots, _KEYS, small, counts, likelihoods, dosage)
        if bad >= 0:
            raise InputError(
                f"{self.name}: the record at position {self.position[rows[bad]]:,} does not have the "
                f"{samples} samples that the header names. The file is cut short or damaged."
            )
        return Calls(
            small[0], small[1], small[2], small[3], counts[0], counts[1], counts[2], likelihoods, dosage
        )


def scan(block: bytes, name: str) -> Records:
    """The records in a block of whole lines from the file ``name``. Header and empty lines are skipped."""
    text = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(text == 10)
    chrom, position = np.empty(len(ends), np.int8), np.empty(len(ends), np.int32)
    starts = np.empty((len(ends), END + 1), np.int32)
    count, bad = _records(text, ends, chrom, position, starts)
    if bad >= 0:
        line = " ".join(block[bad : block.index(b"\n", bad)][:40].decode(errors="replace").split())
        raise InputError(
            f"{name} has a line that is not a VCF record: “{line}…”. The file is cut short or damaged."
        )
    return Records(name, text, chrom[:count], position[:count], starts[:count])


@compiled()
def chromosome_at(text: Bytes, at: int, end: int) -> int:
    if end - at > 3 and text[at] | 32 == 99 and text[at + 1] | 32 == 104 and text[at + 2] | 32 == 114:
        at += 3  # "chr"
    if end - at == 1 and 120 <= text[at] | 32 <= 121:
        return 23 if text[at] | 32 == 120 else 24
    number = 0
    for index in range(at, end):
        if not _ZERO <= text[index] <= _ZERO + 9 or number > 24:
            return 0
        number = number * 10 + text[index] - _ZERO
    return number if number <= 24 else 0


@compiled()
def _records(
    text: Bytes, ends: NDArray[np.intp], chrom: NDArray[np.int8], position: Ints, starts: Ints
) -> tuple[int, int]:
    count, following = 0, 0
    for end in ends:
        start, following = following, end + 1
        while end > start and text[end - 1] <= 32:
            end -= 1
        # "#" starts a header line, and a byte-order mark the first of them.
        if end == start or text[start] == 35 or text[start] == 0xEF:
            continue
        at = start
        while at < end and text[at] != _TAB:
            at += 1
        chrom[count] = chromosome_at(text, start, at)
        at += 1
        number = 0
        while at < end and _ZERO <= text[at] <= _ZERO + 9 and number < 1 << 31:
            number = number * 10 + text[at] - _ZERO
            at += 1
        if at >= end or text[at] != _TAB or number >= 1 << 31:
            return count, start
        position[count] = number
        for column in range(END):
            while at < end and text[at] != _TAB:
                at += 1
            at += 1
            starts[count, column] = at
        if at > end:
            return count, start
        starts[count, END] = end + 1
        count += 1
    return count, -1


@compiled()
def block_ends(text: Bytes, starts: Ints) -> Ints:
    ends = np.zeros(len(starts), np.int32)
    for row in range(len(starts)):
        for at in range(starts[row, INFO], starts[row, FORMAT] - 5):
            after_separator = text[at - 1] == _TAB or text[at - 1] == 59
            if after_separator and text[at] == 69 and text[at + 1] == 78 and text[at + 3] == 61:  # "END="
                ends[row] = number_at(text, at + 4)[0]
    return ends


@compiled()
def number_at(text: Bytes, at: int) -> tuple[float, int]:
    """A decimal number (NaN if there is none) and where it ends."""
    sign, value, scale, digits = 1.0, 0.0, 1.0, 0
    if text[at] == 45:
        sign, at = -1.0, at + 1
    while _ZERO <= text[at] <= _ZERO + 9:
        value, digits, at = value * 10 + (text[at] - _ZERO), digits + 1, at + 1
    if text[at] == _DOT:
        at += 1
        while _ZERO <= text[at] <= _ZERO + 9:
            value, scale, digits, at = value * 10 + (text[at] - _ZERO), scale * 10, digits + 1, at + 1
    if digits and text[at] | 32 == 101:
        step, power = 10.0 if text[at + 1] == 45 else 0.1, 0
        at += 1 if _ZERO <= text[at + 1] <= _ZERO + 9 else 2
        while _ZERO <= text[at] <= _ZERO + 9:
            power, at = min(power * 10 + text[at] - _ZERO, 300), at + 1
        scale *= step**power
    return (sign * value / scale if digits else np.nan), at


@compiled()
def _samples(
    text: Bytes,
    starts: Ints,
    alleles: Ints,
    slots: Ints,
    known: NDArray[np.int8],
    small: NDArray[np.int8],
    counts: Ints,
    likelihoods: NDArray[np.float32],
    dosage: NDArray[np.float32],
) -> int:
    """Fill the arrays; the result is the first row with the wrong number of samples, or -1."""
    keys = np.zeros(65, np.int8)
    for row in range(len(starts)):
        allele, count, first, varscan = alleles[row], 0, starts[row, FORMAT], False
        for at in range(first, starts[row, SAMPLES]):
            if (text[at] == _COLON or text[at] == _TAB) and count < 64:
                keys[count] = known[np.int64(text[first]) << 8 | text[first + 1]] if at - first == 2 else 0
                if at - first == 6 and text[first] == 77 and text[first + 4] == 68:
                    keys[count] = _MIN_DP
                varscan |= keys[count] == _RD
                count, first = count + 1, at + 1
        keys[count] = 0
        heterozygous = allele * (allele + 1) // 2
        at, end = starts[row, SAMPLES], starts[row, END] - 1
        for slot in slots:
            if at > end:
                return row
            index = 0
            while slot >= 0:
                key, item, uncalled, first_is_allele = keys[min(index, count)], 0, False, False
                while key == _GT:
                    number = -1
                    while _ZERO <= text[at] <= _ZERO + 9:
                        number, at = max(number, 0) * 10 + text[at] - _ZERO, at + 1
                    at += text[at] == _DOT
                    uncalled |= number < 0
                    small[0, row, slot] += number == allele
                    small[2, row, slot] += number > 0 and number != allele
                    first_is_allele |= item == 0 and number == allele
                    item += 1
                    if text[at] != _SLASH and text[at] != _BAR:
                        small[1, row, slot] = 0 if uncalled else item
                        if item != 2 or small[0, row, slot] != 1:
                            small[3, row, slot] = 0
                        break
                    if text[at] == _BAR:
                        small[3, row, slot] = 1 if first_is_allele else 2
                    at += 1
                while key > _GT:
                    value, at = number_at(text, at)
                    if np.isnan(value):
                        pass
                    elif key in (_RO, _RD) or (key == _AD and item == 0 and not varscan):
                        counts[0, row, slot] = value
                        counts[1, row, slot] = max(counts[1, row, slot], 0)
                    elif key in (_AO, _AD):
                        if item == allele - (key == _AO or varscan):
                            counts[1, row, slot] = value
                    elif key == _MIN_DP or (key == _DP and counts[2, row, slot] < 0):
                        counts[2, row, slot] = value
                    elif key == _DS and item == allele - 1:
                        dosage[row, slot] = value
                    elif key in (_PL, _GL):
                        copies = 0 if item == 0 else 1 if item == heterozygous else 2
                        if copies < 2 or item == heterozygous + allele:
                            likelihoods[row, slot, copies] = value if key == _PL else -10 * value
                    if text[at] != _COMMA:
                        break
                    at, item = at + 1, item + 1
                while at < end and text[at] != _COLON and text[at] != _TAB:
                    at += 1
                if text[at] != _COLON:
                    break
                at, index = at + 1, index + 1
            while at < end and text[at] != _TAB:
                at += 1
            at += 1
        if at <= end:
            return row
    return -1
