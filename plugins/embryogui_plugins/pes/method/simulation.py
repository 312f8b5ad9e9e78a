"""Seeded simulation of whole families, as in the paper. It shares no arithmetic with the quadrature."""

from __future__ import annotations

from math import sqrt

import numpy as np
from scipy.special import ndtr, ndtri

from embryogui.risk import SIDES, parse_history
from embryogui_plugins.pes.method.parents import Floats
from embryogui_plugins.pes.method.scenario import Scenario


class Simulation:
    """Three generations, each person with a score and the rest of their genetic value.

    Families are weighted by the chance of the history, as a rare one would never be drawn by luck.
    """

    def __init__(self, scenario: Scenario, families: int = 50_000, seed: int = 1) -> None:
        self._scenario, self._seed, self._random = scenario, seed, np.random.default_rng(seed)
        self._history, self._threshold = parse_history(scenario.family_history), -ndtri(scenario.prevalence)
        self._h2 = scenario.h2 or scenario.r2
        self._variances = np.array([[scenario.r2], [self._h2 - scenario.r2]])
        self.weights = np.ones(families)
        parents = []
        for (parent, side), percentile in zip(
            SIDES.items(), (scenario.mother_percentile, scenario.father_percentile), strict=True
        ):
            couple = [self._draw(0, 1) for _ in range(2)]
            for who, person in zip(("grandmother", "grandfather"), couple, strict=True):
                self._observe(f"{side}_{who}", person, 1 - self._h2)
            mean = (couple[0] + couple[1]) / 2
            self._observe(f"{side}_aunt_or_uncle", mean, 1 - self._h2 / 2)
            person = self._draw(mean, 0.5)
            if percentile is not None and scenario.r2:
                person[0] = sqrt(scenario.r2) * ndtri(percentile / 100)
                self.weights *= np.exp(-((person[0] - mean[0]) ** 2) / scenario.r2)
            self._observe(parent, person, 1 - self._h2)
            parents.append(person)
        self.mean = (parents[0] + parents[1]) / 2
        self._observe("sibling", self.mean, 1 - self._h2 / 2)
        self.weights /= self.weights.sum()

    def _draw(self, mean: Floats | float, share: float) -> Floats:
        person: Floats = self._random.normal(mean, np.sqrt(share * self._variances), (2, len(self.weights)))
        return person

    def _observe(self, relative: str, genetic: Floats, variance: float) -> None:
        for letter in self._history.get(relative, ""):
            excess = (genetic.sum(0) - self._threshold) / sqrt(variance)
            self.weights *= ndtr(excess if letter == "A" else -excess)

    def risk_at(self, score: Floats) -> Floats:
        rest = 1 - self._scenario.r2 - (self._h2 - self._scenario.r2) / 2
        risk: Floats = ndtr((score + self.mean[1] - self._threshold) / sqrt(rest))
        return risk

    def run(self, embryos: int, fraction: float | None) -> tuple[float, float, float]:
        """The first embryo's risk, the chosen one's, and the latter's standard error.

        With no ``fraction`` to exclude, the lowest score is chosen.
        """
        scenario, random, families = self._scenario, np.random.default_rng(self._seed + 1), len(self.weights)
        rate = scenario.live_birth_rate or 1
        if scenario.birth_model == "poisson":
            born = random.poisson(embryos * rate, families)
        else:
            born = random.binomial(embryos, 1 if scenario.birth_model == "fixed" else rate, families)
        draws = random.standard_normal((max(born.max(), 1), families))
        scores = self.mean[0] + sqrt(scenario.r2 / 2) * draws
        first = scores[0].copy()
        scores[np.arange(len(scores))[:, None] >= np.maximum(born, 1)] = np.inf
        if fraction is None:
            chosen = scores.min(0)
        else:
            passing = scores < -sqrt(scenario.r2) * ndtri(fraction)
            chosen = scores[passing.argmax(0), np.arange(families)]
        weights = self.weights * (born > 0) / np.sum(self.weights * (born > 0))
        risks = self.risk_at(chosen)
        risk = float(weights @ risks)
        return float(weights @ self.risk_at(first)), risk, float(np.linalg.norm(weights * (risks - risk)))
