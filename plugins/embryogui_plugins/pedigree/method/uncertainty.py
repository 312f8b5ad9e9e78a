"""Intervals from the observed-data likelihood. The Cox fit's own errors would take the weights for data."""

from __future__ import annotations

import math

import numpy as np

from embryogui_plugins.pedigree.method.em import Likelihood, Summit
from embryogui_plugins.pedigree.method.sum_product import Floats
from embryogui_plugins.pedigree.model import Band

Z95 = 1.959963984540054
# A hazard ratio of 400 either way. An interval that reaches it has no end worth the name.
LARGEST_BETA = 6.0
_STRETCHES = 10


class Curvature:
    """The observed information over the effects and one hazard multiplier for each stretch of ages.

    The stretches hold equally many onsets, but for the youngest, where the error changes fastest.
    """

    def __init__(self, likelihood: Likelihood, point: Floats) -> None:
        self._point, self._effects, self._ages = point, likelihood.effects, likelihood.cox.ages
        onsets = likelihood.cox.onsets.cumsum()
        marks = np.r_[1, 4, 16, np.linspace(0, onsets[-1], _STRETCHES + 1)[1:]]
        self._ends = np.unique(np.searchsorted(onsets, marks).clip(max=len(onsets) - 1))
        stretch = np.r_[
            np.arange(self._effects), self._effects + np.searchsorted(self._ends, np.arange(len(onsets)))
        ]
        self._directions = (stretch == np.arange(stretch[-1] + 1)[:, None]).astype(float)
        step, score = 1e-5, likelihood.score(point)
        slopes = np.array([likelihood.score(point + step * each) - score for each in self._directions]) / step
        information = -slopes @ self._directions.T
        self._information = (information + information.T) / 2

    def covariance(self, free_beta: bool = True) -> Floats:
        """A direction in which the likelihood does not fall gets a huge variance."""
        free = slice(0 if free_beta else 1, None)
        values, vectors = np.linalg.eigh(self._information[free, free])
        covariance: Floats = np.zeros_like(self._information)
        covariance[free, free] = vectors / np.maximum(values, 1e-6) @ vectors.T
        return covariance

    def ridge(self) -> Floats:
        """How the best values of all the parameters move with β."""
        covariance = self.covariance()
        ridge: Floats = (covariance[0] / covariance[0, 0]).clip(-2, 2) @ self._directions
        return ridge

    def band(self, free_beta: bool) -> Band:
        """By the delta method, at the end of each stretch."""
        hazards = np.exp(self._point[self._effects :]).cumsum()[self._ends]
        maternal = np.zeros((len(hazards), len(self._information)))
        maternal[:, self._effects :] = np.tril(np.diff(hazards, prepend=0) / hazards[:, None])
        paternal = maternal.copy()
        paternal[:, 0] = 1
        covariance = self.covariance(free_beta)
        errors = [np.sqrt(((g @ covariance) * g).sum(1)).clip(max=20).tolist() for g in (maternal, paternal)]
        return Band(ages=self._ages[self._ends].tolist(), maternal=errors[0], paternal=errors[1])


class Profile:
    """The likelihood at its best for each β. ``highest`` is the best point that any search has met."""

    def __init__(self, likelihood: Likelihood, summit: Summit, curvature: Curvature) -> None:
        self._likelihood, self._summit, self.highest = likelihood, summit, summit
        self._ridge, self._error = curvature.ridge(), math.sqrt(curvature.covariance()[0, 0])
        self._known = [summit.point]

    def at(self, beta: float, tolerance: float = 1e-4) -> Summit:
        nearest = min(self._known, key=lambda point: abs(point[0] - beta))
        start = nearest + self._ridge * np.clip(beta - nearest[0], -2, 2)
        start[0] = beta
        found = self._likelihood.climb(start, free_beta=False, tolerance=tolerance)
        self._known.append(found.point)
        if found.height > self.highest.height:
            self.highest = found
        return found

    def root_deviance(self, found: Summit) -> float:
        return math.sqrt(max(0, 2 * (self._summit.height - found.height)))

    def limit(self, sign: int) -> float | None:
        """The end of the 95% interval on one side, by secants on the root deviance, which is nearly linear."""
        best = float(np.clip(self._summit.point[0], -LARGEST_BETA, LARGEST_BETA))
        room = LARGEST_BETA - sign * best
        inside, outside, last = 0.0, math.inf, (0.0, 0.0)
        distance = min(Z95 * self._error, 1.5, room)
        for _ in range(40 * (room > 0)):
            root = self.root_deviance(self.at(best + sign * distance))
            if root < Z95 and distance >= room:
                return None
            inside, outside = (distance, outside) if root < Z95 else (inside, distance)
            slope = (root - last[1]) / (distance - last[0])
            guess = distance + (Z95 - root) / slope if slope > 1e-9 else math.inf
            if abs(guess - distance) < 2e-3 * distance or outside - inside < 1e-4:
                return best + sign * min(max(guess, inside), outside)
            if not inside < guess < outside:
                guess = (inside + outside) / 2
            last, distance = (distance, root), min(guess, 2 * distance + 1, room)
        return None


def two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))
