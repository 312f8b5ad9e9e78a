"""The genome-wide plot and the heat map, for the screen and the PDF."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from embryogui.case import CHROMOSOMES
from embryogui.genome import CHROMOSOME_NUMBERS, LENGTHS, MB, X, chromosome_bands
from embryogui.shell.plots import add_plot, add_text, faded
from embryogui.shell.theme import Theme
from embryogui_plugins.aneuploidy.results import Event

_TOP = 4.3


def chromosome_edges(build: Any) -> Any:
    """Where each chromosome starts along the plot, in Mb, and where the last ends."""
    return np.append(0, np.cumsum(list(LENGTHS[build].values()))) / MB


def _frame(layout: Any, theme: Theme, edges: Any, last: int, title: str = "", y: str = "") -> Any:
    plot = add_plot(layout, theme, title=title, y=y)
    plot.setMouseEnabled(False, False)
    middles = (edges[:last] + edges[1 : last + 1]) / 2
    axis = plot.getAxis("bottom")
    axis.setTicks(
        [[(at, name) for at, name in zip(middles, CHROMOSOMES, strict=False) if name not in ("19", "21")]]
    )
    axis.setStyle(tickLength=0, hideOverlappingLabels=False)
    plot.setXRange(0, edges[last], padding=0.003)
    return plot


def _lines(plot: Any, lines: list[Any], pen: Any) -> None:
    """Each line is x1, x2, y1, y2."""
    if lines:
        ends = np.array(lines)
        plot.addItem(pg.PlotCurveItem(ends[:, :2].ravel(), ends[:, 2:].ravel(), connect="pairs", pen=pen))


def _pen(colour: Any, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> Any:
    pen = pg.mkPen(colour, width=width, style=style)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


def genome(layout: Any, data: dict[str, Any], theme: Theme) -> Any:
    edges, zoom, last = chromosome_edges(data["build"]), data["zoom"], data["last"]
    chrom, copies, fitted = np.array(data["chrom"], int), np.array(data["copies"]), np.array(data["fitted"])
    offsets = np.zeros(25) if zoom else edges
    x = offsets[chrom - 1] + np.array(data["middle"])
    plot = (
        _zoomed(layout, data, theme) if zoom else _frame(layout, theme, edges, last, data["title"], "Copies")
    )
    plot.setYRange(-0.35 if zoom else -0.05, _TOP + 0.05, padding=0)
    plot.getAxis("left").setTicks([[(level, str(level)) for level in range(5)]])
    if not zoom:
        _lines(plot, [(at, at, 0, _TOP) for at in edges[1:last]], _pen(theme.line))
    spans = [(0, edges[zoom] - edges[zoom - 1], zoom)] if zoom else [(0, edges[X - 1], 1)]
    spans += [] if zoom else [(edges[number - 1], edges[number], number) for number in range(X, last + 1)]
    for limit, style in zip(data["limits"], (Qt.PenStyle.DotLine, Qt.PenStyle.DashLine), strict=True):
        levels = [
            (low, high, level, level)
            for low, high, number in spans
            for way in (-1, 1)
            if (level := (2 if number < X else 1 if data["male"] else 2 * (number == X)) + way * limit) > 0
        ]
        _lines(plot, levels, _pen(faded(theme.muted, 0.8), 1, style))
    way = np.zeros(len(x))
    for event in map(Event.model_validate, data["events"]):
        number = CHROMOSOME_NUMBERS[event.chrom]
        inside = (chrom == number) & (
            np.abs(2 * (x - offsets[number - 1]) - (event.start + event.end) / MB)
            <= (event.end - event.start) / MB
        )
        way[inside] = 0 if event.uniparental else 1 if event.gain else -1
    opens = np.flatnonzero((np.diff(chrom, prepend=0) != 0) | (np.diff(fitted, prepend=-1) != 0))
    pieces = list(zip(opens, np.append(opens[1:], len(x)) - 1, strict=False))
    for sign, dots, bars in (
        (0, theme.muted, theme.text),
        (1, theme.disease, theme.disease),
        (-1, theme.normal, theme.normal),
    ):
        # Dots as short strokes of one path: a scatter of thousands of items is slow, and large in print.
        own, reach = way == sign, (0.01 if zoom else 0.2)
        points = [(at, at + reach, y, y) for at, y in zip(x[own], np.minimum(copies[own], _TOP), strict=True)]
        _lines(plot, points, _round(faded(dots, 0.5), 5 if zoom else 2))
        heights = np.minimum(fitted, _TOP)
        segments = [(x[a] - 0.5, x[b] + 0.5, heights[a], heights[a]) for a, b in pieces if way[a] == sign]
        _lines(plot, segments, _pen(bars, 3 if sign else 1.6))
    return plot


def _round(colour: Any, width: float) -> Any:
    pen = pg.mkPen(colour, width=width)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    return pen


def _zoomed(layout: Any, data: dict[str, Any], theme: Theme) -> Any:
    name = CHROMOSOMES[data["zoom"] - 1]
    plot = add_plot(layout, theme, title=data["title"], x=f"Chromosome {name} (Mb)", y="Copies")
    plot.setMouseEnabled(False, False)
    own = chromosome_bands(data["build"])[name]
    plot.setXRange(0, own[-1].end / MB, padding=0.01)
    shades = [
        faded(theme.muted, 0.55 if band.heterochromatin else 0.1 + 0.12 * (n % 2))
        for n, band in enumerate(own)
    ]
    starts, ends = [band.start / MB for band in own], [band.end / MB for band in own]
    plot.addItem(pg.BarGraphItem(x0=starts, x1=ends, y0=-0.33, y1=-0.07, brushes=shades, pen=pg.mkPen(None)))
    for band in own:
        if band.end - band.start > own[-1].end * 0.007 * len(band.name) + own[-1].end * 0.008:
            add_text(plot, band.name, (band.start + band.end) / 2 / MB, -0.2, theme.text, size=9)
    return plot


def heat_map(layout: Any, data: dict[str, Any], theme: Theme) -> Any:
    edges, rows = chromosome_edges(data["build"]), data["rows"]
    plot = _frame(layout, theme, edges, 24)
    plot.invertY()
    plot.setYRange(-0.5, len(rows) - 0.5, padding=0)
    plot.getAxis("left").setTicks([[(number, row["name"][:26]) for number, row in enumerate(rows)]])
    plot.getAxis("left").setStyle(hideOverlappingLabels=False)
    plot.getAxis("left").setWidth(16 + 7 * min(26, max((len(row["name"]) for row in rows), default=0)))
    boxes, marks = [], []
    for number, row in enumerate(rows):
        boxes += [
            (edges[c - 1] + low, edges[c - 1] + high, number, 0.5 * change)
            for c, low, high, change in row["cells"]
        ]
        if row["sets"] != 2:
            boxes.append((0, edges[-1], number, 0.6 * (row["sets"] - 2)))
            marks.append(("Triploid" if row["sets"] == 3 else "Haploid", edges[-1] / 2, number))
        for event in map(Event.model_validate, row["events"]):
            low, high = edges[CHROMOSOME_NUMBERS[event.chrom] - 1] + np.array([event.start, event.end]) / MB
            boxes.append((low, high, number, 0.75 * (event.copy_number - event.normal)))
            mark = "U" if event.uniparental else "+" if event.gain else "−"
            marks.append((mark, (low + high) / 2 if high - low > 35 else high + 18, number))
    if boxes:
        low, high, place, change = np.array(boxes).T
        brushes = [
            faded(theme.disease if each > 0 else theme.normal, min(abs(each), 0.85)) for each in change
        ]
        plot.addItem(pg.BarGraphItem(x0=low, x1=high, y=place, height=1, brushes=brushes, pen=pg.mkPen(None)))
    grid = [(at, at, -0.5, len(rows) - 0.5) for at in edges]
    _lines(plot, grid + [(0, edges[-1], n - 0.5, n - 0.5) for n in range(len(rows))], _pen(theme.line))
    for mark, at, number in marks:
        add_text(plot, mark, at, number, theme.text, size=12)
    return plot
