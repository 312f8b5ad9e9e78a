"""Tabix and CSI indexes (the htslib specifications TBIv1 and CSIv1), read without pysam."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from pathlib import Path

from isal import igzip, isal_zlib

from embryogui.case.conditions import chromosome_name
from embryogui.genome.builds import Region


def region_offsets(path: Path, regions: Sequence[Region]) -> list[int | None] | None:
    """For each region, a virtual offset at or before its first record; None where it has none.

    With no index that can be read there is no list, and the caller streams the file.
    """
    for suffix in (".tbi", ".csi"):
        try:
            return _offsets(igzip.decompress(Path(f"{path}{suffix}").read_bytes()), regions)
        except (OSError, EOFError, ValueError, struct.error, isal_zlib.IsalError):  # type: ignore[misc]
            continue
    return None


def _offsets(index: bytes, regions: Sequence[Region]) -> list[int | None]:
    tabix = index.startswith(b"TBI\x01")
    if not tabix and not index.startswith(b"CSI\x01"):
        raise ValueError("not an index")
    shift, depth = (14, 5) if tabix else struct.unpack_from("<2i", index, 4)
    at = 32 if tabix else 40
    (size,) = struct.unpack_from("<i", index, at)
    names = index[at + 4 : at + 4 + size].decode().split("\0")[:-1]
    at += 4 + size + (0 if tabix else 4)
    offsets: list[int | None] = [None] * len(regions)
    for name in names:
        wanted = [number for number, region in enumerate(regions) if region.chrom == chromosome_name(name)]
        bins, at = _bins(index, at, tabix)
        windows = struct.unpack_from("<i", index, at)[0] if tabix else 0
        for number in wanted:
            region = regions[number]
            if tabix:
                window = min((region.start - 1) >> 14, windows - 1)
                floor = struct.unpack_from("<Q", index, at + 4 + 8 * window)[0] if windows else 0
            else:
                holding = _overlapping(region.start, region.start, shift, depth)
                floor = max((bins[each][0] for each in holding if each in bins), default=0)
            starts = [
                max(begin, floor)
                for each in _overlapping(region.start, region.end, shift, depth)
                if each in bins
                for begin, end in struct.iter_unpack("<2Q", bins[each][1])
                if end > floor
            ]
            offsets[number] = min(starts, default=None)
        at += 4 + 8 * windows if tabix else 0
    return offsets


def _bins(index: bytes, at: int, tabix: bool) -> tuple[dict[int, tuple[int, bytes]], int]:
    """One contig's bins, each with its lowest offset (CSI only) and its chunks."""
    bins = {}
    (count,) = struct.unpack_from("<i", index, at)
    at += 4
    head = struct.Struct("<Ii" if tabix else "<IQi")
    for _ in range(count):
        fields = head.unpack_from(index, at)
        start, at = at + head.size, at + head.size + 16 * fields[-1]
        bins[fields[0]] = (0 if tabix else fields[1], index[start:at])
    return bins, at


def _overlapping(start: int, end: int, shift: int, depth: int) -> list[int]:
    bins: list[int] = []
    for level in range(depth + 1):
        first, bits = (8**level - 1) // 7, shift + 3 * (depth - level)
        bins += range(first + ((start - 1) >> bits), first + min((end - 1) >> bits, 8**level - 1) + 1)
    return bins
