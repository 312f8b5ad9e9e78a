"""Read counts as a fixed-step WIG file, which readCounter writes for ichorCNA and HMMcopy."""

from __future__ import annotations

import re
from pathlib import Path

from embryogui.errors import InputError
from embryogui.formats import first_bytes
from embryogui.tables import Limit, Table, read_text


def is_wiggle(path: Path) -> bool:
    return bool(re.search(rb"(?m)^\W*fixedStep\s", first_bytes(path, 4096)))


def read_wiggle(path: Path, limit: Limit) -> Table:
    """As a table of bins. Each declaration gives a chromosome, a start from 1 and a step; a count a line follows."""
    cells: dict[str, list[str]] = {"chrom": [], "start": [], "end": [], "reads": []}
    lines = []
    chrom, start, step, span = "", 0, 0, 0
    for number, line in enumerate(map(str.strip, read_text(path, limit).splitlines()), 1):
        if not line or line.startswith(("#", "track", "browser")):
            continue
        if line.startswith("fixedStep") or not chrom:
            fields = dict(re.findall(r"(\w+)=(\S+)", line))
            try:
                chrom, start, step = fields["chrom"], int(fields["start"]), int(fields["step"])
                span = int(fields.get("span", step))
            except (KeyError, ValueError):
                raise InputError(
                    f"{path.name}, row {number}, is not like “fixedStep chrom=chr1 start=1 step=1000000”."
                ) from None
            continue
        for column, text in zip(cells.values(), (chrom, start, start + span - 1, line), strict=True):
            column.append(str(text))
        lines.append(number)
        start += step
    return Table(path.name, cells, lines)
