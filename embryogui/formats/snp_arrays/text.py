"""An export's headings, and its rows as bytes of text, whether it is text, gzipped text or a workbook."""

from __future__ import annotations

import codecs
import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from embryogui.errors import InputError
from embryogui.formats.snp_arrays.columns import EXPECTED, ROLES
from embryogui.streams import first_bytes, open_bytes
from embryogui.tables import Layout, Stated, Table, locate_table, read_table

# A Final Report of 96 samples on an array of 700,000 probes has 2.8 GB.
MAX_BYTES = 4_000_000_000
_PIECE = 1 << 22
_FIRST_ROWS = 300
_LONGEST_LINE = 1 << 20
_LINE_END = re.compile(rb"\r\n|\r|\n")


@dataclass(frozen=True)
class ExportText:
    path: Path
    layout: Layout
    workbook: Table | None = None

    def head(self) -> Table:
        """The first rows. Every table that is added to a case comes here, so it does without the compiled reader."""
        headings, separator = self.layout.columns, self.layout.separator
        try:
            lines = next(self.lines(), b"").decode(errors="replace").splitlines()[:_FIRST_ROWS]
            if separator == " ":
                lines = [" ".join(line.split()) for line in lines]
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except (csv.Error, InputError):
            rows = []
        cells = {
            heading: [row[at].strip() if at < len(row) else "" for row in rows]
            for at, heading in enumerate(headings)
        }
        return Table(self.path.name, cells, list(range(len(rows))))

    def lines(self) -> Iterator[bytes]:
        """The rows, many whole lines at a time."""
        if self.workbook is not None:
            rows = zip(*(self.workbook.cells[column] for column in self.layout.columns), strict=True)
            yield "".join("\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows).encode()
            return
        rest, skip = b"", self.layout.skip
        for piece in self._pieces():
            if skip:
                *passed, piece = _LINE_END.split(piece, skip)
                skip -= len(passed)
            end = max(piece.rfind(b"\n"), piece.rfind(b"\r")) + 1
            if end:
                yield b"".join((rest, memoryview(piece)[:end]))
                rest = b""
            rest += piece[end:]
            if len(rest) > _LONGEST_LINE:
                raise InputError(
                    f"{self.path.name} has a line of over a million characters. Export it again."
                )
        if rest.strip():
            cells = rest.split(self.layout.separator.strip().encode() or None)
            if len(cells) < len(self.layout.columns):
                raise InputError(f"{self.path.name} is cut short in its last row. Copy or export it again.")
            yield rest + b"\n"

    def _pieces(self) -> Iterator[bytes]:
        wide = first_bytes(self.path, 2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        decoder = codecs.getincrementaldecoder("utf-16")("replace")
        with open_bytes(self.path) as stream:
            while piece := stream.read(_PIECE):
                yield decoder.decode(piece).encode() if wide else piece


def locate_export(path: Path, stated: Stated) -> ExportText:
    headings = [*EXPECTED, *(heading for role, heading in stated.items() if role in ROLES and heading)]
    if layout := locate_table(path, headings):
        return ExportText(path, layout)
    table = read_table(path, headings)
    return ExportText(path, Layout("\t", 0, tuple(table.columns), table.preamble), table)
