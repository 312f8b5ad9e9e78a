"""Scoring embryos from the parental haplotypes that they have.

The family model is fitted to a few thousand markers on each chromosome. Every sample's reads at a score's
own sites then say, given its haplotypes, which allele lies on which parental haplotype there.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case import PARENTS, Build
from embryogui.formats import Genotypes
from embryogui.inheritance import (
    ALLELES,
    EGG,
    SPERM,
    Assessment,
    Chain,
    Inheritance,
    Member,
    Part,
    Phasing,
    apply_assessments,
    check_family,
    map_positions,
    marker_sites,
    phasing_of,
    plain_prior,
)
from embryogui.progress import Progress, thread_pool
from embryogui_plugins.prs.embryos.mismapping import odds_of_one_share, with_own_shares
from embryogui_plugins.prs.embryos.neighbours import CLASSES, sharpen
from embryogui_plugins.prs.scores.score import Floats, Score, Status
from embryogui_plugins.prs.scoring import matching
from embryogui_plugins.prs.scoring.matching import CALLED, FILLED, LOST, SPAN, SUM, UNFILLED
from embryogui_plugins.prs.scoring.people import Tally
from embryogui_plugins.prs.scoring.sums import X, frequencies_of, row_variances, single_x

# Markers are thinned until an embryo has a read at about this many in each Mb.
_READ_MARKERS_PER_MB = 25
_MIN_MARKERS = 3000
_CHECKED_SITES, _CHECKED_READS = 30_000, 4000
_LEVELS = 32
# bp, the usual length of a stretch of dropout.
_STRETCH = 25_000
# Multiplies the log odds of a haplotype. The family model weighs its sites down, which is right for a call but made
# SDs a seventh too wide. In simulated families the errors are also least near this value.
_SURER = 1.25
# The chances of 0, 1 and 2 copies of an ALT of unknown frequency p, whose density is taken as 2(1 - p).
_UNKNOWN_COPIES = (1 / 2, 1 / 3, 1 / 6)
# [configuration, sperm's haplotype × egg's, copies of ALT].
_COPIES = np.eye(3, dtype=np.float32)[
    np.stack([ALLELES[:, sperm] + ALLELES[:, 2 + egg] for sperm, egg in product((0, 1), repeat=2)], axis=1)
]


@dataclass(frozen=True)
class Family:
    """``members`` are the rows of ``sites``. ``embryos`` numbers the members that are to be scored."""

    sites: Genotypes
    members: tuple[Member, ...]
    embryos: tuple[int, ...]
    build: Build


def phased_parents(family: Family) -> list[Phasing]:
    found = (
        phasing_of(parent, family.sites.samples([member.row]), family.build)
        for parent in PARENTS
        for member in family.members
        if member.role == parent
    )
    return [each for each in found if each]


def _read_share(family: Family, sites: Any) -> float:
    rows = [family.members[number].row for number in family.embryos]
    return max(float(np.median(family.sites.sites(sites).samples(rows).observed.mean(axis=1))), 0.02)


def check_samples(family: Family, progress: Progress) -> list[Assessment] | None:
    """Linkage's checks, on a stretch of each autosome. None where there are next to no markers."""
    sites = family.sites
    count = min(
        _CHECKED_SITES, _CHECKED_READS / _read_share(family, slice(None, None, len(sites) // 20_000 + 1))
    )
    chromosomes = [rows for rows in _chromosomes(sites) if len(rows) >= 20]
    if not chromosomes:
        return None
    each = int(count) // len(chromosomes)
    stretches = [rows[max(len(rows) * 2 // 3 - 2 * each, 0) :][: 4 * each] for rows in chromosomes]
    every = sites.sites(np.concatenate([rows[:: -(-len(rows) // each)] for rows in stretches]))
    markers = every.sites(marker_sites(every, family.members))
    if len(markers) < 20:
        return None
    return check_family(Inheritance(markers, family.members, family.build), progress, None, every)


def _chromosomes(sites: Genotypes) -> list[NDArray[np.intp]]:
    edges = np.searchsorted(sites.locus, np.arange(1, X + 1) << 32)
    return [np.arange(start, end) for start, end in pairwise(edges) if end > start]


def score_embryos(
    family: Family,
    assessments: Sequence[Assessment],
    scores: Sequence[Score],
    parents: Sequence[tuple[Tally | None, Tally | None]],
    populations: tuple[str, str],
    progress: Progress,
) -> list[list[Tally]]:
    """[score, embryo]. ``parents`` has the father's and the mother's tally of each score, with their doses."""
    places = [_places(score, family.sites, pair) for score, pair in zip(scores, parents, strict=True)]
    chromosomes, finished = _chromosomes(family.sites), list[int]()

    def chromosome(sites: NDArray[np.intp]) -> list[tuple[NDArray[np.intp], Floats]]:
        own = [np.flatnonzero((at >= sites[0]) & (at <= sites[-1])) for at, _ in places]
        needed = np.unique(np.concatenate([at[rows] for (at, _), rows in zip(places, own, strict=True)]))
        if not len(needed):
            return [(rows, np.zeros((2, len(family.embryos)))) for rows in own]
        quiet = Progress(lambda *_: progress.step(sum(finished) / len(family.sites)))
        here = family.sites.sites(slice(sites[0], sites[-1] + 1))
        phasings = phased_parents(replace(family, sites=here))
        model = _fit(replace(family, sites=here), phasings, assessments, quiet)
        # It takes the embryos' reads at all of a block's sites to tell which way round it lies.
        phased = np.isin(here.locus, np.concatenate([here.locus[:0], *(each.locus for each in phasings)]))
        needed = np.union1d(needed, sites[phased | _unphased(model, here, family)])
        chances, paths = _extend(model, family.sites.sites(needed), phasings, family, quiet)
        found = []
        for score, (at, of_alt), rows in zip(scores, places, own, strict=True):
            rows = rows[np.argsort(at[rows], kind="stable")]
            where = np.searchsorted(needed, at[rows])
            values = np.where(of_alt[rows, None], score.values(rows), score.values(rows)[:, ::-1])
            usual = np.where(of_alt[rows], score.frequency[rows], 1 - score.frequency[rows])
            found.append((rows, _moments(with_own_shares(chances[where]), values, usual, paths[:, :, where])))
        finished.append(len(sites))
        return found

    with thread_pool(2) as pool:
        results = list(pool.map(chromosome, chromosomes))
    tallies = []
    for number, (score, pair) in enumerate(zip(scores, parents, strict=True)):
        modelled = np.zeros(len(score), bool)
        for each in results:
            modelled[each[number][0]] = True
        rest, variance = _from_parents(score, np.flatnonzero(~modelled), pair, populations, family.build)
        rest[CALLED] += modelled.sum()
        status = next(tally.status for tally in pair if tally)
        found = []
        for mean, spread in sum((each[number][1] for each in results), np.zeros((2, len(family.embryos)))).T:
            totals = rest.copy()
            totals[[SUM, FILLED, LOST]] += mean, spread, spread
            found.append(Tally(totals, variance, status, max(tally.unasked for tally in pair if tally)))
        tallies.append(found)
    return tallies


def _places(
    score: Score, sites: Genotypes, parents: tuple[Tally | None, Tally | None]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each row's site, or -1 where the model has none with its alleles, and whether its effect allele is ALT."""
    status = np.array([tally.status for tally in parents if tally])
    locus = np.max([tally.locus for tally in parents if tally and tally.locus is not None], axis=0)
    at = np.minimum(np.searchsorted(sites.locus, locus), len(sites) - 1)
    flipped = (status == Status.FLIPPED).any(axis=0)
    effect, other = (
        np.where(flipped, matching.complements(each), each) for each in (score.effect, score.other)
    )
    side = matching.sides(effect, other, sites.ref[at].astype(np.uint64), sites.alt[at].astype(np.uint64))
    usable = (
        (side != matching.UNKNOWN) & (sites.locus[at] == locus) & ~(status == Status.AMBIGUOUS).any(axis=0)
    )
    return np.where(usable, at, -1), side == matching.OTHER_IS_REFERENCE


def _fit(
    family: Family, phasings: Sequence[Phasing], assessments: Sequence[Assessment], progress: Progress
) -> Inheritance:
    sites = family.sites
    couple = sites.samples([member.row for member in family.members if member.role in PARENTS]).sure_calls()
    # Where both parents are surely homozygous, no read tells their haplotypes apart.
    telling = marker_sites(sites, family.members) & ((couple != 0) & (couple != 2)).any(axis=0)
    markers = np.flatnonzero(telling) if telling.any() else np.arange(len(sites))
    span = (sites.locus[-1] - sites.locus[0]) / 1e6
    wanted = max(_MIN_MARKERS, span * _READ_MARKERS_PER_MB / _read_share(family, markers))
    if len(markers) > wanted:
        markers = markers[np.linspace(0, len(markers) - 1, int(wanted)).astype(int)]
    model = Inheritance(sites.sites(markers), family.members, family.build, phasings=phasings)
    apply_assessments(model, assessments)
    model.fit(progress, fit_noise=False, sweeps=6)
    return model


def _unphased(model: Inheritance, sites: Genotypes, family: Family) -> NDArray[np.bool_]:
    """The sites whose parental genotypes are of a class that is often left unphased: neighbours can help."""
    couple = [member.row for parent in PARENTS for member in family.members if member.role == parent]
    chances, found = model.site_chances(), np.zeros(len(sites), bool)
    calls = sites.samples([couple[0], couple[-1]]).simple_calls()
    for (father, mother), own in CLASSES.items():
        if chances[:, own].max(axis=1).sum() < 0.98 * chances[:, own].sum():
            found |= (calls[0] == father) & (calls[1] == mother)
    return found


def _extend(
    model: Inheritance, sites: Genotypes, phasings: Sequence[Phasing], family: Family, progress: Progress
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """At further sites: [site, configuration], and [embryo, sperm or egg, site] the chance of haplotype 1."""
    further = Inheritance(sites, model.members, family.build)
    morgans, known = map_positions(sites.locus, family.build).morgans, model.positions.morgans
    gap = np.maximum(np.maximum(known[0] - morgans, morgans - known[-1]), 0)

    def path(number: int, meiosis: Any, at: Any = slice(None)) -> NDArray[np.float32]:
        one = model.path(number, meiosis).clip(0, 1)
        surer = one**_SURER / (one**_SURER + (1 - one) ** _SURER)
        inside = np.interp(morgans[at], known, surer)
        return np.asarray(0.5 + (inside - 0.5) * np.exp(-2 * meiosis.rate * gap[at]), np.float32)

    belief = np.tile(np.log(plain_prior(False)), (len(sites), 1))
    read = []
    for number, (fitted, here) in enumerate(zip(model.parts, further.parts, strict=False)):
        progress.step(0)
        if number in model.silent or not len(seen := here.observations.sites):
            continue
        part = Part(here.member, here.observations, fitted.composition, fitted.noise)
        chain = Chain([part], further.positions)
        # [kind of observation, configuration, state of the meioses], summed over the dropout stretches.
        table = part.table[:, chain.columns(0)] * chain.stretch_weights
        table = table.reshape(*table.shape[:2], -1, chain.sizes[-1]).sum(axis=3)
        table = (table / table.max(axis=(1, 2), keepdims=True)).astype(np.float32).transpose(2, 0, 1)
        ones = [path(number, meiosis, seen) for meiosis in part.composition.meioses]
        likelihood = np.full((len(seen), table.shape[2]), 1e-30, np.float32)
        for state, bits in enumerate(product((0, 1), repeat=len(ones))):
            own = np.ascontiguousarray(table[state]).take(part.observations.kind, axis=0)
            for bit, one in zip(bits, ones, strict=True):
                own *= (one if bit else 1 - one)[:, None]
            likelihood += own
        read.append(part)
        belief[seen] += np.log(likelihood)
    further_chances = np.exp(belief - belief.max(axis=1, keepdims=True))
    # At a marker the model knows more: which copy had dropped out there.
    _, mine, theirs = np.intersect1d(sites.locus, model.genotypes.locus, True, return_indices=True)
    further_chances[mine] = model.site_chances(None, range(len(model.members), len(model.parts)), True)[
        theirs
    ]
    further_chances[:, 17] *= odds_of_one_share(read, len(sites))
    further_chances /= further_chances.sum(axis=1, keepdims=True)
    for phasing in phasings:
        chain = Chain([phasing.part(sites.locus)], further.positions)
        heard = further_chances[chain.sites] ** _weights(sites, chain.sites, family)[:, None]
        further_chances[chain.sites] *= chain.solve(heard / heard.sum(axis=1, keepdims=True)).message
        further_chances /= further_chances.sum(axis=1, keepdims=True)
    # With both parents phased, a neighbour would only repeat the same doubt as if it were new evidence.
    if len(phasings) < len(PARENTS):
        sharpen(further_chances, sites.locus, plain_prior(False))
    return further_chances, np.array([[path(n, meiosis) for meiosis in (SPERM, EGG)] for n in family.embryos])


def _weights(sites: Genotypes, phased: NDArray[np.intp], family: Family) -> NDArray[np.float32]:
    """What each site counts in turning a block. One stretch of dropout misleads at all the sites that it covers."""
    at = sites.locus[phased]
    crowd = np.searchsorted(at, at + _STRETCH // 2) - np.searchsorted(at, at - _STRETCH // 2)
    return np.asarray(
        np.maximum(crowd * _read_share(replace(family, sites=sites), phased), 1) ** -0.5, np.float32
    )


def _moments(chances: NDArray[Any], values: Floats, frequency: Floats, paths: NDArray[Any]) -> Floats:
    """[mean or variance, embryo] of the sum of rows in genome order, whose ``values`` go by copies of ALT.

    Given the haplotypes, sites are independent. A doubtful crossover moves a whole run of them together.
    A site that mis-maps in everyone says nothing, so there ALT has its ``frequency`` in the population.
    """
    copies = (chances[:, :16] @ _COPIES.reshape(16, -1)).reshape(-1, 4, 3)
    unread = np.stack([(1 - frequency) ** 2, 2 * frequency * (1 - frequency), frequency**2], 1)
    unread[np.isnan(frequency)] = _UNKNOWN_COPIES
    copies += (chances[:, 16:].sum(axis=1, keepdims=True) * unread)[:, None]
    means = np.einsum("rsc,rc->sr", copies, values)
    variances = np.maximum(np.einsum("rsc,rc->sr", copies, values**2) - means**2, 0)
    found = np.zeros((2, len(paths)))
    for embryo, (sperm, egg) in enumerate(paths if len(values) else ()):
        states = np.array([(1 - sperm) * (1 - egg), (1 - sperm) * egg, sperm * (1 - egg), sperm * egg])
        by_sperm = (1 - egg) * (means[2] - means[0]) + egg * (means[3] - means[1])
        by_egg = (1 - sperm) * (means[1] - means[0]) + sperm * (means[3] - means[2])
        spread = np.vdot(states, variances) + _run_variance(sperm, by_sperm) + _run_variance(egg, by_egg)
        found[:, embryo] = np.vdot(states, means), spread
    return found


def _run_variance(path: NDArray[Any], gains: Floats) -> float:
    """Var Σ gain·[haplotype 1]. Within a doubtful run one uniform number u decides every site, as haplotype 1
    where its chance exceeds u: exact for one crossover whose place is unsure."""
    level = np.rint(path * _LEVELS).astype(np.intp)
    doubtful = (level > 0) & (level < _LEVELS)
    run = np.cumsum(doubtful & ~np.append(False, doubtful[:-1]))[doubtful]
    sums = np.bincount(run * _LEVELS + level[doubtful], gains[doubtful], (run.max(initial=0) + 1) * _LEVELS)
    runs = sums.reshape(-1, _LEVELS)[:, ::-1].cumsum(axis=1)[:, :-1]
    alone = (path * (1 - path) * gains**2)[~doubtful].sum()
    return float(np.pad(runs, ((0, 0), (1, 0))).var(axis=1).sum() + alone)


def _from_parents(
    score: Score,
    rows: NDArray[np.intp],
    parents: tuple[Tally | None, Tally | None],
    populations: tuple[str, str],
    build: Build,
) -> tuple[Floats, float]:
    """The totals of rows whose transmission is not followed (indels, X, sites that the model lacks), and the
    score's variance. Either sex is taken as equally likely, so no score gives an embryo's sex away."""
    frequencies = [frequencies_of(score, population) for population in populations]
    given = np.array(
        [np.full(len(rows), np.nan) if t is None or t.doses is None else t.doses[rows] for t in parents]
    )
    on_x, usual = single_x(score.locus[rows], build), np.array([each[rows] for each in frequencies])
    chance = np.where(np.isnan(given), usual * (1 - np.outer([0.5, 0], on_x)), given / 2)
    unfilled = np.isnan(chance).any(axis=0)
    nobody = np.isnan(chance).all(axis=0)
    father, mother = np.nan_to_num(chance, nan=matching.TYPICAL_FREQUENCY)
    copies = np.stack(
        [(1 - father) * (1 - mother), father + mother - 2 * father * mother, father * mother], 1
    )
    values = score.values(rows)
    mean = (copies * values).sum(axis=1)
    variance = np.maximum((copies * values**2).sum(axis=1) - mean**2, 0)
    totals = np.zeros(6)
    totals[SUM], totals[FILLED], totals[LOST] = mean[~nobody].sum(), variance[~nobody].sum(), variance.sum()
    totals[UNFILLED] = (values[nobody] @ [0.25, 0.5, 0.25]).sum()
    totals[SPAN], totals[CALLED] = (
        np.abs(score.weight[rows[unfilled]]).sum(),
        (~np.isnan(given).any(axis=0)).sum(),
    )
    return totals, float(np.mean([row_variances(score, each).sum() for each in frequencies]))
