"""Whether the files that are said to hold one tube's data do, wherever they overlap.

Two tests, of which either can show a disagreement. The first needs no family: one genotype behind both readings,
against two that share one haplotype or none. Thinly read siblings can pass that, so the second follows the couple's
haplotypes: one meiosis behind both readings, against two. Both allow each reading its own dropout, so a second
amplification of one tube agrees. Siblings with the same haplotypes wherever the files overlap cannot be told apart.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import PARENTS
from embryogui.case.samples import Build
from embryogui.formats.genotypes import Genotypes, within
from embryogui.formats.tubes import merge_rows
from embryogui.genome.builds import CHROMOSOME_NUMBERS, PSEUDOAUTOSOMAL, Region
from embryogui.inheritance import parameters
from embryogui.inheritance.assessment import Assessment
from embryogui.inheritance.chains import Chain, Member, Observations, Part, Positions
from embryogui.inheritance.checks import check_family
from embryogui.inheritance.composition import BOTH, GRANDPARENTS, Composition, expected_composition
from embryogui.inheritance.kinship import KIN
from embryogui.inheritance.model import Inheritance, marker_sites
from embryogui.inheritance.noise import Noise, observation_codes
from embryogui.inheritance.site_prior import plain_prior
from embryogui.progress import Progress

Pair = tuple[int, int]


def compare_files(
    genotypes: Genotypes, tubes: Sequence[Sequence[Member]], build: Build, progress: Progress | None = None
) -> dict[Pair, bool | None]:
    """For each two rows of one tube, whether they agree: None where they overlap too little to tell.

    ``tubes`` has a member for each file of each tube of the family, those with one file too.
    """
    found: dict[Pair, bool | None] = {}
    open_pairs: dict[Pair, NDArray[np.bool_]] = {}
    for tube in tubes:
        for first, second in combinations(tube, 2):
            pair = first.row, second.row
            both = genotypes.samples(list(pair))
            overlap = _overlap(both)
            enough = (both.observed & overlap).sum(axis=1).min() >= parameters.OVERLAP_SITES
            found[pair] = True if enough else None
            if _same_calls(both):
                continue
            if _odds_of_one_genotype(both, first, second) < -parameters.OTHER_DNA_ODDS:
                found[pair] = False
            elif enough and first.role not in (*PARENTS, *GRANDPARENTS, *KIN):
                open_pairs[pair] = overlap
    if open_pairs:
        overlap = np.any(list(open_pairs.values()), axis=0)
        on_x = genotypes.chrom == CHROMOSOME_NUMBERS["X"]
        on_x &= ~within(genotypes.locus, [Region("X", *span) for span in PSEUDOAUTOSOMAL[build]["X"]])
        for x_chromosome in (False, True):
            sites = genotypes.sites(overlap & (on_x == x_chromosome))
            for pair in _other_meioses(sites, tubes, list(open_pairs), build, x_chromosome, progress):
                found[pair] = False
    return found


def _overlap(both: Genotypes) -> NDArray[np.bool_]:
    """The sites of the stretches in which both have data. Thin readings seldom share a site itself."""
    stretch = both.locus // parameters.OVERLAP_STRETCH
    first, second = (stretch[observed] for observed in both.observed)
    return np.isin(stretch, np.intersect1d(first, second))


def _same_calls(both: Genotypes) -> bool:
    """The usual case, of the same reads twice or of two good readings, needs no model."""
    calls = both.simple_calls()[:, both.observed.all(axis=0)]
    first, second = calls[:, (calls > 0).any(axis=0)]
    return len(first) >= parameters.OVERLAP_SITES and (first == second).mean() >= parameters.SAME_CALLS


def _thinned(sites: NDArray[np.bool_]) -> NDArray[Any]:
    chosen = np.flatnonzero(sites)
    return chosen[:: 1 + len(chosen) // parameters.COMPARED_SITES]


def _odds_of_one_genotype(both: Genotypes, first: Member, second: Member) -> float:
    sites = both.sites(_thinned(both.observed[0] & both.observed[1]))
    if not len(sites):
        return 0.0
    positions = Positions(sites.locus, {})
    parts = []
    for row, member in enumerate((first, second)):
        noise = Noise.usual(member.amplified)
        if member.amplified and not sites.depth[row].any():
            noise = replace(
                noise, dropout=parameters.COMPARED_CALLS_DROPOUT, error=parameters.COMPARED_CALLS_ERROR
            )
        else:
            # Garbled stretches could explain a stranger's few reads away.
            noise = replace(noise, dropout=max(noise.dropout, parameters.COMPARED_DROPOUT), garbled=0.0)
        seen = Observations.of(observation_codes(sites, row), sites.locus, (), weigh=True)
        # Any one person's two haplotypes will do, and the mother's are two on X as well.
        parts.append(Part(member, seen, Composition(BOTH["mother"]), noise))
    prior = np.tile(plain_prior(False), (len(sites), 1))

    def fit(*together: Part) -> float:
        """At the likelier length of dropout stretches: long ones taken for short look like another haplotype."""
        lengths = parameters.COMPARED_STRETCHES if any(part.noise.length for part in together) else (0,)
        chains = (
            Chain([_with_stretches(part, length) for part in together], positions) for length in lengths
        )
        return max(chain.log_likelihood(prior) for chain in chains)

    half_alike = replace(parts[1], composition=Composition((BOTH["mother"][0], BOTH["father"][0])))
    return fit(*parts) - max(fit(parts[0]) + fit(parts[1]), fit(parts[0], half_alike))


def _with_stretches(part: Part, length: int) -> Part:
    return replace(part, noise=replace(part.noise, length=length)) if part.noise.length else part


def _other_meioses(
    genotypes: Genotypes,
    tubes: Sequence[Sequence[Member]],
    pairs: Sequence[Pair],
    build: Build,
    x_chromosome: bool,
    progress: Progress | None,
) -> list[Pair]:
    """The pairs whose two readings have other haplotypes of the couple, or on X another sex."""
    readings: list[tuple[Member, list[int]]] = []
    for tube in tubes:
        if tube[0].role in PARENTS:
            readings.append((tube[0], [member.row for member in tube]))
        elif expected_composition(tube[0].role, x_chromosome):
            readings += [(member, [member.row]) for member in tube]
    if not readings:
        return []
    merged = merge_rows(genotypes, [rows for _, rows in readings])
    members = [replace(member, row=row, group="") for row, (member, _) in enumerate(readings)]
    sites = merged.sites(_thinned(marker_sites(merged, members)))
    if len(sites) < parameters.OVERLAP_SITES:
        return []
    model = Inheritance(sites, members, build, x_chromosome)
    assessments = check_family(model, progress)
    numbers = {member.row: number for number, (member, _) in enumerate(readings)}
    return [
        (first, second)
        for first, second in pairs
        if first in numbers and _differ(model, assessments, [numbers[first], numbers[second]])
    ]


def _differ(model: Inheritance, assessments: Sequence[Assessment], numbers: Sequence[int]) -> bool:
    first, second = (assessments[number] for number in numbers)
    troubles = {first.trouble, second.trouble}
    if {first.sex, second.sex} == {"male", "female"}:
        return True
    if troubles in ({None, "not_this_family"}, {None, "sex_mismatch"}):
        return True
    parts = [model.parts[number] for number in numbers]
    siblings = Chain(parts, model.positions)
    if not len(siblings.sites):
        return False
    one = Chain([replace(part, member=replace(part.member, group="tube")) for part in parts], model.positions)
    prior = model.site_chances(siblings.sites, numbers)
    return one.log_likelihood(prior) < siblings.log_likelihood(prior) - parameters.OTHER_MEIOSIS_ODDS
