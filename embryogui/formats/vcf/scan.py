"""Finding the records in a VCF's text, and their fixed columns. Only wanted records then cost their samples' time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from embryogui.compiled import compiled
from embryogui.errors import InputError
from embryogui.formats import htslib
from embryogui.formats.ahead import in_order
from embryogui.formats.genotypes import loci
from embryogui.formats.letters import NEWLINE, TAB, Bytes, chromosome_at, code_of, find, helper, whole_at
from embryogui.formats.vcf import text as vcf_text
from embryogui.formats.vcf.text import Header
from embryogui.formats.words import word_code
from embryogui.genome.builds import Region
from embryogui.progress import Progress
from embryogui.streams import first_bytes

Ints = NDArray[np.int32]
T = TypeVar("T")

# The columns of ``Records.starts``. Field k is text[starts[k] : starts[k + 1] - 1].
ID, REF, ALT, QUAL, FILTER, INFO, FORMAT, SAMPLES, END = range(9)
_SEMICOLON = ord(";")
# DeepVariant marks confident reference calls RefCall, and imputation marks where each site came from.
_NO_FAILURES = ("", "PASS", "RefCall", "GENOTYPED", "GENOTYPED_ONLY", "TYPED", "TYPED_ONLY", "IMPUTED")
_PASSING = tuple(np.uint64(word_code(word)) for word in _NO_FAILURES)
_END_KEY = np.uint64(word_code("END="))
# Records at each position, on average over at least this many of them. A real file has little over one.
MAX_REPEATS = 50
_ENOUGH_TO_JUDGE = 2000
_SHORTEST_RECORD = 10


@dataclass(frozen=True)
class Records:
    """``chrom`` is 1 to 24, or 0 for another contig. ``starts`` is [record, column] into ``text``."""

    name: str
    text: Bytes
    chrom: NDArray[np.int8]
    position: Ints
    starts: Ints

    def __len__(self) -> int:
        return len(self.position)

    @property
    def locus(self) -> NDArray[np.int64]:
        return loci(self.chrom, self.position)

    @property
    def last_locus(self) -> NDArray[np.int64]:
        """Of the last base of REF, or of INFO's END."""
        return loci(self.chrom, _last_positions(self.text, self.position, self.starts))

    def field(self, row: int, column: int) -> str:
        start, end = self.starts[row, column : column + 2]
        return self.text[start : end - 1].tobytes().decode(errors="replace")

    def line(self, row: int) -> bytes:
        rest = self.text[self.starts[row, ID] : self.starts[row, END] - 1].tobytes()
        return b"%d\t%d\t%b\n" % (self.chrom[row], self.position[row], rest)

    def damaged(self, row: Any, samples: int) -> InputError:
        return InputError(
            f"{self.name}: the record at position {self.position[row]:,} does not have the "
            f"{samples} samples that the header names. The file is cut short or damaged."
        )


def _is_bcf(path: Path) -> bool:
    return first_bytes(path).startswith(b"BCF")


def header_of(path: Path) -> Header:
    return htslib.bcf_header(path) if _is_bcf(path) else vcf_text.read_header(path)


def scan_file(
    path: Path, regions: Sequence[Region] | None, progress: Progress, work: Callable[[Records], T]
) -> Iterator[T]:
    """``work`` on each block of a VCF or BCF, in order. It runs on several threads."""

    def scanned(block: bytes) -> T:
        records = scan(block, path.name)
        if _repeats_itself(records, block):
            raise InputError(
                f"{path.name} repeats its lines over {MAX_REPEATS} times each, which is the limit. Export it again."
            )
        return work(records)

    blocks = htslib.bcf_blocks(path, regions) if _is_bcf(path) else vcf_text.blocks(path, regions, progress)
    for result in in_order(scanned, blocks):
        progress.check()
        yield result


def _repeats_itself(records: Records, block: bytes) -> bool:
    """A small file unpacks to gigabytes only by repeating a few records, or empty lines."""
    if not len(records):
        return block.count(b"\n") > vcf_text.MAX_HEADER_LINES
    if len(records) < _ENOUGH_TO_JUDGE or (np.diff(records.position) > 0).all():
        return False
    distinct = int(np.count_nonzero(np.diff(np.sort(records.position)))) + 1
    return len(records) > MAX_REPEATS * distinct


def scan(block: bytes, name: str) -> Records:
    """The records in a block of whole lines from the file ``name``. Header and empty lines are skipped."""
    text = np.frombuffer(block, np.uint8)
    most = len(block) // _SHORTEST_RECORD + 1
    chrom, position = np.empty(most, np.int8), np.empty(most, np.int32)
    starts = np.empty((most, END + 1), np.int32)
    count, bad = _records(text, chrom, position, starts)
    if bad >= 0:
        line = " ".join(block[bad : block.index(b"\n", bad)][:40].decode(errors="replace").split())
        raise InputError(
            f"{name} has a line that is not a VCF record: “{line}…”. The file is cut short or damaged."
        )
    return Records(name, text, chrom[:count], position[:count], starts[:count])


@compiled(_nrt=False)
def _records(text: Bytes, chrom: NDArray[np.int8], position: Ints, starts: Ints) -> tuple[int, int]:
    count, following = 0, 0
    while following < len(text):
        start = following
        end = find(text, NEWLINE, start, len(text))
        following = end + 1
        while end > start and text[end - 1] <= 32:
            end -= 1
        # "#" starts a header line, and a byte-order mark the first of them.
        if end == start or text[start] == 35 or text[start] == 0xEF:
            continue
        at = find(text, TAB, start, end)
        if at == end:
            return count, start
        chrom[count] = chromosome_at(text, start, at)
        number, at = whole_at(text, at + 1)
        if text[at] != TAB or not 0 <= number < 1 << 31:
            return count, start
        position[count] = number
        for column in range(END):
            at = find(text, TAB, at, end) + 1
            starts[count, column] = at
        if at > end:
            return count, start
        starts[count, END] = end + 1
        count += 1
    return count, -1


@helper
def passed(text: Bytes, starts: Ints, row: int) -> bool:
    """Whether no word of FILTER is a failure."""
    at, stop = starts[row, FILTER], starts[row, INFO] - 1
    while at < stop:
        end = find(text, _SEMICOLON, at, stop)
        if code_of(text, at, end) not in _PASSING:
            return False
        at = end + 1
    return True


@helper
def last_position(text: Bytes, position: Ints, starts: Ints, row: int) -> int:
    """INFO's END counts only where ALT is symbolic or missing: other records are as long as their REF."""
    last: int = position[row] + starts[row, ALT] - starts[row, REF] - 2
    if text[starts[row, ALT]] < 65:
        at, stop = starts[row, INFO], starts[row, FORMAT] - 1
        while at + 4 < stop:
            if code_of(text, at, at + 4) == _END_KEY:
                last = max(last, whole_at(text, at + 4)[0])
            at = find(text, _SEMICOLON, at, stop) + 1
    return last


@compiled()
def _last_positions(text: Bytes, position: Ints, starts: Ints) -> NDArray[np.int64]:
    last = np.empty(len(position), np.int64)
    for row in range(len(position)):
        last[row] = last_position(text, position, starts, row)
    return last
