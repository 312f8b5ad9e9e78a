"""What a sample's peaks at one STR say of the alleles on its copies.

Each copy shows at its allele as nothing (it dropped out), as a faint peak or as a clear one, and any allele may drop
in. An allele's amount is the largest of these. So the chance that every allele k has at most the amount c[k] is a
product over the copies,

    F(c) = Π_k P(drop-in ≤ c[k]) Π_copies Σ_k P(the copy has k) P(the copy shows as ≤ c[k])

and summing by parts turns the peaks' likelihoods l into Σ_c F(c) Π_k (l[k, c[k]] - l[k, c[k] + 1]). That holds for
any number of copies, known or not, and so for every account of a sample.

A copy's allele is a distribution over the marker's alleles, then one that no sample shows, then the null allele.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from embryogui.formats.strs.alleles import CLEAR, NONE, Repeat
from embryogui.formats.strs.parameters import FAINT_BELOW, NONE_BELOW
from embryogui.inheritance import repeat_parameters as parameters
from embryogui.inheritance.composition import Composition
from embryogui.inheritance.noise import Floats

UNSEEN, NULL = -2, -1


def allele_frequencies(repeat: Repeat) -> Floats:
    """Alike for all that the family shows: too few people are typed to tell a rare one from a common one."""
    shown = repeat.possible.any(axis=0) + parameters.STUTTER_ONLY_WEIGHT
    own = (1 - parameters.UNSEEN_ALLELES - parameters.NULL_ALLELES) * shown / shown.sum()
    return np.array([*own, parameters.UNSEEN_ALLELES, parameters.NULL_ALLELES])


def mutations(repeat: Repeat, amplified: bool) -> Floats:
    """[allele, allele as it is read]: it may be a repeat longer or shorter."""
    rate, count = parameters.MUTATION[amplified], len(repeat.sizes)
    apart = np.abs(repeat.sizes[:, None] - repeat.sizes)
    steps = np.eye(count + 2)
    steps[:count, :count] = (1 - rate) * np.eye(count) + rate / 2 * (np.abs(apart - repeat.marker.unit) < 0.5)
    steps[:count, UNSEEN] = np.maximum(1 - steps[:count].sum(axis=1), 0)
    return steps


@lru_cache(maxsize=256)
def _at_most(strength: float, dropout: float, amplified: bool) -> Floats:
    """The chances that a copy shows as nothing, as at most faint, and at all. The strongest has ``strength`` 1."""
    height = NormalDist(np.log(strength), parameters.IMBALANCE[amplified])
    below = np.array([height.cdf(np.log(NONE_BELOW)), height.cdf(np.log(FAINT_BELOW)), 1])
    below[1] += (1 - below[1]) * parameters.FAINT_ANYWAY
    return np.asarray(dropout + (1 - dropout) * below)


def strengths(composition: Composition) -> tuple[Sequence[float], float, float, float]:
    """Of each of its own copies, and of each copy of the mother's DNA, a stranger's and the father's."""
    mothers, foreign, fathers = composition.mixture
    own = [(1 - mothers - foreign - fathers) / len(composition.copies)] * len(composition.copies)
    if composition.stray_copy:
        own, fathers = [fathers, 1 - fathers], 0.0
    most = max(*own, mothers / 2, foreign, fathers / 2)
    return [each / most for each in own], mothers / 2 / most, foreign / most, fathers / 2 / most


class Peaks:
    """One sample's at one marker. A copy is given by its ``factors``, whose last axis has the sum's terms."""

    def __init__(self, repeat: Repeat, row: int, amplified: bool, frequencies: Floats) -> None:
        self._amplified = amplified
        amounts = repeat.amounts[row]
        showing = amounts[:, NONE + 1 :].sum(axis=1) / amounts.sum(axis=1)
        kept = np.argsort(-showing, kind="stable")[: min(parameters.MOST_PEAKS, np.count_nonzero(showing))]
        ceilings = np.indices((3,) * len(kept)).reshape(len(kept), -1).T
        steps = -np.diff(amounts[kept], append=0) * parameters.DROP_IN_AT_MOST[amplified]
        weights = steps[np.arange(len(kept)), ceilings].prod(axis=1)
        self._weights = weights[weights != 0]
        # [allele, term]: the most that a copy with this allele may show. In a last term, none may show at all.
        self._ceilings = np.full((len(frequencies), len(self._weights) + 1), NONE, np.int8)
        self._ceilings[kept, :-1] = ceilings[weights != 0].T
        self._ceilings[NULL] = CLEAR
        self._mutations = mutations(repeat, amplified)
        self._stranger = self.ceilings(frequencies)
        self._of_a_stranger: dict[float, float] = {}

    def ceilings(self, copies: Floats) -> Floats:
        """[..., term, amount]: the chance that each of these copies [..., allele] may show at most that amount."""
        by_allele = np.eye(3)[self._ceilings]
        return np.asarray(np.tensordot(copies @ self._mutations, by_allele, 1))

    def factors(self, ceilings: Floats, strength: float, dropout: float) -> Floats:
        """[..., term]."""
        flat = ceilings.reshape(-1, 3) @ _at_most(strength, dropout, self._amplified)
        return np.asarray(flat.reshape(ceilings.shape[:-1]))

    def likelihood(self, factors: Floats) -> Floats:
        """Of the copies whose factors were multiplied, given that the marker gave any peak."""
        whole = np.maximum(factors[..., :-1] @ self._weights, 0)
        return np.asarray(whole / np.maximum(1 - factors[..., -1], parameters.LEAST_CHANCE_OF_PEAKS))

    def of_a_stranger(self, dropout: float) -> float:
        if dropout not in self._of_a_stranger:
            both = self.factors(self._stranger, 1.0, dropout) ** 2
            self._of_a_stranger[dropout] = max(float(self.likelihood(both)), 1e-30)
        return self._of_a_stranger[dropout]

    def odds(self, factors: Floats, dropout: float) -> Floats:
        """Against a stranger's peaks. One trace may be wrong altogether, which bounds what it can say."""
        wrong = parameters.WRONG_TRACE[self._amplified]
        return np.asarray((1 - wrong) * self.likelihood(factors) / self.of_a_stranger(dropout) + wrong)
