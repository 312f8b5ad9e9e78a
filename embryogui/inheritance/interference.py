"""Simulated crossovers that keep apart, as they do in people.

This is the two-pathway model of Housworth and Stahl (2003, Am J Hum Genet 73:188). Most chiasmata lie at
gamma-distributed distances, and half of them involve a given gamete. The other crossovers fall at random.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import Parent

# The gamma's shape, and the share of crossovers that escape it (Campbell et al. 2015, Nat Commun 6:6260).
_SHAPE: dict[Parent, float] = {"father": 8.93, "mother": 7.19}
_ESCAPING: dict[Parent, float] = {"father": 0.067, "mother": 0.078}
# Morgans within which a row of chiasmata forgets where it began.
_RUN_UP = 10


def interfering_path(
    rng: np.random.Generator, parent: Parent, morgans: NDArray[np.float64], forced: float | None = None
) -> NDArray[np.intp]:
    """Which haplotype (0 or 1) a gamete has at these places, given that it crosses over at ``forced``."""
    shape, escaping, length = _SHAPE[parent], _ESCAPING[parent], morgans[-1] - morgans[0]
    start = morgans[0] - _RUN_UP
    if forced is not None and rng.random() > escaping:
        start = forced
    # There are two chiasmata in a Morgan, so twice as many surely reach the end on either side.
    gaps = rng.gamma(shape, 1 / (2 * shape * (1 - escaping)), (2, int(4 * (length + _RUN_UP))))
    chiasmata = np.concatenate([start - gaps[0].cumsum(), start + gaps[1].cumsum()])
    crossovers = [
        *chiasmata[rng.random(len(chiasmata)) < 0.5],
        *rng.uniform(morgans[0], morgans[-1], rng.poisson(escaping * length)),
        *([] if forced is None else [forced]),
    ]
    return np.asarray((np.searchsorted(np.sort(crossovers), morgans) + rng.integers(2)) % 2)
