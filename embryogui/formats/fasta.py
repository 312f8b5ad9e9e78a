"""Reading a reference genome from a FASTA file: plain, bgzipped or gzipped, with or without its index.

Nothing is written beside the file, whose folder is often read-only.
"""

from __future__ import annotations

import hashlib
import io
import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import CHROMOSOMES, chromosome_name
from embryogui.case.samples import Build
from embryogui.errors import InputError
from embryogui.genome.builds import LENGTHS, agreed_build, build_from_lengths
from embryogui.progress import Progress
from embryogui.streams import first_bytes, inflated, is_bgzf, is_gzip, open_bytes, open_raw

# A human genome with every decoy and alternate contig has 3.3 GB, in under 4,000 sequences.
MAX_BYTES = 5_000_000_000
MAX_SEQUENCES = 100_000
_PIECE = 1 << 20
_LONGEST_TITLE = 100_000
_BLANKS = b" \t\r\n"
_CAPITALS = bytes(range(256)).upper()


class _Piece(NamedTuple):
    """``bases`` bases, the first of them ``start`` from the sequence's beginning, in ``size`` bytes at ``offset``."""

    start: int
    bases: int
    offset: int
    size: int


_Index = dict[str, list[_Piece]]


@dataclass(frozen=True)
class Fasta:
    """Chromosomes go by the project's names (``7``, ``X``), whatever the file calls them. Bases are capitals."""

    path: Path
    _index: _Index
    _checksums: dict[str, str] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def lengths(self) -> dict[str, int]:
        return {chrom: sum(piece.bases for piece in pieces) for chrom, pieces in self._index.items()}

    @property
    def build(self) -> Build | None:
        return build_from_lengths(self.lengths, self.path.name)

    def require_whole(self, build: Build, chromosomes: Sequence[str] = CHROMOSOMES[:22]) -> None:
        lengths = self.lengths
        for chrom in chromosomes:
            if lengths.get(chrom) != LENGTHS[build][chrom]:
                raise InputError(
                    f"{self.path.name} is not the whole of {build}: chromosome {chrom} is missing or has "
                    "another length. Choose the FASTA file that the reads were aligned to."
                )

    def sequence(self, chrom: str, start: int, end: int) -> str:
        """Positions are 1-based and include both ends. What the file lacks, or lies off the chromosome, is N."""
        positions = np.arange(start, end + 1)
        return self.bases(chrom, positions).tobytes().decode("ascii", "replace")

    def bases(self, chrom: str, positions: NDArray[Any]) -> NDArray[np.uint8]:
        """The ASCII code of the base at each 1-based position, in any order."""
        found = np.full(len(positions), ord("N"), np.uint8)
        order = np.argsort(positions, kind="stable")
        offsets = positions[order] - 1
        shares = {}
        for piece in self._index.get(chrom, ()):
            first, last = np.searchsorted(offsets, (piece.start, piece.start + piece.bases))
            if first < last:
                shares[piece] = slice(first, last)
        for piece, text in zip(shares, _read(self.path, list(shares)), strict=True):
            share = shares[piece]
            found[order[share]] = np.frombuffer(text, np.uint8)[offsets[share] - piece.start]
        return found

    def md5(self, chrom: str, progress: Progress) -> str:
        """A chromosome's checksum, as the M5 of a SAM header gives it."""
        with self._lock:
            if chrom not in self._checksums:
                digest = hashlib.md5(usedforsecurity=False)
                for text in _read(self.path, self._index.get(chrom, ())):
                    progress.check()
                    digest.update(text)
                self._checksums[chrom] = digest.hexdigest()
            return self._checksums[chrom]

    def stretches(self) -> Iterator[tuple[str, int, bytes]]:
        """All the chromosomes' bases, about a megabase at a time: chromosome, 0-based start and bases."""
        listed = [(chrom, piece) for chrom, pieces in self._index.items() for piece in pieces]
        texts = _read(self.path, [piece for _, piece in listed])
        for (chrom, piece), text in zip(listed, texts, strict=True):
            yield chrom, piece.start, text


def open_fasta(path: Path, build: Build | None = None, progress: Progress | None = None) -> Fasta:
    """One on another build than ``build`` is refused. With no index beside it, it is read through once."""
    if not path.is_file():
        raise InputError(f"The reference genome {path} is missing. Choose its FASTA file again.")
    if not first_bytes(path).lstrip(b"\xef\xbb\xbf" + _BLANKS).startswith(b">"):
        raise InputError(
            f"{path.name} is not a FASTA file. Choose the reference genome's .fa or .fasta file."
        )
    status = path.stat()
    if status.st_size > MAX_BYTES:
        raise _too_large(path)
    kept = _remembered(path, status.st_size, status.st_mtime_ns)
    if not kept:
        kept.append(Fasta(path, _indexed(path, progress or Progress())))
    fasta = kept[0]
    if own := fasta.build:
        agreed_build(build, {path.name: own})
    return fasta


@lru_cache(maxsize=4)
def _remembered(path: Path, size: int, modified_ns: int) -> list[Fasta]:
    """The place for this version of the file, which is empty until it has been opened."""
    return []


def _indexed(path: Path, progress: Progress) -> _Index:
    with open_raw(path) as file:
        # Plain gzip has no use for an index, as it can only be read from its top.
        seekable = is_bgzf(file.peek(18)) or not is_gzip(file.peek(2))
        listed = _from_fai(path, _Text(file, path)) if seekable else None
    if index := listed or _scan(path, progress):
        return index
    raise InputError(f"{path.name} holds no human chromosome under a name such as 1, chr1 or NC_000001.11.")


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path.name} is no human reference genome: it has over {MAX_BYTES / 1e9:.0f} GB or "
        f"{MAX_SEQUENCES:,} sequences."
    )


class _Text:
    """Any part of a file's text. Gzip is inflated from its top, and bgzip from the nearest block."""

    def __init__(self, file: io.BufferedReader, path: Path) -> None:
        status = path.stat()
        self._file = file
        self._packed = is_gzip(file.peek(2))
        self._starts, self._places = _blocks(path, status.st_size, status.st_mtime_ns)
        self._stream = inflated(file)
        self._at = 0

    def read(self, offset: int, size: int) -> bytes:
        if not self._packed:
            self._file.seek(offset)
            return self._file.read(size)
        block = bisect_right(self._starts, offset) - 1
        if not self._starts[block] <= self._at <= offset:
            self._file.seek(self._places[block])
            self._stream, self._at = inflated(self._file), self._starts[block]
        while self._at < offset and (passed := self._stream.read(min(offset - self._at, _PIECE))):
            self._at += len(passed)
        text = self._stream.read(size)
        self._at += len(text)
        return text


@lru_cache(maxsize=4)
def _blocks(path: Path, size: int, modified_ns: int) -> tuple[list[int], list[int]]:
    """Where inflating can begin, in the text and in the file: at each block of bgzip, else only at the top."""
    starts, places = [0], [0]
    with path.open("rb", buffering=0) as file:
        head = file.read(18)
        while is_bgzf(head):
            places.append(places[-1] + int.from_bytes(head[16:], "little") + 1)
            file.seek(places[-1] - 4)
            joint = file.read(22)
            starts.append(starts[-1] + int.from_bytes(joint[:4], "little"))
            head = joint[4:]
    return starts, places


def _read(path: Path, pieces: Sequence[_Piece]) -> Iterator[bytes]:
    with open_raw(path) as raw:
        file = _Text(raw, path)
        for piece in pieces:
            text = file.read(piece.offset, piece.size).translate(_CAPITALS, _BLANKS)
            if len(text) != piece.bases or b">" in text:
                raise InputError(
                    f"{path.name} is cut short, or does not fit its .fai index. Copy both files again."
                )
            yield text


def _from_fai(path: Path, text: _Text) -> _Index | None:
    """None where there is no index, or it is another file's: each chromosome must begin and end as it says."""
    index: _Index = {}
    try:
        with Path(f"{path}.fai").open(encoding="utf-8") as file:
            rows = [line.split("\t") for line in file.readlines(200 * MAX_SEQUENCES)]
        for name, *numbers in rows:
            if (chrom := chromosome_name(name)) not in CHROMOSOMES:
                continue
            length, offset, per_line, line_bytes = map(int, numbers)
            if chrom in index or not 0 < length < 1 << 29 or not 0 < per_line < line_bytes:
                return None
            index[chrom] = _even_pieces(length, offset, per_line, line_bytes)
            if not _fits(text, name, index[chrom]):
                return None
    except (OSError, ValueError):
        return None
    return index


def _even_pieces(length: int, offset: int, per_line: int, line_bytes: int) -> list[_Piece]:
    def place(base: int) -> int:
        return offset + base // per_line * line_bytes + base % per_line

    pieces = []
    for start in range(0, length, _PIECE):
        bases = min(_PIECE, length - start)
        pieces.append(_Piece(start, bases, place(start), place(start + bases - 1) + 1 - place(start)))
    return pieces


def _fits(text: _Text, name: str, pieces: Sequence[_Piece]) -> bool:
    first, end = pieces[0].offset, pieces[-1].offset + pieces[-1].size
    before = text.read(max(0, first - 4096), min(first, 4096))
    after = text.read(end - 1, 64)
    titled = before.endswith(b"\n") and before.splitlines()[-1].split()[:1] == [f">{name}".encode()]
    return titled and after[:1].isalpha() and after[1:].lstrip(_BLANKS)[:1] in (b"", b">")


def _scan(path: Path, progress: Progress) -> _Index:
    index: _Index = {}
    pieces: list[_Piece] = []
    offset = sequences = 0
    with open_bytes(path) as stream:
        while block := stream.read(_PIECE):
            progress.step(min(1.0, offset / 3.1e9), f"Reading {path.name}")
            if block.rfind(b">") > max(block.rfind(b"\n"), block.rfind(b"\r")):
                block += stream.readline(_LONGEST_TITLE)
            for number, record in enumerate(block.split(b">")):
                text = record
                if number:
                    title, _, text = record.replace(b"\r", b"\n").partition(b"\n")
                    pieces = _begin(index, title, path)
                    offset += 1 + len(record) - len(text)
                    sequences += 1
                if bases := len(text.translate(None, _BLANKS)):
                    start = pieces[-1].start + pieces[-1].bases if pieces else 0
                    pieces.append(_Piece(start, bases, offset, len(text)))
                offset += len(text)
            if offset > MAX_BYTES or sequences > MAX_SEQUENCES:
                raise _too_large(path)
    return index


def _begin(index: _Index, title: bytes, path: Path) -> list[_Piece]:
    """The list for this sequence's pieces, which the index keeps if it is a chromosome."""
    words = title.decode(errors="replace").split()
    chrom = chromosome_name(words[0]) if words else ""
    if chrom in index:
        raise InputError(f"{path.name} holds chromosome {chrom} twice. Choose one genome's FASTA file.")
    return index.setdefault(chrom, []) if chrom in CHROMOSOMES else []
