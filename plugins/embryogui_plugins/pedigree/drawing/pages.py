"""A drawing as blocks of a report, fitted to its page."""

from __future__ import annotations

import math
from collections.abc import Callable

from embryogui.report.blocks import Block, Figure, Paragraph, Table
from embryogui_plugins.pedigree.drawing.shapes import FONT, NARROW_FONT, NARROW_PLACE, PLACE, Drawing

# A figure's room in pixels, of which each prints as about 0.7 points.
_PAGE, _TALLEST = 720, 800
# Pixels. No name or number is printed smaller than this, which is about 6 points.
_SMALLEST_TYPE = 8.4


def drawing_blocks(draw: Callable[[bool], Drawing]) -> list[Block]:
    """``draw`` is told whether to draw narrow, which it is asked to where full labels would be too small to read."""
    drawing = draw(False)
    scale = min(1, _PAGE / drawing.width, _TALLEST / drawing.height)
    if FONT * scale >= _SMALLEST_TYPE:
        blocks = _strips(drawing, 1, 1)
    else:
        drawing = draw(True)
        widest = _PAGE * NARROW_FONT / _SMALLEST_TYPE
        count = max(1, math.ceil((drawing.width - PLACE) / (widest - PLACE)))
        blocks = _strips(drawing, count, FONT / NARROW_FONT)
    if people := [person for person in drawing.people if any(person[1:])]:
        blocks.append(Table(columns=["Symbol", "Name", "Details"], rows=people, widths=[1, 3, 7]))
    return [*blocks, *(Paragraph(text=note, tone="muted") for note in drawing.notes)]


def _strips(drawing: Drawing, count: int, largest: float) -> list[Block]:
    """From left to right. Neighbours overlap by more than a symbol, so that each is whole in one of them."""
    width = (drawing.width - PLACE) / count + PLACE
    scale = min(largest, _PAGE / width, _TALLEST / drawing.height)
    figures: list[Block] = []
    for number in range(1, count + 1):
        left = (number - 1) * (width - PLACE)
        part = drawing.between(left, left + width)
        # Half a number would read as another person's.
        first, last = left + NARROW_PLACE / 2 if left else 0, left + width - NARROW_PLACE / 2
        part.texts = [text for text in part.texts if first <= text.x <= last]
        words = [f"Part {number} of {count}, from left to right"] if count > 1 else []
        if number == count:
            words += drawing.key
        figures.append(
            Figure(
                draw="embryogui_plugins.pedigree.figures:pedigree",
                data={"drawing": vars(part), "left": left, "width": width},
                height=math.ceil(drawing.height * scale),
                caption=" ".join(f"{each}." for each in words),
            )
        )
    return figures
