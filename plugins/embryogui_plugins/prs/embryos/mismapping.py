"""How many of a score's sites mis-map.

Such a site looks heterozygous in everyone, and says nothing of an embryo. With few embryo reads it cannot be told
from a site where both parents are heterozygous, so the doubt in a score depends on how common it is. That differs
between scores: one made of array SNPs has next to none. So each score's share is learnt from its own sites.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from embryogui.inheritance import ALL_HETEROZYGOUS, ALLELES, SHARES, Part, plain_prior

# Each configuration's kind: the nine pairs of parental genotypes, then the two artefacts.
_KIND = np.array([*(3 * ALLELES[:, :2].sum(axis=1) + ALLELES[:, 2:].sum(axis=1)), 9, 10])
_IN_KIND = np.eye(11, dtype=np.float32)[_KIND]
# With fewer sites on a chromosome, a score keeps the usual shares.
_FEWEST_SITES = 200
# The usual shares count as this many sites, so that none reaches zero.
_PRIOR_SITES = 0.5
_FITTED_SITES = 5000
_ROUNDS = 60
# The chances of each share of ALT among the reads of a mis-mapped site: Beta(3, 3), as in the family model.
_SHARE_PRIOR = (SHARES * (1 - SHARES)) ** 2 / np.sum((SHARES * (1 - SHARES)) ** 2)


def odds_of_one_share(parts: Sequence[Part], sites: int) -> NDArray[np.float32]:
    """What multiplies each site's chance of mis-mapping, once its share of ALT has to be the same in every sample.

    The family model lets each sample have its own, which is safe for a call but finds too few such sites.
    """
    logs = np.zeros((sites, len(SHARES)), np.float32)
    for part in parts:
        table = np.log(part.levels[:, : len(SHARES)] / part.levels[:, [ALL_HETEROZYGOUS]]).astype(np.float32)
        logs[part.observations.sites] += table[part.observations.kind]
    return np.asarray(np.exp(np.minimum(logs, 30)) @ _SHARE_PRIOR, np.float32)


def with_own_shares(chances: NDArray[np.float32]) -> NDArray[np.float32]:
    """``chances`` [site, configuration] under the plain prior, given anew with the shares of the kinds of site that
    fit these sites best, by expectation-maximisation."""
    if len(chances) < _FEWEST_SITES:
        return chances
    usual = plain_prior(False) @ _IN_KIND
    likelihoods = chances[:: len(chances) // _FITTED_SITES + 1] @ _IN_KIND / usual
    shares = usual
    for _ in range(_ROUNDS):
        counts = shares * ((1 / (likelihoods @ shares)) @ likelihoods)
        shares = (counts + _PRIOR_SITES * usual) / (len(likelihoods) + _PRIOR_SITES)
    weighed = chances * (shares / usual)[_KIND]
    return np.asarray(weighed / weighed.sum(axis=1, keepdims=True), np.float32)
