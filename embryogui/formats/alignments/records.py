"""Aligned reads as BAM lays them out (SAM specification, 4.2), many at a time."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.streams import cut_short

# The longest nanopore reads take about 20 MB with their tags.
MAX_RECORD_BYTES = 100_000_000
# A base's code is its place here.
BASE_LETTERS = "=ACMGRSVTWYHKDBN"
MATCH, INSERTION, DELETION, SKIP, SOFT_CLIP, HARD_CLIP, PADDING, EQUAL, DIFFERENT = range(9)
ALIGNED = (MATCH, EQUAL, DIFFERENT)
ON_REFERENCE = (*ALIGNED, DELETION, SKIP)
IN_READ = (*ALIGNED, INSERTION, SOFT_CLIP)


class Flag(IntEnum):
    PAIRED = 0x1
    UNMAPPED = 0x4
    MATE_UNMAPPED = 0x8
    SECOND = 0x80
    SECONDARY = 0x100
    FAILED = 0x200
    DUPLICATE = 0x400
    SUPPLEMENTARY = 0x800


# Such a record is no molecule's own, sound alignment.
NOT_PRIMARY = Flag.UNMAPPED | Flag.SECONDARY | Flag.FAILED | Flag.SUPPLEMENTARY

# ``start`` is 0-based and ``end`` exclusive. The names that end in ``_at`` are places in the records' bytes.
_FIELDS = (
    "contig start end flag mapping_quality mate_contig mate_start name_at cigar_at operations bases_at length"
)
_READ = np.dtype([(name, np.int32) for name in _FIELDS.split()])
_FIXED_BYTES = 36
_LETTER_OF_DIGIT = str.maketrans("0123456789abcdef", BASE_LETTERS)
# For each byte of two bases: the number of A, C, G and T above bit 32, and of C and G below.
_BASE_KINDS = np.array([(letter in "CG") + ((letter in "ACGT") << 32) for letter in BASE_LETTERS], np.int64)
_PAIR_KINDS = (_BASE_KINDS[:, None] + _BASE_KINDS).ravel()


class Read(NamedTuple):
    """``start`` is 0-based. ``cigar`` has operations and lengths. A quality of 255 stands for none."""

    name: bytes
    flag: int
    start: int
    cigar: list[tuple[int, int]]
    bases: str
    qualities: bytes


@dataclass(frozen=True)
class Reads:
    """``table`` has a row of ``_FIELDS`` for each record, all checked to lie inside ``data``."""

    data: NDArray[np.uint8]
    table: NDArray[Any]

    def only(self, which: Any) -> Reads:
        return Reads(self.data, self.table[which])

    def passing(self, refused_flags: int, mapping_quality: int) -> Reads:
        table = self.table
        return self.only((table["flag"] & refused_flags == 0) & (table["mapping_quality"] >= mapping_quality))

    def read(self, row: int) -> Read:
        _, start, _, flag, _, _, _, name_at, cigar_at, operations, bases_at, length = self.table[row].item()
        name = self.data[name_at:bases_at].tobytes().partition(b"\0")[0]
        codes = self.data[cigar_at : cigar_at + 4 * operations].view("<u4").tolist()
        qualities_at = bases_at + (length + 1) // 2
        bases = self.data[bases_at:qualities_at].tobytes().hex().translate(_LETTER_OF_DIGIT)[:length]
        qualities = self.data[qualities_at : qualities_at + length].tobytes()
        return Read(name, flag, start, [(code & 15, code >> 4) for code in codes], bases, qualities)

    def gc_bases(self) -> NDArray[np.int32]:
        """[read, 2]: its bases that are G or C, and those that are A, C, G or T."""
        return _gc_bases(self.data, self.table, _PAIR_KINDS)


def parse_records(content: bytes, contigs: int, path: Path) -> tuple[Reads, int]:
    """The whole records at the start of these bytes, and how many bytes they take."""
    data = np.frombuffer(content, np.uint8)
    table = np.empty(len(data) // _FIXED_BYTES, _READ)
    count, used = _walk(data, contigs, table)
    if used < 0:
        raise cut_short(path)
    return Reads(data, table[:count]), used


@compiled(inline="always")
def uint32(data: NDArray[np.uint8], at: Any) -> Any:
    # Unsigned places spare numba its check for negative ones.
    place = np.uint64(at)
    low = np.int64(data[place]) | np.int64(data[place + np.uint64(1)]) << 8
    return low | np.int64(data[place + np.uint64(2)]) << 16 | np.int64(data[place + np.uint64(3)]) << 24


@compiled()
def _walk(data: NDArray[np.uint8], contigs: int, table: NDArray[Any]) -> tuple[int, int]:
    """The number of whole records and their bytes, which are -1 where one is broken."""
    count = at = 0
    while at + _FIXED_BYTES <= len(data):
        size = uint32(data, at)
        if not _FIXED_BYTES - 4 <= size <= MAX_RECORD_BYTES:
            return count, -1
        stop = at + 4 + size
        if stop > len(data):
            break
        read = table[count]
        read.contig = uint32(data, at + 4)
        read.start = uint32(data, at + 8)
        read.mapping_quality = data[at + 13]
        read.operations = uint32(data, at + 16) & 0xFFFF
        read.flag = uint32(data, at + 16) >> 16
        read.mate_contig = uint32(data, at + 24)
        read.mate_start = uint32(data, at + 28)
        read.name_at = at + _FIXED_BYTES
        read.cigar_at = read.name_at + data[at + 12]
        read.bases_at = read.cigar_at + 4 * read.operations
        length = uint32(data, at + 20)
        tags_at = read.bases_at + (length + 1) // 2 + length
        if tags_at > stop or not -1 <= read.contig < contigs:
            return count, -1
        read.length = length
        if read.operations == 2 and uint32(data, read.cigar_at) == length << 4 | SOFT_CLIP:
            _take_long_cigar(data, tags_at, stop, read)
        if read.contig < 0 or read.start < 0:
            read.flag |= Flag.UNMAPPED.value
        on_reference = in_read = 0
        for step in range(read.operations):
            code = uint32(data, read.cigar_at + 4 * step)
            if code & 15 > DIFFERENT:
                return count, -1
            if code & 15 in ON_REFERENCE:
                on_reference += code >> 4
            if code & 15 in IN_READ:
                in_read += code >> 4
        if length and read.operations and in_read != length and not read.flag & Flag.UNMAPPED.value:
            return count, -1
        read.end = min(read.start + max(on_reference, 1), 2**31 - 1)
        count += 1
        at = stop
    return count, at


_NUMBER_BYTES = np.zeros(256, np.int64)
_NUMBER_BYTES[list(b"AcCsSiIf")] = 1, 1, 1, 2, 2, 4, 4, 4
_ARRAY = ord("B")
_LONG_CIGAR = int.from_bytes(b"CGBI", "little")


@compiled()
def _take_long_cigar(data: NDArray[np.uint8], at: int, stop: int, read: Any) -> None:
    """A CIGAR of over 65,535 operations is kept in the tag CG (SAM specification, 4.2.2)."""
    while at + 8 <= stop:
        kind = data[at + 2]
        if kind == _ARRAY:
            count = uint32(data, at + 4)
            end = at + 8 + count * _NUMBER_BYTES[data[at + 3]]
            if uint32(data, at) == _LONG_CIGAR and end <= stop:
                read.cigar_at = at + 8
                read.operations = count
                return
            at = end
        elif _NUMBER_BYTES[kind]:
            at += 3 + _NUMBER_BYTES[kind]
        else:
            at += 3
            while at < stop and data[at]:
                at += 1
            at += 1


@compiled()
def _gc_bases(data: NDArray[np.uint8], table: NDArray[Any], kinds: NDArray[np.int64]) -> NDArray[np.int32]:
    found = np.empty((len(table), 2), np.int32)
    for row, read in enumerate(table):
        both = 0
        for pair in data[read.bases_at : read.bases_at + read.length // 2]:
            both += kinds[pair]
        if read.length % 2:
            both += kinds[data[read.bases_at + read.length // 2] & 0xF0]
        found[row, 0] = both & 0xFFFFFFFF
        found[row, 1] = both >> 32
    return found
