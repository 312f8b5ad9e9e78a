"""Reading an export's samples, in one pass that also serves to list them."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.formats.ahead import in_order
from embryogui.formats.snp_arrays.calls import (
    MAX_CALLS,
    MAX_PROBES,
    MAX_SAMPLES,
    Part,
    RepeatedProbes,
    joined,
    parts_of,
    samples_of,
    too_many,
)
from embryogui.formats.snp_arrays.columns import Columns, ask_for_samples, find_columns
from embryogui.formats.snp_arrays.samples import ArraySample, lone_probes
from embryogui.formats.snp_arrays.text import MAX_BYTES, ExportText, locate_export
from embryogui.genome.builds import build_from_text
from embryogui.progress import Progress
from embryogui.streams import is_gzip, open_bytes, open_raw, too_large
from embryogui.tables import Stated

# An export up to this size is read whole and kept, as an analysis asks for it several times.
_KEPT_BYTES = 500_000_000


@dataclass(frozen=True)
class _Export:
    """``probes`` counts each sample's rows that have a position, and ``unplaced`` the rows that have none."""

    probes: dict[str, int]
    samples: dict[str, ArraySample]
    rows: int
    unplaced: int


_kept: dict[tuple[Path, int, int, str], _Export] = {}


def array_summary(path: Path, stated: Stated) -> tuple[tuple[str, ...], Build | None, str] | None:
    """The samples, the build, and which rows play no part. None for a file that is no array export."""
    try:
        text = locate_export(path, stated)
    except InputError:
        return None
    if (columns := find_columns(path, text.head(), stated)) is None:
        return None
    try:
        export = _export(text, columns, (), Progress())
    except RepeatedProbes as problem:
        if columns.sample or len(columns.samples) > 1 or "array_sample" in stated:
            raise
        raise ask_for_samples(str(problem), text.head(), stated) from None
    build = build_from_text(f"{columns.chrom} {columns.position}") or build_from_text(
        " ".join(text.layout.preamble)
    )
    return tuple(export.probes), build, _left_out(export)


def read_array(
    path: Path, samples: Sequence[str], *, stated: Stated | None = None, progress: Progress | None = None
) -> list[ArraySample]:
    text = locate_export(path, stated or {})
    if (columns := find_columns(path, text.head(), stated or {})) is None:
        raise InputError(f"{path.name} is not an array export with a chromosome, a position and a call.")
    found = _export(text, columns, samples, progress or Progress()).samples
    if missing := [name for name in samples if name not in found]:
        raise InputError(f"The sample “{missing[0]}” is missing from {path.name}, or has no probes.")
    return [found[name] for name in samples]


def _left_out(export: _Export) -> str:
    first = next(iter(export.samples.values()))
    parts = []
    if export.unplaced:
        parts.append(
            f"{export.unplaced:,} of its {export.rows:,} rows have no position on chromosomes 1 to 22, X or Y"
        )
    if shared := len(first.locus) - len(lone_probes(first.locus)):
        parts.append(f"the calls of {shared:,} probes share a position with another probe's")
    return ", and ".join(parts)


def _export(text: ExportText, columns: Columns, wanted: Container[str], progress: Progress) -> _Export:
    """With at least the wanted samples, and the first."""
    status = text.path.stat()
    version = text.path, status.st_size, status.st_mtime_ns, repr(columns)
    if export := _kept.get(version):
        return export
    _kept.clear()
    size = _checked_size(text.path, len(columns.samples), progress)
    export = _read(text, columns, None if size <= _KEPT_BYTES else wanted, size, progress)
    if size <= _KEPT_BYTES:
        _kept[version] = export
    return export


def _checked_size(path: Path, calls_in_a_row: int, progress: Progress) -> int:
    """Its inflated size. What may be past the limits is measured before any of it is held in memory."""
    size = path.stat().st_size
    with open_raw(path) as file:
        packed = is_gzip(file.peek(2))
    if size > MAX_BYTES:
        raise too_large(path, MAX_BYTES)
    if calls_in_a_row > MAX_SAMPLES:
        raise too_many(path)
    if not packed and size <= _KEPT_BYTES:
        return size
    size = lines = 0
    with open_bytes(path) as stream:
        while piece := stream.read(1 << 20):
            progress.check()
            size += len(piece)
            lines += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
            if size > MAX_BYTES:
                raise too_large(path, MAX_BYTES)
            if lines * calls_in_a_row > MAX_CALLS:
                raise too_many(path)
    return size


def _read(
    text: ExportText, columns: Columns, wanted: Container[str] | None, size: int, progress: Progress
) -> _Export:
    path = text.path
    parts: dict[str, list[Part]] = {}
    probes: dict[str, int] = {}
    rows = unplaced = 0
    for count, placed, found in _batches(text, columns, size, progress):
        rows += count
        unplaced += count - placed
        for name, part in found.items():
            probes[name] = probes.get(name, 0) + len(part.locus)
            if wanted is None or name in wanted or name == next(iter(probes)):
                parts.setdefault(name, []).append(part)
        most = max(probes.values(), default=0)
        if max(most, unplaced) > MAX_PROBES or len(probes) > MAX_SAMPLES or sum(probes.values()) > MAX_CALLS:
            raise too_many(path)
    if not rows:
        raise InputError(f"{path.name} has headings but no rows. Export it again.")
    if 2 * unplaced >= rows:
        raise InputError(
            f"Of the {rows:,} rows of {path.name}, {unplaced:,} have no position on chromosomes 1 to 22, X or Y. "
            f"Check its columns “{columns.chrom}” and “{columns.position}”."
        )
    _refuse_cut_short(text, list(probes.values()))
    whole: dict[str, Part] = {}
    for name in list(parts):
        whole[name] = joined(parts.pop(name), name, next(iter(whole.values()), None), path)
    return _Export(probes, samples_of(whole), rows, unplaced)


def _refuse_cut_short(text: ExportText, probes: list[int]) -> None:
    """GenomeStudio writes every probe for every sample, so a report that ends early has a short last sample."""
    stated = any(re.match(r"\W*Num SNPs", line) for line in text.layout.preamble)
    if stated and len(set(probes[:-1])) == 1 and probes[-1] < probes[0]:
        raise InputError(
            f"{text.path.name} is cut short: its last sample has {probes[-1]:,} probes, and the others "
            f"{probes[0]:,}. Copy or export it again."
        )


def _batches(
    text: ExportText, columns: Columns, size: int, progress: Progress
) -> Iterator[tuple[int, int, dict[str, Part]]]:
    """In the file's order: a number of rows, how many of them have a position, and those by sample."""
    from embryogui.formats.snp_arrays.cells import Splitter

    splitter = Splitter(
        text.path.name, text.layout.separator, text.layout.columns, columns.numbers, columns.texts
    )

    def parse(lines: bytes) -> tuple[int, list[tuple[int, int, dict[str, Part]]]]:
        return len(lines), [parts_of(cells, columns) for cells in splitter.split(lines)]

    done = 0
    for length, batches in in_order(parse, text.lines()):
        done += length
        progress.step(min(1.0, done / size))
        yield from batches
