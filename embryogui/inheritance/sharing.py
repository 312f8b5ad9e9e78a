"""Who has the same haplotypes: two tubes of one embryo, or related parents, and what follows where that is hard to see."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from embryogui.case.conditions import PARENTS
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


def chance_misread(model: Inheritance) -> float:
    """The chance that the markers say nothing true of a sample's haplotypes, however sure the model is.

    With no sure genotypes of either parent, and one of them unsampled or the two related, little but allele
    frequencies tells a difference in the father's copy from one in the mother's, and real alleles come in runs.
    That misleads where one of a parent's haplotypes is in no sample, which each further sample makes half as likely.
    """
    sampled = sum(member.role in PARENTS for member in model.members)
    if model.sure_parents or model.x_chromosome or (sampled == 2 and not model.shared.any()):
        return 0.0
    heard = [part for number, part in enumerate(model.parts) if number not in model.silent]
    meioses = {part.meiosis_key(each) for part in heard for each in part.composition.meioses}
    most = max(sum(each.parent == parent for _, each in meioses) for parent in PARENTS)
    return parameters.MISREAD_IF_UNSEEN * 0.5 ** max(most - 1, 0)
