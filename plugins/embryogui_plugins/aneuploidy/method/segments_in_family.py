"""What a family's samples say of each other's segments."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from embryogui.case import Build, Message, Named, Parent
from embryogui.genome import LENGTHS
from embryogui_plugins.aneuploidy import messages, parameters
from embryogui_plugins.aneuploidy.results import EmbryoResult, Event, Measurement


def compared(
    embryos: Sequence[EmbryoResult],
    parents: Mapping[Parent, Measurement],
    names: Mapping[str, str],
    build: Build,
) -> list[EmbryoResult]:
    """With who else has each segment, whether one stands alone, and advice where a chromosome's end recurs."""
    segments = {embryo.id: [s for each in _standing(embryo) for s in _segments(each)] for embryo in embryos}
    advice = _recurring_ends(segments, build)
    done = []
    for embryo in embryos:
        shared = []
        for segment in segments[embryo.id]:
            place = messages.place_of(segment)
            for parent, measured in parents.items():
                if any(_same(segment, each) and each.gain == segment.gain for each in _segments(measured)):
                    shared.append(messages.SEGMENT_IN_PARENT(**place, parent=parent))
            siblings = [
                other
                for other, theirs in segments.items()
                if other != embryo.id and any(_same(segment, each) for each in theirs)
            ]
            if siblings:
                first = Named(id=siblings[0], name=names[siblings[0]])
                kind = messages.SEGMENT_IN_SIBLINGS if siblings[1:] else messages.SEGMENT_IN_SIBLING
                shared.append(kind(**place, sibling=first, others=len(siblings) - 1))
        if embryo.karyotype.status != "no_result":
            lone = not shared and _rests_on_one_segment(embryo)
            embryo = embryo.replace(messages=(*embryo.messages, *shared, *advice), lone_segment=lone)
        done.append(embryo)
    return done


def _standing(embryo: EmbryoResult) -> list[Measurement]:
    """None of an embryo with no result, whose samples may not be this couple's."""
    if embryo.karyotype.status == "no_result":
        return []
    return [each for each in embryo.measurements if each.called and not each.set_aside]


def _segments(measured: Measurement) -> list[Event]:
    """Those of all cells, called or not. An inherited change is never mosaic."""
    events = (*measured.karyotype.events, *measured.uncalled)
    return [each for each in events if not each.whole_chromosome and each.mosaic_level is None]


def _same(one: Event, other: Event) -> bool:
    """In either direction: a translocation's products gain and lose the same segment."""
    common = min(one.end, other.end) - max(one.start, other.start)
    either = max(one.end, other.end) - min(one.start, other.start)
    return one.chrom == other.chrom and common >= parameters.SAME_SEGMENT * either


def _rests_on_one_segment(embryo: EmbryoResult) -> bool:
    """Whether one segment, with a copy left, is all that is wrong, and only one biopsy shows it."""
    karyotype, standing = embryo.karyotype, _standing(embryo)
    if karyotype.status != "aneuploid" or karyotype.sets != 2 or len(karyotype.events) != 1:
        return False
    (event,) = karyotype.events
    if (
        event.whole_chromosome
        or event.uniparental
        or event.mosaic_level is not None
        or event.copy_number == 0
    ):
        return False
    more = any(each.uncalled or each.partly_hidden or not each.karyotype.events for each in standing)
    return not more and len({each.biopsy for each in standing}) == 1


def _ends(segment: Event, build: Build) -> Iterator[str]:
    if segment.start <= parameters.TERMINAL_BASES:
        yield f"{segment.chrom}p"
    if segment.end >= LENGTHS[build][segment.chrom] - parameters.TERMINAL_BASES:
        yield f"{segment.chrom}q"


def _recurring_ends(segments: Mapping[str, Sequence[Event]], build: Build) -> list[Message]:
    embryos: dict[str, set[str]] = {}
    for embryo, own in segments.items():
        for end in (end for segment in own for end in _ends(segment, build)):
            embryos.setdefault(end, set()).add(embryo)
    ends = sorted(end for end, having_it in embryos.items() if len(having_it) > 1)
    return [messages.RECURRING_ENDS(ends=" and ".join(ends))] if ends else []
