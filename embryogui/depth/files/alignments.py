"""Counting the reads of BAM and CRAM files in bins. They need be neither sorted nor indexed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case import Build
from embryogui.compiled import compiled
from embryogui.depth.counts import Counts, GcSource
from embryogui.formats.alignments.opening import open_alignments
from embryogui.formats.alignments.records import NOT_PRIMARY, Flag
from embryogui.genome import chromosome_number
from embryogui.genome.bins import even_bins
from embryogui.progress import Progress, thread_pool

WIDTH = 100_000
_READS, _DUPLICATES, _STRONG, _BASES = range(4)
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
    with thread_pool(min(4, os.cpu_count() or 1), "embryogui-count") as pool:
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
        numbers = [chromosome_number(name) for name in file.header.names]
        spans = np.array([(edges[n - 1], edges[n]) if n else (0, 0) for n in numbers], np.int64)
        for reads in file.all_reads(progress):
            _add(reads.table, reads.gc_bases(), spans, quality, tally)
    return tally


@compiled()
def _add(table: NDArray[Any], gc_bases: NDArray[np.int32], spans: Tally, quality: int, tally: Tally) -> None:
    """``spans`` has each contig's first bin and the one after its last."""
    for row, read in enumerate(table):
        # A molecule counts once, by its first read if that is aligned.
        second = read.flag & Flag.PAIRED.value and read.flag & Flag.SECOND.value
        if second and not read.flag & Flag.MATE_UNMAPPED.value:
            continue
        if read.flag & NOT_PRIMARY or read.mapping_quality < quality:
            continue
        place = spans[read.contig, 0] + read.start // WIDTH
        if place >= spans[read.contig, 1]:
            continue
        if read.flag & Flag.DUPLICATE.value:
            tally[_DUPLICATES, place] += 1
        else:
            tally[_READS, place] += 1
            tally[_STRONG, place] += gc_bases[row, 0]
            tally[_BASES, place] += gc_bases[row, 1]
