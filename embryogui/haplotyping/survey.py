"""What the other chromosomes say of whose each sample is."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from embryogui.case import PARENTS, Tube
from embryogui.formats import within
from embryogui.haplotyping import parameters
from embryogui.haplotyping.loading import Loaded
from embryogui.haplotyping.merging import members_of
from embryogui.inheritance import (
    Assessment,
    Inheritance,
    Member,
    check_family,
    in_bad_blocks,
    marker_sites,
    same_embryo,
    same_embryo_odds,
)
from embryogui.progress import Progress

_GENOTYPES = 3


@dataclass(frozen=True)
class Survey:
    """``same`` says, for the pairs of rows where the data tell, whether they are of one embryo."""

    assessments: dict[Member, Assessment] = field(default_factory=dict)
    same: dict[tuple[int, int], bool] = field(default_factory=dict)
    chromosomes: int = 0
    parents_exchanged: bool = False


def survey(loaded: Loaded, progress: Progress) -> Survey:
    members, same = members_of(loaded.family.tubes), _copies(loaded)
    autosomes = [region for region in loaded.survey if region.chrom != "X"]
    every = loaded.family.sites.sites(within(loaded.family.sites.locus, autosomes))
    every = every.sites(~in_bad_blocks(every, members, loaded.build))
    markers, chosen = marker_sites(every, members), []
    for region in autosomes:
        sites = np.flatnonzero(markers & within(every.locus, [region]))
        if len(sites) >= parameters.MIN_SURVEY_SITES:
            chosen.append(sites[:: -(-len(sites) // parameters.MAX_SURVEY_SITES)])
    if not chosen:
        return Survey(same=same, parents_exchanged=_parents_exchanged(loaded))
    model = Inheritance(every.sites(np.sort(np.concatenate(chosen))), members, loaded.build)
    assessments = check_family(model, progress, None, every)
    told = {
        pair: answer
        for pair, odds in same_embryo_odds(model).items()
        if (answer := same_embryo(odds)) is not None
    }
    # A panel may cover the locus in every sample and the rest of the genome in only some.
    known = {
        member: assessment
        for member, assessment in zip(members, assessments, strict=True)
        if assessment.trouble != "failed_amplification"
        or assessment.quality.call_rate > parameters.SURVEYED_CALL_RATE
    }
    return Survey(known, told | same, len(chosen), _parents_exchanged(loaded))


def _copies(loaded: Loaded) -> dict[tuple[int, int], bool]:
    """Pairs whose reads are the same at every site: one data set under two names."""
    sites = loaded.family.sites
    alike: dict[bytes, list[int]] = {}
    for row, depth in enumerate(sites.depth):
        # Where a file gives each genotype the same likelihoods, siblings' reads are alike as their genotypes are.
        pairs = (depth << 16) + sites.alt_reads[row]
        counted = len(np.unique(pairs[depth > 0])) > _GENOTYPES
        if np.count_nonzero(depth) >= parameters.SITES_FOR_COPIES and counted:
            alike.setdefault(sites.ref_reads[row].tobytes() + sites.alt_reads[row].tobytes(), []).append(row)
    return {pair: True for rows in alike.values() for pair in combinations(rows, 2)}


def heterozygous_on_x(loaded: Loaded) -> dict[Tube, float]:
    """The share of each unamplified tube's sites with ALT on X, where it has enough of them to tell its sex."""
    on_x = loaded.family.sites.sites(
        within(loaded.family.sites.locus, [region for region in loaded.survey if region.chrom == "X"])
    )
    return {
        tube: (calls == 1).sum() / (calls > 0).sum()
        for tube, calls in zip(loaded.family.tubes, on_x.sure_calls(), strict=True)
        if not tube.amplified and (calls > 0).sum() >= parameters.SITES_FOR_SEX
    }


def _parents_exchanged(loaded: Loaded) -> bool:
    """Whether the father's sample has two X chromosomes and the mother's one."""
    if loaded.strs.parents_exchanged:
        return True
    share = {tube.role: each for tube, each in heterozygous_on_x(loaded).items() if tube.role in PARENTS}
    return len(share) == 2 and bool(
        share["father"] > max(parameters.TWO_X_SHARE, parameters.TWO_X_RATIO * share["mother"])
    )
