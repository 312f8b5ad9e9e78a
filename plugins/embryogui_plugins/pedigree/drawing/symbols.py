"""One person's symbol and label, after the NSGC's standard (Bennett et al. 2022)."""

from __future__ import annotations

import math
import textwrap
import unicodedata

from embryogui.case import Person
from embryogui.values import Value
from embryogui_plugins.pedigree.drawing.shapes import LINE, RADIUS, Colour, Drawing, Point, Shape, Text

_LOSSES = ("miscarriage", "termination", "ectopic")
_LETTERS_IN_A_LINE = 14


class Mark(Value):
    """What a drawing adds to a person: lines of text, and the chances of the variant on each parent's copy."""

    lines: tuple[str, ...] = ()
    chances: tuple[float, float] | None = None
    embryo: bool = False
    gestational: bool = False


def _wrapped(text: str, most: int) -> list[str]:
    wide = sum(unicodedata.east_asian_width(c) == "W" or c.isupper() for c in text) > len(text) / 2
    width = _LETTERS_IN_A_LINE if not wide else 11 if text.isascii() else 7
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    lines = [text] if len(text) <= width else textwrap.wrap(text, width)
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1][: width - 1] + "…"]


def percent(chance: float) -> str:
    """Never rounded to certainty."""
    return "<1%" if chance < 0.005 else ">99%" if chance > 0.995 else f"{chance:.0%}"


def label_of(person: Person, mark: Mark, repeat: bool) -> list[str]:
    lines = _wrapped(person.name or person.identifier, 2)
    if repeat:
        return [*lines, "(repeated)"]
    facts = [
        {"stillbirth": "SB", "ectopic": "ECT"}.get(person.pregnancy, ""),
        "" if person.age is None else f"{'d. ' * person.deceased}{int(person.age)} y",
        f"dx {int(person.onset_age)}" if person.affected and person.onset_age is not None else "",
    ]
    lines += [", ".join(filter(None, facts)), *(line for text in mark.lines for line in _wrapped(text, 4))]
    if mark.chances:
        lines.append(f"P {percent(mark.chances[0])} M {percent(mark.chances[1])}")
    return [line for line in lines if line]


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


def draw_symbol(drawing: Drawing, person: Person, mark: Mark, x: float, y: float, label: list[str]) -> None:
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
    points, circle = _outline(person, x, y)
    add(Shape(points, fill="ink" if person.affected else "paper", round=circle))
    if person.affected:
        explain(
            "Filled embryo: has the genotype that causes the condition or the risk"
            if mark.embryo
            else "Filled: affected"
        )
    elif person.carrier:
        explain("Striped: carrier of the variant")
        for down in (-10, -5, 0, 5, 10):
            reach = _half_width(person, down)
            add(Shape(((x - reach, y + down), (x + reach, y + down)), width=1))
    letters = {
        "E": mark.embryo and "embryo",
        "P": person.pregnancy == "ongoing" and "pregnancy",
        "D": person.donor and "gamete donor",
        "G": mark.gestational and "gestational carrier",
    }
    if shown := {letter: meaning for letter, meaning in letters.items() if meaning}:
        if person.carrier and not person.affected:
            add(Shape(((x - 8, y - 8), (x + 8, y + 8)), None, "paper", round=True))
        drawing.texts.append(Text("".join(shown), x, y + 4.5, "paper" if person.affected else "ink", 13))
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
    if person.affected and person.onset_age is not None:
        explain("dx: age at onset")
    names = len(_wrapped(person.name or person.identifier, 2))
    for number, line in enumerate(label):
        size = 10 if len(line) > _LETTERS_IN_A_LINE - 2 and number >= names else 11
        drawing.texts.append(
            Text(line, x, y + r + 5 + LINE * (number + 1), "ink" if number < names else "muted", size)
        )
