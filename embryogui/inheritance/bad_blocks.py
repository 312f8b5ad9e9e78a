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
