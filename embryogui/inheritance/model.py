"""The family model: which parental haplotype each sample has along the genome.

Each site has four unknown parental alleles, and each sample a hidden Markov chain of its meioses and its
dropout stretches. Sites and chains pass messages (loopy belief propagation): a chain is solved exactly given
what all the other samples say of each site, and tells the sites what it then knows. So no phase is ever
taken as certain, and the time grows linearly with samples and sites.

The labels 0 and 1 of a parent's haplotypes are arbitrary, and hold along one chromosome.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import PARENTS, Parent
from embryogui.case.samples import Build
from embryogui.formats.genotypes import NO_CALL, UNLISTED, Genotypes
from embryogui.formats.strs.alleles import Repeat
from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Chain, Member, Observations, Part, Positions
from embryogui.inheritance.composition import (
    ALLELES,
    CONFIGURATIONS,
    FIRST_HAPLOTYPE,
    OUTSIDE,
    Composition,
    Meiosis,
    expected_composition,
)
from embryogui.inheritance.forward_backward import Singles
from embryogui.inheritance.genetic_map import map_positions
from embryogui.inheritance.noise import Noise, looks_unamplified, observation_codes
from embryogui.inheritance.phasing import Phasing
from embryogui.inheritance.repeats import Repeats
from embryogui.inheritance.site_prior import local_prior, plain_prior, shared_haplotypes, with_sharing
from embryogui.progress import Progress


class Crossover(NamedTuple):
    """The last site that is sure of one haplotype and the first that is sure of the other."""

    before: int
    after: int


def marker_sites(genotypes: Genotypes, members: Sequence[Member]) -> NDArray[np.bool_]:
    """Sites whose ALT is in an unamplified parent, or else in two samples where a parent's data are thin.

    An ALT that only an embryo shows is far more often an amplification error than a marker.
    """
    calls, sure = genotypes.simple_calls(), genotypes.sure_calls()
    parents = [member.row for member in members if member.role in PARENTS and not member.amplified]
    neither = (sure[parents] == 0).sum(axis=0) == 2
    markers = (calls[parents] > 0).any(axis=0) | (((calls > 0).sum(axis=0) >= 2) & ~neither)
    if len(couple := [member.row for member in members if member.role in PARENTS]) == 1:
        # A donor's unknown alleles come in runs, which dense sites would count many times over.
        sites = np.flatnonzero(markers)
        bins = genotypes.locus[sites] // parameters.DONOR_SPACING * 2 + (calls[couple[0], sites] == 1)
        markers[np.delete(sites, np.unique(bins, return_index=True)[1])] = False
    return np.asarray(markers)


class Inheritance:
    """The model of some autosomes, or (``x_chromosome``) of X between its pseudoautosomal regions.

    Members are numbered in the order given, and each needs an ``expected_composition``. Call ``fit``, or
    ``checks.check_family``, which fits too. Every chain includes the sites ``always``, data or none.
    Each of the ``repeats`` needs a blank site at its position.

    Each of the ``phasings`` adds a part after the members' own. Check a family without them: a poorly phased file
    must not cast doubt on a sample.
    """

    def __init__(
        self,
        genotypes: Genotypes,
        members: Sequence[Member],
        build: Build,
        x_chromosome: bool = False,
        always: Sequence[int] = (),
        phasings: Sequence[Phasing] = (),
        repeats: Sequence[Repeat] = (),
    ) -> None:
        self.genotypes, self.members, self.x_chromosome = genotypes, tuple(members), x_chromosome
        self.positions = map_positions(genotypes.locus, build)
        self._always = list(always)
        self.repeats = Repeats(repeats, genotypes.locus, self.members, x_chromosome)
        self.parts = [self._part(number, always) for number in range(len(members))]
        self.parts += [phasing.part(genotypes.locus, always) for phasing in phasings]
        # Members that are fitted but not listened to, as their samples are unsound.
        self.silent: set[int] = set()
        self._pinned: dict[int, set[Meiosis]] = {}
        # How many of the parents are sampled, and read deeply enough for sure genotypes.
        self.sure_parents = sum(
            self._is_sure(n) for n, member in enumerate(members) if member.role in PARENTS
        )
        self.thin = self.sure_parents < 2
        self._restart()

    def _is_sure(self, number: int) -> bool:
        if self.repeats.data and not self.genotypes.observed.any():
            return number in self.repeats.of
        sure = self.genotypes.samples([self.members[number].row]).sure_calls(parameters.SURE_DEPTH)[0] >= 0
        return bool(np.delete(sure, self.repeats.sites).mean() >= parameters.THIN_SHARE)

    def _part(self, number: int, always: Sequence[int]) -> Part:
        member = self.members[number]
        genotypes, noise = self.genotypes, Noise.usual(member.amplified)
        male = member.sex == "male"
        if self.x_chromosome and member.sex == "unknown" and number in self.repeats.of:
            male = self.repeats.looks_male(number)
        composition = expected_composition(member.role, self.x_chromosome, male)
        if composition is None:
            raise ValueError(f"A sample in the role {member.role} says nothing of this chromosome.")
        codes = observation_codes(genotypes, member.row)
        if not member.amplified and looks_unamplified(genotypes, member.row):
            noise = replace(noise, faithful=True)
        if (unlisted := genotypes.call[member.row] == UNLISTED).any():
            calls = np.delete(genotypes.simple_calls(), member.row, axis=0)
            # Where most of the others are ALT homozygotes, this sample nearly always has ALT to show.
            telling = (calls == 2).sum(axis=0) > parameters.TELLING_SHARE * np.maximum(
                (calls != NO_CALL).sum(axis=0), 2
            )
            depth = genotypes.samples([member.row]).depth[0]
            missed = (unlisted[telling].sum() + 1) / (telling.sum() + 2)
            mean = depth[depth > 0].mean() if depth.any() else noise.depth
            noise = replace(
                noise, missed=float(np.clip(missed, *parameters.MISSED_BOUNDS)), depth=float(mean)
            )
        if repeats := self.repeats.of.get(number):
            always = [*always, *repeats.sites.tolist()]
            if genotypes.samples([member.row]).observed.mean() < parameters.MIN_READ_SHARE:
                codes, noise = np.zeros_like(codes), Noise.without_snps(member.amplified, repeats.dropout)
        seen = Observations.of(codes, genotypes.locus, always, member.amplified)
        return Part(member, replace(seen, repeats=repeats), composition, noise)

    def _restart(self) -> None:
        self._messages: dict[int, Singles] = {}
        self._heard = np.zeros((len(self.genotypes), CONFIGURATIONS), np.float32)
        self._heard[self.repeats.sites] = self.repeats.log_odds
        self._paths: dict[int, dict[Meiosis, Singles]] = {}
        self._log_prior: Singles | None = None
        # The sites at which the parents have a haplotype in common.
        self.shared = np.zeros(len(self.genotypes), bool)

    def site_chances(
        self, sites: NDArray[np.intp] | None = None, without: Collection[int] = (), plain: bool = False
    ) -> Singles:
        """[site, configuration], given all members but these, whose sites must be among ``sites``.

        With ``plain`` the prior has learnt nothing from neighbouring sites.
        """
        belief = self._heard.copy() if sites is None else self._heard.take(sites, axis=0)
        if plain or self._log_prior is None:
            belief += np.log(plain_prior(self.x_chromosome))
        else:
            belief += self._log_prior if sites is None else self._log_prior.take(sites, axis=0)
        for number in self._messages.keys() & set(without):
            own = self.parts[number].observations.sites
            if len(own) == len(belief):
                belief -= self._messages[number]
            else:
                belief[own if sites is None else np.searchsorted(sites, own)] -= self._messages[number]
        # Reducing over the long axis of a transposed copy is several times quicker.
        belief -= np.ascontiguousarray(belief.T).max(axis=0, initial=-np.inf)[:, None]
        np.exp(np.maximum(belief, -60, out=belief), out=belief)
        belief /= (belief @ np.ones(CONFIGURATIONS, np.float32))[:, None]
        return np.asarray(belief)

    def chain(self, numbers: Sequence[int]) -> tuple[Chain, Singles]:
        """The joint chain of these members, and what the others say of its sites."""
        pinned = {meiosis for number in numbers for meiosis in self._pinned.get(number, ())}
        chain = Chain([self.parts[number] for number in numbers], self.positions, pinned)
        if not self.thin or len(self.members) > parameters.FEW_MEMBERS:
            return chain, self.site_chances(chain.sites, numbers)
        # Here one sample may be most of what is known of a haplotype. A prior learnt from it would make its
        # first guess confirm itself, so the prior is learnt without it.
        chances = self.site_chances(None, numbers, plain=True)
        reweighted = chances / plain_prior(self.x_chromosome)
        for _ in range(2):
            chances = reweighted * self._local_prior(chances)
            chances /= chances.sum(axis=1, keepdims=True)
        return chain, chances[chain.sites]

    def update(self, number: int, fit_noise: bool = False, fit_length: bool = False) -> float:
        """Solve one member's chain and pass on its messages. The result is how far its haplotypes moved."""
        chain, prior = self.chain([number])
        if not len(chain.sites):
            return 0.0
        if fit_length and not self.parts[number].observations.only_repeats:
            self.parts[number] = self._with_best_length(self.parts[number], prior)
            chain, _ = self.chain([number])
        solution = chain.solve(prior, fit_noise)
        if number not in self.silent:
            message = np.log(np.maximum(solution.message, 1e-30))
            self._heard[chain.sites] += message - self._messages.get(number, 0)
            self._messages[number] = message
        part, before = self.parts[number], self._paths.get(number, {})
        self._paths[number] = paths = {
            meiosis: solution.posterior @ chain.second_haplotype(0, meiosis)
            for _, meiosis, _ in part.composition.followed
            if meiosis
        }
        if fit_noise:
            self.parts[number] = chain.refitted(solution)
        moves = [np.abs(path - before.get(meiosis, 0.5)).mean() for meiosis, path in paths.items()]
        return float(max(moves, default=0.0))

    def _with_best_length(self, part: Part, prior: Singles) -> Part:
        if not part.noise.amplified and part.noise.dropout > parameters.AMPLIFIED_DROPOUT:
            # It was not said to be amplified, but it behaves so.
            usual = replace(Noise.usual(True), missed=part.noise.missed, depth=part.noise.depth)
            part = replace(part, noise=usual)
        if not part.noise.length:
            return part
        options = [
            replace(part, noise=replace(part.noise, length=length)) for length in parameters.STRETCH_LENGTHS
        ]
        fits = [Chain([option], self.positions).log_likelihood(prior) for option in options]
        return options[int(np.argmax(np.array(fits) + parameters.STRETCH_LENGTH_BONUS))]

    def set_composition(self, number: int, composition: Composition, noise: Noise | None = None) -> None:
        self.parts[number] = replace(
            self.parts[number], composition=composition, noise=noise or self.parts[number].noise
        )

    def fit(
        self, progress: Progress | None = None, fit_noise: bool = True, sweeps: int = parameters.MAX_SWEEPS
    ) -> None:
        """Pass messages from the start, until the haplotypes settle, fitting each sample's noise meanwhile."""
        progress = progress or Progress()
        order = sorted(range(len(self.parts)), key=self._place_in_sweep)
        lasting = self._pin(order)
        self._restart()
        if self.thin:
            self._sort_out_haplotypes(order, lasting, progress)
        first_final = parameters.NOISE_SWEEPS - 1 if fit_noise else parameters.FIRST_FINAL_SWEEP
        for sweep in range(sweeps):
            moved = 0.0
            for done, number in enumerate(order):
                progress.step(min(1.0, (sweep + done / len(order)) / 7))
                fitting = fit_noise and 0 < sweep < parameters.NOISE_SWEEPS
                move = self.update(number, fitting, fit_noise and sweep == parameters.STRETCH_SWEEP)
                # An unsound sample must leave no mark on the others, not even by prolonging the fit.
                if number not in self.silent:
                    moved = max(moved, move)
            if sweep == 1:
                self._pinned = lasting
                order.reverse()
            rephased = sweep >= 1 and sum(self._rephase(parent) for parent in PARENTS)
            if sweep < parameters.PRIOR_SWEEPS or rephased:
                self._learn_prior()
            if sweep >= first_final and moved < parameters.SETTLED_MOVE and not rephased:
                break

    def _place_in_sweep(self, number: int) -> tuple[bool, bool, bool, float]:
        """The parents come first. Last come those who may share nothing with them, and then phased files."""
        composition, phased = self.parts[number].composition, number >= len(self.members)
        return phased, bool(composition.sharings), bool(composition.meioses), -self._worth(number)

    def _pin(self, order: Sequence[int]) -> dict[int, set[Meiosis]]:
        """Nothing tells a parent's two haplotypes apart until one meiosis is held still: the best sample's.

        The result is the pins that must last, as no other sample would then keep the labels.
        """
        self._pinned = {}
        telling = [n for n in order if n not in self.silent and self._tells_haplotypes_apart(n)]
        lasting: dict[int, set[Meiosis]] = {}
        for parent in PARENTS:
            heard = []
            for number in telling:
                followed = self.parts[number].composition.followed
                heard += [(number, m) for whose, m, _ in followed if m and whose == parent][:1]
            for number, meiosis in heard[:1]:
                self._pinned.setdefault(number, set()).add(meiosis)
                if len(heard) == 1:
                    lasting.setdefault(number, set()).add(meiosis)
        return lasting

    def _tells_haplotypes_apart(self, number: int) -> bool:
        """A relative does not who shares both or neither, where it matters. The parents' genotypes show that."""
        if not self.parts[number].composition.sharings:
            return True
        self._restart()
        for parent in (n for n, member in enumerate(self.members) if member.role in PARENTS):
            self.update(parent)
        chain, prior = self.chain([number])
        just_one = chain.solve(prior).posterior @ (chain.shared_haplotypes(0) == 1)
        if self._always:
            just_one = just_one[np.searchsorted(chain.sites, self._always)]
        return bool(just_one.max(initial=0) > 0.5)

    def _sort_out_haplotypes(
        self, order: Sequence[int], lasting: dict[int, set[Meiosis]], progress: Progress
    ) -> None:
        """Without the parents' genotypes, the first chains would explain every run of like alleles by a
        crossover or a dropout stretch. So they begin with next to no crossovers, and with no stretches."""
        fine = self.positions
        steps = (
            np.floor((fine.morgans - fine.morgans[:1]) / parameters.COARSE_MORGANS)
            * parameters.COARSE_MORGANS
        )
        self.positions = Positions(np.arange(len(steps)) << 32, dict.fromkeys(PARENTS, steps))
        try:
            for sweep in range(parameters.COARSE_SWEEPS):
                for number in order:
                    progress.check()
                    self.update(number)
                self._learn_prior()
                if sweep == 1:
                    self._pinned = lasting
        finally:
            self.positions = fine

    def _local_prior(self, chances: Singles) -> Singles:
        samples = self.parts[: len(self.members)]
        heard = [n for n, part in enumerate(samples) if part.composition.meioses and n not in self.silent]
        prior = local_prior(chances, self.x_chromosome, len(heard))
        # Its neighbours say nothing of an STR's alleles.
        prior[self.repeats.sites] = plain_prior(self.x_chromosome)
        return prior

    def _learn_prior(self) -> None:
        shared = shared_haplotypes(self.site_chances(plain=True), self.x_chromosome)
        shared[self.repeats.sites] = False
        self.shared[:] = shared.any(axis=1)
        self._log_prior = np.log(with_sharing(self._local_prior(self.site_chances()), shared))

    def _meioses(self, number: int, parent: Parent) -> list[Meiosis]:
        return [meiosis for meiosis in self.parts[number].composition.meioses if meiosis.parent == parent]

    def _worth(self, number: int) -> float:
        """Roughly how much a member shows of the phase."""
        part = self.parts[number]
        reads = np.sqrt(2 * part.observations.codes[part.observations.kind])
        worth = float(np.minimum(reads, parameters.MAX_SITE_WORTH).sum()) * (1 - part.noise.total_dropout)
        if repeats := part.observations.repeats:
            worth += len(repeats.sites) * parameters.MAX_SITE_WORTH * (1 - repeats.dropout)
        if part.member.role == "polar_body_1":
            return worth * parameters.FIRST_POLAR_BODY_WORTH
        if OUTSIDE in part.composition.copies:
            return worth * parameters.INDIRECT_WORTH
        return worth

    def _rephase(self, parent: Parent) -> bool:
        """Where most meioses cross over at one place, it is the others that do: exchange the haplotypes'
        labels from there on. Passing messages cannot find this move, as it changes every chain at once."""
        votes, total = [], 0.0
        # A phased file has no vote: it changes haplotype at every other block.
        for number in (each for each in self._messages if each < len(self.members)):
            for meiosis in self._meioses(number, parent):
                if np.abs(self._paths[number][meiosis] - 0.5).max() > parameters.SURE_HAPLOTYPE - 0.5:
                    weight = float(np.log(parameters.CROSSOVER_ODDS / meiosis.rate))
                    total += weight
                    votes += [(*crossover, weight) for crossover in self.crossovers(number, meiosis)]
        flips = []
        while votes:
            before, after, weights = np.array(votes).T
            middles = np.rint((before + after + 1) / 2)
            slack = parameters.CROSSOVER_SLACK
            covers = (before - slack < middles[:, None]) & (middles[:, None] <= after + slack)
            support = covers @ weights
            if support.max() <= total * parameters.REPHASE_MAJORITY:
                break
            best = covers[support.argmax()]
            flips.append(int(np.median(before[best]) + np.median(after[best]) + 1) // 2)
            votes = [vote for vote, counted in zip(votes, best, strict=True) if not counted]
        if flips:
            self._exchange_labels(
                parent, np.searchsorted(sorted(flips), np.arange(len(self._heard)), "right") % 2 == 1
            )
        return bool(flips)

    def _exchange_labels(self, parent: Parent, where: NDArray[np.bool_]) -> None:
        first, order = FIRST_HAPLOTYPE[parent], [0, 1, 2, 3]
        order[first], order[first + 1] = first + 1, first
        exchanged = np.array([*(ALLELES[:, order] @ (1 << np.arange(4))), 16, 17])
        for each in (self._heard,) if self._log_prior is None else (self._heard, self._log_prior):
            each[where] = each[where][:, exchanged]
        for number, message in self._messages.items():
            own = where[self.parts[number].observations.sites]
            message[own] = message[own][:, exchanged]

    def crossovers(self, number: int, meiosis: Meiosis) -> list[Crossover]:
        if meiosis not in self._paths.get(number, {}):
            return []
        path, sites = self._paths[number][meiosis], self.parts[number].observations.sites
        sure = np.abs(path - 0.5) > parameters.SURE_HAPLOTYPE - 0.5
        state, sites = path[sure] > 0.5, sites[sure]
        chrom = self.positions.locus[sites] >> 32
        changes = np.flatnonzero((state[1:] != state[:-1]) & (chrom[1:] == chrom[:-1]))
        return [Crossover(int(sites[at]), int(sites[at + 1])) for at in changes]

    def path(self, number: int, meiosis: Meiosis) -> Singles:
        """At every site, the chance that a member's meiosis (``composition.SPERM``, ``EGG``) gave haplotype 1."""
        if meiosis not in self._paths.get(number, {}):
            return np.full(len(self.genotypes), 0.5, np.float32)
        morgans, sites = self.positions.maps[meiosis.parent], self.parts[number].observations.sites
        own, at = self._paths[number][meiosis], morgans[sites]
        right = np.minimum(np.searchsorted(sites, np.arange(len(morgans))), len(sites) - 1)
        gap = np.minimum(np.abs(at[right] - morgans), np.abs(morgans - at[np.maximum(right - 1, 0)]))
        return np.asarray(0.5 + (np.interp(morgans, at, own) - 0.5) * np.exp(-2 * gap), np.float32)

    def parental_alleles(self) -> Singles:
        """[site, haplotype]: the chance of ALT on the father's two and the mother's two, given a sound site."""
        chances = self.site_chances()[:, :16]
        return np.asarray(chances @ ALLELES.astype(np.float32) / chances.sum(axis=1, keepdims=True))

    def dosage(self, number: int) -> Singles:
        """A child's or embryo's expected copies of ALT at every site, from its haplotypes."""
        alleles, dosage = self.parental_alleles(), np.zeros(len(self.genotypes), np.float32)
        for parent, meiosis, haplotype in self.parts[number].composition.copies:
            if parent:
                second = np.abs(haplotype - self.path(number, meiosis)) if meiosis else haplotype
                first = FIRST_HAPLOTYPE[parent]
                dosage += alleles[:, first] * (1 - second) + alleles[:, first + 1] * second
        return dosage
