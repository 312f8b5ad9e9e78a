"""Report blocks on screen, so that a panel and its report share their words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from PySide6.QtWidgets import QFrame, QScrollArea

from embryogui.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, Table
from embryogui.shell.forms import form_rows
from embryogui.shell.grids import TableView
from embryogui.shell.turns import in_turns
from embryogui.shell.widgets import Banner, Part, card, column, label

# Further blocks are added in turns, as a long page would stall the window.
_AT_ONCE = 8


def _parts(block: Block) -> Iterator[Part]:
    match block:
        case Heading():
            yield label(block.text, "heading")
        case Paragraph(tone="plain" | "muted"):
            yield label(block.text, block.tone)
        case Paragraph():
            yield Banner(block.text, block.tone)
        case Bullets():
            yield from (label(f"•  {item}") for item in block.items)
        case Facts():
            facts = form_rows()
            for title, value in block.items:
                words = label(title, "muted", wrap=False)
                words.setMinimumWidth(max(160, words.sizeHint().width()))
                facts.addRow(words, label(value))
            yield facts
        case Table():
            details = any(getattr(cell, "detail", "") for cells in block.rows for cell in cells)
            table = TableView(details=details, fit=True)
            table.show_table(block)
            yield table
        case Figure():
            from embryogui.shell.plots import FigureView

            figure = FigureView()
            figure.setFixedHeight(block.height)
            figure.show_figure_soon(block)
            yield figure
    if isinstance(block, Table | Figure) and block.caption:
        yield label(block.caption, "muted")


class BlocksView(QScrollArea):
    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.show_blocks(blocks)

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        parts = column(*(part for block in blocks[:_AT_ONCE] for part in _parts(block)))
        self.setWidget(card(parts, None))
        in_turns(self, map(parts.addLayout, (column(*_parts(block)) for block in blocks[_AT_ONCE:])))
