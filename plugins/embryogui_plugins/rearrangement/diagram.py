"""What the drawing of a rearrangement shows: each chromosome as a row of pieces of the normal ones."""

from __future__ import annotations

from embryogui.case import Build
from embryogui.genome import CENTROMERES, LENGTHS, MB
from embryogui.values import Value
from embryogui_plugins.rearrangement.method.products import (
    AFTER,
    BEFORE,
    exchanged_sides,
    joins_homologues,
    products_of,
)
from embryogui_plugins.rearrangement.results import Study


class Piece(Value):
    """``colour`` is a number in the theme's series. ``mb`` is the length, and ``centromere`` the Mb from its left."""

    label: str
    colour: int
    mb: float
    centromere: float | None = None

    @property
    def turned(self) -> Piece:
        return self if self.centromere is None else self.replace(centromere=self.mb - self.centromere)


class Diagram(Value):
    """``gametes`` has each product's title and the names of its chromosomes."""

    chromosomes: dict[str, tuple[Piece, ...]]
    gametes: tuple[tuple[str, tuple[str, ...]], ...]


def _piece(label: str, colour: int, chrom: str, start: int, end: int, build: Build) -> Piece:
    middle = sum(CENTROMERES[build][chrom]) / 2
    centromere = (middle - start) / MB if start <= middle < end else None
    return Piece(label=label, colour=colour, mb=(end - start) / MB, centromere=centromere)


def chromosomes_of(study: Study, build: Build) -> dict[str, tuple[Piece, ...]]:
    """By the names that products give them."""
    if study.rearrangement.kind.endswith("inversion"):
        return _inversion(study, build)
    halves = []
    for n, point in enumerate(study.rearrangement.breakpoints):
        chrom, at = point.chrom, study.breakpoints[n].position
        spans = (0, at), (at, LENGTHS[build][chrom])
        halves.append([_piece(chrom, n, chrom, start, end, build) for start, end in spans])
    first, second = (point.chrom for point in study.rearrangement.breakpoints)
    normal = {first: tuple(halves[0]), second: tuple(halves[1])}
    if study.rearrangement.kind == "robertsonian":
        joined = halves[0][AFTER].replace(centromere=halves[0][AFTER].mb), halves[1][AFTER]
        return ({} if joins_homologues(study.rearrangement) else normal) | {f"der({first};{second})": joined}
    moved = exchanged_sides(study.rearrangement)
    for own, chrom in enumerate((first, second)):
        kept, received = halves[own][1 - moved[own]], halves[1 - own][moved[1 - own]]
        if moved[0] != moved[1]:
            received = received.turned
        normal[f"der({chrom})"] = (received, kept) if moved[own] == BEFORE else (kept, received)
    return normal


def _inversion(study: Study, build: Build) -> dict[str, tuple[Piece, ...]]:
    (chrom,), (first, second) = study.chromosomes, (each.position for each in study.breakpoints)
    p_end = _piece("p end", 0, chrom, 0, first, build)
    middle = _piece("→", 2, chrom, first, second, build)
    q_end = _piece("q end", 1, chrom, second, LENGTHS[build][chrom], build)
    found = {chrom: (p_end, middle, q_end), f"inv({chrom})": (p_end, middle.turned.replace(label="←"), q_end)}
    names = [each.name for each in products_of(study.rearrangement) if not each.balanced]
    if study.rearrangement.kind == "pericentric_inversion":
        return found | {names[0]: (p_end, middle, p_end), names[1]: (q_end, middle, q_end)}
    in_short_arm = study.rearrangement.breakpoints[0].band.startswith("p")
    return found | {names[0]: (middle, q_end) if in_short_arm else (p_end, middle)}
