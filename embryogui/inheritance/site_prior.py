"""The prior of each site's configuration, before and after learning it from the neighbouring sites.

Nearby sites are in linkage disequilibrium, so a parent is homozygous in runs. With one prior for all sites,
a run in a thinly read parent would look like siblings sharing a haplotype, and so like two crossovers.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.inheritance import parameters
from embryogui.inheritance.composition import ALLELES, CONFIGURATIONS
from embryogui.inheritance.forward_backward import Singles

_USUAL = np.array(parameters.SITE_KINDS)
_ALT_COUNT = np.array([*ALLELES.sum(axis=1), 5, 6])
# The nine pairs of genotypes, then the two artefacts.
_PAIR = np.array([*(3 * ALLELES[:, :2].sum(axis=1) + ALLELES[:, 2:].sum(axis=1)), 9, 10])
_IN_PAIR = np.eye(11, dtype=np.float32)[_PAIR]
# For each of the father's haplotypes with each of the mother's: the weight of a configuration if they are one.
_IF_SHARED = np.ones((4, CONFIGURATIONS), np.float32)
_IF_SHARED[:, :16] = [
    np.where(ALLELES[:, f] == ALLELES[:, m], 1, parameters.SHARING_MISMATCH) for f in (0, 1) for m in (2, 3)
]


def plain_prior(x_chromosome: bool) -> Singles:
    """[configuration]. On X the father's one haplotype stands for both."""
    possible = np.ones(CONFIGURATIONS)
    if x_chromosome:
        possible[:16] = ALLELES[:, 0] == ALLELES[:, 1]
    return np.asarray(possible * (_USUAL / np.bincount(_ALT_COUNT, possible))[_ALT_COUNT] + 1e-30, np.float32)


def local_prior(chances: Singles, x_chromosome: bool, witnesses: int) -> Singles:
    """[site, configuration], not normalised: the pairs of genotypes that the neighbours' ``chances`` show.

    A region is taken to be bad only as far as there are ``witnesses``, samples besides the parents: with one,
    a bad region cannot be told from a wrong tube.
    """
    plain = plain_prior(x_chromosome)
    pairs, seen = plain @ _IN_PAIR, chances @ _IN_PAIR
    near = np.maximum(sum(_sides(seen, parameters.NEAR_SITES)), 0) + parameters.PLAIN_PRIOR_SITES * pairs
    # Artefacts also come singly, so clean neighbours must not make one less likely than it is overall.
    usual = np.maximum(seen[:, 9:].mean(axis=0), parameters.MIN_ARTEFACT_SHARE)
    ceiling = pairs[9:] + min(
        parameters.ARTEFACT_SHARE_PER_WITNESS * max(witnesses - 1, 0), parameters.MAX_ARTEFACT_SHARE
    )
    weight = 2 * parameters.NEAR_SITES + parameters.PLAIN_PRIOR_SITES
    near[:, 9:] = np.minimum(np.maximum(near[:, 9:], weight * usual), weight * ceiling)
    return np.asarray((near @ _IN_PAIR.T) * (plain / pairs[_PAIR]))


def shared_haplotypes(chances: Singles, x_chromosome: bool) -> NDArray[np.bool_]:
    """[site, pair of haplotypes]: where related parents share one, given ``chances`` under the plain prior.

    There a sound child can be homozygous throughout, or just like a parent, and must not seem aneuploid.
    """
    odds = np.log(chances @ _IF_SHARED.T / (_IF_SHARED @ plain_prior(x_chromosome)))
    left, right = _sides(odds, parameters.SHARING_SITES)
    return np.asarray((left + right > parameters.SHARING_ODDS) & (np.minimum(left, right) >= 0))


def with_sharing(prior: Singles, shared: NDArray[np.bool_]) -> Singles:
    for pair, weights in enumerate(_IF_SHARED):
        prior[shared[:, pair]] *= weights
    return prior


def _sides(values: Singles, reach: int) -> tuple[Singles, Singles]:
    """Each row's sums of the rows within reach before it, and after it."""
    sums, count = np.pad(values, ((reach + 1, reach), (0, 0))).cumsum(axis=0, dtype=float), len(values)
    before, after = (
        sums[reach : reach + count] - sums[:count],
        sums[2 * reach + 1 :] - sums[reach + 1 :][:count],
    )
    return before.astype(np.float32), after.astype(np.float32)
