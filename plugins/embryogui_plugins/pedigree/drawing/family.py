"""A laid-out family as symbols and the lines between them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from embryogui.case import Family, Person
from embryogui_plugins.pedigree.drawing.captions import caption_by_number, caption_in_full, roman
from embryogui_plugins.pedigree.drawing.shapes import (
    FONT,
    LINE,
    NARROW_FONT,
    NARROW_PLACE,
    PLACE,
    RADIUS,
    Drawing,
    Point,
    Shape,
    Spot,
    Text,
)
from embryogui_plugins.pedigree.drawing.symbols import Mark, draw_symbol
from embryogui_plugins.pedigree.layout import lay_out
from embryogui_plugins.pedigree.layout.generations import Brood, Couple, Symbol

_LEFT, _TOP, _LANE, _DROP, _FORK, _CLEAR = 84, 34, 9, 22, 18, 5


def _x(symbol: Symbol) -> float:
    return round(_LEFT + symbol.x * PLACE, 1)


@dataclass
class _Sibship:
    """``drops`` has the children under each point of the bar: twins share one. ``slants`` has the x at which
    the line of each of the brood's ``others`` begins, and at which it comes down on the bar."""

    brood: Brood
    drops: dict[float, list[Symbol]]
    stem: float
    lane: int = 0
    slants: tuple[tuple[float, float], ...] = ()

    @property
    def from_above(self) -> list[float]:
        return [self.stem, *(end for _, end in self.slants)]

    @property
    def span(self) -> tuple[float, float]:
        return min(*self.from_above, *self.drops), max(*self.from_above, *self.drops)


def _parted_twins(broods: list[Brood]) -> set[Symbol]:
    """Twins whom no fork can join, as it would cross someone else's line. Their labels say it instead."""
    sets = defaultdict(list)
    children = sorted(
        ((c.row, c.x, c, brood) for brood in broods for c in brood.children), key=lambda each: each[:2]
    )
    for place, (_, _, child, brood) in enumerate(children):
        if child.person.twins is not None:
            sets[child.person.twins].append((place, child, brood))
    return {
        child
        for twins in sets.values()
        if twins[-1][0] - twins[0][0] >= len(twins) or len({brood for *_, brood in twins}) > 1
        for _, child, _ in twins
    }


def _sibships(broods: list[Brood], parted: set[Symbol]) -> list[_Sibship]:
    """The sibships below one row. No two share a vertical or a stretch of bar, which would read as a relation."""
    found, taken = [], {_x(child) for brood in broods for child in brood.children}

    def clear(x: float, own: Mapping[float, object]) -> float:
        others = [each for each in taken if each not in own and abs(each - x) < PLACE]
        places = (x + sign * step for step in range(0, 43, 7) for sign in (1, -1))
        place = next((place for place in places if all(abs(place - each) >= _CLEAR for each in others)), x)
        taken.add(place)
        return place

    for brood in broods:
        sets = defaultdict(list)
        for child in sorted(brood.children, key=_x):
            sets[child if child.person.twins is None or child in parted else child.person.twins].append(child)
        drops = {
            _x(twins[0]) if len(twins) == 1 else clear((_x(twins[0]) + _x(twins[-1])) / 2, {}): twins
            for twins in sets.values()
        }
        found.append(_Sibship(brood, drops, (_x(brood.parents[0]) + _x(brood.parents[-1])) / 2))
    for each in found:
        each.stem = clear(next((x for x in each.drops if abs(x - each.stem) < 4), each.stem), each.drops)
    for each in found:
        for other, _ in each.brood.others:
            # It slants, even from straight above, so that it is never taken for a line of descent.
            x, (left, right) = _x(other), each.span
            aim = x + math.copysign(PLACE / 3, (left + right) / 2 - x)
            end = (
                min(max(aim, left + 14), right - 14)
                if right - left > 28
                else left - 14
                if x < left
                else right + 14
            )
            each.slants += ((clear(x, {}), clear(end, {})),)
    # Of bars that overlap, the one whose stem comes down over the other's children goes on top.
    placed: list[_Sibship] = []
    for each in sorted(found, key=lambda s: -abs(s.stem) if s.stem < min(s.drops) else abs(s.stem)):
        left, right = each.span
        used = {o.lane for o in placed if o.span[0] < right + 3 * _CLEAR and left - 3 * _CLEAR < o.span[1]}
        each.lane = max(used, default=-1) + 1
        placed.append(each)
    return found


def _is_genetic(child: Person, brood: Brood, people: Mapping[str, Person]) -> bool:
    """Whether the line from a couple is solid. It stays so where a donor stands in for one of them."""
    genetic = {child.father, child.mother} - {None}
    return all(parent.person.id in genetic for parent in brood.parents) or (
        child.adoption != "in" and any(people[each].donor for each in genetic if each)
    )


def _marks_in(family: Family, marks: Mapping[str, Mark], parted: set[Symbol]) -> dict[str, Mark]:
    """Everyone's, with what only the whole family shows."""
    found = dict.fromkeys((person.id for person in family.people), Mark()) | dict(marks)
    for carrier in filter(None, {family.gestational_carrier, *(p.carried_by for p in family.people)}):
        found[carrier] = found[carrier].replace(gestational=True)
    for twin in (symbol.person for symbol in parted):
        words = f"{'MZ twin' if twin.identical else 'Twin'} {twin.twins}"
        found[twin.id] = found[twin.id].replace(lines=(*found[twin.id].lines, words))
    return found


class _Pen:
    def __init__(self, family: Family, marks: Mapping[str, Mark], narrow: bool) -> None:
        self.drawing, self._people = Drawing(), {person.id: person for person in family.people}
        layout = lay_out(family, [each for each, mark in marks.items() if mark.embryo])
        parted = _parted_twins(layout.broods)
        self._marks = _marks_in(family, marks, parted)
        if parted:
            self.drawing.explain("Twins who are drawn apart share a number, with MZ if identical")
        caption = caption_by_number if narrow else caption_in_full
        self._labels = caption(self.drawing, layout, self._marks)
        self._line = NARROW_FONT if narrow else LINE
        if narrow:
            for symbol in layout.symbols:
                symbol.x *= NARROW_PLACE / PLACE
        below = defaultdict(list)
        for brood in layout.broods:
            below[brood.parents[0].row].append(brood)
        self._rows: list[float] = [_TOP]
        for number, row in enumerate(layout.rows):
            y, sibships = self._rows[-1], _sibships(below[number], parted)
            lines = max(len(self._labels[symbol]) for chain in row for symbol in chain)
            floor = y + RADIUS + 12 + max(2 * LINE, self._line * lines)
            first_bar = floor + (34 if any(brood.others for brood in below[number]) else 8)
            self._rows.append(first_bar + _LANE * max((s.lane for s in sibships), default=0) + _DROP + RADIUS)
            for sibship in sibships:
                self._sibship(sibship, sibships, floor, first_bar)
            self.drawing.texts.append(
                Text(roman(number + 1), 24, y + 4, "muted", NARROW_FONT if narrow else FONT)
            )
            self.drawing.height = floor
            for chain in row:
                self._chain(chain, y)
        for couple in layout.couples:
            self._couple(couple)
        self.drawing.width = max(map(_x, layout.symbols), default=0) + PLACE / 2 + 8

    def _chain(self, chain: list[Symbol], y: float) -> None:
        place = len(self.drawing.spots)
        for symbol in chain:
            person, x = symbol.person, _x(symbol)
            draw_symbol(self.drawing, person, self._marks[person.id], x, y, self._line)
            for number, (text, colour, size) in enumerate(self._labels[symbol], 1):
                self.drawing.texts.append(Text(text, x, y + RADIUS + 5 + self._line * number, colour, size))
            self.drawing.spots.append(Spot(person.id, x, y, symbol.repeat, place))

    def _wire(self, *points: Point, dashed: bool = False) -> None:
        self.drawing.wires.append(Shape(points, dashed=dashed))
        if dashed:
            self.drawing.explain("Dashed line: a parent who is not genetic")

    def _couple(self, couple: Couple) -> None:
        (left, right), y = sorted(map(_x, couple.partners)), self._rows[couple.partners[0].row]
        self._wire((left, y), (right, y))
        if couple.consanguineous:
            self.drawing.explain("Double line: related partners")
            self._wire((left, y - 4), (right, y - 4))
        if couple.separated:
            self.drawing.explain("Broken line: separated")
            for x in (right - 33, right - 28):
                self.drawing.shapes.append(Shape(((x - 3, y + 6), (x + 3, y - 8))))

    def _under(self, symbol: Symbol) -> float:
        """Where a line from one person starts: below their label."""
        lines = len(self._labels[symbol])
        return self._rows[symbol.row] + RADIUS + (lines and 10 + self._line * lines)

    def _sibship(self, sibship: _Sibship, row: list[_Sibship], floor: float, first_bar: float) -> None:
        brood, (left, right) = sibship.brood, sibship.span
        parent, bar = brood.parents[0], first_bar + _LANE * sibship.lane
        genetic = {child: _is_genetic(child.person, brood, self._people) for child in brood.children}
        dashed = not any(genetic.values())
        top = self._rows[parent.row] if len(brood.parents) == 2 else self._under(parent)
        self._wire((sibship.stem, top), (sibship.stem, bar), dashed=dashed)
        # The bar hops over other sibships' lines, so that a crossing never looks like a junction.
        crossed = [
            x
            for o in row
            if o.lane != sibship.lane
            for x in (o.from_above if o.lane > sibship.lane else o.drops)
        ]
        points: list[Point] = [(left, bar)]
        for x in sorted(x for x in crossed if left + 4 < x < right - 4):
            points += [(x - 4, bar), (x - 2.5, bar - 4), (x + 2.5, bar - 4), (x + 4, bar)]
        if right > left:
            self._wire(*points, (right, bar), dashed=dashed)
        for x, twins in sibship.drops.items():
            end = self._rows[parent.row + 1] - RADIUS
            for child in twins:
                fork = [(x, end - _FORK)] * (len(twins) > 1)
                self._wire((x, bar), *fork, (_x(child), end), dashed=not genetic[child])
            if len(same := [(_x(child) + x) / 2 for child in twins if child.person.identical]) > 1:
                self._wire((same[0], end - _FORK / 2), (same[-1], end - _FORK / 2))
            if len(twins) > 1:
                self.drawing.explain("Fork: twins, with a bar if identical")
        for (other, link), (x, end) in zip(brood.others, sibship.slants, strict=True):
            slant = (x, self._under(other)), (x, floor), (end, first_bar - 8), (end, bar)
            self._wire(*slant, dashed=link != "genetic")


def draw(family: Family, marks: Mapping[str, Mark] | None = None, narrow: bool = False) -> Drawing:
    return _Pen(family, marks or {}, narrow).drawing
