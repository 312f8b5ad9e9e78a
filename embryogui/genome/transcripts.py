"""Each gene's MANE Select transcript, as tabulated by ``scripts/make_transcripts.py``. The table has no sequence."""

from __future__ import annotations

import gzip
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import accumulate
from typing import NamedTuple

from embryogui.case.samples import Build
from embryogui.genome.builds import BUILDS


class Point(NamedTuple):
    """The transcript's ``base``, counted from 1, or so many bases into the intron after it (+) or before it (-).

    Outside the transcript the count goes on along the genome, to 0 and below or past the last base.
    """

    base: int
    offset: int = 0


@dataclass(frozen=True)
class Transcript:
    """On one build. ``exons`` and ``introns`` are lengths in the transcript's order, and ``origin`` is where its first
    base lies. ``direction`` is 1 on the forward strand and -1 on the reverse. ``coding`` has the first and last
    coding base."""

    gene: str
    refseq: str
    ensembl: str
    chrom: str
    coding: tuple[int, int]
    exons: tuple[int, ...]
    direction: int
    origin: int
    introns: tuple[int, ...]

    @cached_property
    def exon_ends(self) -> list[int]:
        return list(accumulate(self.exons))

    @cached_property
    def _introns_before(self) -> list[int]:
        """For each exon, how many bases of introns lie before it."""
        return list(accumulate(self.introns, initial=0))

    @property
    def span(self) -> tuple[int, int]:
        last = self.position(Point(self.exon_ends[-1]))
        return min(self.origin, last), max(self.origin, last)

    def exon_of(self, base: int) -> int:
        """Counted from 0. Beyond either end it is the outermost."""
        return min(bisect_left(self.exon_ends, base), len(self.exons) - 1)

    def exon_bases(self, exon: int) -> tuple[int, int]:
        return self.exon_ends[exon] - self.exons[exon] + 1, self.exon_ends[exon]

    def intron_at(self, point: Point) -> int:
        """The length of the intron that the point's offset leads into, or 0 where its base borders none."""
        exon = self.exon_of(point.base)
        first, last = self.exon_bases(exon)
        if point.offset > 0 and point.base == last and exon < len(self.introns):
            return self.introns[exon]
        if point.offset < 0 and point.base == first and exon > 0:
            return self.introns[exon - 1]
        return 0

    def position(self, point: Point) -> int:
        along = point.base - 1 + self._introns_before[self.exon_of(point.base)] + point.offset
        return self.origin + self.direction * along

    def point(self, position: int) -> Point:
        """An intron's base is counted from the nearer exon, and its middle one from the exon before."""
        base = (position - self.origin) * self.direction + 1
        for end, intron in zip(self.exon_ends, self.introns, strict=False):
            if base <= end:
                break
            if (into := base - end) <= intron:
                return Point(end, into) if 2 * into <= intron + 1 else Point(end + 1, into - intron - 1)
            base -= intron
        return Point(base)

    def numbered(self, point: Point) -> str:
        """As a c. name has it: ``20``, ``-79``, ``*110`` or ``93-21``."""
        first, last = self.coding
        if point.base < first:
            number = str(point.base - first)
        elif point.base > last:
            number = f"*{point.base - last}"
        else:
            number = str(point.base - first + 1)
        return f"{number}{point.offset:+}" if point.offset else number


@cache
def _lines() -> list[str]:
    packed = (files("embryogui_resources") / "genes" / "transcripts.tsv.gz").read_bytes()
    return gzip.decompress(packed).decode().splitlines()[1:]


@cache
def _by_name() -> dict[str, str]:
    named = {}
    for line in _lines():
        for name in line.split("\t", 4)[:4]:
            named[name.upper().partition(".")[0]] = line
    del named[""]
    return named


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(int(number) for number in text.split(",") if number)


def _transcript(line: str, build: Build) -> Transcript:
    gene, _, refseq, ensembl, chrom, first, last, exons, *layouts = line.split("\t")
    at = 3 * BUILDS.index(build)
    strand, origin, introns = layouts[at : at + 3]
    direction = 1 if strand == "+" else -1
    coding = int(first), int(last)
    return Transcript(
        gene, refseq, ensembl, chrom, coding, _numbers(exons), direction, int(origin), _numbers(introns)
    )


def find_transcript(name: str, build: Build) -> Transcript | None:
    """By its gene's symbol, or by its RefSeq or Ensembl accession whatever the version."""
    line = _by_name().get(name.strip().upper().partition(".")[0])
    return _transcript(line, build) if line else None


def transcripts_at(chrom: str, position: int, build: Build) -> list[Transcript]:
    on_chromosome = (_transcript(line, build) for line in _lines() if line.split("\t", 5)[4] == chrom)
    return [each for each in on_chromosome if each.span[0] <= position <= each.span[1]]


def transcript_symbols() -> list[str]:
    return [line.partition("\t")[0] for line in _lines()]
