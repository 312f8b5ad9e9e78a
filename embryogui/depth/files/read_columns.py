"""Taking a table's columns as read counts, and refusing logarithms, ratios and copy numbers.

A trisomy adds half to the counts but under a tenth to their logarithms, which would be called euploid. Counts give
themselves away by their scatter: its variance is at least their mean, as for any events that are counted.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.tables import Table

# No logarithm of a count, ratio or copy number is usually this high: 2^30 is a billion reads in a bin.
SMALL_VALUE = 30
# Variance over mean. Counts have 1 or more, and 0.3 where they are mostly 1s with the 0s left out.
LEAST_SCATTER = 0.15
# Scatter is not judged on fewer bins with reads.
FEWEST_BINS = 100
# A share. Counting alone makes two totals of a million reads differ by ten times as much.
_SAME_LEVEL = 1e-4
_REMEDY = (
    "Give the number of reads in each bin, or add the BAM files instead: CNVkit and mosdepth write depths, not "
    "counts. From QDNAseq, use exportBins on the read counts, with logTransform=FALSE."
)


def read_columns(
    table: Table, columns: Sequence[str], place: str, rows: NDArray[np.intp], progress: Progress | None
) -> NDArray[np.float64]:
    """Samples by bins, for these ``rows`` in the genome's order. ``place`` is a column of positions."""
    mark = _thousands_mark(table, columns, place)
    reads = np.empty((len(columns), len(rows)))
    totals = np.empty(len(columns))
    for sample, column in enumerate(columns):
        if progress:
            progress.check()
        values = _numbers(table, column, mark)
        reads[sample], totals[sample] = values[rows], np.nansum(values)
    filled = [values[values > 0] for values in reads]
    # Counts that were corrected for GC are fractions too, and a failed sample among them is small.
    corrected = any(_are_fractions(values) and np.median(values) >= SMALL_VALUE for values in filled)
    for column, values in zip(columns, filled, strict=True):
        # An empty tube's bins hold 0 or 1, which leaves no scatter once the 0s are left out.
        nearly_empty = 2 * len(values) < len(rows) and (corrected or not _are_fractions(values))
        if len(values) >= FEWEST_BINS and not nearly_empty and not _could_be_counts(values, corrected):
            raise InputError(
                f"{table.name}, column “{column}”: these values, of about {np.median(values):.3g}, are not read "
                f"counts. They look like logarithms, ratios, depths or copy numbers. {_REMEDY}"
            )
    scaled = _are_per_million(totals[totals > 0], corrected) or any(map(_are_scaled_up, filled))
    if scaled or (corrected and _are_levelled(np.nan_to_num(reads))):
        raise InputError(
            f"{table.name} holds scaled counts, such as counts per million, which hide a sample with too few "
            f"reads. {_REMEDY}"
        )
    return reads


def _thousands_mark(table: Table, columns: Sequence[str], place: str) -> str:
    """``6.714`` may be a count or a logarithm. It is a count if positions are written so too, or if its column also
    has plain counts in the hundreds."""
    if grouped := re.search(r"\d([.,])\d{3}\1\d{3}", " ".join(table.texts(place)[:5000])):
        return grouped[1]
    for column in columns:
        joined = f" {' '.join(table.texts(column))} "
        grouped = re.search(r"([.,])\d{3} ", joined) if "." in joined or "," in joined else None
        if grouped and re.search(r" \d{3} ", joined):
            return grouped[1]
    return ""


def _numbers(table: Table, column: str, thousands: str) -> NDArray[np.float64]:
    joined, values = "".join(table.texts(column)), None
    if all(mark == thousands or mark not in joined for mark in ".,"):
        with suppress(InputError):
            values = table.numbers(column, whole=True)
    if values is None:
        values = table.numbers(column)
    if (values < 0).any():
        raise table.error(
            int((values < 0).argmax()), column, f"is negative, as log ratios are. {_REMEDY.removesuffix('.')}"
        )
    return values


def _are_fractions(values: NDArray[np.float64]) -> bool:
    return bool(2 * np.count_nonzero(values % 1) > len(values))


def _are_per_million(totals: NDArray[np.float64], fractions: bool) -> bool:
    """Whole counts may come near a million by chance in one sample, and reach it exactly by downsampling."""
    off = np.abs(totals - 1e6)
    return bool(len(off) and (off < 200).all() and (fractions or (len(off) > 1 and off.any())))


def _are_levelled(reads: NDArray[np.float64]) -> bool:
    """Whether all were brought to one total or median, which no two libraries share by chance."""
    samples = [values for values in reads if 2 * np.count_nonzero(values) > max(len(values), FEWEST_BINS)]
    # Whole counts that were all multiplied by one factor keep their common steps, and their medians may tie.
    if len(samples) < 2 or (np.diff(np.unique([each[:1000] for each in samples])) > 0.5).all():
        return False
    levels = np.array([(each.sum(), np.median(each), np.median(each[each > 0])) for each in samples])
    return bool((np.ptp(levels, axis=0) < _SAME_LEVEL * levels[0]).any())


def _are_scaled_up(values: NDArray[np.float64]) -> bool:
    """Counts step by 1, or by 2 for pairs. Multiplied, they keep to a few values that lie further apart."""
    different = np.unique(values[:5000])
    repeated = len(values) >= FEWEST_BINS and 2 < len(different) < len(values[:5000]) / 4
    return bool(repeated and np.diff(different).min() > 2)


def _could_be_counts(values: NDArray[np.float64], corrected: bool) -> bool:
    """``values`` are those above 0. The scatter is taken between neighbours, where copy number adds little."""
    small, fractions = np.median(values) < SMALL_VALUE, _are_fractions(values)
    if small and fractions and not corrected:
        return False
    scatter = np.mean(np.diff(values) ** 2) / 2 / np.mean(values)
    return bool(scatter >= LEAST_SCATTER or not (small or fractions))
