"""Every symbol's label: in full, or as a number that leads to a table. Both add the notes to the drawing."""

from __future__ import annotations

from collections.abc import Mapping

from embryogui.case import Person
from embryogui_plugins.pedigree.drawing.labels import (
    Line,
    chances_of,
    facts_of,
    has_an_age_at_onset,
    label_of,
    plain,
    small,
)
from embryogui_plugins.pedigree.drawing.shapes import NARROW_FONT, Drawing
from embryogui_plugins.pedigree.drawing.symbols import Mark
from embryogui_plugins.pedigree.layout.generations import Layout, Symbol

# Letters of an embryo's name that fit under a narrow symbol.
_SHORT_NAME = 4
_NUMERALS = (
    (100, "C"),
    (90, "XC"),
    (50, "L"),
    (40, "XL"),
    (10, "X"),
    (9, "IX"),
    (5, "V"),
    (4, "IV"),
    (1, "I"),
)


def roman(number: int) -> str:
    letters = ""
    for value, numeral in _NUMERALS:
        letters, number = letters + numeral * (number // value), number % value
    return letters


def _in_reading_order(layout: Layout) -> list[Symbol]:
    return [symbol for row in layout.rows for chain in row for symbol in chain]


def _explain(drawing: Drawing, layout: Layout, repeats: str) -> None:
    if any(has_an_age_at_onset(symbol.person) for symbol in layout.symbols):
        drawing.explain("dx: age at onset, or at the diagnosis named")
    if any(symbol.repeat for symbol in layout.symbols):
        drawing.explain(f"{repeats}: the same person, shown again beside a partner or child")


def _note(drawing: Drawing, person: Person) -> list[str]:
    """Adds the person's notes, if any, and returns what points to them."""
    if not plain(person.notes):
        return []
    pointer = f"Note {len(drawing.notes) + 1}"
    drawing.notes.append(f"{pointer} ({plain(person.label)}): {plain(person.notes)}")
    return [pointer]


def caption_in_full(drawing: Drawing, layout: Layout, marks: Mapping[str, Mark]) -> dict[Symbol, list[Line]]:
    _explain(drawing, layout, "Repeated")
    labels = {}
    for symbol in _in_reading_order(layout):
        labels[symbol] = label_of(symbol.person, marks[symbol.person.id], symbol.repeat)
        if not symbol.repeat:
            labels[symbol] += map(small, _note(drawing, symbol.person))
    return labels


def caption_by_number(
    drawing: Drawing, layout: Layout, marks: Mapping[str, Mark]
) -> dict[Symbol, list[Line]]:
    """As is usual, II-3 is the third from the left in the second generation."""
    drawing.explain("The table says who each symbol is")
    _explain(drawing, layout, "A number in grey")
    numbers, counts = {}, [0] * len(layout.rows)
    for symbol in _in_reading_order(layout):
        if symbol.repeat:
            continue
        person, mark = symbol.person, marks[symbol.person.id]
        counts[symbol.row] += 1
        name = plain(person.name or person.identifier)
        numbers[person.id] = f"{roman(symbol.row + 1)}-{counts[symbol.row]}"
        if mark.embryo and len(name) <= _SHORT_NAME and name.isascii():
            numbers[person.id] = name
        facts = [*facts_of(person, mark), *chances_of(mark), *_note(drawing, person)]
        drawing.people.append((numbers[person.id], name, "; ".join(facts)))
    return {s: [(numbers[s.person.id], "muted" if s.repeat else "ink", NARROW_FONT)] for s in layout.symbols}
