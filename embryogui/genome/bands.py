"""Chromosome bands, for naming segments and for masking heterochromatin."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from embryogui.case.samples import Build
from embryogui_resources import resource


class Band(NamedTuple):
    name: str
    start: int
    end: int
    heterochromatin: bool


@cache
def chromosome_bands(build: Build) -> dict[str, list[Band]]:
    found: dict[str, list[Band]] = {}
    for line in resource("bands", f"{build}.tsv").read_text("utf-8").splitlines()[1:]:
        chrom, name, end, repeats = line.split("\t")
        earlier = found.setdefault(chrom, [])
        earlier.append(Band(name, earlier[-1].end + 1 if earlier else 1, int(end), repeats == "1"))
    return found


def band_at(chrom: str, position: int, build: Build) -> str:
    own = chromosome_bands(build)[chrom]
    return next((band for band in own if position <= band.end), own[-1]).name


def band_span(chrom: str, name: str, build: Build) -> tuple[int, int]:
    """The bases of a band at any resolution: ``p``, ``p15``, ``p15.33`` or ``pter``."""
    own = chromosome_bands(build)[chrom]
    named = {"pter": own[:1], "qter": own[-1:]}.get(name) or [b for b in own if b.name.startswith(name)]
    if not named:
        raise ValueError(f"names the band {chrom}{name}, which does not exist")
    return named[0].start, named[-1].end


def on_other_build(chrom: str, start: int, end: int, own: Build, other: Build) -> tuple[int, int]:
    """A stretch of the other build that holds this one: from the start of its first band to the end of its last."""
    first, last = (band_span(chrom, band_at(chrom, at, own), other) for at in (start, end))
    return first[0], last[1]
