"""The hidden Markov chain of one sample, or of several at once, given what is known of each site."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import Parent
from embryogui.case.people import Sex
from embryogui.inheritance import parameters
from embryogui.inheritance.composition import (
    CONFIGURATIONS,
    FIRST_HAPLOTYPE,
    Composition,
    Meiosis,
    haplotypes_held,
    levels_of,
    stretch_chances,
    stretch_kinds,
)
from embryogui.inheritance.forward_backward import Singles, forward_backward
from embryogui.inheritance.kinship import Sharing
from embryogui.inheritance.noise import SHARES, Floats, Noise


@dataclass(frozen=True)
class Member:
    """A sample in the model: its ``row`` of the genotypes and its role (see ``expected_composition``).

    Members with one ``group`` share their meioses: an embryo's biopsies and polar bodies, or one parent's
    parents. ``sex`` is as stated.
    """

    row: int
    role: str
    amplified: bool = False
    group: str = ""
    sex: Sex = "unknown"


class Positions(NamedTuple):
    """Every site's locus (see ``genotypes.loci``) and its place in Morgans on each parent's genetic map."""

    locus: NDArray[np.int64]
    maps: Mapping[Parent, Floats]

    @property
    def morgans(self) -> Floats:
        """On the mean of the two."""
        return (self.maps["father"] + self.maps["mother"]) / 2


class RepeatData(Protocol):
    """One sample's peaks at some STRs' ``sites``: see ``repeats``."""

    sites: NDArray[np.intp]
    dropout: float

    def odds(self, composition: Composition) -> Floats:
        """[site, configuration, state of the switches]."""


@dataclass(frozen=True)
class Observations:
    """One sample's data at the ``sites`` where it has any: each site's ``kind`` indexes ``codes`` and the
    ``weights`` (at most 1) to which its likelihood is raised. The ``repeats``' sites are among them, as blanks."""

    sites: NDArray[np.intp]
    kind: NDArray[np.int32]
    codes: NDArray[np.int64]
    weights: Floats
    repeats: RepeatData | None = None
    _levels: dict[Noise, Floats] = field(default_factory=dict, compare=False)

    @property
    def with_data(self) -> NDArray[np.intp]:
        """Its sites, less the blank ones."""
        read = self.sites[self.codes[self.kind] > 0]
        return np.union1d(read, self.repeats.sites) if self.repeats else read

    @property
    def only_repeats(self) -> bool:
        return self.repeats is not None and not self.codes.any()

    def levels(self, noise: Noise) -> Floats:
        """[kind, level]. The last is kept, as every account of a sample is tried with one noise."""
        if (levels := self._levels.get(noise)) is None:
            levels = noise.likelihoods(self.codes) ** self.weights[:, None]
            self._levels.clear()
            self._levels[noise] = levels
        return levels

    @classmethod
    def of(cls, codes: NDArray[Any], locus: NDArray[Any], always: Sequence[int], weigh: bool) -> Observations:
        wanted = codes > 0
        seen = locus[wanted]
        wanted[list(always)] = True
        sites = np.flatnonzero(wanted)
        kinds = codes[sites].astype(np.int64) * parameters.MAX_CROWD
        if weigh:
            at = locus[sites]
            reach = parameters.READ_REACH
            crowd = np.searchsorted(seen, at + reach, "right") - np.searchsorted(seen, at - reach)
            kinds += np.clip(crowd, 1, parameters.MAX_CROWD) - 1
        present = np.bincount(kinds, minlength=1) > 0
        distinct, kind = np.flatnonzero(present), (present.cumsum() - 1)[kinds].astype(np.int32)
        return cls(
            sites,
            kind,
            distinct // parameters.MAX_CROWD,
            np.asarray((distinct % parameters.MAX_CROWD + 1) ** -0.5, float),
        )


@dataclass(frozen=True)
class Part:
    """A member, under one account of its DNA and its noise.

    A phased file's chain follows no genetic map, but its ``own_map``: the fresh draws up to each of the model's sites.
    """

    member: Member
    observations: Observations
    composition: Composition
    noise: Noise
    own_map: Floats | None = None

    @cached_property
    def levels(self) -> Floats:
        return self.observations.levels(self.noise)

    @cached_property
    def table(self) -> Floats:
        """[kind of observation, column]."""
        return self.levels @ levels_of(self.composition, self.noise.length > 0)[1].T

    def meiosis_key(self, meiosis: Meiosis | Sharing) -> tuple[object, Meiosis | Sharing]:
        return self.member.group or self.member, meiosis


class Solution(NamedTuple):
    """``posterior`` and ``emission`` are [site of the chain, state]; see ``forward_backward``."""

    log_likelihood: float
    posterior: Singles
    emission: Singles
    message: Singles
    counts: Floats


class Chain:
    """Its state is that of each meiosis and sharing, then each part's stretch.

    A ``pinned`` meiosis stays in state 0. Where a pinned relative shares one haplotype alone, it is the first.
    """

    def __init__(self, parts: Sequence[Part], positions: Positions, pinned: Collection[Meiosis] = ()) -> None:
        self.parts, self.positions = tuple(parts), positions
        self._pinned = pinned
        self.meioses = list(dict.fromkeys(p.meiosis_key(m) for p in parts for m in p.composition.switches))
        seconds = [m.chance if isinstance(m, Sharing) else 0.5 * (m not in pinned) for _, m in self.meioses]
        self.chances = [np.array([1 - second, second]) for second in seconds]
        self.chances += [stretch_chances(len(part.composition.copies), part.noise) for part in parts]
        self.sizes = tuple(len(chances) for chances in self.chances)
        self.states = math.prod(self.sizes)
        self.sites = parts[0].observations.sites
        for part in parts[1:]:
            self.sites = np.union1d(self.sites, part.observations.sites)

    @cached_property
    def _values(self) -> NDArray[np.int64]:
        """[axis, state]."""
        return np.indices(self.sizes).reshape(len(self.sizes), -1)

    def state_of(self, part: Part, meiosis: Meiosis | Sharing) -> NDArray[np.int64]:
        """The meiosis's state in each of the chain's."""
        return np.asarray(self._values[self.meioses.index(part.meiosis_key(meiosis))])

    def _own_states(self, part: Part) -> NDArray[np.int64]:
        states = [self.state_of(part, each) for each in part.composition.switches]
        if part.composition.sharings and part.composition.followed[0].meiosis in self._pinned:
            first, second, like_first, like_second = states
            states = list(np.where(second > first, [second, first, like_second, like_first], states))
        own = np.zeros(self.states, np.int64)
        for state in states:
            own = 2 * own + state
        return own

    def second_haplotype(self, number: int, meiosis: Meiosis) -> NDArray[np.float32]:
        """[state]: the value of the path of one of this part's ``followed`` copies."""
        part = self.parts[number]
        if not part.composition.sharings:
            return self.state_of(part, meiosis).astype(np.float32)
        first, second = (
            (self.held(number) == FIRST_HAPLOTYPE[meiosis.parent] + n).any(axis=1) for n in (0, 1)
        )
        return np.asarray((1.0 + second - first) / 2, np.float32)

    def shared_haplotypes(self, number: int) -> NDArray[np.int64]:
        """[state]: how many of the couple's haplotypes this part holds."""
        return np.asarray((self.held(number) >= 0).sum(axis=1))

    def held(self, number: int) -> NDArray[np.int64]:
        """[state, copy]: the haplotypes (0 to 3) that this part holds."""
        return np.asarray(
            haplotypes_held(self.parts[number].composition)[self._own_states(self.parts[number])]
        )

    def columns(self, number: int, rare: bool = False) -> NDArray[np.int32]:
        """[configuration, state]: this part's columns of ``levels_of``."""
        part = self.parts[number]
        columns = levels_of(part.composition, part.noise.length > 0, rare)[0]
        if len(self.parts) == 1 and not part.composition.sharings:
            return columns.reshape(CONFIGURATIONS, -1)
        return np.ascontiguousarray(
            columns[:, self._own_states(part), self._values[len(self.meioses) + number]]
        )

    @property
    def stretch_weights(self) -> Floats:
        """Each state's prior, but for its meioses."""
        axes = range(len(self.meioses), len(self.sizes))
        return np.asarray(np.prod([self.chances[axis][self._values[axis]] for axis in axes], axis=0))

    def _tables(self) -> tuple[Floats, NDArray[np.int32], NDArray[np.int32]]:
        if len(self.parts) == 1:
            return self.parts[0].table, self.parts[0].observations.kind, self.columns(0)
        shape = [part.table.shape[1] for part in self.parts]
        combined = np.ravel_multi_index([self.columns(n).ravel() for n in range(len(shape))], shape)
        distinct, columns = np.unique(combined, return_inverse=True)
        table = np.ones((len(self.sites), len(distinct)))
        for part, own in zip(self.parts, np.unravel_index(distinct, shape), strict=True):
            at = np.searchsorted(self.sites, part.observations.sites)
            table[at] *= part.table[:, own][part.observations.kind]
        rows = np.arange(len(self.sites), dtype=np.int32)
        return table, rows, columns.reshape(CONFIGURATIONS, -1).astype(np.int32)

    def _with_repeats(self, codes: NDArray[np.int32]) -> tuple[NDArray[np.int32], Floats]:
        """The codes with those of the STRs' sites, and their [STR, configuration, state]."""
        typed = [(part, repeats) for part in self.parts if (repeats := part.observations.repeats)]
        if not typed:
            return codes, np.empty((0, 0, 0))
        sites = np.unique(np.concatenate([repeats.sites for _, repeats in typed]))
        given = np.ones((len(sites), CONFIGURATIONS, self.states))
        for part, repeats in typed:
            given[np.searchsorted(sites, repeats.sites)] *= repeats.odds(part.composition)[
                ..., self._own_states(part)
            ]
        codes = codes.copy()
        codes[np.searchsorted(self.sites, sites)] = -1 - np.arange(len(sites))
        return codes, given

    def _gaps(self, places: NDArray[Any]) -> Floats:
        """From the site before, which for the first is endlessly far."""
        own = places[self.sites]
        gaps = np.full(len(own), np.inf)
        gaps[1:] = own[1:] - own[:-1]
        return gaps

    def _redraws(self, switch: Meiosis | Sharing) -> Floats:
        """How often its state is drawn afresh between each site and the one before."""
        if isinstance(switch, Sharing):
            # Nothing says which of its meioses were men's.
            return switch.rate / (1 - switch.chance) * self._gaps(self.positions.morgans)
        for part in self.parts:
            if part.own_map is not None and switch in part.composition.meioses:
                return self._gaps(part.own_map)
        # Haldane's map function: a state is redrawn, and so changes half the time, at twice the map's rate.
        return 2 * switch.rate * self._gaps(self.positions.maps[switch.parent])

    def _run(
        self, prior: Singles, negligible: float, full: bool, count: bool, steps: Floats | None = None
    ) -> Solution:
        table, codes, columns = self._tables()
        codes, given = self._with_repeats(codes)
        bases = self._gaps(self.positions.locus)
        distances = [self._redraws(each) for _, each in self.meioses]
        distances += [bases / max(part.noise.length, 1) for part in self.parts]
        moving = [axis for axis, size in enumerate(self.sizes) if size > 1]
        stay, chances = np.empty((len(codes), len(moving))), np.zeros((len(moving), max(self.sizes)))
        for number, axis in enumerate(moving):
            stay[:, number] = np.exp(-np.minimum(distances[axis], 200))
            chances[number, : self.sizes[axis]] = self.chances[axis]
        sizes, sites = np.array(self.sizes, np.int32)[moving], len(codes) if full else 0
        posterior, emission = np.empty((2, sites, self.states), np.float32)
        message = np.empty((sites, CONFIGURATIONS), np.float32)
        counts = np.zeros(table.shape if count else (0, 0))
        log_likelihood = forward_backward(
            table,
            codes,
            columns,
            given,
            prior,
            negligible,
            stay,
            sizes,
            chances,
            posterior,
            emission,
            message,
            counts,
            np.zeros(0) if steps is None else steps,
        )
        return Solution(log_likelihood, posterior, emission, message, counts)

    def solve(self, prior: Singles, count: bool = False) -> Solution:
        """``prior`` is [site of the chain, configuration], and must leave out these parts' own data."""
        return self._run(prior, parameters.NEGLIGIBLE_IN_SOLUTION, True, count)

    def log_likelihood(self, prior: Singles) -> float:
        return self._run(prior, parameters.NEGLIGIBLE_IN_LIKELIHOOD, False, False).log_likelihood

    def site_likelihoods(self, prior: Singles) -> Floats:
        """What each site adds to the log-likelihood."""
        steps = np.empty(len(self.sites))
        self._run(prior, parameters.NEGLIGIBLE_IN_LIKELIHOOD, False, False, steps)
        return np.log(steps)

    def refitted(self, solution: Solution) -> Part:
        """A lone part with its noise fitted to a solution that has counts."""
        (part,) = self.parts
        if part.observations.only_repeats:
            return part
        mixing = levels_of(part.composition, part.noise.length > 0)[1]
        counts = (solution.counts / part.table) @ mixing * part.levels
        codes, first = np.unique(part.observations.codes, return_index=True)
        counts = np.add.reduceat(counts, first)[codes > 0, : len(SHARES)]
        kinds = stretch_kinds(len(part.composition.copies), part.noise.length > 0)[self._values[-1]]
        stretches = np.bincount(kinds, np.ones(len(self.sites), np.float32) @ solution.posterior, 4)
        return replace(part, noise=part.noise.refitted(codes[codes > 0], counts, stretches))
