"""Who has the same haplotypes: two tubes of one embryo, or related parents."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from embryogui.inheritance import parameters
from embryogui.inheritance.composition import EGG, SPERM
from embryogui.inheritance.model import Inheritance

_OPPOSITE = np.isin(np.arange(16), (0b0011, 0b1100))


def same_embryo_odds(model: Inheritance) -> dict[tuple[int, int], float]:
    """For each pair of sound children and embryos, the log odds that they are one and not siblings.

    Siblings have the same two haplotypes on a quarter of the chromosomes, so it takes about ten to tell.
    """
    offspring = [n for n, part in enumerate(model.parts) if {SPERM, EGG} <= set(part.composition.meioses)]
    offspring = [number for number in offspring if number not in model.silent]
    _, first, count = np.unique(model.genotypes.chrom, return_index=True, return_counts=True)
    paths = {n: np.array([model.path(n, m)[first + count // 2] for m in (SPERM, EGG)]) for n in offspring}
    error = parameters.SAME_EMBRYO_ERROR
    odds = {}
    for a, b in combinations(offspring, 2):
        alike = paths[a] * paths[b] + (1 - paths[a]) * (1 - paths[b])
        odds[a, b] = float(np.log((1 - error) * 2 * alike + error).sum())
    return odds


def same_embryo(odds: float) -> bool | None:
    """What these log odds show, or None where they do not tell."""
    return None if abs(odds) < np.log(parameters.SAME_EMBRYO_ODDS) else odds > 0


def shared_haplotype(model: Inheritance, site: int) -> tuple[int, int] | None:
    """The sites between which the parents share a haplotype around this one: a long stretch
    in which they are all but never opposite homozygotes."""
    chance = model.site_chances()[:, :16] @ _OPPOSITE
    left, right = (
        int(np.searchsorted(side.cumsum(), parameters.SHARED_OPPOSITES))
        for side in (chance[site::-1], chance[site:])
    )
    first, last = max(site - left, 0), min(site + right, len(chance) - 1)
    span = model.positions.locus[last] - model.positions.locus[first]
    if span < parameters.SHARED_LENGTH or last - first < parameters.SHARED_SITES:
        return None
    return first, last
