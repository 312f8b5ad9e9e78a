"""Figures: the same pyqtgraph drawing on screen and in the PDF."""

from __future__ import annotations

import html
import pkgutil
from collections.abc import Generator, Iterable, Iterator
from typing import Any

import pyqtgraph as pg
from pydantic_core import to_jsonable_python
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QFont, QPaintEvent
from PySide6.QtWidgets import QGraphicsView
from shiboken6 import isValid

from embryogui.report.blocks import Figure
from embryogui.shell.theme import Theme, current_theme
from embryogui.shell.turns import in_turns

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")


def plot_font(pixels: int = 11, bold: bool = False) -> QFont:
    font = QFont()
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def add_plot(layout: Any, theme: Theme, *, title: str = "", x: str = "", y: str = "", **place: Any) -> Any:
    """A themed ``PlotItem``; ``place`` goes to ``addPlot``. pyqtgraph reads labels as HTML: these are escaped."""
    plot = layout.addPlot(enableMenu=False, **place)
    plot.hideButtons()
    if title:
        plot.setTitle(html.escape(title), color=theme.text, size="12px")
    for side, words in (("bottom", x), ("left", y)):
        axis = plot.getAxis(side)
        axis.setPen(theme.muted)
        axis.setTextPen(theme.muted)
        axis.setTickFont(plot_font())
        axis.setStyle(maxTickLevel=0, tickLength=3)
        axis.enableAutoSIPrefix(False)
        if words:
            axis.setLabel(html.escape(words), **{"color": theme.muted, "font-size": "11px"})
    return plot


def add_fixed_plot(layout: Any, theme: Theme, **options: Any) -> Any:
    """``add_plot`` for a figure that the mouse neither pans nor zooms."""
    plot = add_plot(layout, theme, **options)
    plot.setMouseEnabled(False, False)
    return plot


def add_text(
    plot: Any,
    text: str,
    x: float,
    y: float,
    colour: str,
    anchor: tuple[float, float] = (0.5, 0.5),
    size: int = 11,
) -> Any:
    """Plain text at a point of the data, which does not count towards the plot's range."""
    item = pg.TextItem(text, color=colour, anchor=anchor)
    item.setFont(plot_font(size))
    item.setPos(x, y)
    plot.addItem(item, ignoreBounds=True)
    return item


def add_legend(plot: Any, theme: Theme, offset: tuple[int, int] = (10, 5)) -> Any:
    """Call it before adding named curves, and escape any user's text in their names."""
    return plot.addLegend(offset=offset, labelTextColor=theme.text, labelTextSize="11px", verticalSpacing=-6)


class FigureView(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """Shows a report's ``Figure``. A panel may also draw on ``ci``, its ``GraphicsLayout``, directly."""

    def __init__(self, theme: Theme | None = None) -> None:
        super().__init__()
        self._unseen: Figure | None = None
        self.theme = theme or current_theme()
        self.setBackground(self.theme.surface)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)

    def sizeHint(self) -> QSize:
        """pyqtgraph's own 600 by 480 would make a scrolling page longer than the screen."""
        return QSize(320, 160)

    def show_figure(self, figure: Figure) -> Any:
        """Returns whatever the drawing function returns."""
        self._unseen = None
        drawn = self._start(figure)
        return list(drawn) if isinstance(drawn, Generator) else drawn

    def show_figure_soon(self, figure: Figure) -> None:
        """Once it is on screen, and in turns of its own: one for each ``yield`` of the drawing function."""
        in_turns(self, ())
        self.ci.clear()
        self._unseen = figure
        self.viewport().update()

    def draw_in_turns(self, steps: Iterable[object]) -> None:
        """What was there stays on screen until the last step, so that nothing half drawn is seen."""

        def unseen_steps() -> Iterator[object]:
            self.setUpdatesEnabled(False)
            try:
                yield from steps
            finally:
                if isValid(self):
                    self.setUpdatesEnabled(True)

        in_turns(self, unseen_steps())

    def paintEvent(self, event: QPaintEvent) -> None:
        if figure := self._unseen:
            self._unseen = None
            self.draw_in_turns(self._steps(figure))
        # A half-drawn layout may have shrunk to a lower greatest height, and does not grow back by itself.
        if self.ci.height() < min(self.range.height(), self.ci.maximumHeight()):
            self.ci.setGeometry(self.range)
        super().paintEvent(event)

    def _start(self, figure: Figure) -> Any:
        self.ci.clear()
        return pkgutil.resolve_name(figure.draw)(self.ci, to_jsonable_python(figure.data), self.theme)

    def _steps(self, figure: Figure) -> Iterator[object]:
        if isinstance(drawn := self._start(figure), Generator):
            yield from drawn
