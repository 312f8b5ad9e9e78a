"""Reading a family's STRs, and accounting for those that play no part."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from embryogui.case import Build, DataFile, Message, Named, StrMarker, Tube
from embryogui.errors import InputError
from embryogui.formats.strs.alleles import Repeat, repeat_of
from embryogui.formats.strs.markers import marker_key
from embryogui.formats.strs.parameters import NEW_ALLELE
from embryogui.formats.strs.reading import StrTable, Trace, open_strs
from embryogui.genome import Region
from embryogui.haplotyping import messages, parameters
from embryogui.haplotyping.str_checks import shifted

_AMELOGENIN = re.compile(r"amel(ogenin|xy?)?|amxy")
_MOST_NAMED = 30


@dataclass(frozen=True)
class FamilyStrs:
    """The ``repeats`` have a row for each tube. ``notes`` are about the whole family: an analysis must pass them on.

    ``files`` are the names of those that were read, and ``unused`` goes by the sample's id. ``with_y`` are the ids of
    the tubes in which amelogenin shows a Y.
    """

    repeats: tuple[Repeat, ...] = ()
    files: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()
    unused: dict[str, Message] = field(default_factory=dict)
    parents_exchanged: bool = False
    with_y: frozenset[str] = frozenset()

    def within(self, region: Region, but: Collection[int] = ()) -> tuple[Repeat, ...]:
        """Less those at the positions ``but``."""
        return tuple(
            each
            for each in self.repeats
            if _lies_in(each.marker, [region]) and each.marker.position not in but
        )

    def none_near(self, what: str, build: Build) -> InputError:
        reasons = " ".join(note.text() for note in self.notes if note.consequence == "remark")
        return InputError(
            f"No STR of {', '.join(self.files)} can be used near {what} on {build}. {reasons} "
            "Check the markers' names and positions in the table of STR markers.",
            "Give that table with --markers.",
        )


def read_strs(
    files: Sequence[DataFile], tubes: Sequence[Tube], near: Sequence[Region], build: Build
) -> FamilyStrs:
    """Those of the files' placed markers that lie in the regions ``near``."""
    given = {sample.file for tube in tubes for sample in tube.samples}
    files = [file for file in files if file.kind == "str" and file.id in given]
    unread = [Region(*span) for file in files for span in file.unread]
    placed = {marker_key(each.name): each for file in files for each in file.markers if each.build == build}
    wanted = {
        name: each for name, each in placed.items() if _lies_in(each, near) and not _lies_in(each, unread)
    }
    traces: dict[str, list[list[Trace]]] = {name: [[] for _ in tubes] for name in wanted}
    notes: list[Message] = []
    unused: dict[str, Message] = {}
    with_y: set[Tube] = set()
    for file in files:
        if not (table := open_strs(Path(file.path))):
            raise InputError(f"{file.name} no longer holds STR alleles. Add it again.")
        own = {
            sample.name: (row, sample)
            for row, tube in enumerate(tubes)
            for sample in tube.samples
            if sample.file == file.id
        }
        found = list(table.traces(own, wanted))
        for trace in found:
            traces[marker_key(trace.marker)][own[trace.sample][0]].append(trace)
        with_peaks = {trace.sample for trace in found if trace.peaks and not trace.cut}
        unused |= {
            sample.id: messages.UNUSED_EMPTY() for name, (_, sample) in own.items() if name not in with_peaks
        }
        notes += _doubts(file, table, found, own)
        with_y |= {tubes[own[name][0]] for name in _showing_y(file, table, own)}
    amplified = [tube.amplified for tube in tubes]
    typed = [
        name for name in wanted if any(each.peaks and not each.cut for own in traces[name] for each in own)
    ]
    repeats = sorted((repeat_of(wanted[name], traces[name], amplified) for name in typed), key=_place)
    names = {marker_key(name): name for file in files for name in file.str_names}
    if unplaced := [
        name for each, name in names.items() if each not in placed and not _AMELOGENIN.fullmatch(each)
    ]:
        notes.append(messages.STRS_UNPLACED(build=build, markers=_listed(unplaced)))
    if far := [marker.name for marker in placed.values() if not _lies_in(marker, near)]:
        notes.append(messages.STRS_ELSEWHERE(mb=parameters.STR_REACH / 1e6, markers=_listed(far)))
    if empty := [marker.name for name, marker in wanted.items() if name not in typed]:
        notes.append(messages.STRS_EMPTY(markers=_listed(empty)))
    notes += shifted(repeats, tubes)
    males = {tube.role for tube in with_y}
    return FamilyStrs(
        tuple(repeats),
        tuple(file.name for file in files),
        tuple(notes),
        unused,
        parents_exchanged="mother" in males and "father" not in males,
        with_y=frozenset(tube.id for tube in with_y),
    )


def on_free_sites(repeats: Sequence[Repeat], taken: Sequence[int]) -> list[Repeat]:
    """Each a base or so further on where a variant, or another, has its position. All are on one chromosome."""
    used = set(taken)
    moved = []
    for repeat in repeats:
        position = repeat.marker.position
        while position in used:
            position += 1
        used.add(position)
        moved.append(repeat._replace(marker=repeat.marker.replace(position=position)))
    return sorted(moved, key=_place)


def _place(repeat: Repeat) -> tuple[str, int, str]:
    return repeat.marker.chrom, repeat.marker.position, repeat.marker.name


def _lies_in(marker: StrMarker, regions: Iterable[Region]) -> bool:
    return any(chrom == marker.chrom and start <= marker.position <= end for chrom, start, end in regions)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _showing_y(file: DataFile, table: StrTable, samples: Collection[str]) -> Iterator[str]:
    """Those of the samples that have a clear Y peak at amelogenin."""
    markers = [name for name in map(marker_key, file.str_names) if _AMELOGENIN.fullmatch(name)]
    for trace in table.traces(samples, markers):
        least = parameters.PEAK_IN_BLANK * max((peak.height or 0 for peak in trace.peaks), default=0)
        if any(peak.name == "Y" and (peak.height or 0) >= least for peak in trace.peaks):
            yield trace.sample


def _doubts(
    file: DataFile, table: StrTable, family: Sequence[Trace], own: Collection[str]
) -> Iterator[Message]:
    named = Named(id=file.id, name=file.name)
    cut = sum(trace.cut for trace in family)
    if cut > parameters.MOST_CUT_TRACES * sum(bool(trace.peaks) for trace in family):
        raise InputError(
            f"{file.name} has too few allele columns for {cut} of its traces (GeneMapper's ADO column is true), so "
            "too little of it can be used. Export it again with more alleles."
        )
    if cut:
        yield messages.STRS_CUT(file=named, count=cut)
    blanks = [name for name in table.blanks if name not in own]
    controls = table.traces(blanks, {marker_key(trace.marker) for trace in family})
    if dirty := [trace.marker for trace in controls if _shows_family(trace, family)]:
        yield messages.BLANK_HAS_ALLELES(file=named, markers=_listed(list(dict.fromkeys(dirty))))


def _shows_family(blank: Trace, family: Sequence[Trace]) -> bool:
    theirs = [trace.peaks for trace in family if trace.marker == blank.marker and trace.peaks]
    tallest = [max(peak.height or 0 for peak in peaks) for peaks in theirs]
    least = parameters.PEAK_IN_BLANK * float(np.median(tallest)) if tallest else 0
    return any(
        abs(peak.size - other.size) < NEW_ALLELE if peak.size and other.size else peak.name == other.name
        for peak in blank.peaks
        if (peak.height or least) >= least
        for peaks in theirs
        for other in peaks
    )
