"""From a run's counts to each sample's result, under the laboratory's limits."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from embryogui.case import CHROMOSOMES, Build, Sex
from embryogui.depth import (
    SPIKE_RATIO,
    WHOLE_COPY,
    Bins,
    Counts,
    Fit,
    Piece,
    fit_run,
    is_targeted,
    usable_bins,
)
from embryogui.errors import InputError
from embryogui.genome import LENGTHS, MB, X, Y
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy import parameters
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.results import Event, Karyotype, Profile, Quality, Reading

_TARGETED = "the reads cover a few regions, not the genome"


def call_run(
    counts: Counts,
    build: Build,
    limits: Limits,
    *,
    amplicons: Sequence[tuple[str, int]] = (),
    panel: Counts | None = None,
    normals: bool = False,
    progress: Progress | None = None,
) -> list[Reading]:
    """A reading for each sample. ``normals`` says that the laboratory knows the run itself to be euploid."""
    size = len(counts.samples)
    if panel:
        if panel.build != build or not counts.same_bins(panel):
            raise InputError(
                "The panel of normals has other bins, or another genome build, than these samples. "
                "Choose a panel made from the same kind of file, or none."
            )
        counts = counts.joined(panel)
    totals = counts.reads.sum(axis=1)
    readings: dict[int, Reading] = {}
    for row in range(size):
        if is_targeted(counts.reads[row], counts):
            readings[row] = Reading.refused(_TARGETED, assessed=False, reads=int(totals[row]))
        elif totals[row] < limits.min_reads:
            readings[row] = _too_few(int(totals[row]), limits)
    rows = [row for row in range(len(totals)) if row not in readings]
    if len(readings) < size:
        bins = usable_bins(
            counts.replace(reads=counts.reads[rows]), build, np.ones(len(rows), bool), amplicons
        )
        if bins.autosomal.sum() == 0 or bins.autosomal.sum() * bins.width < parameters.FEWEST_MB:
            unfit = Reading.refused("less than half of the genome has reads")
            return [readings.get(row, unfit) for row in range(size)]
        references = np.array(rows) >= (size if panel else 0)
        fits = fit_run(bins, references, limits.max_noise, normals=normals or bool(panel), progress=progress)
        for row, fit, depth in zip(rows, fits, bins.depth, strict=True):
            if row >= size:
                break
            # An amplicon's reads say nothing of copy number.
            reads = int(
                min(
                    totals[row],
                    parameters.MASKED_READS_ALLOWANCE
                    * np.minimum(depth, SPIKE_RATIO * np.median(depth)).sum(),
                )
            )
            source = "the panel of normals" if panel else "the run"
            quality = Quality(
                reads=reads,
                reference=f"{source} ({fit.references})" if fit.references else "none",
                gc=counts.gc_source if bins.gc is not None else "",
            )
            readings[row] = (
                _too_few(reads, limits) if reads < limits.min_reads else judge(fit, bins, limits, quality)
            )
    return [readings[row] for row in range(size)]


def _too_few(reads: int, limits: Limits) -> Reading:
    return Reading.refused(
        f"too few reads ({reads:,}; at least {limits.min_reads:,} are needed)", reads=reads
    )


def judge(fit: Fit, bins: Bins, limits: Limits, quality: Quality, *, alleles_even: bool = False) -> Reading:
    """``alleles_even`` says that allele shares already show every chromosome that depth cannot."""
    noise = float(np.sqrt(fit.noise.variance[1] * bins.width))
    waviness = float(np.sqrt(fit.noise.of_mean(round(parameters.WAVINESS_MB / bins.width))))
    events, notes = [], []
    for piece in _joined(fit.pieces, bins, limits):
        if piece.significant and piece.level >= limits.mosaic_from / 100:
            event = event_of(piece, bins, limits)
            if not _is_small(piece, bins, limits):
                events.append(event)
            elif piece.level >= WHOLE_COPY:
                notes.append(
                    f"A possible {'gain' if event.gain else 'loss'} at {event.chrom}:{event.start / MB:.0f}–"
                    f"{event.end / MB:.0f} Mb is under the size limit, and was not called."
                )
    sex: Sex = "male" if fit.male else "female"
    if X not in bins.slices or Y not in bins.slices:
        sex = "unknown"
        if quality.reads is not None:
            notes.append("The data lacks X or Y, so the number of sex chromosomes was not assessed.")
    karyotype = Karyotype.of(events, sex)
    if {(e.chrom, e.gain) for e in events if e.whole_chromosome and e.mosaic_level} in (
        {("X", True), ("Y", False)},
        {("X", False), ("Y", True)},
    ):
        notes.append(
            "This ratio of the sex chromosomes is also seen in triploidy and in maternal contamination."
        )
    lacking = "" if bins.gc is not None or quality.reads is None else ". Add GC content or a panel of normals"
    unsure = [
        CHROMOSOMES[chrom - 1]
        for chrom, own in bins.slices.items()
        if chrom < Y
        and fit.noise.error(own.stop - own.start, chrom)
        > (parameters.MAX_CHROMOSOME_ERROR_WITHOUT_GC if bins.gc is None else parameters.MAX_CHROMOSOME_ERROR)
    ]
    unsure += [
        CHROMOSOMES[piece.chrom - 1]
        for piece in fit.pieces
        if piece.whole
        and piece.chrom < Y
        and not piece.significant
        and piece.level >= limits.mosaic_from / 100 + parameters.UNEXPLAINED_SHIFT
    ]
    holes = ", ".join(f"{h.chrom}:{h.start / MB:.0f}–{h.end / MB:.0f} Mb" for h in bins.holes[:4])
    lost = any(h.end - h.start > LENGTHS[bins.build][h.chrom] * parameters.LONGEST_HOLE for h in bins.holes)
    reason, roughest = (
        "",
        parameters.MAX_WAVINESS
        * max(1, limits.segment_mb / parameters.WAVINESS_MB) ** parameters.WAVINESS_POWER,
    )
    if alleles_even and waviness > roughest:
        roughest *= parameters.ARRAY_WAVINESS_ALLOWANCE
        notes.append("The log R ratio is uneven, so a gain of under about 30 Mb could be missed.")
    if noise > limits.max_noise:
        reason = f"too noisy ({noise:.2f}; the limit is {limits.max_noise:g})"
    elif waviness > roughest:
        reason = f"depth is too uneven along the chromosomes ({waviness:.2f}){lacking}"
    elif karyotype.status != "aneuploid":
        # What was found stands; that nothing more is there cannot be said.
        if unsure and not alleles_even:
            reason = f"bias could hide a change of chromosome {', '.join(list(dict.fromkeys(unsure))[:5])}{lacking}"
        elif fit.suspect:
            names = ", ".join(CHROMOSOMES[chrom - 1] for chrom in fit.suspect)
            reason = f"the whole run is shifted on chromosome {names}" + (
                lacking or ". Add a panel of normals"
            )
        elif holes and (lost or fit.references < parameters.REFERENCES_FOR_A_HOLE):
            reason = f"no data at {holes}: every copy is lost there, or the file is incomplete"
    if holes and not reason:
        notes.append(f"Not assessed, for lack of data: {holes}.")
    fitted = np.full(len(fit.ratio), np.nan)
    for piece in fit.pieces:
        fitted[piece.first : piece.stop] = piece.copies
    shown = np.isfinite(fit.ratio + fitted)
    return Reading(
        karyotype=Karyotype(status="no_result", reason=reason) if reason else karyotype,
        quality=quality.replace(noise=noise, waviness=waviness),
        notes=() if reason else tuple(notes),
        profile=Profile(
            chrom=bins.chrom[shown].astype(np.int8),
            middle=((bins.start + bins.end)[shown] / 2 / MB).astype(np.float32),
            copies=np.minimum(2 * fit.ratio[shown], 99).astype(np.float16),
            fitted=np.minimum(fitted[shown], 99).astype(np.float16),
        ),
    )


def _is_small(piece: Piece, bins: Bins, limits: Limits) -> bool:
    start, end = bins.span(piece.first, piece.stop)
    measured = (piece.stop - piece.first) * bins.width
    size = min((end - start + 1) / MB, parameters.MOST_SIZE_PER_MEASURED * measured)
    return not piece.whole and size < parameters.SIZE_TOLERANCE * limits.segment_mb


def _joined(pieces: list[Piece], bins: Bins, limits: Limits) -> list[Piece]:
    """A chromosome that is even but for pieces under the size limit is one piece."""
    done = []
    for chrom in dict.fromkeys(piece.chrom for piece in pieces):
        own = [piece for piece in pieces if piece.chrom == chrom]
        large = [piece for piece in own if not _is_small(piece, bins, limits)]
        levels = [piece.copies for piece in large]
        if (
            len(large) < len(own)
            and large
            and all(p.significant for p in large)
            and np.ptp(levels) < parameters.EVEN_LEVELS
        ):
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
