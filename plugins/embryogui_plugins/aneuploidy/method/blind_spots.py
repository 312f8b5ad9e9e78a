"""The reasons why it cannot be said that a sample has nothing more than was called."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from embryogui.case import Message
from embryogui.depth import Bins, Fit
from embryogui.genome import LENGTHS, MB, Region, X, Y
from embryogui_plugins.aneuploidy import messages, parameters
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.events import event_of

_REGIONS_LISTED = 4


def hidden_by_bias(fit: Fit, bins: Bins, limits: Limits) -> list[Message]:
    unsure = [
        chrom
        for chrom, own in bins.slices.items()
        if chrom < Y and fit.noise.error(own.stop - own.start) > parameters.MAX_CHROMOSOME_ERROR
    ]
    unsure += [
        piece.chrom
        for piece in fit.pieces
        if piece.whole
        and piece.chrom < Y
        and not piece.significant
        and piece.level >= limits.mosaic_from / 100 + parameters.UNEXPLAINED_SHIFT
    ]
    unsure += _shifted_by_gc(fit, bins, limits)
    return [messages.BIAS_COULD_HIDE(chromosomes=messages.chromosomes(unsure))] if unsure else []


def _shifted_by_gc(fit: Fit, bins: Bins, limits: Limits) -> list[int]:
    """Where the autosomes' corrected depth still follows their GC content, those that it would make look mosaic."""
    if not any(piece.probable and piece.chrom < X for piece in fit.pieces):
        return []
    autosomes = {chrom: own for chrom, own in bins.slices.items() if chrom < X}
    gc, copies = np.array([(bins.gc[own].mean(), 2 * fit.ratio[own].mean()) for own in autosomes.values()]).T
    first, second = np.nonzero(gc[:, None] > gc)
    slopes = (copies[first] - copies[second]) / (gc[first] - gc[second])
    # Kendall's tau, and Theil and Sen's slope: a few real changes move neither.
    if not len(slopes) or abs(np.sign(slopes).mean()) < parameters.FOLLOWS_GC:
        return []
    shifts = np.abs(np.median(slopes) * (gc - np.median(gc)))
    limit = parameters.GC_SHIFT_SHARE * limits.mosaic_from / 100
    return [chrom for chrom, shift in zip(autosomes, shifts, strict=True) if shift >= limit]


def hidden_by_the_run(fit: Fit, bins: Bins, limits: Limits) -> list[Message]:
    """What the run shares was taken out as bias, so it is checked as a sample is.

    Where the run could be one couple's embryos, a large shift is a stop. Anything else is a doubt.
    """
    if fit.run is None:
        return []
    one_family = fit.references < parameters.LARGEST_FAMILY
    if fit.run.waviness(bins) > limits.max_waviness:
        return [messages.RUN_UNEVEN() if one_family else messages.LARGE_RUN_UNEVEN()]
    shifted = [
        piece for piece in fit.run.pieces if piece.probable and piece.level >= limits.mosaic_from / 100
    ]
    large = [piece.chrom for piece in shifted if piece.whole and piece.level >= parameters.SHIFTED_RUN]
    if large and one_family:
        return [messages.RUN_SHIFTED(chromosomes=messages.chromosomes(large))]
    return [messages.SHARED_SHIFT(**messages.place_of(event_of(piece, bins, limits))) for piece in shifted]


def in_holes(fit: Fit, bins: Bins) -> list[Message]:
    """A stretch that is short, or that enough other samples lack too, may be the file's fault, and is only a doubt."""
    lengths = LENGTHS[bins.build]
    lost = any(hole.end - hole.start > lengths[hole.chrom] * parameters.LONGEST_HOLE for hole in bins.holes)
    if bins.holes and (lost or fit.references < parameters.REFERENCES_FOR_A_HOLE):
        return [messages.NO_DATA_IN_REGION(regions=_listed(bins.holes))]
    regions = (*bins.holes, *bins.empty)
    return [messages.REGION_NOT_ASSESSED(regions=_listed(regions))] if regions else []


def _listed(regions: Sequence[Region]) -> str:
    listed = [f"{each.chrom}:{each.start / MB:.0f}–{each.end / MB:.0f} Mb" for each in regions]
    if len(listed) > _REGIONS_LISTED:
        return f"{', '.join(listed[:_REGIONS_LISTED])} and {len(listed) - _REGIONS_LISTED} more"
    return ", ".join(listed)


def has_intermediate_sex(fit: Fit) -> bool:
    """Whether X and Y make two copies together, but neither a whole number.

    So do 69,XXY and 69,XYY on the scale of two sets, and a male with his mother's cells.
    """
    on_x = [piece for piece in fit.pieces if piece.chrom == X]
    y = next((piece for piece in fit.pieces if piece.chrom == Y), None)
    if not on_x or y is None or not (fit.male or y.significant):
        return False
    # The middle of its bins, which a segment does not move.
    x = float(np.median(np.repeat([p.copies for p in on_x], [p.stop - p.first for p in on_x])))
    sure = y.significant or any(piece.significant for piece in on_x)
    between = abs(x - round(x)) >= parameters.INTERMEDIATE_X and x < 2
    return sure and between and abs(x + y.copies - 2) < parameters.Z_TWO_SEX_CHROMOSOMES * y.error
