"""Report blocks as text for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence

from embryogui.report.blocks import Block, Bullets, Facts, Heading, Paragraph, Table, as_cell


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading():
            return block.text
        case Paragraph():
            return textwrap.fill(block.text, 100)
        case Bullets():
            return "\n".join(textwrap.fill(f"- {item}", 100, subsequent_indent="  ") for item in block.items)
        case Facts():
            return _aligned(block.items)
        case Table():
            cells = [[as_cell(cell) for cell in row] for row in block.rows]
            rows = [[f"{c.text} ({c.detail})" if c.detail else c.text for c in row] for row in cells]
            return f"{_aligned([block.columns, *rows])}\n{block.caption}".rstrip()
    return ""


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    flat = [[" ".join(text.split()) for text in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*flat, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in flat)
