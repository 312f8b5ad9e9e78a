"""From a run's counts to each sample's result, under the laboratory's limits."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from embryogui.case import CHROMOSOMES, Build, Message, Sex
from embryogui.depth import (
    SPIKE_RATIO,
    WHOLE_COPY,
    Bins,
    Counts,
    Fit,
    Floats,
    GcSource,
    Piece,
    fit_run,
    is_targeted,
    usable_bins,
)
from embryogui.errors import InputError
from embryogui.genome import LENGTHS, MB, X, Y
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy import messages, parameters
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.results import NO_RESULT, Event, Karyotype, Measurement, Profile, Quality

_REGIONS_LISTED = 4


def call_run(
    counts: Counts,
    build: Build,
    limits: Limits,
    *,
    amplicons: Sequence[tuple[str, int]] = (),
    panel: Counts | None = None,
    normals: bool = False,
    progress: Progress | None = None,
) -> list[Measurement]:
    """A measurement for each sample. ``normals`` says that the laboratory knows the run itself to be euploid."""
    size = len(counts.samples)
    if panel:
        if panel.build != build or not counts.same_bins(panel):
            raise InputError(
                "The panel of normals has other bins, or another genome build, than these samples. "
                "Choose a panel made from the same kind of file, or none."
            )
        counts = counts.joined(panel)
    totals = counts.reads.sum(axis=1)
    measurements: dict[int, Measurement] = {}
    for row in range(size):
        if is_targeted(counts.reads[row], counts):
            measurements[row] = Measurement.refused(messages.TARGETED_READS(), int(totals[row]))
        elif totals[row] < limits.min_reads:
            measurements[row] = _too_few(int(totals[row]), limits)
    rows = [row for row in range(len(totals)) if row not in measurements]
    if len(measurements) < size:
        bins = usable_bins(
            counts.replace(reads=counts.reads[rows]), build, np.ones(len(rows), bool), amplicons
        )
        if bins.autosomal.sum() == 0 or bins.autosomal.sum() * bins.width < parameters.FEWEST_MB:
            unfit = Measurement.refused(messages.HALF_WITHOUT_READS())
            return [measurements.get(row, unfit) for row in range(size)]
        references = np.array(rows) >= (size if panel else 0)
        fits = fit_run(bins, references, limits.max_noise, normals=normals or bool(panel), progress=progress)
        for row, fit, depth in zip(rows, fits, bins.depth, strict=True):
            if row >= size:
                break
            reads = _usable_reads(totals[row], depth)
            if reads < limits.min_reads:
                measurements[row] = _too_few(reads, limits)
                continue
            quality = Quality(
                reads=reads,
                autosomal_reads=_usable_reads(
                    counts.reads[row, counts.chrom < X].sum(), depth[bins.autosomal]
                ),
                reference=("panel" if panel else "run") if fit.references else "none",
                references=fit.references,
                gc=GcSource.NONE if bins.gc is None else counts.gc_source,
            )
            measurements[row] = judge(fit, bins, limits, quality)
    return [measurements[row] for row in range(size)]


def _usable_reads(total: float, depth: Floats) -> int:
    """An amplicon's reads say nothing of copy number."""
    in_bins = np.minimum(depth, SPIKE_RATIO * np.median(depth)).sum()
    return int(min(total, parameters.MASKED_READS_ALLOWANCE * in_bins))


def _too_few(reads: int, limits: Limits) -> Measurement:
    return Measurement.refused(messages.TOO_FEW_READS(reads=reads, limit=limits.min_reads), reads)


def judge(
    fit: Fit, bins: Bins, limits: Limits, quality: Quality, *, alleles_even: bool = False
) -> Measurement:
    """``alleles_even`` says that allele shares already show every chromosome that depth cannot."""
    noise = float(np.sqrt(fit.noise.variance[1] * bins.width))
    waviness = float(np.sqrt(fit.noise.of_mean(round(parameters.WAVINESS_MB / bins.width))))
    quality = quality.replace(noise=noise, waviness=waviness)
    unsound = Measurement(karyotype=NO_RESULT, quality=quality, profile=_profile(fit, bins))
    sequenced = quality.reads is not None
    remedy = [messages.NEEDS_GC()] if sequenced and bins.gc is None else []
    smooth = parameters.MAX_WAVINESS
    smooth *= max(1, limits.segment_mb / parameters.WAVINESS_MB) ** parameters.WAVINESS_POWER
    if noise > limits.max_noise:
        return unsound.with_messages(messages.TOO_NOISY(noise=noise, limit=limits.max_noise))
    if waviness > smooth * (parameters.ARRAY_WAVINESS_ALLOWANCE if alleles_even else 1):
        return unsound.with_messages(messages.TOO_WAVY(waviness=waviness), *remedy)

    events, said = _events(fit, bins, limits)
    sex: Sex = "male" if fit.male else "female"
    if X not in bins.slices or Y not in bins.slices:
        sex = "unknown"
    karyotype = Karyotype.of(events, sex)
    # An aneuploidy stands whatever else may be hidden.
    stops = [] if karyotype.status == "aneuploid" else _blind_spots(fit, bins, limits, remedy, alleles_even)
    if stops:
        seen = [
            messages.SEEN_IN_FAILED_SAMPLE(**_seen(event), level=event.mosaic_level or 1) for event in events
        ]
        return unsound.with_messages(*stops, *seen, *said)

    shifted = {(event.chrom, event.gain) for event in events if event.whole_chromosome and event.mosaic_level}
    if shifted in ({("X", True), ("Y", False)}, {("X", False), ("Y", True)}):
        said.append(messages.SEX_CHROMOSOME_RATIO())
    if sequenced and sex == "unknown":
        said.append(messages.NO_SEX_CHROMOSOMES())
    if waviness > smooth:
        said.append(messages.COARSE_ARRAY())
    if bins.holes:
        said.append(messages.REGION_NOT_ASSESSED(regions=_holes(bins)))
    return unsound.replace(karyotype=karyotype, messages=said)


def _events(fit: Fit, bins: Bins, limits: Limits) -> tuple[list[Event], list[Message]]:
    """What is called, and a doubt for each thing that was seen and is not."""
    events, doubts = [], []
    limit = limits.mosaic_from / 100
    for piece in _joined(fit.pieces, bins, limits):
        if piece.significant and piece.level >= limit:
            event = event_of(piece, bins, limits)
            if _is_small(piece, bins, limits):
                doubts.append(messages.SMALL_SEGMENT(**_seen(event)))
            else:
                events.append(event)
        elif _is_near(piece, limit):
            seen = _seen(event_of(piece, bins, limits))
            doubts.append(messages.NEAR_LIMIT(**seen, level=round(min(piece.level, 1), 2)))
    return events, doubts


def _is_near(piece: Piece, limit: float) -> bool:
    """Whether a piece that is not called falls only just short, in its level or in its z."""
    if piece.level < limit - parameters.NEAR_LIMIT:
        return False
    # Y's error is mostly that of mapping, which no number of reads removes.
    nearly = piece.whole and piece.chrom < Y and piece.level >= parameters.Z_NEAR_LIMIT * piece.error
    return piece.significant or nearly


def _seen(event: Event) -> dict[str, str]:
    """A message's words for a change that was not called. To name Y would tell the sex."""
    if not event.whole_chromosome:
        region = f"{event.chrom}:{event.start / MB:.0f}–{event.end / MB:.0f} Mb"
    elif event.on_sex_chromosome:
        region = "a sex chromosome"
    else:
        region = f"chromosome {event.chrom}"
    return {"change": "gain" if event.gain else "loss", "region": region}


def _blind_spots(
    fit: Fit, bins: Bins, limits: Limits, remedy: list[Message], alleles_even: bool
) -> list[Message]:
    """The reasons why it cannot be said that nothing more is there."""
    stops = []
    largest_error = parameters.MAX_CHROMOSOME_ERROR
    if bins.gc is None:
        largest_error = parameters.MAX_CHROMOSOME_ERROR_WITHOUT_GC
    unsure = [
        chrom
        for chrom, own in bins.slices.items()
        if chrom < Y and fit.noise.error(own.stop - own.start, chrom) > largest_error
    ]
    unsure += [
        piece.chrom
        for piece in fit.pieces
        if piece.whole
        and piece.chrom < Y
        and not piece.significant
        and piece.level >= limits.mosaic_from / 100 + parameters.UNEXPLAINED_SHIFT
    ]
    if unsure and not alleles_even:
        stops += [messages.BIAS_COULD_HIDE(chromosomes=messages.chromosomes(unsure)), *remedy]
    elif fit.suspect:
        stops.append(messages.RUN_SHIFTED(chromosomes=messages.chromosomes(fit.suspect)))
    lengths = LENGTHS[bins.build]
    lost = any(hole.end - hole.start > lengths[hole.chrom] * parameters.LONGEST_HOLE for hole in bins.holes)
    if bins.holes and (lost or fit.references < parameters.REFERENCES_FOR_A_HOLE):
        stops.append(messages.NO_DATA_IN_REGION(regions=_holes(bins)))
    return stops


def _holes(bins: Bins) -> str:
    listed = [f"{hole.chrom}:{hole.start / MB:.0f}–{hole.end / MB:.0f} Mb" for hole in bins.holes]
    if len(listed) > _REGIONS_LISTED:
        return f"{', '.join(listed[:_REGIONS_LISTED])} and {len(listed) - _REGIONS_LISTED} more"
    return ", ".join(listed)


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


def _is_small(piece: Piece, bins: Bins, limits: Limits) -> bool:
    start, end = bins.span(piece.first, piece.stop)
    measured = (piece.stop - piece.first) * bins.width
    size = min((end - start + 1) / MB, parameters.MOST_SIZE_PER_MEASURED * measured)
    return not piece.whole and size < parameters.SIZE_TOLERANCE * limits.segment_mb


def _joined(pieces: list[Piece], bins: Bins, limits: Limits) -> list[Piece]:
    """A chromosome that is called, and even but for pieces under the size limit, is one piece."""
    done = []
    for chrom in dict.fromkeys(piece.chrom for piece in pieces):
        own = [piece for piece in pieces if piece.chrom == chrom]
        large = [piece for piece in own if not _is_small(piece, bins, limits)]
        levels = [piece.copies for piece in large]
        called = all(piece.significant and piece.level >= limits.mosaic_from / 100 for piece in large)
        if 0 < len(large) < len(own) and called and np.ptp(levels) < parameters.EVEN_LEVELS:
            copies = float(np.average(levels, weights=[piece.stop - piece.first for piece in large]))
            own = [large[0]._replace(first=own[0].first, stop=own[-1].stop, copies=copies, whole=True)]
        done += own
    return done


def event_of(piece: Piece, bins: Bins, limits: Limits) -> Event:
    # A short piece's level is too rough to call it mosaic while a whole copy fits it as well.
    full = piece.level >= limits.aneuploid_from / 100 or piece.level >= max(
        WHOLE_COPY, 1 - parameters.Z_WHOLE_COPY * piece.error
    )
    step = max(1, round(piece.level)) * (1 if piece.copies > piece.normal else -1)
    start, end = bins.span(piece.first, piece.stop)
    return Event(
        chrom=CHROMOSOMES[piece.chrom - 1],
        start=start,
        end=end,
        copy_number=piece.normal + step if full else round(piece.copies, 2),
        whole_chromosome=piece.whole,
        mosaic_level=None if full else round(piece.level, 2),
        normal=piece.normal,
        measured=round(piece.copies, 2),
    )
