"""A figure's key, drawn with the same shapes as the figure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPolygonF

from embryogui.shell.plots import plot_font
from embryogui.shell.theme import Theme

Shape = Literal["thick", "middling", "thin", "up", "down", "diamond", "line", "dashed"]
HEIGHT = 20
_SHAPE_WIDTH, _GAP = 20, 12
# In pixels around the shape's middle.
_BARS = {"thick": 11, "middling": 5, "thin": 2.5}
_CORNERS = {
    "up": ((-4, 3.5), (4, 3.5), (0, -4)),
    "down": ((-4, -3.5), (4, -3.5), (0, 4)),
    "diamond": ((-4, 0), (0, -5.5), (4, 0), (0, 5.5)),
}


class Entry(NamedTuple):
    shape: Shape
    colour: str
    words: str


class Key(pg.GraphicsWidget):  # type: ignore[misc]
    """One centred line of entries."""

    def __init__(self, entries: Sequence[Entry], theme: Theme) -> None:
        super().__init__()
        self.entries, self._theme = entries, theme
        self.setFixedHeight(HEIGHT)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(plot_font())
        letters = QFontMetricsF(painter.font())
        widths = [_SHAPE_WIDTH + letters.horizontalAdvance(entry.words) + _GAP for entry in self.entries]
        left, middle = max((self.width() - sum(widths)) / 2, 0), HEIGHT / 2
        for entry, width in zip(self.entries, widths, strict=True):
            self._draw(painter, entry, QPointF(left + 8, middle))
            painter.setPen(pg.mkPen(self._theme.muted))
            painter.drawText(QPointF(left + _SHAPE_WIDTH, middle + 4), entry.words)
            left += width

    def _draw(self, painter: QPainter, entry: Entry, at: QPointF) -> None:
        outlined = entry.shape in ("diamond", "line", "dashed")
        style = Qt.PenStyle.DashLine if entry.shape == "dashed" else Qt.PenStyle.SolidLine
        painter.setPen(pg.mkPen(entry.colour, style=style) if outlined else pg.mkPen(None))
        painter.setBrush(pg.mkBrush(self._theme.surface if outlined else entry.colour))
        if entry.shape in _BARS:
            height = _BARS[entry.shape]
            painter.drawRect(QRectF(at.x() - 8, at.y() - height / 2, 16, height))
        elif entry.shape in _CORNERS:
            painter.drawPolygon(QPolygonF([at + QPointF(*corner) for corner in _CORNERS[entry.shape]]))
        else:
            reach = QPointF(8, 0) if entry.shape == "line" else QPointF(0, 8)
            painter.drawLine(QLineF(at - reach, at + reach))
