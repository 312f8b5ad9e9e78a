"""Counting the reads of BAM and CRAM files in bins.

pysam opens and checks every file, and reads CRAM. A BAM's records are walked by a compiled loop, since a
Python call for each read would cost several times what inflating it does.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip, isal_zlib
from numpy.typing import NDArray

from embryogui.case import Build
from embryogui.compiled import compiled
from embryogui.depth import Counts, GcSource, even_bins
from embryogui.formats import cut_short, open_alignments
from embryogui.genome import chromosome_number
from embryogui.progress import Progress

WIDTH = 100_000
# Unmapped, second of a pair (a molecule counts once), secondary, failed or supplementary.
_SKIPPED, _DUPLICATE = 0xB84, 0x400
_READS, _DUPLICATES, _STRONG, _BASES = range(4)
_BLOCK = 1 << 20
# A BAM packs two bases in a byte: A is 1, C 2, G 4 and T 8. Bases are counted above bit 16, G and C below.
_NIBBLE = np.array([(code in (2, 4)) + ((code in (1, 2, 4, 8)) << 16) for code in range(16)], np.int64)
_PAIR = (_NIBBLE[:, None] + _NIBBLE).ravel()
Tally = NDArray[np.int64]


def count_alignments(
    files: Sequence[tuple[str, Path]],
    build: Build,
    mapping_quality: int = 20,
    fasta: Path | None = None,
    progress: Progress | None = None,
) -> tuple[Counts, list[float]]:
    """Counts of the named files, with GC content from their reads, and each file's share of duplicates."""
    handle = progress or Progress()
    chrom, start, end = even_bins(build, WIDTH)
    edges = np.searchsorted(chrom, np.arange(1, 26))
    reads, duplicates, bases = [], [], np.zeros((2, len(chrom)))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1), "embryogui-count") as pool:
        tallies = pool.map(lambda file: _count(file[1], edges, mapping_quality, fasta, handle), files)
        for done, tally in enumerate(tallies, 1):
            handle.step(done / len(files), "Counting reads")
            reads.append(tally[_READS].astype(float))
            duplicates.append(float(tally[_DUPLICATES].sum() / max(tally[:_STRONG].sum(), 1)))
            bases += tally[_STRONG:]
    counts = Counts(
        samples=tuple(name for name, _ in files),
        chrom=chrom,
        start=start,
        end=end,
        reads=np.array(reads),
        gc=np.where(bases[1] > 0, bases[0] / np.maximum(bases[1], 1), np.nan),
        mappability=np.ones(len(chrom)),
        build=build,
        gc_source=GcSource.READS,
    )
    return counts, duplicates


def _count(path: Path, edges: Any, quality: int, fasta: Path | None, progress: Progress) -> Tally:
    progress.check()
    tally = np.zeros((4, edges[-1]), np.int64)
    with open_alignments(path, fasta) as file:
        numbers = [chromosome_number(name) for name in file.references]
        spans = np.array([(edges[n - 1], edges[n]) if n else (0, 0) for n in numbers], np.int64).reshape(
            -1, 2
        )
        if file.is_bam:
            _count_bam(path, spans, quality, tally, progress)
        else:
            _count_records(file, spans.tolist(), quality, tally, progress)
    return tally


def _count_bam(path: Path, spans: Tally, quality: int, tally: Tally, progress: Progress) -> None:
    try:
        with igzip.open(path) as stream:
            stream.read(struct.unpack("<4xi", stream.read(8))[0])
            for _ in range(struct.unpack("<i", stream.read(4))[0]):
                stream.read(struct.unpack("<i", stream.read(4))[0] + 4)
            rest = b""
            while block := stream.read(_BLOCK):
                progress.check()
                rest += block
                used = _walk(np.frombuffer(rest, np.uint8), spans, quality, _PAIR, tally)
                if used < 0:
                    raise cut_short(path)
                rest = rest[used:]
    except (EOFError, isal_zlib.error, struct.error):  # type: ignore[misc]
        raise cut_short(path) from None
    if rest:
        raise cut_short(path)


@compiled(inline="always")
def _int32(data: NDArray[np.uint8], at: int) -> Any:
    low = np.int64(data[at]) | np.int64(data[at + 1]) << 8 | np.int64(data[at + 2]) << 16
    return low | np.int64(np.int8(data[at + 3])) << 24


@compiled()
def _walk(data: NDArray[np.uint8], spans: Tally, quality: int, pair: Tally, tally: Tally) -> int:
    """Count the whole records (SAM specification, 4.2). Returns the bytes used, or -1 for a broken record."""
    at = 0
    while at + 36 <= len(data):
        size, contig, position = _int32(data, at), _int32(data, at + 4), _int32(data, at + 8)
        if size < 32 or size > 1 << 28 or contig >= len(spans):
            return -1
        stop = at + 4 + size
        if stop > len(data):
            break
        packed = _int32(data, at + 16)
        flag = packed >> 16
        if contig >= 0 and position >= 0 and not flag & _SKIPPED and data[at + 13] >= quality:
            place = spans[contig, 0] + position // WIDTH
            if place < spans[contig, 1] and flag & _DUPLICATE:
                tally[_DUPLICATES, place] += 1
            elif place < spans[contig, 1]:
                first, both = at + 36 + data[at + 12] + 4 * (packed & 0xFFFF), 0
                for byte in data[first : min(first + min(max(_int32(data, at + 20), 0) // 2, 150), stop)]:
                    both += pair[byte]
                tally[_READS, place] += 1
                tally[_STRONG, place] += both & 0xFFFF
                tally[_BASES, place] += both >> 16
        at = stop
    return at


def _count_records(file: Any, spans: list[list[int]], quality: int, tally: Tally, progress: Progress) -> None:
    sums = tally.tolist()
    for number, read in enumerate(file.fetch(until_eof=True)):
        if not number & 0x3FFF:
            progress.check()
        if (flag := read.flag) & _SKIPPED or read.mapping_quality < quality or read.reference_id < 0:
            continue
        first, stop = spans[read.reference_id]
        if (place := first + read.reference_start // WIDTH) >= stop:
            continue
        sums[_DUPLICATES if flag & _DUPLICATE else _READS][place] += 1
        if not flag & _DUPLICATE and (bases := read.query_sequence):
            sums[_STRONG][place] += bases.count("G") + bases.count("C")
            sums[_BASES][place] += len(bases) - bases.count("N")
    tally[:] = sums
