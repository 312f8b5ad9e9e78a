"""A simulated parent's haplotypes, as a phaser of long reads would give them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import Parent
from embryogui.formats.genotypes import Genotypes


@dataclass(frozen=True)
class LongReads:
    """Whose files are phased. Blocks' lengths are log-normal, with the mean ``block`` in bp. The rest are shares of
    heterozygous sites: those after which the haplotypes are exchanged, that are wrong alone, and that get no phase."""

    parents: tuple[Parent, ...] = ("father",)
    block: int = 300_000
    switches: float = 1 / 3000
    flips: float = 0.0
    unphased: float = 0.01

    def add_phase(
        self, sites: Genotypes, row: int, haplotypes: NDArray[np.int8], rng: np.random.Generator
    ) -> None:
        """``haplotypes`` [2, site] has the parent's true alleles. A false heterozygote gets any phase."""
        at = np.flatnonzero(sites.samples([row]).simple_calls()[0] == 1)
        first, second = haplotypes[:, at]
        truth = np.where(first != second, second, rng.integers(2, size=len(at)))
        along = np.minimum(np.diff(sites.locus[at], prepend=0), 10 * self.block).cumsum()
        lengths = self.block * rng.lognormal(-0.125, 0.5, 2 * along[-1] // self.block + 10)
        _, starts, block = np.unique(np.searchsorted(lengths.cumsum(), along), True, True)
        wrong = rng.integers(2, size=len(starts))[block] + (rng.random(len(at)) < self.switches).cumsum()
        wrong += rng.random(len(at)) < self.flips
        phased = rng.random(len(at)) >= self.unphased
        sites.phase[row, at] = phased * (1 + (truth + wrong) % 2)
        sites.phase_set[row, at] = phased * sites.position[at[starts]][block]
