"""Reading tables of reads counted in bins."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from embryogui.analysis.hooks import Contents
from embryogui.analysis.input_files import data_file
from embryogui.case import Build, DataFile
from embryogui.depth import Counts, GcSource
from embryogui.errors import InputError
from embryogui.formats import name_from_file
from embryogui.genome import BUILDS, LENGTHS, MB, build_from_text, chromosome_number
from embryogui.progress import Progress
from embryogui.tables import Table, key, locate_table, read_table

MAX_SAMPLES = 1000
MAX_TABLE_BYTES = 300_000_000
_CHROM = ("chrom", "chr", "chromosome", "seqnames", "contig")
_START = ("start", "chromstart", "bin start", "start position", "begin", "from")
_END = ("end", "chromend", "bin end", "end position", "stop", "to")
_BIN = ("bin", "region", "interval", "feature", "window", "locus")
_GC = ("gc", "gc content", "gc percent", "percent gc", "pct gc", "gc fraction")
_MAPPABILITY = ("mappability", "mapp", "map")
_OTHER = (
    "",
    "id",
    "index",
    "name",
    "width",
    "length",
    "size",
    "strand",
    "bases",
    "blacklist",
    "use",
    "column 1",
)
_EXPECTED = (*_CHROM, *_START, *_END, *_BIN, *_GC)
_NOT_SAMPLES = {key(name) for name in (*_EXPECTED, *_MAPPABILITY, *_OTHER)}


def inspect_counts(path: Path) -> Contents | None:
    try:
        layout = locate_table(path, _EXPECTED)
        headings = {key(name) for name in (layout or read_table(path, _EXPECTED)).columns}
    except InputError:
        return None
    has = [any(key(name) in headings for name in names) for names in (_CHROM, _START, _BIN)]
    if not ((has[0] and has[1]) or has[2]):
        return None
    counts = read_counts(path)
    return Contents("counts", counts.samples, counts.build)


def table_file(path: Path) -> DataFile:
    counts = read_counts(path)
    return data_file(path, Contents("counts", counts.samples, counts.build))


def read_counts(path: Path, progress: Progress | None = None) -> Counts:
    if path.is_file() and path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(
            f"{path.name} is larger than the 300 MB that a table of counts may be. Use wider bins."
        )
    table = read_table(path, _EXPECTED, progress=progress)
    chrom, start, end = _places(table)
    gc, mappability = table.find(*_GC), table.find(*_MAPPABILITY)
    columns = [
        column
        for column in table.columns
        if key(re.sub(r"\(.*\)", "", column)) not in _NOT_SAMPLES and _has_numbers(table.texts(column))
    ]
    if not columns or len(columns) > MAX_SAMPLES:
        raise InputError(
            f"{table.name} needs a column of read counts for each sample, and at most {MAX_SAMPLES}."
        )
    if twice := [column for column in columns if column != column.strip()]:
        raise InputError(f"{table.name} has two samples called “{twice[0].strip()}”. Rename one.")
    rows = np.lexsort((start, chrom))
    rows = rows[chrom[rows] > 0]
    if not len(rows):
        raise InputError(f"{table.name} has no bins on chromosomes 1 to 22, X or Y.")
    reads = np.array([_reads(table, column, progress) for column in columns])[:, rows]
    chrom, start, end = chrom[rows], start[rows], end[rows]
    if len(clash := np.flatnonzero((chrom[1:] == chrom[:-1]) & (start[1:] < end[:-1] - 1))):
        first, second = (table.lines[row] for row in rows[clash[0] : clash[0] + 2])
        raise InputError(f"{table.name}: the bins in rows {first} and {second} overlap. List each bin once.")
    if np.median(end - start) > 10 * MB:
        raise InputError(f"{table.name} has bins wider than 10 Mb. Count the reads in bins of about 1 Mb.")
    # A bin that is blank for every sample was left out by whatever counted the reads.
    blank = np.isnan(reads)
    blank[blank.all(axis=1)] = blank[~blank.all(axis=1)].all(axis=0)
    if (partly := blank & ~blank.all(axis=0) & (chrom < 24)).any():
        sample, place = np.argwhere(partly)[0]
        raise table.error(rows[place], columns[sample], "must give a count. Write 0 where there are no reads")
    shares = _shares(table, gc)[rows]
    generic = len(columns) == 1 and key(columns[0]) in ("count", "counts", "reads", "readcount", "readcounts")
    return Counts(
        samples=(name_from_file(path),) if generic else tuple(columns),
        chrom=chrom,
        start=start - (start % 1000 == 1),
        end=end,
        reads=np.nan_to_num(reads),
        gc=shares,
        mappability=np.nan_to_num(_shares(table, mappability)[rows]) if mappability else np.ones(len(rows)),
        build=_build_of(chrom, start, end) or build_from_text(" ".join(table.preamble)),
        gc_source=GcSource.TABLE if np.isfinite(shares).mean() > 0.5 else GcSource.NONE,
    )


def _has_numbers(texts: Sequence[str]) -> bool:
    """A column of band names or remarks is no sample."""
    if not any(texts):
        return True  # A sample with no counts gets no result, and does not vanish.
    some = texts[:: max(1, len(texts) // 50)]
    return sum(bool(re.fullmatch(r"[-+]?\d[\d.,'’\seE+-]*", text)) for text in some) > len(some) / 4


def _places(table: Table) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    if not table.find(*_START) and (column := table.find(*_BIN)):
        places = table.parsed(column, _region)
        if None in places or not places:
            raise InputError(f"{table.name}: every row needs its bin, such as chr1:1-1000000.")
        chrom, start, end = np.array(places).T
        return chrom, start, end
    chrom_column, start_column = table.require(*_CHROM), table.require(*_START)
    names = table.parsed(chrom_column, lambda text: chromosome_number(re.sub(r"[.,]0+$", "", text)))
    if None in names:
        raise table.error(names.index(None), chrom_column, "must name a chromosome")
    start, end_column = table.numbers(start_column, whole=True), table.find(*_END)
    steps = np.diff(np.unique(start))
    end = (
        table.numbers(end_column, whole=True)
        if end_column
        else start + (np.median(steps) if len(steps) else MB)
    )
    for name, wrong in (
        (start_column, ~(start >= 0)),
        (end_column or start_column, ~(end > start) | (end > 3e8)),
    ):
        if wrong.any():
            raise table.error(
                int(wrong.argmax()), name, "is not a position in bases, with the end after the start"
            )
    return np.array(names, np.int64), start.astype(np.int64), end.astype(np.int64)


def _region(text: str) -> tuple[int, int, int]:
    if not (match := re.fullmatch(r"(.+?)[:_ ](\d{1,9})\s*[-–_ ]\s*(\d{1,9})", text.replace(",", ""))):
        raise ValueError("is not a bin such as chr1:1-1000000")
    return chromosome_number(match[1]), int(match[2]), int(match[3])


def _reads(table: Table, column: str, progress: Progress | None) -> NDArray[np.float64]:
    if progress:
        progress.check()
    try:
        reads = table.numbers(column, whole=True)
    except InputError:
        reads = table.numbers(column)  # Some programs share a read between bins.
    if (reads < 0).any():
        raise table.error(int((reads < 0).argmax()), column, "is negative. Give read counts, not log ratios")
    return reads


def _shares(table: Table, column: str | None) -> NDArray[np.float64]:
    """From shares or percentages. Programs write -1 or 0 for a gap in the assembly."""
    values = table.numbers(column)
    known = values[values > 0]
    return np.where(values > 0, values / (100 if len(known) and np.median(known) > 1 else 1), np.nan)


def _build_of(chrom: NDArray[np.int64], start: NDArray[np.int64], end: NDArray[np.int64]) -> Build | None:
    """The build whose chromosomes end in or next to the last bins; eight differ by over 1 Mb."""
    last = np.flatnonzero(np.diff(chrom, append=99))
    width = np.median(end - start)
    misfits = []
    for build in BUILDS:
        length = np.array(list(LENGTHS[build].values()))[chrom[last] - 1]
        misfits.append(int((2 * (start[last] > length) + (end[last] + width + 150_000 < length)).sum()))
    clear = len(last) > 15 and max(misfits) >= 2 * min(misfits) + 1
    return BUILDS[int(np.argmin(misfits))] if clear else None
