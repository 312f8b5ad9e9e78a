"""Evidence that a person can check: counts of the SNPs at which a sample shows an allele that one haplotype alone has.

Dropout hides such an allele, but cannot make it appear.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from embryogui.case import PARENTS, Parent
from embryogui.haplotyping import parameters
from embryogui.haplotyping.region import FittedRegion
from embryogui.haplotyping.tallies import Tally


class KeySnps:
    """One parent's. ``haplotype`` is the chance, at each site or at all, that the one in question is their second."""

    def __init__(self, region: FittedRegion, parent: Parent, haplotype: ArrayLike) -> None:
        self._region = region
        chances = region.model.parental_alleles()
        first = 2 * PARENTS.index(parent)
        alleles = chances > 0.5
        own, others = alleles[:, first : first + 2], alleles[:, 2 - first : 4 - first]
        second = np.asarray(haplotype, float)
        sure = (np.maximum(chances, 1 - chances) > parameters.SURE_KEY).all(axis=1)
        sure &= np.maximum(second, 1 - second) > parameters.SURE_KEY
        self._usable = sure & region.informative(parent) & (own[:, 0] != own[:, 1])
        self._key_is_alt = ~others[:, 0]
        self._on_it = np.where(second > 0.5, own[:, 1], own[:, 0]) == self._key_is_alt

    def tallies(self, member: int, edges: Sequence[int]) -> tuple[Tally, ...]:
        """For each stretch that these positions cut the window into. None for a member with no SNPs."""
        model = self._region.model
        if model.parts[member].observations.only_repeats:
            return ()
        (calls,) = model.genotypes.samples([model.members[member].row]).simple_calls()
        shown = self._usable & (calls >= 0) & np.where(self._key_is_alt, calls > 0, calls < 2)
        stretch = np.searchsorted(edges, self._region.positions)
        sides = (
            np.bincount(stretch[shown & side], minlength=len(edges) + 1).tolist()
            for side in (self._on_it, ~self._on_it)
        )
        return tuple(zip(*sides, strict=True))
