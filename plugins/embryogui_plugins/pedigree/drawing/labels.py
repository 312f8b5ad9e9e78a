"""The words that go with a person's symbol."""

from __future__ import annotations

import textwrap
import unicodedata

from embryogui.case import Person
from embryogui_plugins.pedigree.drawing.shapes import FONT, Colour
from embryogui_plugins.pedigree.drawing.symbols import Mark

# A line of a label: its text, its colour and its size.
Line = tuple[str, Colour, int]
_LETTERS_IN_A_LINE = 14


def plain(text: str) -> str:
    """On one line, and with nothing that cannot be printed."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _wrapped(text: str, most: int) -> list[str]:
    wide = sum(unicodedata.east_asian_width(c) == "W" or c.isupper() for c in text) > len(text) / 2
    width = _LETTERS_IN_A_LINE if not wide else 11 if text.isascii() else 7
    text = plain(text)
    lines = [text] if len(text) <= width else textwrap.wrap(text, width)
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1][: width - 1] + "…"]


def percent(chance: float) -> str:
    """Never rounded to certainty."""
    return "<1%" if chance < 0.005 else ">99%" if chance > 0.995 else f"{chance:.0%}"


def facts_of(person: Person, mark: Mark) -> list[str]:
    """All that is said of a person but their name, their chances and their notes."""
    life = [{"stillbirth": "SB", "ectopic": "ECT"}.get(person.pregnancy, "")]
    if person.age is not None:
        life.append(f"d. {int(person.age)} y" if person.deceased else f"{int(person.age)} y")
    if person.affected and person.onset_age is not None:
        life.append(f"dx {int(person.onset_age)}")
    facts = [", ".join(filter(None, life))]
    for each in person.diagnoses:
        facts.append(each.disease if each.age is None else f"{each.disease}, dx {int(each.age)}")
    if mark.genotype == "affected" and not mark.embryo:
        facts.append("Affected by genotype")
    return [plain(fact) for fact in (*facts, *mark.lines) if fact]


def has_an_age_at_onset(person: Person) -> bool:
    followed = bool(person.affected) and person.onset_age is not None
    return followed or any(each.age is not None for each in person.diagnoses)


def chances_of(mark: Mark) -> list[str]:
    return [f"P {percent(mark.chances[0])} M {percent(mark.chances[1])}"] if mark.chances else []


def small(text: str) -> Line:
    return text, "muted", FONT - 1 if len(text) > _LETTERS_IN_A_LINE - 2 else FONT


def label_of(person: Person, mark: Mark, repeat: bool) -> list[Line]:
    names: list[Line] = [
        (line, "ink", FONT) for line in _wrapped(person.name or person.identifier, 2) if line
    ]
    if repeat:
        return [*names, small("(repeated)")]
    lines = []
    for fact in facts_of(person, mark):
        # An age never parts from its “dx”, nor is cut off with a long name.
        words, dx, age = fact.rpartition(", dx ")
        if dx and len(fact) > _LETTERS_IN_A_LINE:
            lines += [*_wrapped(words, 4), f"dx {age}"]
        else:
            lines += _wrapped(fact, 5)
    return [*names, *map(small, (*lines, *chances_of(mark)))]
