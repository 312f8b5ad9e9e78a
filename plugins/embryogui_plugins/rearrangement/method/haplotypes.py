"""Which of the carrier's two haplotypes each sample has at one breakpoint, by the family model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case import PARENTS, Build, Parent, Tube
from embryogui.depth import Floats
from embryogui.formats import Genotypes, loci, within
from embryogui.genome import CHROMOSOME_NUMBERS, Region, inherited_together
from embryogui.inheritance import (
    GRANDPARENTS,
    Assessment,
    Inheritance,
    Member,
    check_family,
    expected_composition,
    marker_sites,
)
from embryogui.progress import Progress
from embryogui_plugins.rearrangement import parameters
from embryogui_plugins.rearrangement.method.breakpoints import Place
from embryogui_plugins.rearrangement.method.products import Sides


class Family(NamedTuple):
    """``sites`` has a row for each of the ``tubes``."""

    tubes: Sequence[Tube]
    sites: Genotypes
    build: Build


class Reading(NamedTuple):
    """One sample at one breakpoint. ``second`` is the chance that it has the carrier's haplotype 1, at each of the
    reading points; for a grandparent, that the grandfather gave it. It is None where the sample is unsound.
    """

    assessment: Assessment
    second: Floats | None


def member_of(tube: Tube, row: int) -> Member:
    group = GRANDPARENTS[tube.role].of if tube.role in GRANDPARENTS else tube.id
    return Member(row, tube.role, tube.amplified, group, tube.sex)


def window_of(place: Place, build: Build) -> Region:
    flank = parameters.FLANK if len(place.positions) > 1 else parameters.CENTROMERE_FLANK
    (low, high), chrom = place.interval, place.region.chrom
    together = inherited_together(chrom, place.middle, build)
    start = max(low - flank, place.region.start, together.start)
    return Region(chrom, start, min(high + flank, place.region.end, together.end))


def read_haplotypes(
    family: Family, carrier: Parent, place: Place, unbalanced: Mapping[str, Sides], progress: Progress
) -> dict[str, Reading]:
    """By the tube's id. ``unbalanced`` has the sides of each unbalanced embryo, which is read only on the side where
    it has one copy from the carrier. Empty where there are too few SNPs."""
    window = window_of(place, family.build)
    on_x = window.chrom == "X"
    every = family.sites.sites(np.flatnonzero(within(family.sites.locus, [window])))
    members = []
    for row, tube in enumerate(family.tubes):
        if tube.id in unbalanced:
            hidden = np.flatnonzero(~_readable(every, place, unbalanced[tube.id]))
            every.put([row], hidden, Genotypes.empty(1, every.locus[hidden]))
        if expected_composition(tube.role, on_x) and every.observed[row].sum() >= parameters.FEWEST_SITES:
            members.append(member_of(tube, row))
    roles = {member.role for member in members}
    if carrier not in roles or "embryo" not in roles:
        return {}
    markers = np.flatnonzero(marker_sites(every, members))
    if len(markers) < parameters.FEWEST_SITES:
        return {}

    shares = (np.arange(parameters.READING_POINTS) + 0.5) / parameters.READING_POINTS
    points = loci(CHROMOSOME_NUMBERS[window.chrom], place.quantiles(shares))
    thinned = every.sites(markers[:: 1 + len(markers) // parameters.MOST_SITES])
    sites = Genotypes.joined([thinned, Genotypes.empty(len(family.tubes), np.unique(points))])
    at = np.searchsorted(sites.locus, points)
    model = Inheritance(sites, members, family.build, on_x, np.unique(at).tolist())
    readings = {}
    for number, assessment in enumerate(check_family(model, progress, every_site=every)):
        meioses = [each for each in model.parts[number].composition.meioses if each.parent == carrier]
        second = None
        if meioses and not assessment.trouble:
            second = model.path(number, meioses[0])[at].astype(float)
        readings[family.tubes[members[number].row].id] = Reading(assessment, second)
    return readings


def _sides(sites: Genotypes, place: Place) -> NDArray[np.bool_]:
    """[side, site]: what is surely before the breakpoint, and surely after it."""
    low, high = place.interval
    return np.array([sites.position < low, sites.position > high])


def _readable(sites: Genotypes, place: Place, sides: Sides) -> NDArray[np.bool_]:
    """A whole chromosome is left as it is, so that the checks can say whose copy was gained or lost."""
    before, after = map(len, sides)
    if before == after:
        return np.ones(len(sites), bool)
    return np.asarray(_sides(sites, place)[[before == 1, after == 1]].any(axis=0))


def shows_a_lost_side(family: Family, carrier: Parent, place: Place, tube: Tube, sides: Sides) -> bool:
    """Whether an embryo has the carrier's alleles where its depth says that the carrier gave it none."""
    rows = {each.role: row for row, each in enumerate(family.tubes)}
    if not set(PARENTS) <= rows.keys():
        return False
    sites = family.sites.sites(within(family.sites.locus, [window_of(place, family.build)]))
    calls = sites.samples([rows[parent] for parent in PARENTS]).sure_calls()
    opposite = (calls.min(axis=0) == 0) & (calls.max(axis=0) == 2)
    lost = _sides(sites, place)[[not side for side in sides]].any(axis=0)
    own = sites.samples([family.tubes.index(tube)]).simple_calls()[0]
    telling = opposite & lost & (own >= 0)
    if telling.sum() < parameters.SITES_TO_CONTRADICT:
        return False
    unlike_the_carrier = np.abs(own - calls[PARENTS.index(carrier)])[telling].mean() / 2
    return bool(1 - unlike_the_carrier > parameters.SHARE_TO_CONTRADICT)
