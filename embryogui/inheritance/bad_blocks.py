"""Blocks where a paralogue's reads pile up, found from the parents and the blacklist.

The extra copy can be inherited with one haplotype, so such a block does not fail alike in all samples, and would
pass for a trisomy, a wrong parent or two crossovers. The offspring play no part, so no fault of theirs is hidden.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import PARENTS
from embryogui.case.samples import Build
from embryogui.formats.genotypes import Genotypes
from embryogui.genome.bins import content_of
from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Member
from embryogui.inheritance.noise import balance


def in_bad_blocks(genotypes: Genotypes, members: Sequence[Member], build: Build) -> NDArray[np.bool_]:
    content = content_of(genotypes.chrom, genotypes.position - 1, genotypes.position, build)
    bad = content.blacklisted >= parameters.BLACKLISTED
    bad |= content.mappability < parameters.MAPPABLE * content.known
    parents = genotypes.samples([each.row for each in members if each.role in PARENTS and not each.amplified])
    locus = genotypes.locus
    calls = parents.simple_calls()
    markers = _nearby(locus, calls.max(axis=0, initial=0) > 0)
    bad |= markers > parameters.CROWDED_BLOCK
    if len(calls) == 2 and not parents.depth.any():
        # Bare calls show nothing better. Related parents lose some sound blocks to this.
        in_both = _nearby(locus, (calls[0] == 1) & (calls[1] == 1))
        bad |= (markers >= parameters.MARKERS_IN_BLOCK) & (
            in_both > parameters.HETEROZYGOUS_IN_BOTH * markers
        )
    for row, depth in enumerate(parents.depth):
        heterozygous, uneven = balance(parents, row)
        count = _nearby(locus, heterozygous)
        bad |= (count >= parameters.SITES_IN_BLOCK) & (
            _nearby(locus, uneven) > parameters.UNEVEN_SHARE * count
        )
        for chrom in np.unique(genotypes.chrom):
            read = (genotypes.chrom == chrom) & (depth > 0)
            bad[read] |= _too_deep(locus[read], depth[read])
    return bad


def _nearby(locus: NDArray[np.int64], values: NDArray[Any]) -> NDArray[np.int64]:
    """Each site's sum over the block around it."""
    sums, reach = np.append(0, np.cumsum(values)), parameters.BLOCK // 2
    return np.asarray(
        sums[np.searchsorted(locus, locus + reach)] - sums[np.searchsorted(locus, locus - reach)]
    )


def _too_deep(locus: NDArray[np.int64], depth: NDArray[np.int32]) -> NDArray[np.bool_]:
    count = _nearby(locus, np.ones(len(locus), int))
    mean, judged = _nearby(locus, depth) / count, count >= parameters.SITES_IN_BLOCK
    if not judged.any():
        return judged
    # Bad blocks may hold most of the sites, so each block counts once, and the shallower half sets the scale.
    blocks = np.unique(locus[judged] // parameters.BLOCK, return_index=True)[1]
    low, usual = np.quantile(mean[judged][blocks], [0.1, 0.5])
    even = usual < parameters.EVEN_DEPTH * low and usual >= parameters.BALANCE_DEPTH
    return np.asarray(judged & even & (mean > parameters.DEEP_BLOCK * usual))


def within_one_block(locus: NDArray[np.int64]) -> bool:
    """Whether nearly all these sites lie in one stretch that could be a bad block."""
    held = np.searchsorted(locus, locus + parameters.LONGEST_BLOCK) - np.arange(len(locus))
    return bool(held.max(initial=0) > parameters.NEARLY_ALL * len(locus))


def spread_odds(locus: NDArray[np.int64], odds: NDArray[np.float64]) -> float:
    """The sum of these sites' log odds, as far as it is spread along the window."""
    if not len(odds):
        return 0.0
    return min(_beyond_one_block(locus, odds), _by_agreement(locus, odds))


def _by_agreement(locus: NDArray[np.int64], odds: NDArray[np.float64]) -> float:
    """Alleles come in runs, so the sites are not independent. True log odds have a variance of twice their mean:
    where the parts of the window differ more than that, the sum is scaled down to match."""
    total = float(odds.sum())
    width = min(parameters.PART_OF_WINDOW, (locus[-1] - locus[0]) // parameters.FEWEST_PARTS + 1)
    _, part, sizes = np.unique((locus - locus[0]) // width, return_inverse=True, return_counts=True)
    if total <= 0 or len(sizes) < 2:
        return total
    # Each part is held against the others' mean, or one with most of the sites would agree with itself.
    sums = np.bincount(part, odds)
    variance = float(((sums - sizes * (total - sums) / (len(odds) - sizes)) ** 2).sum())
    return total * 2 * total / max(variance, 2 * total)


def _beyond_one_block(locus: NDArray[np.int64], odds: NDArray[np.float64]) -> float:
    """With the most telling stretch taken to be like the rest."""
    sums = np.append(0, np.cumsum(odds))
    ends = np.searchsorted(locus, locus + parameters.LONGEST_BLOCK)
    first = int(np.argmax(sums[ends] - sums[:-1]))
    inside = ends[first] - first
    rest = len(odds) - inside
    if rest < min(parameters.SITES_BEYOND_BLOCK, parameters.SHARE_BEYOND_BLOCK * len(odds)):
        return float(sums[-1])
    beyond = sums[-1] - (sums[ends[first]] - sums[first])
    return float(min(sums[-1], beyond * (1 + min(inside / rest, 1))))
