"""The few kinds of block that every report is made of. All text is plain: none of it is ever markup."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from embryogui.values import Value

# The last two colour a haplotype, whose cell must have a mark of its own.
Tone = Literal["plain", "good", "caution", "bad", "info", "muted", "variant", "normal"]

# Colour never carries meaning alone.
TONE_MARKS: dict[Tone, str] = dict.fromkeys(get_args(Tone), "") | {"good": "✓", "caution": "!", "bad": "✗"}


class Heading(Value):
    """Level 1 is a section's title, which the core adds; an analysis uses level 2.

    What stands under a ``clinical`` one, such as the method, moves from the annex to the clinical report.
    """

    kind: Literal["heading"] = "heading"
    text: str
    level: int = 2
    clinical: bool = False


class Paragraph(Value):
    """A ``muted`` paragraph is small print; any other tone but ``plain`` is set in a coloured box."""

    kind: Literal["paragraph"] = "paragraph"
    text: str
    tone: Tone = "plain"


class Bullets(Value):
    kind: Literal["bullets"] = "bullets"
    items: Sequence[str]


class Facts(Value):
    """Labelled values, one to a line. ``closing`` ones share their page with all since the last heading."""

    kind: Literal["facts"] = "facts"
    items: Sequence[tuple[str, str]]
    closing: bool = False


class Cell(Value):
    """``detail`` is a smaller second line in print, and a tooltip on screen.

    A result's ``meaning`` names its phrase on the patients' page. It must tell no more than the ``text`` does.
    """

    text: str
    tone: Tone = "plain"
    detail: str = ""
    meaning: str = ""


class Table(Value):
    """``widths`` are relative; without them, columns share the page by their content."""

    kind: Literal["table"] = "table"
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    widths: Sequence[float] = ()
    caption: str = ""


class Figure(Value):
    """Names a drawing function as ``"package.figures:function"``, so that nothing here imports Qt.

    It is called as ``function(layout, data, theme)`` with a pyqtgraph ``GraphicsLayout``, on screen and for
    the PDF alike. ``data`` is a value or a dict; it arrives as JSON's plain types, so validate it back into
    its class. In print the figure is 720 pixels wide and ``height`` pixels high, at most 900.
    """

    kind: Literal["figure"] = "figure"
    draw: str
    data: Any
    height: int = Field(default=300, le=900)
    caption: str = ""


class PageBreak(Value):
    """It may begin a ``part``, whose pages are also counted by themselves, so that it can be handed on alone."""

    kind: Literal["page_break"] = "page_break"
    part: str = ""
    right_to_left: bool = False


Block = Annotated[
    Heading | Paragraph | Bullets | Facts | Table | Figure | PageBreak, Field(discriminator="kind")
]


def as_cell(cell: str | Cell) -> Cell:
    return Cell(text=cell) if isinstance(cell, str) else cell
