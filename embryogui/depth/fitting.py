"""Copy number from depth for a whole run: bias, reference and segments are fitted in turn."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from embryogui.depth import parameters
from embryogui.depth.bins import Bins, Flags
from embryogui.depth.noise import shift
from embryogui.depth.patterns import pattern_strengths, pattern_terms
from embryogui.depth.reference import Reference, anchored
from embryogui.depth.sample import Fit, Samples, fit_shared
from embryogui.depth.segments import Piece
from embryogui.genome.builds import X, Y
from embryogui.progress import Progress


def fit_run(
    bins: Bins,
    references: Flags,
    max_noise: float,
    *,
    normals: bool = False,
    progress: Progress | None = None,
) -> list[Fit]:
    """``references`` marks the samples that may serve as such; ``normals`` says that they are known euploid."""
    progress = progress or Progress()
    samples = Samples(bins)
    rows = range(len(bins.depth))
    fits = []
    for row in rows:
        progress.step(row / len(rows) / parameters.ROUNDS)
        fits.append(samples.fit(row))
    if len(rows) == 1 or not references.any():
        return _with_y([samples.fit(row, fits[row]) for row in rows], bins, references)
    fits = _with_patterns(samples, fits, _sound(fits, bins, references, max_noise, rough=True), progress)
    for number in range(1, parameters.ROUNDS):
        reference = _reference(samples, fits, references, max_noise, normals, rough=number == 1)
        for row in rows:
            progress.step((number + row / len(rows)) / parameters.ROUNDS)
            fits[row] = samples.fit(row, fits[row], *reference.without(row))
    if reference.size and not normals:
        run = fit_shared(reference.mean, bins)
        fits = [replace(fit, run=run) if fit.references else fit for fit in fits]
    return _with_y(fits, bins, references)


def _sound(fits: list[Fit], bins: Bins, references: Flags, max_noise: float, *, rough: bool) -> Flags:
    """The references that are not too noisy to serve."""
    variance = np.array([fit.roughness(bins) ** 2 for fit in fits])
    allowance = parameters.ROUGH_NOISE_ALLOWANCE if rough else 1
    sound = references & (variance <= (max_noise * allowance) ** 2)
    return np.asarray(sound & (variance <= parameters.NOISIEST_REFERENCE * np.median(variance[references])))


def _with_patterns(samples: Samples, fits: list[Fit], sound: Flags, progress: Progress) -> list[Fit]:
    """Gives ``samples`` the patterns that the sound references show, if any, and fits all of them again."""
    bins, rows = samples.bins, np.flatnonzero(sound).tolist()
    if len(rows) < parameters.SAMPLES_PER_PATTERN:
        return fits
    for number in range(parameters.PATTERN_ROUNDS):
        progress.step(1 / parameters.ROUNDS)
        smallest = parameters.SMALLEST_LEVEL if number else parameters.WHOLE_COPY
        states = np.array([fits[row].state(smallest) for row in rows])
        clean = np.array([samples.clean(*own, of_patterns=False) for own in zip(rows, states, strict=True)])
        strengths = pattern_strengths(clean, bins)
        if not strengths.size:
            break
        changed = states != np.array([fits[row].state(np.inf) for row in rows])
        terms = pattern_terms(clean, changed, strengths, bins)
        samples.patterns = [terms[rows.index(row) if sound[row] else -1] for row in range(len(fits))]
        fits = [samples.fit(row, fit if number else None) for row, fit in enumerate(fits)]
    return fits


def _reference(
    samples: Samples, fits: list[Fit], references: Flags, max_noise: float, normals: bool, *, rough: bool
) -> Reference:
    """At first, when it is ``rough``, only whole copies are taken out: a smaller shift may be bias."""
    bins = samples.bins
    smallest = parameters.WHOLE_COPY if rough else parameters.SMALLEST_LEVEL
    states = np.array([fit.state(smallest) for fit in fits])
    variance = np.array([fit.roughness(bins) ** 2 for fit in fits])
    sound = _sound(fits, bins, references, max_noise, rough=rough)
    clean = np.array([samples.clean(row, state) for row, state in enumerate(states)])
    if sound.any():
        own = [fits[row] for row in np.flatnonzero(sound)]
        clean[sound] = anchored(clean[sound], states[sound], own, bins, normals)
    weight = sound / np.maximum(variance, np.median(variance) / 2)
    return Reference(clean, weight[:, None] * (states > parameters.NO_COPY_RATIO), bins)


def _with_y(fits: list[Fit], bins: Bins, references: Flags) -> list[Fit]:
    """Y is mostly repeats, so it is called whole, from the bins that males cover well."""
    if (own := bins.slices.get(Y)) is None:
        return fits
    ratios, males = np.array([fit.ratio[own] for fit in fits]), np.array([fit.male for fit in fits])
    good = np.ones(ratios.shape[1], bool)
    if males.any():
        pooled = ratios[males].mean(axis=0)
        share = parameters.GOOD_Y_SHARE_WITH_REPEATS if bins.repeats else parameters.GOOD_Y_SHARE
        good = pooled >= share * np.quantile(pooled, parameters.GOOD_Y_QUANTILE)
    copies = 2 * np.where(males, ratios[:, good].mean(axis=1), np.median(ratios[:, good], axis=1))
    unsure = parameters.Y_MAPPING_SD_WITH_REPEATS if bins.repeats else parameters.Y_MAPPING_SD
    # A male whose X is shifted may be triploid, and says nothing of one Y's depth.
    plain = np.array([not any(p.chrom == X and p.significant for p in fit.pieces) for fit in fits])
    if (standard := males & plain & references).sum() >= parameters.FEWEST_FOR_A_MEDIAN:
        usual = np.median(copies[standard])
        if parameters.USUAL_Y[0] < usual < parameters.USUAL_Y[1]:
            copies = copies / usual
            unsure /= 2
    done = []
    for fit, level in zip(fits, copies.tolist(), strict=True):
        error = float(np.hypot(parameters.ONE_COPY_NOISE * fit.noise.error(int(good.sum())), unsure))
        if fit.male:
            z = float(abs(shift(level)) / error)
            significant = z >= parameters.Z_WHOLE
            probable = z >= parameters.Z_PROBABLE_WHOLE or abs(level - 1) >= parameters.PROBABLE_Y
        else:
            significant = probable = level >= parameters.TRACE_OF_Y
        piece = Piece(Y, own.start, own.stop, level, int(fit.male), error, True, significant, probable)
        ratio = fit.ratio.copy()
        ratio[own] = np.where(good, ratio[own], np.nan)
        done.append(replace(fit, ratio=ratio, pieces=[*fit.pieces, piece]))
    return done
