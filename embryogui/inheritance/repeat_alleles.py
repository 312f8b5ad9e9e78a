"""The parents' alleles at each STR, and each sample's dropout, from one marker at a time and without linkage.

A parent gets two candidates at a marker: their likeliest allele, and a distribution over all the others. Each haplotype
has one or the other, so an STR has the same sixteen configurations as a SNP.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import PARENTS
from embryogui.formats.strs.alleles import Repeat
from embryogui.inheritance import repeat_parameters as parameters
from embryogui.inheritance.chains import Member
from embryogui.inheritance.composition import ALLELES, expected_composition, haplotypes_held
from embryogui.inheritance.noise import Floats
from embryogui.inheritance.repeat_noise import NULL, UNSEEN, Peaks, allele_frequencies

Indices = NDArray[np.intp]
# Places from the end, after the couple's haplotypes and after the alleles alike.
_NO_COPY, _OUTSIDE = -2, -1


class ParentsAlleles(NamedTuple):
    """``candidates`` are [parent, candidate, allele], and ``prior`` is that of the sixteen configurations.

    ``peaks`` go by the members that have any. ``fits`` [member, dropout] are log-likelihoods.
    """

    frequencies: Floats
    candidates: Floats
    prior: Floats
    peaks: dict[int, Peaks]
    fits: Floats


def parents_alleles(repeat: Repeat, members: Sequence[Member], x_chromosome: bool) -> ParentsAlleles:
    frequencies, observed = allele_frequencies(repeat), repeat.observed
    peaks = {
        number: Peaks(repeat, member.row, member.amplified, frequencies)
        for number, member in enumerate(members)
        if observed[member.row]
    }
    tried = _worth_trying(repeat, members)
    # [haplotype, couple], as places in ``tried``. Which haplotype is a parent's first does not matter here.
    pairs = np.array(np.triu_indices(len(tried)))
    fathers = pairs[:, pairs[0] == pairs[1]] if x_chromosome else pairs
    couples = np.vstack([fathers.repeat(pairs.shape[1], axis=1), np.tile(pairs, fathers.shape[1])])
    alleles = tried[couples]
    fits = np.log(frequencies[alleles[int(x_chromosome) :]]).sum(axis=0)
    fits += np.log(2) * (alleles[::2] != alleles[1::2]).sum(axis=0)
    copies = np.vstack([np.eye(len(frequencies))[tried], frequencies])
    sound = {number: _Sound(own, members[number], x_chromosome, copies) for number, own in peaks.items()}
    for number, own in sound.items():
        member = members[number]
        odds = own.odds(couples, parameters.USUAL_DROPOUT[member.amplified])
        fits += np.log(odds + (0 if member.role in PARENTS else parameters.STRAY_SAMPLE))
    chances = np.exp(fits - fits.max())
    chances /= chances.sum()
    candidates = np.array([_candidates(alleles[n : n + 2], chances, frequencies) for n in (0, 2)])
    # The share of the population's haplotypes that each candidate stands for.
    shares = 1 / (candidates**2 / frequencies).sum(axis=-1)
    prior = shares[[0, 0, 1, 1], ALLELES][:, int(x_chromosome) :].prod(axis=1)
    likeliest = np.argsort(-chances)[: parameters.LIKELIEST_COUPLES]
    by_dropout = np.zeros((len(members), len(parameters.DROPOUTS)))
    for number, member in enumerate(members):
        for step, dropout in enumerate(parameters.DROPOUTS if repeat.tried[member.row] else ()):
            fit = parameters.FAILED_MARKER + (1 - parameters.FAILED_MARKER) * dropout**2
            if number in peaks:
                odds = sound[number].odds(couples[:, likeliest], dropout)
                fit = (1 - fit) * float(odds @ chances[likeliest]) * peaks[number].of_a_stranger(dropout)
            by_dropout[number, step] = np.log(fit)
    return ParentsAlleles(frequencies, candidates, prior, peaks, by_dropout)


def dropouts(markers: Sequence[ParentsAlleles], members: Sequence[Member]) -> list[float]:
    """Each member's posterior mean."""
    fits = np.sum([marker.fits for marker in markers], axis=0)
    chances = np.exp(fits - fits.max(axis=1, keepdims=True))
    chances *= [parameters.DROPOUT_PRIORS[member.amplified] for member in members]
    return [float(each) for each in chances @ parameters.DROPOUTS / chances.sum(axis=1)]


def _worth_trying(repeat: Repeat, members: Sequence[Member]) -> Indices:
    """Those that the parents show come first, and then those in the most samples."""
    amounts = repeat.amounts[[member.row for member in members]]
    showing = amounts[..., -1] + amounts[..., 1] / 2
    showing /= np.maximum(amounts.sum(axis=-1), 1e-9)
    weights = [len(members) if member.role in PARENTS else 1 for member in members]
    count = len(repeat.alleles) + 2
    ranked = np.argsort(-(weights @ showing), kind="stable")[: parameters.MOST_ALLELES]
    return np.array([*ranked, count + UNSEEN, count + NULL])


class _Sound:
    """A sound sample's peaks at one marker, whichever haplotypes it holds."""

    def __init__(self, peaks: Peaks, member: Member, x_chromosome: bool, copies: Floats) -> None:
        """``copies`` are the alleles that are tried, and last a copy from outside the couple."""
        self._peaks, self._ceilings = peaks, peaks.ceilings(copies)
        sexes = (False, True) if x_chromosome and member.sex == "unknown" else (member.sex == "male",)
        self._ways = sorted({way for male in sexes for way in _ways(member.role, x_chromosome, male)})

    def odds(self, couples: Indices, dropout: float) -> Floats:
        """[couple]."""
        factors = self._peaks.factors(self._ceilings, 1.0, dropout)
        factors = np.insert(factors, -1, 1, axis=0)
        table = self._peaks.odds(factors[:, None] * factors, dropout)
        held = [*couples, _NO_COPY, _OUTSIDE]
        total = sum(
            (table[held[first], held[second]] for first, second in self._ways), np.zeros(couples.shape[1])
        )
        return np.asarray(total / len(self._ways))


@cache
def _ways(role: str, x_chromosome: bool, male: bool) -> set[tuple[int, ...]]:
    """The pairs of haplotypes that a sound sample may hold."""
    composition = expected_composition(role, x_chromosome, male)
    assert composition is not None
    return {(*held, _NO_COPY)[:2] for held in haplotypes_held(composition).tolist()}


def _candidates(alleles: Indices, chances: Floats, frequencies: Floats) -> Floats:
    """[candidate, allele], from one parent's two alleles in each couple."""
    count = len(frequencies)
    carried = np.bincount(alleles[0], chances, count)
    carried += np.bincount(alleles[1], chances * (alleles[0] != alleles[1]), count)
    first = int(np.argmax(carried[:UNSEEN]))
    others = carried + 1e-9 * frequencies
    others[first] = 0
    return np.array([np.eye(count)[first], others / others.sum()])
