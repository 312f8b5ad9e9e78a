"""Which sites serve as a condition's markers, and how far they are taken."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case import PARENTS, Condition, Variant
from embryogui.errors import InputError
from embryogui.formats import Genotypes, within
from embryogui.formats.strs.alleles import Repeat
from embryogui.genome import Region
from embryogui.haplotyping import parameters
from embryogui.haplotyping.flanks import calls_of, informative_flanks
from embryogui.haplotyping.loading import Loaded, around, span_of
from embryogui.inheritance import Member, in_bad_blocks, marker_sites


class Markers(NamedTuple):
    """``sites`` are the markers, also beyond the ``window``; ``every`` has the sites without ALT in a parent too.

    ``set_aside`` are the loci that the user excluded or that lie in bad blocks. ``bad_blocks`` are those of the
    window, as spans in bp. The ``repeats`` are used wherever they lie.
    """

    window: Region
    sites: Genotypes
    every: Genotypes
    set_aside: NDArray[np.int64]
    bad_blocks: tuple[tuple[int, int], ...]
    repeats: tuple[Repeat, ...] = ()


def choose_markers(condition: Condition, loaded: Loaded, members: Sequence[Member]) -> Markers:
    request = loaded.request
    build, reach = loaded.build, request.window_mb * 1e6
    read = loaded.family.sites
    read = read.sites(within(read.locus, [around(condition, max(parameters.CHECK_REACH, reach), build)]))
    excluded = [site.split(":") for site in request.excluded_sites]
    unwanted = [int(position) for chrom, position in excluded if chrom == condition.chrom]
    bad = in_bad_blocks(read, members, build)
    set_aside = bad | np.isin(read.position, unwanted)
    every = read.sites(~bad & ~_perhaps_deleted(condition, read, members))
    unwanted += [variant.position for variant in condition.variants]
    sites = every.sites(marker_sites(every, members) & ~np.isin(every.position, unwanted))
    window = _widened(around(condition, reach, build), condition, sites, members)
    near = around(condition, max(reach, parameters.WIDEST_GAP), build)
    inside = within(read.locus, [window])
    blocks = _spans(read.position, bad & inside)
    reached = around(condition, parameters.STR_REACH, build)
    if repeats := loaded.strs.within(
        reached, [int(at) for chrom, at in excluded if chrom == condition.chrom]
    ):
        return Markers(window, sites, every, read.locus[set_aside], blocks, repeats)
    if loaded.strs.files and not within(sites.locus, [window]).any():
        raise loaded.strs.none_near(condition.gene or condition.variants[0].label, build)
    if inside.any() and bad[inside].all():
        raise InputError(
            f"Every SNP within {request.window_mb:g} Mb of {condition.variants[0].label} lies in duplicated or "
            "badly mapped sequence. Linkage needs SNPs from further away."
        )
    if not within(every.locus, [window]).any() and (inside & ~bad & ~_in_extent(condition, read)).any():
        whose = " or the ".join(variant.parent for variant in condition.variants)
        raise InputError(
            f"The files show next to no heterozygous SNP of the {whose} within "
            f"{request.window_mb:g} Mb of {condition.gene or condition.name or condition.variants[0].label}, so "
            "their two haplotypes cannot be told apart there. Markers from further away may do so."
        )
    if not within(read.locus, [near]).any() or not within(sites.locus, [window]).any():
        raise InputError(
            f"The files have no SNPs of this family that can be used within {request.window_mb:g} Mb of "
            f"{condition.variants[0].label}. Check the position, and that it is on the genome build {build}."
        )
    return Markers(window, sites, every, read.locus[set_aside], blocks)


def _spans(position: NDArray[np.int64], marked: NDArray[np.bool_]) -> tuple[tuple[int, int], ...]:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
    return tuple((int(position[first]), int(position[after - 1])) for first, after in edges)


def _in_extent(condition: Condition, sites: Genotypes) -> NDArray[np.bool_]:
    extents = [Region(each.chrom, each.position, each.end) for each in condition.variants if each.end]
    return within(sites.locus, extents)


def _perhaps_deleted(condition: Condition, sites: Genotypes, members: Sequence[Member]) -> NDArray[np.bool_]:
    """The sites inside a deletion, where a sound embryo seems to lack a parent's copy.

    A bare position may be a deletion of any extent. Its carrier looks homozygous throughout, and sites at which
    no carrier is heterozygous say nothing of the variants anyway. Those at which both parents are go too: inside a
    deletion they are a paralogue's, and with no true markers among them they would pass for two crossovers.
    """
    calls = {parent: calls_of(parent, sites, members, parameters.DEEP) for parent in PARENTS}
    telling = np.any([calls[each.parent] == 1 for each in condition.variants], axis=0)
    telling &= (calls["father"] != 1) | (calls["mother"] != 1)
    inside = _in_extent(condition, sites)
    for variant in condition.variants:
        own = calls[variant.parent]
        if not variant.ref and not (variant.chrom == "X" and variant.parent == "father"):
            inside |= _homozygous_run(variant, sites.position, own) & ~telling
    return inside


def _homozygous_run(
    variant: Variant, position: NDArray[np.int64], calls: NDArray[np.int8]
) -> NDArray[np.bool_]:
    """It reaches as far to each side as its score rises, so that a few false heterozygous calls do not end it."""
    scores = np.select([calls == 1, calls >= 0], [-parameters.HETEROZYGOTE_COST, 1])
    scores[np.abs(position - variant.position) > parameters.LONGEST_DELETION] = 0
    middle = int(np.searchsorted(position, variant.position))
    before, after = (int(np.argmax([0, *side.cumsum()])) for side in (scores[:middle][::-1], scores[middle:]))
    run = np.zeros(len(position), bool)
    run[middle - before : middle + after] = True
    return run


def _widened(window: Region, condition: Condition, sites: Genotypes, members: Sequence[Member]) -> Region:
    """The window, reaching further on a side where a carrier has too few markers, as far as there are sites."""
    start, end = window.start, window.end
    for variant in condition.variants:
        before, after = informative_flanks(variant, span_of(condition), sites, members)
        start = min([start, *before[-parameters.FLANK_MARKERS :]])
        end = max([end, *after[: parameters.FLANK_MARKERS]])
    return Region(window.chrom, int(start), int(end))
