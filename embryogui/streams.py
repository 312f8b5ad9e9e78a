"""Opening a file's bytes, whether they are plain, gzip or bgzip, with a limit on what they inflate to."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from isal import igzip, isal_zlib

from embryogui.errors import InputError

BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_PIECE_BYTES = 1 << 22


def cut_short(path: Path) -> InputError:
    return InputError(f"{path.name} is cut short or damaged. Copy it again from its source.")


def too_large(path: Path, limit: int) -> InputError:
    return InputError(
        f"{path.name} holds more than {limit / 1e6:,.0f} MB once unpacked, which is the limit for a file of "
        "its kind. Check that it is the right file, or split it."
    )


def is_gzip(head: bytes) -> bool:
    return head[:2] == BGZF_END[:2]


def is_bgzf(head: bytes) -> bool:
    return head[:4] == BGZF_END[:4] and head[10:16] == BGZF_END[10:16]


@contextmanager
def open_raw(path: Path) -> Iterator[io.BufferedReader]:
    """The bytes as they lie on disk. A failure to read or inflate them inside the block is an InputError."""
    try:
        with path.open("rb") as file:
            # Bgzip cut between two blocks inflates without complaint, so only its end marker shows it whole.
            if is_bgzf(file.peek(18)):
                file.seek(max(0, path.stat().st_size - len(BGZF_END)))
                if file.read() != BGZF_END:
                    raise cut_short(path)
                file.seek(0)
            yield file
    except (EOFError, isal_zlib.IsalError, igzip.BadGzipFile):  # type: ignore[misc]
        raise cut_short(path) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def inflated(file: io.BufferedReader) -> IO[bytes]:
    """For a caller of ``open_raw`` that follows its progress by the position on disk."""
    return igzip.open(file) if is_gzip(file.peek(2)) else file


class _Limited(io.RawIOBase):
    def __init__(self, stream: IO[bytes], path: Path, limit: int) -> None:
        self._stream, self._path, self._limit = stream, path, limit
        self._given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._stream.read(min(len(buffer), _PIECE_BYTES))
        self._given += len(piece)
        if self._given > self._limit:
            raise too_large(self._path, self._limit)
        buffer[: len(piece)] = piece
        return len(piece)


@contextmanager
def open_bytes(path: Path, limit: int | None = None) -> Iterator[IO[bytes]]:
    """The inflated bytes. Reading more than ``limit`` of them is an InputError."""
    with open_raw(path) as file:
        stream = inflated(file)
        yield stream if limit is None else io.BufferedReader(_Limited(stream, path, limit), 1 << 16)


def read_bytes(path: Path, limit: int) -> bytes:
    """All the inflated bytes. A file past the limit is refused before any of it is held in memory."""
    with open_raw(path) as file:
        if is_gzip(file.peek(2)):
            stream, size = inflated(file), 0
            while size <= limit and (piece := stream.read(_PIECE_BYTES)):
                size += len(piece)
            file.seek(0)
        else:
            size = path.stat().st_size
        if size > limit:
            raise too_large(path, limit)
        return inflated(file).read(size)


def first_bytes(path: Path, count: int = 256) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(count)
