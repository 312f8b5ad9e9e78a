"""The pedigree, the penetrance curves and the convergence trace, on screen and in print."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyqtgraph as pg
from pydantic import TypeAdapter
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from embryogui.shell.plots import add_fixed_plot, add_legend, faded, plot_font
from embryogui.shell.theme import Theme
from embryogui_plugins.pedigree.drawing.shapes import Drawing
from embryogui_plugins.pedigree.model import SIDES, Curve, Model


def paint_drawing(painter: QPainter, drawing: Drawing, theme: Theme) -> None:
    names = {"ink": theme.text, "paper": theme.surface, "muted": theme.muted}
    colours = {
        name: QColor(c) for name, c in (names | {"paternal": theme.normal, "maternal": theme.disease}).items()
    }
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    style = None
    for shape in (*drawing.wires, *drawing.shapes):
        if shape[1:] != style:
            style, pen = shape[1:], QPen(Qt.PenStyle.NoPen)
            if shape.stroke:
                pen = QPen(colours[shape.stroke], shape.width)
                pen.setDashPattern([2.5, 3] if shape.dashed else [])
            painter.setPen(pen)
            painter.setBrush(colours[shape.fill] if shape.fill else Qt.BrushStyle.NoBrush)
            painter.setOpacity(shape.opacity)
        points = [QPointF(x, y) for x, y in shape.points]
        if shape.round:
            painter.drawEllipse(QRectF(points[0], points[1]))
        elif shape.fill:
            painter.drawPolygon(points)
        else:
            painter.drawPolyline(points)
    painter.setOpacity(1)
    for size in {text.size for text in drawing.texts}:
        painter.setFont(font := plot_font(size))
        width_of = QFontMetricsF(font).horizontalAdvance
        for text in drawing.texts:
            if text.size == size:
                painter.setPen(colours[text.colour])
                painter.drawText(QPointF(text.x - width_of(text.text) / 2, text.y), text.text)


class _Strip(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, data: dict[str, Any], theme: Theme) -> None:
        super().__init__()
        self._drawing, self._theme = TypeAdapter(Drawing).validate_python(data["drawing"]), theme
        self._area = QRectF(data["left"], 0, data["width"], self._drawing.height)

    def paint(self, painter: QPainter, *_: object) -> None:
        room, area = self.rect(), self._area
        scale = min(1, room.width() / area.width(), room.height() / area.height())
        painter.save()
        painter.translate(room.center())
        painter.scale(scale, scale)
        painter.translate(-area.center())
        painter.setClipRect(area)
        paint_drawing(painter, self._drawing, self._theme)
        painter.restore()


def pedigree(layout: Any, data: dict[str, Any], theme: Theme) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addItem(_Strip(data, theme))


def penetrance(layout: Any, data: dict[str, Any], theme: Theme) -> None:
    model = Model.model_validate(data["model"])
    plot = add_fixed_plot(layout, theme, x="Age (years)", y="Affected by this age (%)")
    # A curve may pass through any corner of the plot, so the legend stands beside it.
    beside = layout.addViewBox(enableMouse=False, enableMenu=False)
    beside.setFixedWidth(175)
    add_legend(plot, theme, offset=(1, 5)).setParentItem(beside)
    ages = np.linspace(0, model.oldest, 400)
    colours = {"maternal": theme.disease, "paternal": theme.normal}
    for side in SIDES[: 1 if data["pooled"] else 2]:
        colour = theme.text if data["pooled"] else colours[side]
        risk, low, high = 100 * model.risk(side, ages)
        if model.band:
            edges = (pg.PlotCurveItem(ages, edge) for edge in (low, high))
            plot.addItem(pg.FillBetweenItem(*edges, brush=faded(colour, 0.16)))
        name = (
            "Either parent" if data["pooled"] else f"From the {'mother' if side == 'maternal' else 'father'}"
        )
        style = Qt.PenStyle.SolidLine if side == "maternal" else Qt.PenStyle.DashLine
        plot.plot(ages, risk, pen=pg.mkPen(colour, width=2, style=style), name=name)
    for curve in map(Curve.model_validate, data["plain"]):
        risks = np.array(curve.risks)[np.searchsorted(curve.ages, ages, "right") - 1]
        pen, seen = (
            pg.mkPen(colours[curve.label], width=1.3, style=Qt.PenStyle.DotLine),
            ages <= curve.ages[-1],
        )
        plot.plot(ages[seen], 100 * risks[seen], pen=pen, name=f"Kaplan-Meier, {curve.label}")
    plot.setRange(xRange=(0, model.oldest), yRange=(0, 100), padding=0.02)


def convergence(layout: Any, data: dict[str, Any], theme: Theme) -> None:
    plot = add_fixed_plot(layout, theme, x="Step of the EM algorithm", y="Log-likelihood")
    plot.plot(
        data["trace"], pen=pg.mkPen(theme.accent, width=2), symbol="o", symbolSize=5, symbolBrush=theme.accent
    )
