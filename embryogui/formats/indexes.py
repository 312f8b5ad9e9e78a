"""Tabix, BAI and CSI indexes (the specifications TBIv1, SAMv1 section 5 and CSIv1), read without pysam.

A virtual offset is a block's place in the file, shifted by 16 bits, plus a place in the inflated block.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from embryogui.case.conditions import chromosome_name
from embryogui.errors import InputError
from embryogui.genome.builds import Region
from embryogui.streams import read_bytes

# A deep genome's index has about 10 MB.
MAX_BYTES = 100_000_000
# GRCh38 with every decoy and HLA allele has 3,366.
MAX_CONTIGS = 100_000


class _Contig(NamedTuple):
    """Each bin has its lowest offset (CSI only) and its chunks. ``windows`` is the linear index (not CSI)."""

    bins: dict[int, tuple[int, bytes]]
    windows: bytes


@dataclass(frozen=True)
class Index:
    """A BAM's index has no ``names``: its contigs are in the order of the file's header."""

    names: list[str]
    contigs: list[_Contig]
    shift: int
    depth: int

    def offset(self, contig: int, start: int, end: int) -> int | None:
        """A virtual offset at or before the first record in these 1-based positions; None where there is none."""
        bins, windows = self.contigs[contig]
        if windows:
            window = min((start - 1) >> 14, len(windows) // 8 - 1)
            (floor,) = struct.unpack_from("<Q", windows, 8 * window)
        else:
            floor = max(
                (bins[each][0] for each in self._overlapping(start, start) if each in bins), default=0
            )
        starts = [
            max(first, floor)
            for each in self._overlapping(start, end)
            if each in bins
            for first, last in struct.iter_unpack("<2Q", bins[each][1])
            if last > floor
        ]
        return min(starts, default=None)

    @property
    def end(self) -> int | None:
        """The virtual offset after the last record that has a position."""
        ends = [
            last
            for contig in self.contigs
            for _, chunks in contig.bins.values()
            for _, last in struct.iter_unpack("<2Q", chunks[-16:])
        ]
        return max(ends, default=None)

    def _overlapping(self, start: int, end: int) -> list[int]:
        bins: list[int] = []
        for level in range(self.depth + 1):
            first, bits = (8**level - 1) // 7, self.shift + 3 * (self.depth - level)
            bins += range(first + ((start - 1) >> bits), first + min((end - 1) >> bits, 8**level - 1) + 1)
        return bins


def read_index(path: Path) -> Index | None:
    """None for one that is missing or cannot be read, as the file itself can always be streamed."""
    try:
        return _parsed(read_bytes(path, MAX_BYTES))
    except (InputError, ValueError, struct.error):
        return None


def region_offsets(path: Path, regions: Sequence[Region]) -> list[int | None] | None:
    """For each region of a VCF, a virtual offset at or before its first record; None where it has none.

    With no index that can be read there is no list, and the caller streams the file.
    """
    index = read_index(Path(f"{path}.tbi")) or read_index(Path(f"{path}.csi"))
    if index is None or len(index.names) != len(index.contigs):
        return None
    numbers = {chromosome_name(name): number for number, name in enumerate(index.names)}
    return [
        index.offset(numbers[chrom], start, end) if chrom in numbers else None
        for chrom, start, end in regions
    ]


def _parsed(index: bytes) -> Index:
    kind, shift, depth = index[:4], 14, 5
    if kind == b"BAI\x01":
        names, count, at = b"", _count(index, 4), 8
    elif kind == b"TBI\x01":
        at = 36 + _count(index, 32)
        names, count = index[36:at], _count(index, 4)
    elif kind == b"CSI\x01":
        shift, depth = _count(index, 4), _count(index, 8)
        at = 20 + _count(index, 12)
        names, count = index[44 : at - 4], _count(index, at - 4)
    else:
        raise ValueError("not an index")
    if not 8 <= shift <= 32 or depth > 10 or count > MAX_CONTIGS:
        raise ValueError("past the limits")
    contigs = []
    for _ in range(count):
        contig, at = _contig(index, at, linear=kind != b"CSI\x01")
        # The bin after the last one holds counts, not chunks.
        contig.bins.pop((8 ** (depth + 1) - 1) // 7 + 1, None)
        contigs.append(contig)
    if at > len(index):
        raise ValueError("cut short")
    return Index(names.decode().split("\0")[:-1], contigs, shift, depth)


def _count(index: bytes, at: int) -> int:
    return int(struct.unpack_from("<I", index, at)[0])


def _contig(index: bytes, at: int, linear: bool) -> tuple[_Contig, int]:
    bins = {}
    count = _count(index, at)
    at += 4
    head = struct.Struct("<II" if linear else "<IQI")
    for _ in range(count):
        fields = head.unpack_from(index, at)
        start, at = at + head.size, at + head.size + 16 * fields[-1]
        bins[fields[0]] = (0 if linear else fields[1], index[start:at])
    if not linear:
        return _Contig(bins, b""), at
    end = at + 4 + 8 * _count(index, at)
    return _Contig(bins, index[at + 4 : end]), end
