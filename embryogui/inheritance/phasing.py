"""A parent's phased file, as a gamete that changes haplotype at each switch error and is drawn afresh in each block."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import Parent
from embryogui.case.samples import Build
from embryogui.formats.genotypes import Genotypes
from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Member, Observations, Part
from embryogui.inheritance.composition import ALLELES, FIRST_HAPLOTYPE, Composition, Copy, Meiosis
from embryogui.inheritance.forward_backward import Singles
from embryogui.inheritance.genetic_map import map_positions
from embryogui.inheritance.noise import LEVELS, SHARES, Floats, Noise

# So many draws leave nothing of the block before.
_AFRESH = 30.0


@dataclass(frozen=True)
class _PhaseNoise(Noise):
    """An observation is a ``phase``, which is wrong at the share ``false_alleles`` of sites."""

    def likelihoods(self, codes: NDArray[Any]) -> Floats:
        # A file phases whatever looks heterozygous, so it says nothing of which sites are sound.
        table = np.full((3, LEVELS), 0.5)
        table[1, : len(SHARES)] = self.false_alleles + (1 - 2 * self.false_alleles) * SHARES
        table[2] = 1 - table[1]
        return np.asarray(table[codes])

    def refitted(self, codes: NDArray[Any], counts: Floats, stretches: NDArray[Any]) -> Noise:
        """It is set from a fit without the file, which cannot then vouch for itself: see ``as_poor_as``."""
        return self


class Disagreement(NamedTuple):
    """Of ``sites`` whose phase the family shows too: those that differ alone, and the changes that last.

    ``expected_switches`` are as many as the file is taken to have there.
    """

    sites: int
    flips: int
    switches: int
    expected_switches: float


@dataclass(frozen=True)
class Phasing:
    """For each phased ``locus``: the ``phase`` (see ``Genotypes``), a number for its ``block``, and the ``draws``,
    which say how often the haplotype is drawn afresh since the locus before. The ``flips`` share of sites is wrong."""

    parent: Parent
    locus: NDArray[np.int64]
    phase: NDArray[np.int8]
    block: NDArray[np.int64]
    draws: Floats
    flips: float = parameters.FLIPPED_SITES

    @property
    def group(self) -> str:
        return f"phased file of the {self.parent}"

    def block_of(self, locus: int) -> NDArray[np.int64]:
        """The loci that are phased with this one, and itself."""
        return np.asarray(self.locus[np.isin(self.block, self.block[self.locus == locus])])

    def part(self, locus: NDArray[np.int64], blank: Any = ()) -> Part:
        """The file's first haplotype at these sites. The ``blank`` ones are in its chain, but have no data."""
        codes = np.zeros(len(locus), np.int32)
        _, theirs, mine = np.intersect1d(locus, self.locus, True, return_indices=True)
        codes[theirs] = self.phase[mine]
        codes[list(blank)] = 0
        return Part(
            Member(-1, f"phased_{self.parent}", group=self.group),
            Observations.of(codes, locus, blank, weigh=False),
            Composition((Copy.through(Meiosis(self.parent, "phase")),)),
            _PhaseNoise(False, 0.0, 0.0, 0.0, self.flips),
            np.interp(locus, self.locus, self.draws.cumsum()),
        )

    def against(self, locus: NDArray[np.int64], chances: Singles) -> Disagreement:
        """``chances`` [site, configuration] are what the rest of the family says of these sites."""
        _, theirs, mine = np.intersect1d(locus, self.locus, True, return_indices=True)
        first, second = ALLELES[:, FIRST_HAPLOTYPE[self.parent] :][:, :2].T
        on_first, on_second = (chances[theirs, :16] @ way for way in (first > second, second > first))
        sure = np.maximum(on_first, on_second) > parameters.SURE_PHASE
        mine = mine[sure]
        alike = (on_first > on_second)[sure] == (self.phase[mine] == 1)
        linked = np.diff(self.block[mine]) == 0
        changes = (np.diff(alike) != 0) & linked
        flips = int((changes[1:] & changes[:-1]).sum())
        expected = -np.expm1(-np.diff(self.draws.cumsum()[mine])[linked]).sum() / 2
        return Disagreement(len(mine), flips, max(int(changes.sum()) - 2 * flips, 0), float(expected))

    def as_poor_as(self, seen: Disagreement) -> Phasing:
        """With the rates of error that the family shows, where those are above the usual ones."""
        scale = max(1.0, (seen.switches + 1) / (seen.expected_switches + 1))
        flips = max(self.flips, seen.flips / (seen.sites + 1))
        return replace(self, draws=np.minimum(self.draws * scale, _AFRESH), flips=flips)


def phasing_of(parent: Parent, own: Genotypes, build: Build, first: int = 0) -> Phasing | None:
    """From one sample of one file. None where nothing is phased over more than a short read.

    Blocks can lie inside each other, and a chain follows one at a time: that of the locus ``first``, or the largest.
    Phase with no named set is taken to be statistical, and to hold along a chromosome but for frequent switches.
    """
    phased = own.phase[0] > 0
    if phased.any() and phased.sum() < parameters.PHASED_THROUGHOUT * (own.simple_calls() == 1).sum():
        phased &= own.phase_set[0] != 0
    own = own.sites(phased)
    if not len(own):
        return None
    block = _blocks(own)
    kept = _without_overlaps(own, block, first)
    if not kept.any():
        return None
    own, block = own.sites(kept), block[kept]
    gaps = np.diff(own.locus, prepend=0)
    by_reads = 2 * parameters.SWITCH_ERROR * (1 + (gaps / parameters.WELL_SPANNED) ** 2)
    morgans = map_positions(own.locus, build).maps[parent]
    statistical = 2 * parameters.STATISTICAL_SWITCH_RATE * np.diff(morgans, prepend=0)
    draws = np.where(own.phase_set[0] != 0, by_reads, statistical)
    draws[np.diff(block, prepend=-1) != 0] = _AFRESH
    return Phasing(parent, own.locus, own.phase[0], block, np.minimum(draws, _AFRESH))


def _blocks(own: Genotypes) -> NDArray[np.int64]:
    """A number for each site's block. A name that comes again on another chromosome, or far away, is another's."""
    order = np.lexsort((own.locus, own.phase_set[0]))
    names, locus = own.phase_set[0, order], own.locus[order]
    far = (np.diff(locus) > parameters.LONGEST_LINK) & (names[1:] != 0)
    starts = (np.diff(names) != 0) | (np.diff(locus >> 32) != 0) | far
    block = np.zeros(len(own), np.int64)
    block[order[1:]] = starts.cumsum()
    return block


def _without_overlaps(own: Genotypes, block: NDArray[np.int64], first: int) -> NDArray[np.bool_]:
    """The sites of the blocks that are long enough, less those inside a block that goes before theirs."""
    _, starts, sizes = np.unique(block, return_index=True, return_counts=True)
    ends = len(block) - 1 - np.unique(block[::-1], return_index=True)[1]
    worth = sizes + len(block) * (own.phase_set[0, starts] != 0)
    worth[block[own.locus == first]] += 2 * len(block)
    long = np.flatnonzero(own.locus[ends] - own.locus[starts] >= parameters.SHORTEST_BLOCK)
    owner = np.full(len(block), -1)
    for number in long[np.argsort(worth[long], kind="stable")]:
        owner[starts[number] : ends[number] + 1] = number
    return np.asarray(owner == block)
