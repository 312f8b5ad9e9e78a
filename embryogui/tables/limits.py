"""How large a table may be, checked before any of it is held in memory."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.streams import open_bytes

MOST_COLUMNS = 20_000
# Excel may save every empty row of its sheet, of which there are 1,048,576.
_LINES_OF_ANY_FILE = 1_100_000
_PIECE_BYTES = 1 << 23


class Limit(NamedTuple):
    """For one kind of table. The megabytes are those of the unpacked text."""

    megabytes: int
    rows: int

    @property
    def cells(self) -> int:
        return self.megabytes * 250_000

    def passed(self, name: str) -> InputError:
        return InputError(
            f"{name} is larger than a table of its kind may be: {self.rows:,} rows, {MOST_COLUMNS:,} columns or "
            f"{self.cells:,} cells. Check that it is the right file, or split it."
        )


ANY_TABLE = Limit(megabytes=200, rows=1_000_000)


def checked_size(path: Path, limit: Limit, progress: Progress | None = None) -> int:
    """The number of bytes once unpacked, or InputError for a file that is past the limit."""
    size, lines = 0, 0
    with open_bytes(path, limit.megabytes * 10**6) as stream:
        while piece := stream.read(_PIECE_BYTES):
            if progress:
                progress.check()
            ends = piece.count(b"\n") or piece.count(b"\r")
            size += len(piece)
            lines += ends
            endless = not ends and len(piece) == _PIECE_BYTES
            if endless or lines > max(limit.rows + 1000, _LINES_OF_ANY_FILE):
                raise limit.passed(path.name)
    return size


def read_within(path: Path, limit: Limit) -> bytes:
    size = checked_size(path, limit)
    with open_bytes(path) as stream:
        return stream.read(size)
