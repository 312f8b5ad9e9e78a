"""A sample's pieces under the laboratory's limits: what is called, and a doubt for all else that was seen."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from embryogui.case import CHROMOSOMES, Message
from embryogui.depth import WHOLE_COPY, Bins, Piece
from embryogui.genome import MB
from embryogui_plugins.aneuploidy import messages, parameters
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.results import Event


class Seen(NamedTuple):
    """``uncalled`` are the segments among the ``doubts``."""

    events: list[Event]
    uncalled: list[Event]
    doubts: list[Message]


def seen_in(pieces: Sequence[Piece], bins: Bins, limits: Limits) -> Seen:
    seen = Seen([], [], [])
    limit = limits.mosaic_from / 100
    for _, own in groupby(pieces, key=lambda piece: piece.chrom):
        for piece in _as_one_chromosome(_neighbours_joined(list(own), bins, limits), bins, limits):
            if not piece.probable or piece.level < limit - parameters.NEAR_LIMIT:
                continue
            event = event_of(piece, bins, limits)
            small = _is_small(piece, bins, limits)
            if piece.significant and piece.level >= limit and (not small or event.copy_number == 0):
                seen.events.append(event)
            elif piece.whole or piece.level < limit:
                level = round(min(piece.level, 1), 2)
                seen.doubts.append(messages.NEAR_LIMIT(**messages.place_of(event), level=level))
            else:
                kind = messages.SMALL_SEGMENT if piece.significant else messages.POSSIBLE_SEGMENT
                seen.uncalled.append(event)
                seen.doubts.append(kind(**messages.place_of(event)))
    return seen


def _is_small(piece: Piece, bins: Bins, limits: Limits) -> bool:
    start, end = bins.span(piece.first, piece.stop)
    measured = (piece.stop - piece.first) * bins.width
    size = min((end - start + 1) / MB, parameters.MOST_SIZE_PER_MEASURED * measured)
    # A short piece with a low level may be a smaller one of a whole copy, blurred.
    tolerance = parameters.SIZE_TOLERANCE if piece.level >= WHOLE_COPY else 1
    return not piece.whole and size < tolerance * limits.segment_mb


def _mean_copies(pieces: Sequence[Piece]) -> float:
    return float(np.average([p.copies for p in pieces], weights=[p.stop - p.first for p in pieces]))


def _neighbours_joined(pieces: Sequence[Piece], bins: Bins, limits: Limits) -> list[Piece]:
    """Two whole-copy changes in one direction are one segment where either is too small to be called alone.

    A loss of both copies stays apart from a loss of one.
    """
    done = [pieces[0]]
    for piece in pieces[1:]:
        pair = done[-1], piece
        changed = all(each.probable and each.level >= WHOLE_COPY for each in pair)
        kinds = {(each.copies > each.normal, each.copies < 1 - WHOLE_COPY) for each in pair}
        if changed and len(kinds) == 1 and any(_is_small(each, bins, limits) for each in pair):
            whole = slice(pair[0].first, piece.stop) == bins.slices[piece.chrom]
            error = min(each.error for each in pair)
            done[-1] = pair[0]._replace(
                stop=piece.stop, copies=_mean_copies(pair), error=error, whole=whole, significant=True
            )
        else:
            done.append(piece)
    return done


def _as_one_chromosome(pieces: list[Piece], bins: Bins, limits: Limits) -> list[Piece]:
    """A chromosome that is called, and even but for pieces under the size limit and chance dips, is one piece.

    A small whole-copy change is kept beside a chromosome that is only mosaic.
    """
    small = [piece for piece in pieces if _is_small(piece, bins, limits)]
    small += [
        middle
        for before, middle, after in zip(pieces, pieces[1:], pieces[2:], strict=False)
        if middle not in small
        and abs(middle.copies - _mean_copies([before, after])) < parameters.Z_DIP * middle.error
    ]
    large = [piece for piece in pieces if piece not in small]
    called = all(piece.significant and piece.level >= limits.mosaic_from / 100 for piece in large)
    if not (small and large and called and np.ptp([p.copies for p in large]) < parameters.EVEN_LEVELS):
        return pieces
    whole = large[0]._replace(
        first=pieces[0].first, stop=pieces[-1].stop, copies=_mean_copies(large), whole=True
    )
    if _is_full(whole, limits):
        return [whole]
    return [whole, *(piece for piece in small if piece.level >= WHOLE_COPY)]


def _is_full(piece: Piece, limits: Limits) -> bool:
    """A short piece's level is too rough to call it mosaic while a whole copy fits it as well."""
    fits_a_copy = piece.level >= max(WHOLE_COPY, 1 - parameters.Z_WHOLE_COPY * piece.error)
    return fits_a_copy or piece.level >= limits.aneuploid_from / 100


def event_of(piece: Piece, bins: Bins, limits: Limits) -> Event:
    full = _is_full(piece, limits)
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
