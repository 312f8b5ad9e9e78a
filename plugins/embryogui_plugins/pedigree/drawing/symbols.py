"""One person's symbol, after the NSGC's standard (Bennett et al. 2022)."""

from __future__ import annotations

import math
from typing import Literal

from embryogui.case import Person
from embryogui.values import Value
from embryogui_plugins.pedigree.drawing.shapes import RADIUS, Colour, Drawing, Point, Shape, Text

# What a person's results mean for them. One who is recorded as affected is filled, whatever their results.
Genotype = Literal["carrier", "unresolved", "predisposed", "affected"]
_LOSSES = ("miscarriage", "termination", "ectopic")


class Mark(Value):
    """What a drawing adds to a person: lines of text, and the chances of the variant on each parent's copy."""

    lines: tuple[str, ...] = ()
    genotype: Genotype | None = None
    chances: tuple[float, float] | None = None
    embryo: bool = False
    gestational: bool = False


def _outline(person: Person, x: float, y: float) -> tuple[tuple[Point, ...], bool]:
    r = RADIUS
    if person.pregnancy in _LOSSES:
        return ((x, y - r), (x + r, y + r / 3), (x - r, y + r / 3)), False
    if person.sex == "female":
        return ((x - r, y - r), (x + r, y + r)), True
    if person.sex == "male":
        return ((x - r, y - r), (x + r, y - r), (x + r, y + r), (x - r, y + r)), False
    return ((x, y - r - 2), (x + r + 2, y), (x, y + r + 2), (x - r - 2, y)), False


def _half_width(person: Person, down: float) -> float:
    if person.pregnancy in _LOSSES:
        return 0.75 * (down + RADIUS) * (down < RADIUS / 3)
    return {"male": RADIUS, "female": math.sqrt(RADIUS**2 - down**2), "unknown": RADIUS + 2 - abs(down)}[
        person.sex
    ]


def _fill(drawing: Drawing, person: Person, mark: Mark, x: float, y: float) -> Colour:
    """Draws the outline and what fills it, and returns the colour of its middle."""
    points, circle = _outline(person, x, y)
    filled = person.affected or mark.genotype == "affected"
    drawing.shapes.append(Shape(points, fill="ink" if filled else "paper", round=circle))
    if mark.embryo and filled:
        drawing.explain("Filled embryo: has the genotype that causes the condition or the risk")
    elif person.affected:
        drawing.explain("Filled: affected")
    elif filled:
        drawing.explain("Filled, “by genotype”: has no working copy of the gene; symptoms are not recorded")
    elif mark.genotype == "predisposed":
        drawing.explain("Upright line: has the genotype of the condition, and is not recorded as affected")
        ends = [down for _, down in points]
        drawing.shapes.append(Shape(((x, min(ends)), (x, max(ends))), width=2))
    elif mark.genotype == "carrier" or (person.carrier and mark.genotype is None):
        drawing.explain("Striped: carrier, with one copy" if mark.genotype else "Striped: tested positive")
        for down in (-10, -5, 0, 5, 10):
            reach = _half_width(person, down)
            drawing.shapes.append(Shape(((x - reach, y + down), (x + reach, y + down)), width=1))
    return "ink" if filled else "paper"


def draw_symbol(drawing: Drawing, person: Person, mark: Mark, x: float, y: float, letter_size: int) -> None:
    add, explain, r = drawing.shapes.append, drawing.explain, RADIUS
    if mark.chances:
        explain(
            "P, blue on the left, and M, orange on the right: chance of the variant from the father and the mother"
        )
        halves: tuple[tuple[Colour, int], ...] = (("paternal", -1), ("maternal", 1))
        for (colour, side), chance in zip(halves, mark.chances, strict=True):
            edge = x + side * (r + 7)
            half = ((x, y - r - 5), (edge, y - r - 5), (edge, y + r + 5), (x, y + r + 5))
            add(Shape(half, None, colour, opacity=0.85 * chance))
    middle = _fill(drawing, person, mark, x, y)
    letters = {
        "E": mark.embryo and "embryo",
        "P": person.pregnancy == "ongoing" and "pregnancy",
        "D": person.donor and "gamete donor",
        "G": mark.gestational and "gestational carrier",
        "?": mark.genotype == "unresolved" and "has a variant, and may be a carrier or affected",
    }
    if shown := {letter: meaning for letter, meaning in letters.items() if meaning}:
        if person.pregnancy not in _LOSSES:
            add(Shape(((x - 8, y - 8), (x + 8, y + 8)), None, middle, round=True))
        ink: Colour = "paper" if middle == "ink" else "ink"
        drawing.texts.append(Text("".join(shown), x, y + 0.35 * letter_size, ink, letter_size))
        for letter, meaning in shown.items():
            explain(f"{letter} inside: {meaning}")
    if person.pregnancy in _LOSSES:
        explain("Triangle: pregnancy loss, with a slash if ended or ectopic (ECT)")
    if person.deceased or person.pregnancy in ("termination", "ectopic", "stillbirth"):
        add(Shape(((x - r - 4, y + r + 4), (x + r + 4, y - r - 4))))
        explain("SB: stillbirth" if person.pregnancy == "stillbirth" else "Slash: deceased")
    if person.adoption != "no":
        explain("Brackets: adopted")
        for side in (-1, 1):
            outer, inner = x + side * (r + 5), x + side * (r - 2)
            add(Shape(((inner, y - r - 4), (outer, y - r - 4), (outer, y + r + 4), (inner, y + r + 4))))
    if person.proband:
        explain("Arrow: proband")
        tip = x - r - 4, y + 8
        add(Shape(((tip[0] - 13, tip[1] + 10), tip)))
        add(Shape((tip, (tip[0] - 7, tip[1] + 2), (tip[0] - 4, tip[1] + 6)), fill="ink"))
        drawing.texts.append(Text("P", tip[0] - 17, tip[1] + 12, size=9))
