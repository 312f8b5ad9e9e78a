"""GC content, mappability and ENCODE's blacklist for each 100 kb, as ``scripts/make_bins.py`` wrote them."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from embryogui.case.samples import Build
from embryogui.genome.builds import LENGTHS
from embryogui_resources import resource

# Bases.
BIN_WIDTH = 100_000


class Content(NamedTuple):
    """Shares, one for each stretch of the genome.

    ``known`` is that of bases which the assembly has, and ``gc`` that of G and C among those, or NaN where it has
    none. ``mappability`` is that of bases where a read maps to one place.
    """

    gc: NDArray[np.float64]
    known: NDArray[np.float64]
    mappability: NDArray[np.float64]
    blacklisted: NDArray[np.float64]


def even_bins(build: Build, width: int) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """The chromosome, start and end of bins that tile the genome."""
    lengths = np.array(list(LENGTHS[build].values()))
    starts = [np.arange(0, length, width) for length in lengths]
    chrom, start = np.repeat(np.arange(1, 25), [len(each) for each in starts]), np.concatenate(starts)
    return chrom, start, np.minimum(start + width, lengths[chrom - 1])


@cache
def _shipped(build: Build) -> Content:
    with resource("bins", f"{build}.npz").open("rb") as file:
        stored = np.load(file, allow_pickle=False)
        return Content(*(stored[name] / 1000 for name in Content._fields))


def content_of(chrom: ArrayLike, start: ArrayLike, end: ArrayLike, build: Build) -> Content:
    """The content of stretches of any width; one narrower than 100 kb has that of the bin around it.

    ``chrom`` is a number from 1, ``start`` is 0-based and ``end`` exclusive, so a SNP is (position - 1, position).
    """
    shipped = _shipped(build)
    _, bin_start, bin_end = even_bins(build, BIN_WIDTH)
    # The chromosomes are laid end to end, so that a stretch's total is the difference of two running sums.
    edges = np.append(0, np.cumsum(bin_end - bin_start))
    lengths = np.array(list(LENGTHS[build].values()))
    index = np.asarray(chrom) - 1
    offset = np.append(0, np.cumsum(lengths))[index]
    low = offset + np.clip(start, 0, lengths[index] - 1)
    high = np.maximum(offset + np.minimum(end, lengths[index]), low + 1)

    def mean(shares: NDArray[np.float64]) -> NDArray[np.float64]:
        running = np.append(0, np.cumsum(shares * np.diff(edges)))
        total = np.interp(high, edges, running) - np.interp(low, edges, running)
        return np.asarray(np.round(total / (high - low), 5))

    known = mean(shipped.known)
    gc = mean(shipped.gc * shipped.known) / np.where(known > 0, known, np.nan)
    return Content(gc, known, mean(shipped.mappability), mean(shipped.blacklisted))
