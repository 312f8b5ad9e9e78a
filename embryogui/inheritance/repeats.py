"""STRs as sites of the family model.

An STR's site has no reads. Each member brings the likelihood of its peaks there for every configuration and state,
under any account of its DNA. A bit of the configuration says which of the parent's two candidates a haplotype has.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import PARENTS
from embryogui.formats.genotypes import loci
from embryogui.formats.strs.alleles import Repeat
from embryogui.genome.builds import CHROMOSOME_NUMBERS
from embryogui.inheritance import repeat_parameters as parameters
from embryogui.inheritance.chains import Member
from embryogui.inheritance.composition import (
    ALLELES,
    CONFIGURATIONS,
    Composition,
    expected_composition,
    haplotypes_held,
)
from embryogui.inheritance.noise import Floats
from embryogui.inheritance.quality import Quality
from embryogui.inheritance.repeat_alleles import ParentsAlleles, dropouts, parents_alleles
from embryogui.inheritance.repeat_noise import strengths
from embryogui.inheritance.site_prior import plain_prior

# [configuration, haplotype]: which of the four candidates it has. A fifth haplotype, from outside, has a fifth.
_CANDIDATE = np.hstack([ALLELES + np.array([0, 0, 2, 2]), np.full((16, 1), 4)])


def repeat_loci(repeats: Sequence[Repeat]) -> NDArray[np.int64]:
    markers = [repeat.marker for repeat in repeats]
    return np.array([loci(CHROMOSOME_NUMBERS[each.chrom], each.position) for each in markers], np.int64)


@cache
def _candidates_held(composition: Composition) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The distinct rows of candidates, on its copies and then on the couple's four haplotypes where their own DNA is in
    the sample, and the row for each [configuration, state of the switches]."""
    held = _CANDIDATE[:, haplotypes_held(composition)]
    _, mothers, _, fathers = strengths(composition)
    couples = _CANDIDATE[:, None, :4] * (np.array([fathers, fathers, mothers, mothers]) > 0)
    whole = np.concatenate([held, np.broadcast_to(couples, (*held.shape[:2], 4))], axis=-1)
    rows, row = np.unique(whole.reshape(-1, whole.shape[-1]), axis=0, return_inverse=True)
    return rows, row.reshape(held.shape[:2])


class MembersRepeats:
    """One member's peaks, at those ``sites`` of the model where it has any."""

    def __init__(
        self, number: int, sites: Sequence[int], markers: Sequence[ParentsAlleles], dropout: float
    ) -> None:
        self.sites = np.array(
            [site for site, each in zip(sites, markers, strict=True) if number in each.peaks], np.intp
        )
        self.dropout = dropout
        self._markers = [
            (each.peaks[number], each.peaks[number].ceilings(np.vstack([*each.candidates, each.frequencies])))
            for each in markers
            if number in each.peaks
        ]
        self._odds: dict[Composition, Floats] = {}

    def odds(self, composition: Composition) -> Floats:
        """[site, configuration, state of the switches], against a stranger's peaks."""
        if composition not in self._odds:
            rows, row = _candidates_held(composition)
            own, mothers, foreign, fathers = strengths(composition)
            odds = np.ones((len(self.sites), CONFIGURATIONS, row.shape[1]))
            for marker, (peaks, ceilings) in enumerate(self._markers):
                factors = peaks.factors(ceilings[-1], foreign, self.dropout) if foreign else np.ones(1)
                for held, strength in zip(rows.T, (*own, fathers, fathers, mothers, mothers), strict=True):
                    if strength:
                        factors = factors * peaks.factors(ceilings, strength, self.dropout)[held]
                odds[marker, :16] = peaks.odds(factors, self.dropout)[row]
            self._odds[composition] = odds
        return self._odds[composition]

    def mean_odds(self, role: str, male: bool) -> Floats:
        """[site, configuration] of a sound sample on X, whichever haplotypes it has."""
        composition = expected_composition(role, True, male)
        assert composition is not None
        return np.asarray(self.odds(composition)[:, :16].mean(axis=2))


class Repeats:
    """The STRs of one model, in the order of its sites. Each one's position must be a blank site of its own."""

    def __init__(
        self,
        repeats: Sequence[Repeat],
        locus: NDArray[np.int64],
        members: Sequence[Member],
        x_chromosome: bool,
    ) -> None:
        self.data, self._members, self._x_chromosome = tuple(repeats), members, x_chromosome
        self.sites = np.searchsorted(locus, repeat_loci(repeats))
        self.alleles = [parents_alleles(repeat, members, x_chromosome) for repeat in repeats]
        # By the members that have any peaks.
        self.of: dict[int, MembersRepeats] = {}
        for number, dropout in enumerate(dropouts(self.alleles, members) if repeats else ()):
            own = MembersRepeats(number, self.sites.tolist(), self.alleles, dropout)
            if len(own.sites):
                self.of[number] = own

    @property
    def log_odds(self) -> Floats:
        """[STR, configuration]: its prior against a SNP's plain one.

        No STR is taken to be spoilt in every sample. A wrong parent would then pass for a few spoilt markers.
        """
        plain = plain_prior(self._x_chromosome)
        odds = np.full((len(self.sites), CONFIGURATIONS), np.log(parameters.SPOILT))
        for own, alleles in zip(odds, self.alleles, strict=True):
            own[:16] = np.where(plain[:16] > parameters.SPOILT, np.log(alleles.prior / plain[:16]), 0)
        return odds

    def looks_male(self, number: int) -> bool:
        """Where a fit on X starts. Sons who were taken for daughters would all seem to lack their father's alleles."""
        chances = np.array([alleles.prior for alleles in self.alleles]) * (ALLELES[:, 0] == ALLELES[:, 1])
        for parent, own in self.of.items():
            if (role := self._members[parent].role) in PARENTS:
                chances[np.searchsorted(self.sites, own.sites)] *= own.mean_odds(role, role == "father")
        own, role = self.of[number], self._members[number].role
        chances = chances[np.searchsorted(self.sites, own.sites)]
        female, male = (
            np.log((chances * own.mean_odds(role, male)).sum(axis=1)).sum() for male in (False, True)
        )
        return bool(male > female)

    def quality(self, row: int) -> Quality:
        tried = [repeat.observed[row] for repeat in self.data if repeat.tried[row]]
        return Quality(float(np.mean(tried)), None, by_repeats=True)
