"""Reading tables of reads counted in bins."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from embryogui.case import Build
from embryogui.depth.counts import Counts, GcSource
from embryogui.depth.files.read_columns import FEWEST_BINS, read_columns
from embryogui.depth.files.wiggle import is_wiggle, read_wiggle
from embryogui.errors import InputError
from embryogui.formats import name_from_file
from embryogui.genome import BUILDS, LENGTHS, MB, build_from_text, chromosome_number
from embryogui.progress import Progress
from embryogui.tables import (
    BASES,
    BUILD,
    SHARE,
    Limit,
    Role,
    SeveralSheets,
    Stated,
    Table,
    expected,
    find_columns,
    key,
    locate_table,
    read_table,
    require_roles,
)

MAX_SAMPLES = 1000
_MOST_CHROMOSOMES = 20
_RISING_ROWS = 20
# The genome in bins of 1 kb, as DRAGEN counts it, is 3.1 million rows.
LIMIT = Limit(megabytes=300, rows=3_200_000)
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
    "residual",
    "use",
    "column 1",
    "improper pairs",
    *("total", "sum", "mean", "average", "median", "sd"),
)
COUNT_ROLES = {
    "chrom": Role("Chromosome", _CHROM, BUILD),
    "start": Role("Start of the bin", _START, f"{BASES}|[km]bp?"),
    "end": Role("End of the bin", _END, f"{BASES}|[km]bp?"),
    "bin": Role("Or the bin, as chr1:1-1000000", _BIN, BASES),
    "gc": Role("GC content", _GC, SHARE),
    "mappability": Role("Mappability", _MAPPABILITY, SHARE),
    "count": Role("Read counts, if of one sample only"),
}
_EXPECTED = (*_CHROM, *_START, *_END, *_BIN, *_GC)
_NOT_SAMPLES = {key(name) for name in (*_EXPECTED, *_MAPPABILITY, *_OTHER)}
# Other headings of GC content and of a bin's known bases, such as GC-Gehalt or n_bases.
_ANNOTATION = re.compile(r"gc[-_ .][^\W\d]{4,}|.*[-_ .]bases", re.IGNORECASE)
_GENERIC = ("count", "counts", "reads", "readcount", "readcounts")


def may_be_counts(path: Path) -> bool:
    """By its headings or, where they are not known, by a long column of chromosomes or bins."""
    if is_wiggle(path):
        return True
    try:
        layout = locate_table(path, _EXPECTED)
        if layout and _names_the_bins(layout.columns):
            return True
        if layout and len(layout.columns) < 2:
            return False
        table = read_bins(path)
    except SeveralSheets:
        raise
    except InputError:
        return False
    long = len(table) >= FEWEST_BINS and not any(map(_are_variants, table.cells.values()))
    return _names_the_bins(table.columns) or (long and any(map(_are_places, table.cells.values())))


def _names_the_bins(columns: Sequence[str]) -> bool:
    headings = {_bare(name) for name in columns}
    chrom, start, region = (any(key(name) in headings for name in names) for names in (_CHROM, _START, _BIN))
    return (chrom and start) or region


def _are_places(texts: Sequence[str]) -> bool:
    """Most chromosomes, each in a run of rows. A sheet's embryo numbers also lie between 1 and 22."""
    chromosomes = [chromosome_number(re.split("[:_ ]", text)[0]) for text in texts]
    runs = [chrom for chrom, _ in groupby(chromosomes) if chrom]
    return len(runs) == len(set(runs)) >= _MOST_CHROMOSOMES and 2 * chromosomes.count(0) < len(texts)


def _are_variants(texts: Sequence[str]) -> bool:
    """Alleles or rsIDs. A PLINK set's .bim and a scoring file go by chromosomes too."""
    first = texts[:FEWEST_BINS]
    return 2 * sum(bool(re.fullmatch(r"[ACGT]+|rs\d+", text)) for text in first) > len(first)


def survey_counts(path: Path, stated: Stated | None) -> tuple[Counts, list[str]]:
    """With what of the file is not read."""
    return _counts(path, read_bins(path, stated), stated, None)


def read_counts(path: Path, progress: Progress | None = None, stated: Stated | None = None) -> Counts:
    return _counts(path, read_bins(path, stated, progress), stated, progress)[0]


def read_bins(path: Path, stated: Stated | None = None, progress: Progress | None = None) -> Table:
    if is_wiggle(path):
        return read_wiggle(path, LIMIT)
    headings = [*_EXPECTED, *expected({role: Role("") for role in COUNT_ROLES}, stated)]

    def needs(sheet: Table) -> None:
        found = _roles(sheet, stated)
        place = found.get("start") or found["bin"]
        read_columns(sheet, _samples(sheet, found), place, np.arange(len(sheet)), None)

    return read_table(path, headings, progress=progress, limit=LIMIT, needs=needs)


def _bare(heading: str) -> str:
    return key(re.sub(r"[(\[].*[)\]]", "", heading))


def _is_namesake(table: Table, column: str) -> bool:
    """Whether a column called TO, ID, GC or MAP is a sample: its values cannot be what the name stands for."""
    name = key(column)
    if name not in ("to", "id", "gc", "map") or not _has_numbers(table.texts(column)):
        return False
    try:
        values = np.nan_to_num(table.numbers(column))
    except InputError:
        return False
    highest, different = values.max(initial=0), len(np.unique(values))
    if name == "to":
        return bool(highest < MB)
    if name == "id":
        return 2 * different < len(values)
    whole = different > 1 and not (values % 1).any()
    return bool(highest > 100 or (whole and (name == "map" or np.median(values) < 25)))


def _without_namesakes(table: Table, stated: Stated) -> Table:
    kept = [
        column for column in table.columns if column in stated.values() or not _is_namesake(table, column)
    ]
    return replace(table, cells={column: table.cells[column] for column in kept})


def _roles(table: Table, stated: Stated | None) -> dict[str, str]:
    found = find_columns(_without_namesakes(table, stated or {}), COUNT_ROLES, stated)
    if "start" in found or "bin" not in found:
        require_roles(table, COUNT_ROLES, found, "chrom", "start")
    return found


def _samples(table: Table, found: Mapping[str, str]) -> list[str]:
    """Every column of numbers that has no other meaning, unless one was chosen."""
    if "count" in found:
        return [found["count"]]
    columns = [
        column
        for column in table.columns
        if column not in found.values()
        and (_bare(column) not in _NOT_SAMPLES or _is_namesake(table, column))
        and not _ANNOTATION.fullmatch(column)
        and _has_numbers(table.texts(column))
        and not _only_rises(table.texts(column))
    ]
    if not columns or len(columns) > MAX_SAMPLES:
        raise InputError(
            f"{table.name} needs a column of read counts for each sample, and at most {MAX_SAMPLES}."
        )
    return columns


def _counts(
    path: Path, table: Table, stated: Stated | None, progress: Progress | None
) -> tuple[Counts, list[str]]:
    found = _roles(table, stated)
    chrom, start, end = _places(table, found)
    gc, mappability = found.get("gc"), found.get("mappability")
    columns = _samples(table, found)
    if twice := [column for column in columns if column != column.strip()]:
        raise InputError(f"{table.name} has two samples called “{twice[0].strip()}”. Rename one.")
    rows = np.lexsort((start, chrom))
    rows = rows[chrom[rows] > 0]
    if not len(rows):
        raise InputError(f"{table.name} has no bins on chromosomes 1 to 22, X or Y.")
    reads = read_columns(table, columns, found.get("start") or found["bin"], rows, progress)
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
    generic = len(columns) == 1 and (key(columns[0]) in _GENERIC or not table.headed)
    counts = Counts(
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
    left_out = list(table.left_out)
    if others := len(table) - len(rows):
        left_out.append(f"{table.name}: {others:,} bins that are not on chromosomes 1 to 22, X or Y.")
    if unread := [column for column in table.columns if column not in (*columns, *found.values())]:
        left_out.append(f"{table.name}: the columns {', '.join(unread[:20])}.")
    return counts, left_out


def _has_numbers(texts: Sequence[str]) -> bool:
    """A column of band names or remarks is no sample."""
    if not any(texts):
        return True  # A sample with no counts gets no result, and does not vanish.
    some = texts[:: max(1, len(texts) // 50)]
    return sum(bool(re.fullmatch(r"[-+]?\d[\d.,'’\seE+-]*", text)) for text in some) > len(some) / 4


def _only_rises(texts: Sequence[str]) -> bool:
    """Row numbers do, and further positions, such as a bin's middle. Counts never do."""
    first = [int(text) for text in texts[:_RISING_ROWS] if text.isdecimal()]
    return len(first) == _RISING_ROWS and all(before < after for before, after in pairwise(first))


def _places(
    table: Table, found: Mapping[str, str]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    if "start" not in found:
        places = table.parsed(found["bin"], _region)
        if None in places or not places:
            raise InputError(f"{table.name}: every row needs its bin, such as chr1:1-1000000.")
        chrom, start, end = np.array(places).T
        return chrom, start, end
    chrom_column, start_column = found["chrom"], found["start"]
    names = table.parsed(chrom_column, lambda text: chromosome_number(re.sub(r"[.,]0+$", "", text)))
    if None in names:
        raise table.error(names.index(None), chrom_column, "must name a chromosome")
    start, end_column = _bases(table, start_column), found.get("end")
    steps = np.diff(np.unique(start))
    end = _bases(table, end_column) if end_column else start + (np.median(steps) if len(steps) else MB)
    for name, wrong in (
        (start_column, ~(start >= 0)),
        (end_column or start_column, ~(end > start) | (end > 3e8)),
    ):
        if wrong.any():
            raise table.error(
                int(wrong.argmax()), name, "is not a position in bases, with the end after the start"
            )
    return np.array(names, np.int64), start.astype(np.int64), end.astype(np.int64)


def _bases(table: Table, column: str) -> NDArray[np.float64]:
    if unit := re.search(r"[(\[_ ]([km])bp?([)\],]|$)", column, re.IGNORECASE):
        return np.rint(table.numbers(column) * {"k": 1000, "m": MB}[unit[1].lower()])
    return table.numbers(column, whole=True)


def _region(text: str) -> tuple[int, int, int]:
    if not (match := re.fullmatch(r"(.+?)[:_ ](\d{1,9})\s*[-–_ ]\s*(\d{1,9})", text.replace(",", ""))):
        raise ValueError("is not a bin such as chr1:1-1000000")
    return chromosome_number(match[1]), int(match[2]), int(match[3])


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
