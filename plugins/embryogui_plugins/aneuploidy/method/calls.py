"""From a run's counts to each sample's result, under the laboratory's limits."""

from __future__ import annotations

from collections.abc import Container, Sequence

import numpy as np

from embryogui.case import Build, Sex, having
from embryogui.depth import Bins, CopyNumber, Correction, Counts, Fit, Piece, Unfit, correct_run, piece_of
from embryogui.genome import MB, X, Y
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy import messages, parameters
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method import blind_spots
from embryogui_plugins.aneuploidy.method.events import seen_in
from embryogui_plugins.aneuploidy.results import NO_RESULT, Karyotype, Measurement, Profile, Quality


def call_run(
    counts: Counts,
    build: Build,
    limits: Limits,
    *,
    amplicons: Sequence[tuple[str, int]] = (),
    panel: Counts | None = None,
    normals: bool = False,
    no_reference: Container[int] = (),
    progress: Progress | None = None,
) -> list[Measurement]:
    """A measurement for each sample. ``normals`` says that the laboratory knows the run itself to be euploid.

    The rows in ``no_reference`` are held against the others, but no other is held against them.
    """
    correction = Correction(limits.min_reads, limits.max_noise, amplicons, panel, normals)
    corrected = correct_run(counts, build, correction, progress, no_reference)
    references = [each for row, each in enumerate(corrected) if row not in no_reference]
    recurring = _recurring([each.fit for each in references if isinstance(each, CopyNumber)], limits)
    measurements = []
    for each in corrected:
        if isinstance(each, Unfit):
            measurements.append(_refused(each, limits))
            continue
        quality = Quality(
            reads=each.reads,
            autosomal_reads=each.autosomal_reads,
            reference=("panel" if panel else "run") if each.fit.references else "none",
            references=each.fit.references,
        )
        measurements.append(judge(each.fit, each.bins, limits, quality, recurring=recurring))
    return measurements


def _refused(unfit: Unfit, limits: Limits) -> Measurement:
    reasons = {
        "targeted": messages.TARGETED_READS(),
        "too_few_reads": messages.TOO_FEW_READS(reads=unfit.reads, limit=limits.min_reads),
        "half_without_reads": messages.HALF_WITHOUT_READS(),
    }
    return Measurement.refused(reasons[unfit.reason], unfit.reads)


def _common_share(one: Piece, other: Piece) -> float:
    """Of the bins that either covers."""
    common = min(one.stop, other.stop) - max(one.first, other.first)
    return max(common, 0) / (max(one.stop, other.stop) - min(one.first, other.first))


def _recurring(fits: Sequence[Fit], limits: Limits) -> list[Piece]:
    """The autosomes' segments that several samples show, each once."""
    segments = [
        piece
        for fit in fits
        for piece in fit.pieces
        if piece.chrom < X and piece.probable and not piece.whole and piece.level >= limits.mosaic_from / 100
    ]
    found: list[Piece] = []
    while segments:
        alike = [piece for piece in segments if _common_share(piece, segments[0]) >= parameters.SAME_SEGMENT]
        segments = [piece for piece in segments if piece not in alike]
        if len(alike) > 1:
            found.append(sorted(alike, key=lambda piece: piece.stop - piece.first)[len(alike) // 2])
    return found


def _faint(fit: Fit, bins: Bins, recurring: Sequence[Piece]) -> list[Piece]:
    """The recurring segments that this sample shows too, though too faintly to be found in it alone."""
    found = []
    for known in recurring:
        if any(piece.probable and _common_share(piece, known) > 0 for piece in fit.pieces):
            continue
        own = piece_of(fit.ratio, bins, known.first, known.stop, 2, fit.noise)
        sure = own.level >= parameters.Z_RECURRING * 2 * fit.noise.error(known.stop - known.first)
        if sure and own.level >= min(known.level, 1) / 2:
            found.append(own._replace(probable=True))
    return found


def judge(
    fit: Fit,
    bins: Bins,
    limits: Limits,
    quality: Quality,
    *,
    recurring: Sequence[Piece] = (),
    alleles_even: bool = False,
) -> Measurement:
    """``alleles_even`` says that allele shares already show every chromosome that depth cannot."""
    noise, waviness = fit.roughness(bins), fit.waviness(bins)
    quality = quality.replace(noise=noise, waviness=waviness, gc=bins.gc_source)
    unsound = Measurement(karyotype=NO_RESULT, quality=quality, profile=_profile(fit, bins))
    if noise > limits.max_noise:
        return unsound.with_messages(messages.TOO_NOISY(noise=noise, limit=limits.max_noise))
    if waviness > limits.max_waviness * (parameters.ARRAY_WAVINESS_ALLOWANCE if alleles_even else 1):
        return unsound.with_messages(messages.TOO_WAVY(waviness=waviness))

    events, uncalled, said = seen_in(fit.pieces, bins, limits)
    for piece in _faint(fit, bins, recurring):
        faint = seen_in([piece], bins, limits)
        uncalled += faint.uncalled
        said += faint.doubts
    sex: Sex = "male" if fit.male else "female"
    if X not in bins.slices or Y not in bins.slices:
        sex = "unknown"
        if quality.reads is not None:
            said.append(messages.NO_SEX_CHROMOSOMES())
    if waviness > limits.max_waviness:
        said.append(messages.COARSE_ARRAY())
    if not alleles_even:
        said += blind_spots.hidden_by_bias(fit, bins, limits)
    said += blind_spots.hidden_by_the_run(fit, bins, limits) + blind_spots.in_holes(fit, bins)
    stops = having("stop", said)
    said = [message for message in said if message not in stops]

    karyotype = Karyotype.of(events, sex)
    if blind_spots.has_intermediate_sex(fit):
        if all(event.on_sex_chromosome or event.mosaic_level for event in events):
            # The events are kept, so that the plot shows X and Y.
            withheld = unsound.replace(karyotype=karyotype.replace(status="no_result", sex="unknown"))
            causes = messages.TRIPLOID_OR_MATERNAL_CELLS(), messages.X_AND_Y_BETWEEN()
            return withheld.with_messages(*causes, *stops, *said)
        said.append(messages.SEX_CHROMOSOME_RATIO())
    # An aneuploidy stands whatever else may be hidden.
    if stops and karyotype.status != "aneuploid":
        seen = [
            messages.SEEN_IN_FAILED_SAMPLE(**messages.place_of(event), level=event.mosaic_level or 1)
            for event in events
        ]
        return unsound.with_messages(*stops, *seen, *said)
    return unsound.replace(karyotype=karyotype, uncalled=uncalled, messages=said, partly_hidden=bool(stops))


def _profile(fit: Fit, bins: Bins) -> Profile:
    fitted = np.full(len(fit.ratio), np.nan)
    for piece in fit.pieces:
        fitted[piece.first : piece.stop] = piece.copies
    shown = np.isfinite(fit.ratio + fitted)
    return Profile(
        chrom=bins.chrom[shown].astype(np.int8),
        middle=((bins.start + bins.end)[shown] / 2 / MB).astype(np.float32),
        copies=np.minimum(2 * fit.ratio[shown], 99).astype(np.float16),
        fitted=np.minimum(fitted[shown], 99).astype(np.float16),
    )
