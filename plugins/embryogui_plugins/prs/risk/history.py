"""What a family's history says of each member's liability, beyond their variant and their score.

Someone with score z is affected by age t if w > Φ⁻¹(1 - F(t | z, variant)), where F is their group's cumulative risk
and w ~ N(0, 1) is the rest of their liability. So with no history the risk is F itself, and what a relative's variant
or score explains is in F, and cannot count again in w. A share of w is inherited, like the score.

The law of w given the relatives' health is found by importance sampling. Each draw gives the relatives their variants
and scores, then their w one by one within what their health allows (the GHK simulator).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from embryogui_plugins.prs.risk.family import Descent, Member
from embryogui_plugins.prs.risk.model import Model
from embryogui_plugins.prs.risk.rates import LAST_AGE
from embryogui_plugins.prs.scores.score import Floats

_DRAWS = 60_000
# With fewer draws that count, sampling would move a risk by several parts in a hundred.
_FEWEST_EFFECTIVE = 300
# Years on each side of an age at diagnosis. Carriers' rates are published by decade.
_ONSET_MARGIN = 5
# The chance of a stated result that the pedigree cannot explain: a new variant, or one from another family.
_UNEXPLAINED = 1e-3
_SCORES = np.linspace(-7, 7, 141)
_BINS = 60

Flags = NDArray[np.bool_]


class Liability(NamedTuple):
    """A member's w is N(``means[k]``, ``sd``²) with the chance ``weights[k]``."""

    means: Floats
    weights: Floats
    sd: float

    def applied(self, risk: Floats) -> Floats:
        """The risk given the history, from that without it."""
        shifted = (ndtri(risk)[..., None] + self.means) / self.sd
        return np.asarray(ndtr(shifted) @ self.weights)


class Weighing:
    """``models`` go by gene, with "" for people with no variant. ``scores`` has each known z and its SD by id, and
    ``heritable`` is the share of w's variance that is inherited."""

    def __init__(
        self,
        members: Sequence[Member],
        descents: Sequence[Descent],
        scores: Mapping[str, tuple[float, float]],
        models: Mapping[str, Model],
        heritable: float,
    ) -> None:
        self._random = np.random.default_rng(1)
        self._members, self._heritable = members, heritable
        self._place = {member.id: place for place, member in enumerate(members)}
        self._related = _relationships(members)
        # The rarest events go first, which keeps the weights even.
        known = [member for member in members if member.affected is not None]
        known.sort(key=lambda member: not member.affected)
        self._known = [self._place[member.id] for member in known]
        self._log_weights = np.zeros(_DRAWS)
        carries = [(descent.gene, self._drop(descent)) for descent in descents]
        bounds = [
            _bounds(member, z, [(gene, has[member.id]) for gene, has in carries], models)
            for member, z in zip(known, self._draw_scores(scores), strict=True)
        ]
        covariance = heritable * self._related[np.ix_(self._known, self._known)]
        np.fill_diagonal(covariance, 1)
        self._factor = np.linalg.cholesky(covariance)
        self._innovations = self._draw_liabilities(bounds)

    def liability_of(self, who: str) -> Liability | None:
        """For a member whose own health is not given. None where the model can hardly produce this history."""
        if not np.isfinite(self._log_weights.max()):
            return None
        weights = np.exp(self._log_weights - self._log_weights.max())
        weights /= weights.sum()
        if 1 / (weights @ weights) < _FEWEST_EFFECTIVE:
            return None
        slopes = np.linalg.solve(self._factor, self._heritable * self._related[self._known, self._place[who]])
        means = slopes @ self._innovations
        masses, edges = np.histogram(means, _BINS, weights=weights)
        sums = np.histogram(means, edges, weights=weights * means)[0]
        filled = masses > 1e-12
        return Liability(sums[filled] / masses[filled], masses[filled], float(np.sqrt(1 - slopes @ slopes)))

    def _drop(self, descent: Descent) -> dict[str, Flags]:
        """Who has the variant in each draw. It came down one line of the carrier's ancestors, and from each person who
        has it goes to half of the children."""
        nobody = np.zeros(_DRAWS, bool)
        on_line = {descent.carrier: ~nobody}
        for member in reversed(self._members if descent.inherited else ()):
            own = on_line.get(member.id, nobody)
            by_father = self._random.random(_DRAWS) < 0.5
            sources = [(member.father, own & by_father), (member.mother, own & ~by_father)]
            for source, through in [(member.twin, own)] if member.twin else sources:
                if source:
                    on_line[source] = on_line.get(source, nobody) | through
        has: dict[str, Flags] = {}
        for member in self._members:
            father, mother = (has.get(parent or "", nobody) for parent in (member.father, member.mother))
            chance = has[member.twin] * 1.0 if member.twin else 1 - (1 - father / 2) * (1 - mother / 2)
            chance = np.where(on_line.get(member.id, nobody), 1, chance)
            if (stated := descent.stated.get(member.id)) is None:
                has[member.id] = self._random.random(_DRAWS) < chance
            else:
                has[member.id] = np.full(_DRAWS, stated)
                self._log_weights += np.log(np.maximum(chance if stated else 1 - chance, _UNEXPLAINED))
        return has

    def _draw_scores(self, scores: Mapping[str, tuple[float, float]]) -> Floats:
        """[member whose health is given, draw], from their law given the scores that are known."""
        scored = [self._place[who] for who in scores]
        z, sd = np.reshape(list(scores.values()), (-1, 2)).T
        across = self._related[np.ix_(self._known, scored)]
        slopes = across @ np.linalg.pinv(self._related[np.ix_(scored, scored)], hermitian=True)
        covariance = self._related[np.ix_(self._known, self._known)] - slopes @ across.T
        covariance += slopes * sd**2 @ slopes.T
        return self._random.multivariate_normal(slopes @ z, covariance, _DRAWS, method="eigh").T

    def _draw_liabilities(self, bounds: Sequence[tuple[Floats, Floats]]) -> Floats:
        """The independent normal parts [member, draw] of w. A draw is weighted by the chance of each member's bounds,
        given the members before."""
        parts = np.zeros((len(bounds), _DRAWS))
        for place, pair in enumerate(bounds):
            mean, sd = self._factor[place, :place] @ parts[:place], self._factor[place, place]
            above_low, above_high = (ndtr((mean - bound) / sd) for bound in pair)
            chance = np.maximum(above_low - above_high, 0)
            with np.errstate(divide="ignore"):
                self._log_weights += np.log(chance)
            parts[place] = -ndtri(above_high + chance * self._random.random(_DRAWS)).clip(-12, 12)
        return parts


def _relationships(members: Sequence[Member]) -> Floats:
    """The covariance of the members' genetic values, row by row: a child's is the mean of its parents'."""
    place = {member.id: number for number, member in enumerate(members)}
    related = np.zeros((len(members), len(members)))
    for own, member in enumerate(members):
        if member.twin:
            row = related[place[member.twin]].copy()
            row[own] = row[place[member.twin]]
        else:
            parents = [place[parent] for parent in (member.father, member.mother) if parent]
            row = related[parents].sum(axis=0) / 2
            row[own] = 1 + related[parents[0], parents[1]] / 2 if len(parents) == 2 else 1
        related[own], related[:, own] = row, row
    return related


def _bounds(
    member: Member, z: Floats, carries: Sequence[tuple[str, Flags]], models: Mapping[str, Model]
) -> tuple[Floats, Floats]:
    """The lowest and the highest w that fit a member's health, in each draw."""
    first, last = 0, -1
    if member.age is not None and models[""].by_age:
        age = min(int(member.age), LAST_AGE)
        if member.affected:
            first, last = max(age - _ONSET_MARGIN, 0), min(age + _ONSET_MARGIN + 1, LAST_AGE)
        else:
            last = age

    def risks(gene: str) -> Floats:
        """[before the span or within it, draw]."""
        net = models[gene].net(_SCORES)
        return np.array(
            [np.interp(z, _SCORES, each) for each in (net[:, first], net[:, last] - net[:, first])]
        )

    # A carrier's risk is never below the population's, though a published rate may be zero.
    found = risks("")
    for gene, has in carries:
        found = np.where(has, np.maximum(found, risks(gene)), found)
    before, within = found
    threshold = -ndtri(np.minimum(before + within, 1))
    if member.affected:
        return threshold, -ndtri(before)
    return np.full(len(z), -np.inf), threshold
