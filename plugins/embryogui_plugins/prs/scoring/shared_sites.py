"""SNVs of a PLINK set that share a position: a site's several ALTs, or several probes of one SNP.

PLINK may put either allele first, and an array's probes lie on either strand. A VCF has one REF for them all.
"""

from __future__ import annotations

from itertools import combinations, groupby

import numpy as np

from embryogui.formats import Dosages
from embryogui_plugins.prs.scoring.matching import complements


def share_one_reference(sites: Dosages) -> None:
    """Rewrite such entries in place, as the split records of a VCF would have them."""
    opposite = complements(np.stack([sites.ref, sites.alt]).ravel()).reshape(2, -1)
    snvs = np.flatnonzero((opposite > 1).all(axis=0))
    repeated = np.diff(sites.locus[snvs]) == 0
    sharing = snvs[np.append(repeated, False) | np.append(False, repeated)] if len(snvs) else snvs
    for _, group in groupby(sharing.tolist(), sites.locus.__getitem__):
        entries = list(group)
        for first, second in combinations(entries, 2):
            if set(opposite[:, second]) == _alleles(sites, first) != _alleles(sites, second):
                sites.ref[second], sites.alt[second] = opposite[:, second]
        if common := set.intersection(*(_alleles(sites, entry) for entry in entries)):
            reference = sites.ref[entries[0]] if len(common) == 2 else common.pop()
            for entry in entries:
                if sites.ref[entry] != reference:
                    sites.alt[entry], sites.ref[entry] = sites.ref[entry], reference
                    sites.dose[entry] = 2 - sites.dose[entry]
            for alt in set(sites.alt[entries]):
                _agree(sites, [entry for entry in entries if sites.alt[entry] == alt])


def _alleles(sites: Dosages, entry: int) -> set[int]:
    return {int(sites.ref[entry]), int(sites.alt[entry])}


def _agree(sites: Dosages, probes: list[int]) -> None:
    """Any probe's call is the sample's, unless another's differs."""
    doses = sites.dose[probes]
    lowest, highest = np.fmin.reduce(doses), np.fmax.reduce(doses)
    sites.dose[probes] = np.where(lowest == highest, lowest, np.nan)
