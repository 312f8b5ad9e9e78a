"""A pedigree as plain shapes, in pixels, which the screen, the report and SVG all draw alike."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Point = tuple[float, float]
Colour = Literal["ink", "paper", "muted", "paternal", "maternal"]

PLACE = 96
RADIUS = 15
LINE = 13
FONT = 11
# A narrow drawing is printed small, so its few words are large.
NARROW_PLACE = 64
NARROW_FONT = 20


class Shape(NamedTuple):
    """A line through ``points``; with a ``fill`` it is closed, and if ``round`` they are a circle's box."""

    points: tuple[Point, ...]
    stroke: Colour | None = "ink"
    fill: Colour | None = None
    width: float = 1.3
    dashed: bool = False
    round: bool = False
    opacity: float = 1.0


class Text(NamedTuple):
    """Centred on ``x``, with its baseline at ``y``."""

    text: str
    x: float
    y: float
    colour: Colour = "ink"
    size: int = FONT


class Spot(NamedTuple):
    """The centre of a person's symbol. ``chain`` numbers the run of partners that it stands in."""

    person: str
    x: float
    y: float
    repeat: bool
    chain: int


@dataclass
class Drawing:
    """``wires`` join people, and are drawn first. ``key`` explains the marks that occur.

    A narrow drawing only numbers its symbols. ``people`` then has the number, the name and the facts of each.
    """

    width: float = 0
    height: float = 0
    wires: list[Shape] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    key: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    people: list[tuple[str, str, str]] = field(default_factory=list)

    def explain(self, words: str) -> None:
        if words not in self.key:
            self.key.append(words)

    def between(self, left: float, right: float) -> Drawing:
        """Only what may be seen in this range of x."""

        def inside(shapes: list[Shape]) -> list[Shape]:
            return [s for s in shapes if max(s.points)[0] >= left - 2 and min(s.points)[0] <= right + 2]

        texts = [text for text in self.texts if left - PLACE < text.x < right + PLACE]
        return Drawing(self.width, self.height, inside(self.wires), inside(self.shapes), texts)
