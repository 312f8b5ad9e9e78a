"""The EM algorithm, and the observed-data likelihood that it climbs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from embryogui.progress import Progress
from embryogui_plugins.pedigree.method.cox import LARGEST_EFFECT, WeightedCox
from embryogui_plugins.pedigree.method.genotypes import Genotypes, Impossible, log_history, log_ratios
from embryogui_plugins.pedigree.method.sum_product import Floats, Ints

MAX_STEPS = 500
_MEMORY = 6


@dataclass(frozen=True)
class Summit:
    """``point`` is β, the covariates' effects, and the log of the baseline hazard's jumps."""

    point: Floats
    trace: list[float]
    converged: bool

    @property
    def height(self) -> float:
        return self.trace[-1]


class Likelihood:
    """``counted`` are the people of ``genotypes`` whose histories ``cox`` holds."""

    def __init__(
        self, genotypes: Genotypes, counted: Ints, cox: WeightedCox, phenocopy_rate: float, progress: Progress
    ) -> None:
        self.cox, self.effects = cox, 1 + len(cox.covariates)
        self._genotypes, self._counted, self._phenocopy, self._progress = (
            genotypes,
            counted,
            phenocopy_rate,
            progress,
        )

    def start(self) -> Floats:
        """No effects, and the baseline as if everyone who is unaffected were a carrier by half."""
        carrier, effects = np.maximum(self.cox.affected, 0.5), np.zeros(self.effects)
        return self._point(np.array([0 * carrier, carrier / 2, carrier / 2]), effects)

    def _point(self, weights: Floats, effects: Floats) -> Floats:
        return np.concatenate([effects, np.log(self.cox.jumps(weights, effects))])

    def _parts(self, point: Floats) -> tuple[Floats, Floats]:
        cumulative = np.r_[0, np.exp(point[self.effects :]).cumsum()][self.cox.reached]
        return cumulative, log_ratios(
            point[0], point[1 : self.effects] @ self.cox.covariates, self._phenocopy
        )

    def expect(self, point: Floats) -> tuple[Floats, float]:
        """The E-step: weights (3, counted) of no variant, a paternal and a maternal one, and the log-likelihood."""
        self._progress.check()
        cumulative, ratios = self._parts(point)
        found, height = self._genotypes.given(
            self._counted, log_history(cumulative, self.cox.affected, ratios)
        )
        weights = found[:3, self._counted]
        weights[2] += found[3, self._counted]
        return weights, height + float(self.cox.onsets @ point[self.effects :])

    def score(self, point: Floats) -> Floats:
        """The gradient of the observed-data log-likelihood, by Fisher's identity."""
        cox, weights = self.cox, self.expect(point)[0]
        cumulative, ratios = self._parts(point)
        residuals = weights * (cox.affected - cumulative * np.exp(ratios))
        jumps = np.exp(point[self.effects :]) / cox.jumps(weights, point[: self.effects])
        return np.hstack([residuals[1].sum(), cox.covariates @ residuals.sum(0), cox.onsets * (1 - jumps)])

    def maximise(self, weights: Floats, point: Floats, free_beta: bool) -> Floats:
        return self._point(weights, self.cox.maximise(weights, point[: self.effects], free_beta))

    def climb(self, point: Floats, *, free_beta: bool = True, tolerance: float = 1e-6) -> Summit:
        """EM with Anderson's acceleration. A leap is taken only if it raises the likelihood."""
        weights, height = self.expect(point)
        trace, images, moves = [height], [], []
        for _ in range(MAX_STEPS):
            image = self.maximise(weights, point, free_beta)
            images.append(image)
            moves.append(image - point)
            del images[:-_MEMORY], moves[:-_MEMORY]
            # A likelihood that has gone flat ends the climb too: the data then leave a parameter free.
            if np.abs(moves[-1]).max() < tolerance or (
                len(trace) > 8 and trace[-1] - trace[-8] < tolerance / 10
            ):
                return Summit(point, trace, True)
            point, (weights, height) = self._leap(images, moves, height) or (image, self.expect(image))
            trace.append(height)
        return Summit(point, trace, False)

    def _leap(
        self, images: list[Floats], moves: list[Floats], height: float
    ) -> tuple[Floats, tuple[Floats, float]] | None:
        if len(images) < 2:
            return None
        mix = np.linalg.lstsq(np.diff(moves, axis=0).T, moves[-1], rcond=1e-10)[0]
        extra = -mix @ np.diff(images, axis=0)
        # Far from the summit the extrapolation can point downhill; the other way is then uphill.
        longest = np.abs(extra).max()
        point = images[-1] + extra / max(1, longest) * (-1 if extra @ moves[-1] < 0 and longest > 0.05 else 1)
        point[: self.effects] = point[: self.effects].clip(-LARGEST_EFFECT, LARGEST_EFFECT)
        try:
            expected = self.expect(point)
        except Impossible:
            expected = None
        if expected and expected[1] >= height - 1e-10:
            return point, expected
        del images[:-1], moves[:-1]
        return None
