"""Drawings as SVG, and as PDF pages of their own size, with text that can be searched."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Mapping
from html import escape
from pathlib import Path

from embryogui.errors import InputError
from embryogui.saving import save_bytes
from embryogui_plugins.pedigree.drawing.labels import plain
from embryogui_plugins.pedigree.drawing.shapes import LINE, Drawing, Shape
from embryogui_resources import resource

_COLOURS = {None: "none", "ink": "#1b2430", "paper": "#fff", "muted": "#5b6675"} | {
    "paternal": "#0072b2",
    "maternal": "#d55e00",
}
_FONTS = "Inter, 'Noto Sans', 'Noto Sans CJK SC', 'Noto Sans Arabic', 'Noto Sans Hebrew', sans-serif"
_PAGES = b"""#set page(width: auto, height: auto, margin: 12mm)
#json(bytes(sys.inputs.pages)).map(svg => image(bytes(svg), format: "svg")).join(pagebreak())"""
# PDF readers open no page wider than 200 inches.
_WIDEST = 14_000


def _element(shape: Shape) -> str:
    style = f'fill="{_COLOURS[shape.fill]}" stroke="{_COLOURS[shape.stroke]}" stroke-width="{shape.width}"'
    style += ' stroke-dasharray="4 3"' * shape.dashed + f' opacity="{shape.opacity:.2f}"' * (
        shape.opacity < 1
    )
    if shape.round:
        (left, top), (right, bottom) = shape.points
        centre = f'cx="{(left + right) / 2:.1f}" cy="{(top + bottom) / 2:.1f}"'
        return f'<circle {centre} r="{(right - left) / 2:.1f}" {style}/>'
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
    return f'<{"polygon" if shape.fill else "polyline"} points="{points}" {style}/>'


def to_svg(title: str, drawing: Drawing) -> str:
    width = max(drawing.width, 480)
    paragraphs = [" ".join(f"{plain(words)}." for words in drawing.key), *drawing.notes]
    key = [line for each in paragraphs for line in textwrap.wrap(each, min(int(width / 5.8), 170))]
    height = drawing.height + 50 + LINE * len(key)
    scale = min(1, _WIDEST / width)
    heading = escape(plain(title))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * scale:.0f}" height="{height * scale:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="{_FONTS}">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="8" y="18" font-size="15" fill="#14567a">{heading}</text>',
        '<g transform="translate(0 26)" text-anchor="middle">',
        *map(_element, (*drawing.wires, *drawing.shapes)),
        *(
            f'<text x="{t.x:.1f}" y="{t.y:.1f}" font-size="{t.size}" fill="{_COLOURS[t.colour]}">'
            f"{escape(t.text)}</text>"
            for t in drawing.texts
        ),
        "</g>",
        *(
            f'<text x="8" y="{drawing.height + 48 + LINE * row:.0f}" font-size="10" fill="#5b6675">'
            f"{escape(line)}</text>"
            for row, line in enumerate(key)
        ),
        "</svg>",
    ]
    return "\n".join(parts)


def write_drawings(path: Path, drawings: Mapping[str, Drawing]) -> None:
    """SVG for ``.svg``; otherwise a PDF with one page for each title."""
    pages = [to_svg(title, drawing) for title, drawing in drawings.items()]
    if path.suffix.lower() != ".svg":
        import typst

        fonts = typst.Fonts(include_system_fonts=False, font_paths=[str(resource("fonts"))])
        save_bytes(path, typst.compile(_PAGES, font_paths=fonts, sys_inputs={"pages": json.dumps(pages)}))
    elif len(pages) == 1:
        save_bytes(path, pages[0].encode())
    else:
        raise InputError("An SVG file holds one family. Choose one, or write a PDF.")
