"""Reads counted in bins."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path

import numpy as np

from embryogui.arrays import Array
from embryogui.case.conditions import CHROMOSOMES
from embryogui.case.samples import Build
from embryogui.tables import write_table
from embryogui.values import Value


class GcSource(StrEnum):
    """Where the bins' GC content came from. Panels of normals store these values, and scripts read them."""

    NONE = ""
    TABLE = "the table"
    FASTA = "the FASTA"
    READS = "the reads"
    SHIPPED = "the genome build"


class Counts(Value):
    """Bins in genome order: ``chrom`` is a number from 1, ``start`` is 0-based and ``end`` exclusive.

    ``reads`` is [sample, bin]. ``gc`` and ``mappability`` are shares; ``gc`` is NaN where unknown.
    """

    samples: tuple[str, ...]
    chrom: Array
    start: Array
    end: Array
    reads: Array
    gc: Array
    mappability: Array
    build: Build | None = None
    gc_source: GcSource = GcSource.NONE

    def same_bins(self, other: Counts) -> bool:
        return np.array_equal(self.chrom, other.chrom) and np.array_equal(self.start, other.start)

    def joined(self, other: Counts) -> Counts:
        """Both sets of samples, which lie on the same bins."""
        base = self if self.gc_source else other
        return base.replace(samples=self.samples + other.samples, reads=np.vstack([self.reads, other.reads]))

    def write(self, path: Path) -> None:
        columns = {"chrom": [CHROMOSOMES[number - 1] for number in self.chrom]}
        columns |= {"start": self.start.tolist(), "end": self.end.tolist()}
        if self.gc_source:
            columns["gc"] = np.nan_to_num(self.gc).round(4).tolist()
        rows = zip(*columns.values(), *self.reads.round().astype(int).tolist(), strict=True)
        write_table(path, [*columns, *self.samples], rows)
