"""Sharpening a site's phase from its neighbours.

Where the parents and the child are all heterozygous, only the embryos' own reads tell the phase, and at 0.1x
most such sites have none. But nearby sites with the same parental genotypes usually have ALT on the same
haplotypes (linkage disequilibrium). So each such class of sites gets a Markov chain of its own, whose reach
and fidelity are fitted to the family. No population panel is needed.
"""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.inheritance import ALLELES
from embryogui_plugins.prs.scores.score import Floats

# The configurations of each pair of parental genotypes that has a heterozygote. Reversed, each list gives
# the same haplotypes with the alleles exchanged.
CLASSES = {
    (father, mother): np.flatnonzero(
        (ALLELES[:, :2].sum(axis=1) == father) & (ALLELES[:, 2:].sum(axis=1) == mother)
    )
    for father, mother in product(range(3), repeat=2)
    if 1 in (father, mother)
}
_ALL_HETEROZYGOUS = 17
_REACHES, _EXCEPTIONS = (15_000.0, 40_000.0, 100_000.0), (0.03, 0.1, 0.2, 0.35, 0.5)
_FITTED_SITES = 4000


def sharpen(chances: NDArray[np.float32], locus: NDArray[np.int64], plain: NDArray[Any]) -> None:
    """Replace, in ``chances`` [site, configuration], the ``plain`` prior of each phase by the neighbours'."""
    for pair, own in CLASSES.items():
        # Both parents also look heterozygous at a site that mis-maps in everyone.
        columns = np.append(own, _ALL_HETEROZYGOUS)
        mass = chances[:, columns if pair == (1, 1) else own].sum(axis=1)
        if len(sites := np.flatnonzero(mass > 0.9)) < 50:
            continue
        likelihood = chances[np.ix_(sites, columns)].astype(float) / plain[columns] + 1e-30
        sound, artefact = np.ascontiguousarray(likelihood[:, :-1]), likelihood[:, -1].copy()
        share, mean = 0.1 * (pair == (1, 1)), sound.mean(axis=1)
        for _ in range(20 if share else 0):
            share = float(np.mean(share * artefact / (share * artefact + (1 - share) * mean)))
        gaps, few = np.diff(locus[sites], prepend=-np.inf), slice(_FITTED_SITES)
        reach, exceptions = max(
            product(_REACHES, _EXCEPTIONS),
            key=lambda each: _chain(sound[few], artefact[few], share, gaps[few], *each)[0],
        )
        prior = _chain(sound, artefact, share, gaps, reach, exceptions)[1]
        posterior = np.column_stack([plain[own].sum() * prior * sound, plain[_ALL_HETEROZYGOUS] * artefact])
        chances[np.ix_(sites, columns)] = posterior * (mass[sites] / posterior.sum(axis=1))[:, None]


@compiled()
def _chain(
    sound: Floats, artefact: Floats, share: float, gaps: Floats, reach: float, exceptions: float
) -> tuple[float, Floats]:
    """The log-likelihood, and each site's prior given all the others. The chain's state is redrawn every
    ``reach`` bp; a site has it with its alleles exchanged at the rate ``exceptions``."""
    count, states = sound.shape
    ahead, emission = np.empty((count, states)), np.empty((count, states))
    stay, belief, fit = np.exp(-gaps / reach), np.full(states, 1 / states), 0.0
    for site in range(count):
        total, mean = 0.0, sound[site].sum() / states
        for state in range(states):
            usual = (1 - exceptions) * sound[site, state] + exceptions * sound[site, states - 1 - state]
            emission[site, state] = (1 - share) * (0.96 * usual + 0.04 * mean) + share * artefact[site]
            ahead[site, state] = stay[site] * belief[state] + (1 - stay[site]) / states
            belief[state] = ahead[site, state] * emission[site, state]
            total += belief[state]
        belief /= total
        fit += np.log(total)
    prior, belief = np.empty((count, states)), np.full(states, 1 / states)
    for site in range(count - 1, -1, -1):
        ahead[site] *= belief
        total = ahead[site].sum()
        for state in range(states):
            usual = (1 - exceptions) * ahead[site, state] + exceptions * ahead[site, states - 1 - state]
            prior[site, state] = 0.96 * usual / total + 0.04 / states
            belief[state] *= emission[site, state]
        total = belief.sum()
        for state in range(states):
            belief[state] = stay[site] * belief[state] / total + (1 - stay[site]) / states
    return fit, prior
