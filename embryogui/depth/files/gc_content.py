"""GC content of bins, from a reference genome."""

from __future__ import annotations

import numpy as np

from embryogui.depth.counts import Counts, GcSource
from embryogui.formats import Fasta
from embryogui.genome import chromosome_number
from embryogui.progress import Progress

# 1 for A and T, 2 for G and C, 0 for any other base.
_KINDS = bytes(1 if chr(code) in "AT" else 2 if chr(code) in "GC" else 0 for code in range(256))


def with_fasta_gc(counts: Counts, fasta: Fasta, progress: Progress) -> Counts:
    """A bin that is half unknown bases has no GC content."""
    strong, known = np.zeros((2, len(counts.chrom)))
    done, total = 0, sum(fasta.lengths.values())
    for chrom, at, text in fasta.stretches():
        progress.step(done / total, f"Reading {fasta.path.name}")
        done += len(text)
        kinds = np.frombuffer(text.translate(_KINDS), np.uint8)
        touched = (
            (counts.chrom == chromosome_number(chrom)) & (counts.end > at) & (counts.start < at + len(text))
        )
        for row in np.flatnonzero(touched):
            part = kinds[max(0, counts.start[row] - at) : counts.end[row] - at]
            strong[row] += np.count_nonzero(part == 2)
            known[row] += np.count_nonzero(part)
    gc = np.where(known > 0.5 * (counts.end - counts.start), strong / np.maximum(known, 1), np.nan)
    return counts.replace(gc=gc, gc_source=GcSource.FASTA)
