"""GeneMapper's genotype table, and grids of typed alleles.

Only the wanted markers' cells are ever parsed, or quoted in an error: another may be one that must stay unread.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from embryogui.errors import InputError
from embryogui.formats.strs.markers import MARKER_COLUMNS, MARKER_HEADINGS, marker_key
from embryogui.formats.strs.typed import allele_name, is_no_allele, typed_alleles
from embryogui.tables import YES_NO, Limit, Table, key, locate_table, parse_number, read_table
from embryogui.tables.headings import heading_keys

LIMIT = Limit(megabytes=50, rows=100_000)
_FILE = ("sample file", "sample file name", "file name")
_SAMPLE = ("sample name", "sample", "sample id", *_FILE)
_EXPECTED = (*MARKER_HEADINGS, *_SAMPLE, "allele 1", "size 1", "height 1")
# What a grid may have beside its alleles.
_BESIDE = {key(heading) for role in MARKER_COLUMNS.values() for heading in role.headings}
_BESIDE |= {"distance", "dye", "panel", "role", "sex", "remark", "remarks", "comment", "comments", "notes"}
_BLANK = re.compile(r"neg|negative|ntc|blank|water|h2o")


class Peak(NamedTuple):
    """A typed allele has only its ``name``, and a peak outside the panel's bins has none."""

    name: str = ""
    size: float | None = None
    height: float | None = None


class Trace(NamedTuple):
    """One injection of a sample at one marker. It is ``cut`` where the export had no room for all its peaks."""

    sample: str
    marker: str
    peaks: tuple[Peak, ...]
    cut: bool = False


class _Place(NamedTuple):
    """Where one trace stands. ``columns`` are those of a grid, and empty in a table of peaks."""

    sample: str
    marker: str
    rows: tuple[int, ...]
    columns: tuple[str, ...] = ()


class StrTable:
    def __init__(self, table: Table, places: Sequence[_Place]) -> None:
        self._table, self._places = table, places
        self._slots = _slots(table)

    @property
    def samples(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(place.sample for place in self._places if place.sample and place.marker))

    @property
    def markers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(place.marker for place in self._places if place.sample and place.marker))

    @property
    def blanks(self) -> tuple[str, ...]:
        """The samples that are negative controls, by their stated type or by a word of their name."""
        kinds = self._table.texts(self._table.find("sample type"))
        words = {place.sample: f"{place.sample} {kinds[place.rows[0]]}".casefold() for place in self._places}
        return tuple(
            sample
            for sample in self.samples
            if any(map(_BLANK.fullmatch, re.split(r"[\W_]+", words[sample])))
        )

    @property
    def left_out(self) -> str:
        """In words that follow the file's name. No row is quoted."""
        said = []
        if nameless := {place.rows for place in self._places if not (place.sample and place.marker)}:
            said.append(f"{len(nameless)} row(s) that name no sample or no marker")
        if self._table.left_out:
            said.append("the titles, remarks or other sheets beside the table")
        return " and ".join(said)

    def traces(self, samples: Collection[str], markers: Collection[str]) -> Iterator[Trace]:
        """``markers`` are as ``marker_key`` gives them."""
        overflow = self._table.texts(self._table.find("ado"))
        for place in self._places:
            if place.sample not in samples or marker_key(place.marker) not in markers:
                continue
            if place.columns:
                names = [name for column in place.columns for name in self._typed(place.rows[0], column)]
                yield Trace(place.sample, place.marker, tuple(map(Peak, dict.fromkeys(names))))
            else:
                peaks = [
                    peak for row in place.rows for slot in self._slots for peak in self._peaks(row, slot)
                ]
                # GeneMapper's ADO stands for "allele display overflow", and not for dropout.
                cut = YES_NO.get(overflow[place.rows[0]].casefold(), False) and len(peaks) >= len(self._slots)
                cut = cut and any(peak.size for peak in peaks)
                yield Trace(place.sample, place.marker, tuple(sorted(dict.fromkeys(peaks), key=_size)), cut)

    def _typed(self, row: int, column: str) -> list[str]:
        try:
            return typed_alleles(self._table.cells[column][row])
        except ValueError as problem:
            raise self._table.error(row, column, str(problem)) from None

    def _number(self, row: int, column: str | None) -> float | None:
        if column is None or is_no_allele(text := self._table.cells[column][row]):
            return None
        try:
            # A size has at most two decimals, so three digits after a mark are a height's thousands.
            number = parse_number(text, whole=bool(re.fullmatch(r"\d\d?[.,]\d{3}", text)))
        except ValueError as problem:
            raise self._table.error(row, column, str(problem)) from None
        if number < 0:
            raise self._table.error(row, column, "cannot be negative")
        return number or None

    def _peaks(self, row: int, slot: dict[str, str]) -> list[Peak]:
        size, height = (self._number(row, slot.get(what)) for what in ("size", "height"))
        text = self._table.cells[slot["allele"]][row] if "allele" in slot else ""
        if size is not None:
            return [Peak("" if is_no_allele(text) else allele_name(text), size, height)]
        if text.upper() in ("OL", "?") and height:
            raise self._table.error(
                row, slot["allele"], "is a peak with no size. Fill that in, or export the Size columns too"
            )
        return [Peak(name, None, height) for name in (self._typed(row, slot["allele"]) if text else ())]


def _size(peak: Peak) -> float:
    return peak.size or 0


def open_strs(path: Path) -> StrTable | None:
    """None for a file that holds no STRs."""
    try:
        layout = locate_table(path, _EXPECTED)
        if layout and not _may_hold_strs(layout.columns):
            return None
    except InputError:
        return None
    try:
        table = read_table(path, _EXPECTED, limit=LIMIT)
    except InputError:
        if layout and any(key(column) in ("size1", "height1") for column in layout.columns):
            raise
        return None
    places = _rows_of_peaks(table) or _grid(table)
    return StrTable(table, places) if places else None


def _may_hold_strs(columns: Sequence[str]) -> bool:
    keys = {each for column in columns for each in heading_keys(column)}
    if keys & set(map(key, MARKER_HEADINGS)):
        return True
    return bool(keys & set(map(key, _SAMPLE))) and not keys & {"snpname", "snp", "chrom", "chr"}


def _slots(table: Table) -> list[dict[str, str]]:
    """For each peak of a row, the columns of its allele, size and height, as far as it has them."""
    slots: dict[str, dict[str, str]] = {}
    for column in table.columns:
        for heading in heading_keys(column):
            if match := re.fullmatch(r"(allele|size|height)s?(\d*)", heading.removeprefix("peak")):
                slot = slots.setdefault(match[2], {})
                if table.cells[slot.setdefault(match[1], column)] != table.cells[column]:
                    raise InputError(
                        f"{table.name} has two columns called “{column.strip()}”. Keep one of them."
                    )
    return [slot for slot in slots.values() if slot.keys() - {"height"}]


def _rows_of_peaks(table: Table) -> list[_Place]:
    """A row for each sample and marker, or for each peak."""
    marker = table.find(*MARKER_HEADINGS)
    if not marker or not (sample := table.find(*_SAMPLE)) or not (slots := _slots(table)):
        return []
    cells = (text for slot in slots for column in slot.values() for text in table.cells[column])
    # An array's alleles are letters, or 0 to 2.
    if not any(re.search(r"[3-9]|\d\d", text) for text in cells):
        return []
    files = table.texts(table.find(*_FILE))
    names = [
        re.sub(r"\.(fsa|hid)$", "", name or file, flags=re.IGNORECASE)
        for name, file in zip(table.cells[sample], files, strict=True)
    ]
    loci = list(table.cells[marker])
    if len(slots) == 1:
        # A row that is spelt otherwise would split its trace, and leave a stutter peak without its allele.
        names, loci = _in_one_spelling(names, str.casefold), _in_one_spelling(loci, marker_key)
    rows: dict[tuple[str, str, object], list[int]] = {}
    for row, (name, locus, file) in enumerate(zip(names, loci, files, strict=True)):
        rows.setdefault((name, locus, file.casefold() if len(slots) == 1 else row), []).append(row)
    return [_Place(name, locus, tuple(own)) for (name, locus, _), own in rows.items()]


def _in_one_spelling(names: Sequence[str], same: Callable[[str], str]) -> list[str]:
    """Those that ``same`` makes equal take their commonest spelling."""
    commonest = {same(name): name for name, _ in reversed(Counter(names).most_common())}
    return [commonest[same(name)] for name in names]


def _grid(table: Table) -> list[_Place]:
    """Markers down and samples across, or the other way. A cell has both alleles, or the next column has the second."""
    marker, sample = table.find(*MARKER_HEADINGS), table.find(*_SAMPLE)
    down = marker or sample
    if not down or (marker and sample):
        return []
    across: dict[str, list[str]] = {}
    heading = ""
    for column in table.columns:
        # The second of two columns under one merged heading has none of its own.
        if not re.fullmatch(r"Column \d+", column):
            heading = re.sub(r"[\W_]*allele[\W_]*[12]\W*$", "", column.strip(), flags=re.IGNORECASE)
        if heading and heading != down and not heading_keys(heading) & _BESIDE:
            across.setdefault(heading, []).append(column)
    if not _has_pairs(
        replace(table, cells={c: table.cells[c] for own in across.values() for c in own}), across
    ):
        return []
    places = []
    for row, name in enumerate(table.cells[down]):
        for heading, columns in across.items():
            whose, locus = (heading, name) if marker else (name, heading)
            places.append(_Place(whose, locus, (row,), tuple(columns)))
    return places


def _has_pairs(table: Table, across: dict[str, list[str]]) -> bool:
    """Whether a good share of the filled cells hold two alleles, which tells a grid from any other table.

    On X the father and sons have one, so a few pairs will do where nearly all the other cells hold one allele.
    """
    pair = re.compile(r"\d{1,3}([.,]\d\d?)? ?(/|\||;|, | |,(?=\d{3})|-) ?\d{1,3}([.,]\d\d?)?")
    cells = [
        "/".join(filter(None, own))
        for columns in across.values()
        for own in zip(*(table.cells[column] for column in columns), strict=True)
        if any(own)
    ]
    pairs = [text for text in cells if pair.fullmatch(text) and re.search(r"[3-9]|\d\d", text)]
    single = [text for text in cells if re.fullmatch(r"\d{1,3}([.,]\d\d?)?(/[-Y])?", text)]
    return 5 * len(pairs) > len(cells) or (len(pairs) > 1 and len(pairs) + len(single) > 0.8 * len(cells))
