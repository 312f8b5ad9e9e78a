"""Copy number from depth for a whole run: bias, reference and segments are fitted in turn."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from embryogui.depth import parameters
from embryogui.depth.bias import Reference, fitted_bias, gc_loadings, gc_terms, trend
from embryogui.depth.bins import Bins, Flags, Floats
from embryogui.depth.noise import Noise, measure_noise, shift, spread
from embryogui.depth.segments import Piece, segment, without_spikes
from embryogui.genome.builds import X, Y
from embryogui.progress import Progress


@dataclass(frozen=True)
class Fit:
    """``ratio`` is corrected depth, 1 at two copies. ``references`` counts the other samples behind it.

    ``suspect`` has the chromosomes on which the whole run is shifted, by bias or by an abnormality.
    """

    ratio: Floats
    pieces: list[Piece]
    noise: Noise
    male: bool
    references: int
    suspect: tuple[int, ...] = ()

    def state(self) -> Floats:
        """The ratio that its copy number alone would give."""
        state = np.ones(len(self.ratio))
        for piece in self.pieces:
            real = piece.significant and piece.level >= parameters.SMALLEST_LEVEL
            state[piece.first : piece.stop] = (piece.copies if real else piece.normal) / 2
        return state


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
    run = _Run(bins)
    rows = range(len(bins.depth))
    fits = []
    for row in rows:
        progress.step(row / len(rows) / parameters.ROUNDS)
        fits.append(run.fit(row, None, None))
    if len(rows) == 1:
        return run.with_y([run.fit(0, fits[0], None)], references)
    for number in range(1, parameters.ROUNDS):
        # At first only whole copies are taken out: with no reference, a smaller shift may be bias.
        states = np.array([_coarse(fit) if number == 1 else fit.state() for fit in fits])
        noise = np.array([fit.noise.variance[1] * bins.width for fit in fits])
        sound = references & (
            noise <= (max_noise * (parameters.ROUGH_NOISE_ALLOWANCE if number == 1 else 1)) ** 2
        )
        sound &= noise <= parameters.NOISIEST_REFERENCE * np.median(noise[references])
        clean = np.array([run.clean(row, states[row]) for row in rows])
        weight = (sound / np.maximum(noise, np.median(noise) / 2))[:, None] * (
            states > parameters.NO_COPY_RATIO
        )
        if sound.any():
            clean -= _false_shifts(run, clean, states, sound, fits, normals)
        reference = Reference(clean, weight, bins)
        for row in rows:
            progress.step((number + row / len(rows)) / parameters.ROUNDS)
            fits[row] = replace(
                run.fit(row, fits[row], reference), references=reference.size - int(sound[row])
            )
    if not normals and 2 <= reference.size < parameters.CERTAIN_RUN:
        suspect = run.shifted(np.exp(reference.mean))
        if bins.gc is None:
            # A sample that departs from the reference towards two copies may be the only normal one.
            level = reference.mean - reference.mean[bins.autosomal].mean()
            opposed = {
                p for fit in fits for p in fit.pieces if _undoes(p, float(level[p.first : p.stop].mean()))
            }
            suspect = tuple(sorted({*suspect, *(p.chrom for p in opposed), *_contested(fits, level, bins)}))
            fits = [
                replace(
                    fit, pieces=[p._replace(significant=False) if p in opposed else p for p in fit.pieces]
                )
                for fit in fits
            ]
        fits = [replace(fit, suspect=suspect) for fit in fits]
    return run.with_y(fits, references)


def _undoes(piece: Piece, reference: float) -> bool:
    """Whether a piece takes back much of the reference's log shift there."""
    change = np.log(max(piece.copies, parameters.OPPOSING_FLOOR) / piece.normal)
    return bool(
        piece.significant
        and piece.level >= parameters.OPPOSING_LEVEL
        and -reference / change > parameters.OPPOSING_SHARE
    )


def _contested(fits: list[Fit], reference: Floats, bins: Bins) -> list[int]:
    """The autosomes with 10 Mb where the reference is shifted, and a sample that is not called there is not."""
    size = max(1, round(parameters.CONTESTED_MB / bins.width))
    kernel = np.ones(size) / size
    shared, found = np.convolve(reference, kernel, "same"), np.zeros(len(reference), bool)
    for fit in fits:
        uncalled = fit.ratio / np.maximum(fit.state(), parameters.LOWEST_RATIO)
        own = np.log(np.maximum(np.convolve(uncalled, kernel, "same"), parameters.LOWEST_RATIO))
        bound = max(
            parameters.CONTESTED_SAMPLE_SHIFT, parameters.Z_CONTESTED * fit.noise.of_mean(size) ** 0.5
        )
        found |= (np.abs(shared) > parameters.CONTESTED_REFERENCE_SHIFT) & (-own * np.sign(shared) > bound)
    found[: size // 2] = False  # The window runs off the genome there.
    return [int(chrom) for chrom in np.unique(bins.chrom[found & bins.autosomal])]


def _coarse(fit: Fit) -> Floats:
    return replace(
        fit,
        pieces=[
            p._replace(significant=p.significant and p.level > parameters.WHOLE_COPY) for p in fit.pieces
        ],
    ).state()


class _Run:
    def __init__(self, bins: Bins) -> None:
        self.bins, self._gc = bins, gc_terms(bins)
        scale = np.maximum(np.median(bins.depth[:, bins.autosomal], axis=1, keepdims=True), 1e-9)
        self._depth = bins.depth / scale
        self._log = np.log(np.maximum(self._depth, parameters.LOWEST_RATIO))

    def _bias(self, row: int, state: Floats, terms: list[Floats]) -> Floats:
        groups = np.cumsum((np.diff(state, prepend=1) != 0) | (np.diff(self.bins.chrom, prepend=0) != 0))
        return fitted_bias(
            self._log[row],
            [*self._gc, *terms],
            groups,
            self.bins.autosomal & (state > parameters.NO_COPY_RATIO),
        )

    def clean(self, row: int, state: Floats) -> Floats:
        clean = (
            self._log[row] - self._bias(row, state, []) - np.log(np.maximum(state, parameters.LOWEST_RATIO))
        )
        return np.asarray(clean - np.median(clean[self.bins.autosomal]))

    def noise(self, residual: Floats, references: int) -> Noise:
        """With the shifts of whole chromosomes that too few references, or no GC content, leave possible."""
        offset = np.full(25, (parameters.MAPPING_SD * self.bins.repeats) ** 2 / (1 + references) ** 2)
        noise = measure_noise(residual, self.bins, offset)
        if self.bins.gc is None:
            slope = noise.waves / parameters.GC_SPREAD / (1 + references) ** parameters.GC_ERROR_POWER
            noise = replace(
                noise, offset=noise.offset + (slope * np.array(parameters.GC_DISTANCE_PERCENT) / 100) ** 2
            )
        return noise

    def shifted(self, reference: Floats) -> tuple[int, ...]:
        """The chromosomes on which a reference is further from two copies than bias usually takes it."""
        ratio = without_spikes(reference / reference[self.bins.autosomal].mean(), self.bins)
        noise, found = self.noise(ratio - 1, 0), []
        for chrom, own in self.bins.slices.items():
            level, error = ratio[own].mean(), noise.error(own.stop - own.start, chrom)
            large = (
                self.bins.gc is None
                and not parameters.PLAUSIBLE_RATIOS[0] < level < parameters.PLAUSIBLE_RATIOS[1]
            )
            sure = (
                abs(level - 1) >= parameters.SUSPECT_SHIFT
                and abs(shift(level)) >= parameters.Z_SUSPECT * error
            )
            if chrom < Y and (large or sure):
                found.append(chrom)
        return tuple(found)

    def fit(self, row: int, before: Fit | None, reference: Reference | None) -> Fit:
        bins = self.bins
        state = before.state() if before else np.ones(len(bins.chrom))
        terms = reference.terms(row) if reference else []
        bias = np.clip(self._bias(row, state, terms), -parameters.LARGEST_BIAS, parameters.LARGEST_BIAS)
        ratio = without_spikes(self._depth[row] / np.exp(bias), bins)
        levels = np.ones(len(ratio))
        for own in bins.slices.values():
            levels[own] = max(ratio[own].mean(), 1e-3)
        # Most of the genome is taken to have two copies.
        middle = np.median(levels[bins.autosomal])
        even = bins.autosomal & (np.abs(levels / middle - 1) < parameters.EVEN_CHROMOSOME) & (state == 1)
        scale = max(float(ratio[even].mean() if even.any() else middle), 1e-3)
        ratio, levels = ratio / scale, levels / scale
        if before is None:
            state = _rough_state(ratio, levels, bins)
        others = reference.size - 1 if reference and terms else 0
        noise = self.noise(
            (ratio - state) / np.maximum(state, parameters.LOWEST_NOISE_RATIO) ** parameters.NOISE_POWER,
            others,
        )
        if bins.gc is None and terms:
            noise = replace(noise, reference_bias=terms[0])
        x = 2 * float(np.median(ratio[bins.slices[X]])) if X in bins.slices else 2.0
        male = x < parameters.ONE_X_UNDER
        if Y in bins.slices:
            y = 2 * float(np.quantile(ratio[bins.slices[Y]], parameters.Y_QUANTILE))
            male = y >= parameters.MALE_Y or (y >= parameters.TRACE_OF_Y and x < parameters.ONE_X_UNDER)
        pieces = [
            piece
            for chrom in bins.slices
            if chrom != Y
            for piece in segment(ratio, bins, chrom, 1 if chrom == X and male else 2, noise)
        ]
        return Fit(ratio, pieces, noise, male, 0)

    def with_y(self, fits: list[Fit], references: Flags) -> list[Fit]:
        """Y is mostly repeats, so it is called whole, from the bins that males cover well."""
        if (own := self.bins.slices.get(Y)) is None:
            return fits
        ratios, males = np.array([fit.ratio[own] for fit in fits]), np.array([fit.male for fit in fits])
        good = np.ones(ratios.shape[1], bool)
        if males.any():
            pooled = ratios[males].mean(axis=0)
            share = parameters.GOOD_Y_SHARE_WITH_REPEATS if self.bins.repeats else parameters.GOOD_Y_SHARE
            good = pooled >= share * np.quantile(pooled, parameters.GOOD_Y_QUANTILE)
        copies = 2 * np.where(males, ratios[:, good].mean(axis=1), np.median(ratios[:, good], axis=1))
        unsure = parameters.Y_MAPPING_SD_WITH_REPEATS if self.bins.repeats else parameters.Y_MAPPING_SD
        if (males & references).sum() >= parameters.FEWEST_FOR_A_MEDIAN:
            usual = np.median(copies[males & references])
            if parameters.USUAL_Y[0] < usual < parameters.USUAL_Y[1]:
                copies = copies / usual
                unsure /= 2
        done = []
        for fit, level in zip(fits, copies.tolist(), strict=True):
            error = float(np.hypot(parameters.ONE_COPY_NOISE * fit.noise.error(int(good.sum()), Y), unsure))
            significant = (
                abs(shift(level)) / error >= parameters.Z_WHOLE
                if fit.male
                else level >= parameters.TRACE_OF_Y
            )
            piece = Piece(Y, own.start, own.stop, level, int(fit.male), error, True, bool(significant))
            ratio = fit.ratio.copy()
            ratio[own] = np.where(good, ratio[own], np.nan)
            done.append(replace(fit, ratio=ratio, pieces=[*fit.pieces, piece]))
        return done


def _rough_state(ratio: Floats, levels: Floats, bins: Bins) -> Floats:
    """A first guess, so that large events are not counted as noise: each chromosome's level, or a long
    stretch's where that is most of a copy away."""
    size = 2 * round(parameters.ROUGH_REACH_MB / bins.width) + 1
    kernel = np.ones(size) / size
    local = bins.apart(
        lambda part: np.convolve(np.pad(part, size // 2, mode="edge"), kernel, "valid"), ratio - levels
    )
    shifted = np.abs(local) > max(
        parameters.ROUGH_SHIFT, parameters.ROUGH_SDS * spread(local[bins.autosomal])
    )
    return np.asarray(levels + np.where(shifted, local, 0))


def _false_shifts(
    run: _Run, clean: Floats, states: Floats, sound: Flags, fits: list[Fit], normals: bool
) -> Floats:
    """What to take out of ``clean`` so that the reference is that of normal samples.

    An abnormality that most samples share would pass for bias, and make the normal ones look abnormal. So
    wherever a sample or the run's median departs from two copies, the samples whose uncorrected depth is
    nearest to normal set the reference's level, and each other sample is brought to that level.
    """
    bins, rows = run.bins, np.flatnonzero(sound)
    middle = np.exp(np.median(clean[rows], axis=0))
    middle = without_spikes(middle / middle[bins.autosomal].mean(), bins)
    noise = run.noise(middle - 1, 0)
    shared = [p for chrom in bins.slices if chrom != Y for p in segment(middle, bins, chrom, 2, noise)]
    own = [piece for row in rows for piece in fits[row].pieces]
    regions = {
        (p.first, p.stop): p.chrom
        for p in shared + own
        if p.significant and p.level >= parameters.SMALLEST_LEVEL
    }
    by_trend = bins.gc is None and len(rows) >= parameters.LARGE_RUN
    loadings = gc_loadings(clean[rows] - clean[rows].mean(axis=0), bins) if by_trend else np.zeros(0)
    shifts, taken = np.zeros_like(clean), np.zeros(len(middle), bool)
    for (first, stop), chrom in sorted(regions.items(), key=lambda item: item[0][0] - item[0][1]):
        if taken[first:stop].mean() > 0.5:
            continue
        where = slice(first, stop)
        normal = np.array([0.5 if chrom == X and fits[row].male else 1.0 for row in rows])
        now = clean[rows, where] - shifts[rows, where]
        raw = now + np.log(np.maximum(states[rows, where], parameters.LOWEST_RATIO) / normal[:, None])
        levels = np.log(np.exp(raw).mean(axis=1) / np.exp(clean[rows][:, bins.autosomal]).mean(axis=1))
        # With no GC content, this is the only record of how GC-rich the region is, so it is kept.
        slope = trend(levels, loadings) if by_trend else np.zeros(len(rows))
        levels -= slope
        bias = noise.error(stop - first, chrom)
        whole = where == bins.slices[chrom]
        # With no GC content, a stretch that is extreme in it shifts each sample by an amount of its own.
        graded = bins.gc is None and not whole and not _in_whole_copies(levels)
        base = _normal_level(levels, bias, normals or graded, whole)
        if base is None:
            base = 0.0
        elif not by_trend and (
            abs(np.median(levels) - base) < parameters.ANCHOR_TOLERANCE
            and (states[rows, where] != normal[:, None]).any(axis=1).mean() < 0.5
        ):
            continue
        taken[where] = True
        shifts[rows, where] += (now.mean(axis=1) - base - slope)[:, None]
    return shifts


def _in_whole_copies(levels: Floats) -> bool:
    """Whether these log depths are those of whole numbers of copies, or differ as such."""
    outright = np.abs(levels[:, None] - np.log([0.5, 1, 1.5])).min(axis=1)
    apart = np.abs(np.abs(levels - np.median(levels))[:, None] - np.log([1, 1.5, 2])).min(axis=1)
    return bool(
        outright.mean() < parameters.WHOLE_COPIES_OUTRIGHT or apart.mean() < parameters.WHOLE_COPIES_APART
    )


def _normal_level(levels: Floats, bias: float, normals: bool, whole: bool) -> float | None:
    """The log depth of the normal samples in a region whose bias has this SD; None if none is normal."""
    if normals:
        return float(np.median(levels))
    alike = np.abs(levels[:, None] - levels) < np.clip(parameters.ALIKE_SDS * bias, *parameters.ALIKE_RANGE)
    centres = alike @ levels / alike.sum(axis=1)
    best = int(
        (parameters.MAJORITY_WEIGHT * np.log(alike.sum(axis=1)) - 0.5 * (centres / bias) ** 2).argmax()
    )
    change = 2 * abs(np.expm1(centres[best]))
    z = abs(shift(np.exp(centres[best]))) / bias
    if len(levels) < parameters.LARGE_RUN:
        limits = [
            parameters.SHARED_COPY_IN_SMALL_RUN,
            parameters.SHARED_MOSAIC_CHROMOSOME if whole else parameters.SHARED_MOSAIC_SEGMENT,
        ]
    else:
        limits = [parameters.SHARED_COPY_IN_LARGE_RUN]
    shared = any(change >= least_change and z >= least_z for least_change, least_z in limits)
    return None if shared else float(centres[best])
