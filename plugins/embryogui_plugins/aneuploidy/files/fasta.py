"""GC content of bins, from a reference genome. It needs neither an index nor pysam."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from isal import igzip, isal_zlib

from embryogui.case import CHROMOSOMES, Build
from embryogui.depth import Counts, GcSource
from embryogui.errors import InputError
from embryogui.formats import cut_short, first_bytes
from embryogui.genome import LENGTHS, chromosome_number
from embryogui.progress import Progress

# 1 for A and T, 2 for G and C, 0 for any other base.
_KINDS = bytes(1 if chr(code) in "ATat" else 2 if chr(code) in "GCgc" else 0 for code in range(256))


def with_fasta_gc(counts: Counts, path: Path, build: Build, progress: Progress) -> Counts:
    if not path.is_file() or not first_bytes(path).startswith(b">"):
        raise InputError(f"{path} is missing, or is not a FASTA file. Choose the reference genome again.")
    sums, lengths = np.zeros((2, len(counts.chrom))), np.zeros(25, np.int64)
    for number, text in _sequence(path):
        progress.step(min(1.0, float(lengths.sum()) / 3.1e9), f"Reading {path.name}")
        kinds, at = np.frombuffer(text.translate(_KINDS, b"\r\n"), np.uint8), lengths[number]
        lengths[number] += len(kinds)
        for row in np.flatnonzero(
            (counts.chrom == number) & (counts.end > at) & (counts.start < lengths[number])
        ):
            part = kinds[max(0, counts.start[row] - at) : counts.end[row] - at]
            sums[:, row] += np.count_nonzero(part == 2), np.count_nonzero(part)
    for number, name in enumerate(CHROMOSOMES[:22], 1):
        if lengths[number] != LENGTHS[build][name]:
            raise InputError(
                f"{path.name} is not {build}: chromosome {name} is missing or has another length."
            )
    gc = np.where(sums[1] > 0.5 * (counts.end - counts.start), sums[0] / np.maximum(sums[1], 1), np.nan)
    return counts.replace(gc=gc, gc_source=GcSource.FASTA)


def _sequence(path: Path) -> Iterator[tuple[int, bytes]]:
    """Lines of sequence, many at a time, with their chromosome's number."""
    number = 0
    try:
        with path.open("rb") as file:
            stream = igzip.open(file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            while block := stream.read(1 << 23):
                first, *records = (block + stream.readline()).split(b">")
                if number:
                    yield number, first
                for record in records:
                    title, _, text = record.partition(b"\n")
                    if number := chromosome_number((title.decode(errors="replace").split() or [""])[0]):
                        yield number, text
    except (EOFError, isal_zlib.error, igzip.BadGzipFile):  # type: ignore[misc]
        raise cut_short(path) from None
