"""A sample's quality by plain counts, which need no model and so cannot be explained away by one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import PARENTS, Parent
from embryogui.formats.genotypes import NO_PROBE, UNLISTED, Genotypes
from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Member
from embryogui.inheritance.noise import looks_unamplified


class Quality(NamedTuple):
    """``call_rate`` is the share of sites with reads or a call. ``mendelian_errors`` is the share of those at
    which a child or embryo has an allele that the parents lack, or surely lacks one that it must have.

    ``dropout`` is counted where the parents are opposite homozygotes, if enough such sites have sure calls.
    It ``lacks`` a parent whose allele is missing there far more often than the other's, on several chromosomes.

    ``stray_odds`` are the log odds (0 to 10) that it has more alleles that the parents lack than its siblings
    do. A bad region gives those to all siblings alike, and a wrong tube to one. A parent is ``excluded`` when
    nearly all the offspring have them and are short of that parent's alleles too.

    It is a ``misfit`` when it and both parents are deeply read and unamplified, and yet it has many Mendelian errors,
    in many places. A relative's tube in a parent's place can fit half the window.

    An embryo is ``deeper`` when its siblings' depths are much alike and its own is about half as much again.
    On X it has ``one_copy`` when the embryos' depths fall into two such sets, and it is in the one of half the depth.

    A sample with no SNPs is judged ``by_repeats``: its call rate is the share of its STRs that gave a peak.
    """

    call_rate: float
    depth: float | None
    mendelian_errors: float | None = None
    dropout: float | None = None
    lacks: Parent | None = None
    stray_odds: float = 0.0
    excluded: bool = False
    deeper: bool = False
    misfit: bool = False
    one_copy: bool = False
    by_repeats: bool = False


class _Counts(NamedTuple):
    """``stray`` is the mean share of the other allele where the parents are the same homozygote, and
    ``paternal`` that of the father's where they are opposite ones. Each is NaN with too few sites."""

    stray_sites: int
    sites: int
    stray: float
    paternal: float


def qualities(genotypes: Genotypes, members: Sequence[Member], x_chromosome: bool = False) -> list[Quality]:
    parents = [number for parent in PARENTS for number, member in enumerate(members) if member.role == parent]
    theirs = genotypes.samples([members[number].row for number in parents])
    couple = theirs.sure_calls(parameters.SURE_DEPTH)
    # An amplified parent's bare call may rest on one read, and so is no ground to doubt anyone.
    couple[
        np.array([members[number].amplified for number in parents], bool)[:, None] & (theirs.depth == 0)
    ] = -1
    several = len(np.unique(genotypes.chrom)) >= parameters.CHROMOSOMES_TO_LACK
    found, counts = [], {}
    for number, member in enumerate(members):
        own = genotypes.samples([member.row])
        observed, depth, call = own.observed[0], own.depth[0], own.call[0]
        called = observed | ((call == UNLISTED) & (not member.amplified))
        call_rate = float(called.sum() / max(1, (call != NO_PROBE).sum()))
        # An array with an amplicon's reads merged into it is still judged as an array.
        sequenced = (depth > 0).sum() > (observed & (depth == 0)).sum()
        found.append(Quality(call_rate, float(depth.mean()) if sequenced else None))
        judged = observed & (couple >= 0).all(axis=0)
        if (
            member.role in ("child", "embryo")
            and len(parents) == 2
            and judged.sum() >= parameters.SITES_FOR_ERRORS
        ):
            found[number], counts[number] = _count(
                found[number], own.sites(judged), couple[:, judged], x_chromosome
            )
            trio = [members[each] for each in (number, *parents)]
            if found[number].misfit and not all(_deep_and_faithful(genotypes, each) for each in trio):
                found[number] = found[number]._replace(misfit=False)
            if not several:
                found[number] = found[number]._replace(lacks=None)
    amplified = {number: each for number, each in counts.items() if members[number].amplified}
    for number, (count, sites, _, _) in amplified.items():
        siblings = [
            (each.stray_sites + 1) / each.sites for other, each in amplified.items() if other != number
        ]
        allowed = parameters.LONE_STRAY_SHARE
        if siblings:
            usual = float(np.quantile(siblings, parameters.STRAY_QUANTILE))
            allowed = parameters.STRAY_MARGIN * usual + parameters.STRAY_ALLOWANCE
        expected = sites * allowed
        if count > expected:
            odds = count * np.log(count / expected) - (count - expected)
            found[number] = found[number]._replace(stray_odds=float(min(odds, parameters.MAX_STRAY_ODDS)))
    sound = [
        each
        for number, each in counts.items()
        if found[number].depth or found[number].call_rate >= parameters.MIN_CALL_RATE
    ]
    shares = np.array([each[2:] for each in sound if not np.isnan(each[2:]).any()])
    if len(shares) >= 2:
        stray = np.quantile(shares[:, 0], parameters.EXCLUSION_QUANTILE, method="lower")
        paternal = np.median(shares[:, 1])
        lopsided = abs(paternal - 0.5) > parameters.SUSPECT_IMBALANCE
        agreed = abs(np.sign(shares[:, 1] - 0.5).mean()) > parameters.SUSPECT_AGREEMENT
        if stray > parameters.EXCLUDING_STRAY or (stray > parameters.SUSPECT_STRAY and lopsided and agreed):
            blamed = parents[int(paternal > 0.5)]
            found[blamed] = found[blamed]._replace(excluded=True)
    depths = {n: each.depth for n, each in enumerate(found) if members[n].role == "embryo" and each.depth}
    for number in depths:
        found[number] = found[number]._replace(deeper=_is_deeper(number, depths))
    for number in _of_half_the_depth(depths) if x_chromosome else ():
        found[number] = found[number]._replace(one_copy=True)
    return found


def _of_half_the_depth(depths: dict[int, float]) -> list[int]:
    """Libraries differ in depth, so this takes two tight sets, which chance seldom gives."""
    if len(depths) < parameters.EMBRYOS_FOR_TWO_SETS:
        return []
    ordered = np.sort(list(depths.values()))
    lower, upper = np.split(ordered, [np.argmax(ordered[1:] / ordered[:-1]) + 1])
    tight = all(each[-1] < parameters.TIGHT_DEPTHS * each[0] for each in (lower, upper))
    least, most = parameters.TWO_X_DEPTHS
    if not tight or not least < upper.mean() / lower.mean() < most:
        return []
    return [number for number, depth in depths.items() if depth <= lower[-1]]


def _deep_and_faithful(genotypes: Genotypes, member: Member) -> bool:
    has_reads = genotypes.alt_reads[member.row].any()
    return bool(not member.amplified and has_reads and looks_unamplified(genotypes, member.row))


def _is_deeper(number: int, depths: dict[int, float]) -> bool:
    if len(depths) < parameters.EMBRYOS_FOR_DEPTH:
        return False
    # The lower half of the siblings, and at least two, as some of the others may be trisomic too.
    siblings = sorted(depth for other, depth in depths.items() if other != number)
    lower = siblings[: max(len(depths) // 2, 2)]
    alike = max(lower) < parameters.ALIKE_DEPTHS * min(lower)
    least, most = parameters.TRISOMIC_DEPTHS
    return bool(alike and least < depths[number] / np.mean(lower) < most)


def _count(
    quality: Quality, own: Genotypes, couple: NDArray[np.int8], x_chromosome: bool
) -> tuple[Quality, _Counts]:
    seen, sure, depth = own.simple_calls()[0], own.sure_calls(parameters.SURE_DEPTH)[0], own.depth[0]
    share = np.where(depth > 0, own.alt_reads[0] / np.maximum(depth, 1), seen / 2)
    alike = (couple[0] == couple[1]) & (couple[0] != 1)
    # A son has no X from his father, so on X only the mother's allele must be there.
    opposite = (np.abs(couple[0] - couple[1]) == 2) & (not x_chromosome)
    missing = (couple != 1) & (sure == 2 - couple) & np.array([[not x_chromosome], [True]])
    stray = alike & (seen != couple[0])
    errors = stray | missing.any(axis=0)
    in_each_block = np.unique(own.locus[errors] // parameters.LONGEST_BLOCK, return_counts=True)[1]
    beyond = errors.sum() - in_each_block.max(initial=0)
    misfit = len(in_each_block) >= parameters.MISFIT_BLOCKS and beyond > parameters.MISFIT_SHARE * len(errors)
    quality = quality._replace(mendelian_errors=float(errors.mean()), misfit=bool(misfit))
    if (tested := int((opposite & (sure >= 0)).sum())) >= parameters.SITES_FOR_DROPOUT:
        lost = missing[:, opposite].sum(axis=1)
        lopsided = lost.max() > max(
            parameters.LACKING_SHARE * tested, parameters.LACKING_RATIO * lost.min(), parameters.LACKING_SITES
        )
        quality = quality._replace(
            dropout=float(lost.sum() / tested), lacks=PARENTS[lost.argmax()] if lopsided else None
        )
    unlike_father = np.abs(share - couple[0] / 2)
    means = (
        unlike_father[sites].mean() if sites.sum() >= parameters.SITES_FOR_SHARE else np.nan
        for sites in (alike, opposite)
    )
    return quality, _Counts(int(stray.sum()), len(stray), next(means), 1 - next(means))
