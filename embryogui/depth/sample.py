"""One sample's depth to its copy number, given what is known so far of its changes and of the shared bias."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embryogui.depth import parameters
from embryogui.depth.bias import content_terms, fitted_bias
from embryogui.depth.bins import Bins, Floats
from embryogui.depth.noise import Noise, measure_noise, running_mean, spread
from embryogui.depth.patterns import stretches
from embryogui.depth.segments import Piece, segment, without_spikes
from embryogui.genome.builds import X, Y


@dataclass(frozen=True)
class Fit:
    """``ratio`` is corrected depth, 1 at two copies. ``references`` counts the other samples behind it.

    ``run`` is the fit of what the whole run shares, which was taken out as bias but may be an abnormality. It is
    None where there is no reference, or a panel of normals.
    """

    ratio: Floats
    pieces: list[Piece]
    noise: Noise
    male: bool = False
    references: int = 0
    run: Fit | None = None

    def roughness(self, bins: Bins) -> float:
        """The relative SD of a bin of 1 Mb."""
        return float(np.sqrt(self.noise.variance[1] * bins.width))

    def waviness(self, bins: Bins) -> float:
        """The relative SD of a stretch of 10 Mb."""
        return float(np.sqrt(self.noise.of_mean(round(parameters.WAVINESS_MB / bins.width))))

    def state(self, smallest_level: float = parameters.SMALLEST_LEVEL) -> Floats:
        """The ratio that its copy number alone would give."""
        state = np.ones(len(self.ratio))
        for piece in self.pieces:
            real = piece.significant and piece.level >= smallest_level
            state[piece.first : piece.stop] = (piece.copies if real else piece.normal) / 2
        return state


class Samples:
    """The samples of one set of bins, each of which is a ``row``. ``patterns`` has each one's learnt terms of bias."""

    def __init__(self, bins: Bins) -> None:
        self.bins, self._content = bins, content_terms(bins)
        self.patterns: list[list[Floats]] = [[] for _ in bins.depth]
        scale = np.maximum(np.median(bins.depth[:, bins.autosomal], axis=1, keepdims=True), 1e-9)
        self._depth = bins.depth / scale
        self._log = np.log(np.maximum(self._depth, parameters.LOWEST_RATIO))

    def _bias(self, row: int, state: Floats, terms: Sequence[Floats]) -> Floats:
        opens = (np.diff(state, prepend=1) != 0) | (np.diff(self.bins.chrom, prepend=0) != 0)
        if self.patterns[row]:
            # A pattern holds a trace of the others' changes, which must not explain this sample's own.
            opens |= np.diff(stretches(self.bins), prepend=0) != 0
        use = self.bins.autosomal & (state > parameters.NO_COPY_RATIO)
        return fitted_bias(self._log[row], [*self._content, *terms], np.cumsum(opens), use)

    def clean(self, row: int, state: Floats, *, of_patterns: bool = True) -> Floats:
        """Log depth less the sample's own copy number, GC curve and patterns: what it adds to a reference."""
        bias = self._bias(row, state, self.patterns[row] if of_patterns else [])
        clean = self._log[row] - bias - np.log(np.maximum(state, parameters.LOWEST_RATIO))
        return np.asarray(clean - np.median(clean[self.bins.autosomal]))

    def fit(
        self, row: int, before: Fit | None = None, shared: Floats | None = None, references: int = 0
    ) -> Fit:
        """``shared`` is the log bias that so many other samples share."""
        bins = self.bins
        state = before.state() if before else np.ones(len(bins.chrom))
        bias = self._bias(row, state, self.patterns[row] + ([] if shared is None else [shared]))
        bias = np.clip(bias, -parameters.LARGEST_BIAS, parameters.LARGEST_BIAS)
        ratio = _on_scale(without_spikes(self._depth[row] / np.exp(bias), bins), state, bins)
        return _segmented(ratio, bins, before, _is_male(ratio, bins), references)


def fit_shared(log_bias: Floats, bins: Bins) -> Fit:
    """What a run shares, fitted as if it were one female sample with no reference."""
    ratio = _on_scale(without_spikes(np.exp(log_bias), bins), np.ones(len(log_bias)), bins)
    return _segmented(ratio, bins, _segmented(ratio, bins))


def _segmented(
    ratio: Floats, bins: Bins, before: Fit | None = None, male: bool = False, references: int = 0
) -> Fit:
    state = before.state() if before else _rough_state(ratio, bins)
    residual = (ratio - state) / np.maximum(state, parameters.LOWEST_NOISE_RATIO) ** parameters.NOISE_POWER
    chromosome_variance = parameters.CHROMOSOME_SD**2
    if bins.repeats:
        chromosome_variance += parameters.CELL_SD**2 + parameters.MAPPING_SD**2 / (1 + references)
    noise = measure_noise(residual, bins, chromosome_variance)
    pieces = [
        piece
        for chrom in bins.slices
        if chrom != Y
        for piece in segment(ratio, bins, chrom, 1 if chrom == X and male else 2, noise)
    ]
    return Fit(ratio, pieces, noise, male, references)


def _chromosome_levels(ratio: Floats, bins: Bins) -> Floats:
    levels = np.ones(len(ratio))
    for own in bins.slices.values():
        levels[own] = max(ratio[own].mean(), 1e-3)
    return levels


def _on_scale(ratio: Floats, state: Floats, bins: Bins) -> Floats:
    """Most of the genome is taken to have two copies."""
    levels = _chromosome_levels(ratio, bins)
    middle = np.median(levels[bins.autosomal])
    even = bins.autosomal & (np.abs(levels / middle - 1) < parameters.EVEN_CHROMOSOME) & (state == 1)
    return ratio / max(float(ratio[even].mean() if even.any() else middle), 1e-3)


def _is_male(ratio: Floats, bins: Bins) -> bool:
    x = 2 * float(np.median(ratio[bins.slices[X]])) if X in bins.slices else 2.0
    if Y not in bins.slices:
        return x < parameters.ONE_X_UNDER
    y = 2 * float(np.quantile(ratio[bins.slices[Y]], parameters.Y_QUANTILE))
    return y >= parameters.MALE_Y or (y >= parameters.TRACE_OF_Y and x < parameters.ONE_X_UNDER)


def _rough_state(ratio: Floats, bins: Bins) -> Floats:
    """A first guess, so that large events are not counted as noise: each chromosome's level, or a long
    stretch's where that is most of a copy away."""
    levels = _chromosome_levels(ratio, bins)
    reach = round(parameters.ROUGH_REACH_MB / bins.width)
    local = bins.apart(lambda part: running_mean(part, reach), ratio - levels)
    shifted = np.abs(local) > max(
        parameters.ROUGH_SHIFT, parameters.ROUGH_SDS * spread(local[bins.autosomal])
    )
    return np.asarray(levels + np.where(shifted, local, 0))
