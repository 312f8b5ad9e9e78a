"""The chromosomes and their products, and each embryo's depth on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from embryogui.shell.plots import add_fixed_plot, add_text, faded
from embryogui.shell.theme import Theme
from embryogui_plugins.rearrangement.diagram import Diagram, Piece
from embryogui_plugins.rearrangement.results import Profile

GAMETES_IN_A_ROW = 4
_MOST_COPIES = 4.5
_LONGEST_NAME = 14


def _bare_plot(layout: Any, theme: Theme) -> Any:
    plot = add_fixed_plot(layout, theme)
    plot.hideAxis("left")
    plot.hideAxis("bottom")
    return plot


def _bar(plot: Any, pieces: Sequence[Piece], x: float, y: float, scale: float, theme: Theme) -> list[float]:
    """One chromosome from ``x`` on, at ``scale`` to a Mb. The result has each piece's middle."""
    middles = []
    for piece in pieces:
        brush, pen = theme.series[piece.colour], pg.mkPen(theme.surface)
        plot.addItem(pg.BarGraphItem(x0=[x], width=piece.mb * scale, y=[y], height=0.7, brush=brush, pen=pen))
        if piece.centromere is not None:
            marker = pg.ScatterPlotItem(
                [x + piece.centromere * scale], [y], size=7, brush=theme.surface, pen=theme.text
            )
            marker.setZValue(1)
            plot.addItem(marker)
        middles.append(x + piece.mb * scale / 2)
        x += piece.mb * scale
    return middles


def _longest(diagram: Diagram) -> float:
    return max(sum(piece.mb for piece in pieces) for pieces in diagram.chromosomes.values())


def chromosomes(layout: Any, data: Any, theme: Theme) -> None:
    diagram, plot = Diagram.model_validate(data), _bare_plot(layout, theme)
    for row, (name, pieces) in enumerate(diagram.chromosomes.items()):
        add_text(plot, name, -0.01, -2 * row, theme.text, (1, 0.5))
        middles = _bar(plot, pieces, 0, -2 * row, 1 / _longest(diagram), theme)
        for piece, middle in zip(pieces, middles, strict=True):
            add_text(plot, f"{piece.label}: {piece.mb:.1f} Mb", middle, 0.75 - 2 * row, theme.muted, size=10)
    plot.setRange(xRange=(-0.2, 1.08), yRange=(1.4 - 2 * len(diagram.chromosomes), 1.3), padding=0)


def gametes(layout: Any, data: Any, theme: Theme) -> Iterator[None]:
    diagram, plot = Diagram.model_validate(data), _bare_plot(layout, theme)
    top = 0.0
    for first in range(0, len(diagram.gametes), GAMETES_IN_A_ROW):
        row = diagram.gametes[first : first + GAMETES_IN_A_ROW]
        for column, (title, names) in enumerate(row):
            add_text(plot, title, column, top, theme.text, (0, 0.5), size=10)
            for place, name in enumerate(names, 1):
                _bar(
                    plot,
                    diagram.chromosomes[name],
                    column,
                    top - place - 0.2,
                    0.85 / _longest(diagram),
                    theme,
                )
        top -= max(len(names) for _, names in row) + 2
        yield
    plot.setRange(xRange=(-0.03, GAMETES_IN_A_ROW), yRange=(top + 1, 0.8), padding=0)


def depth(layout: Any, data: Any, theme: Theme) -> Iterator[None]:
    """A row for each embryo, and a column for each chromosome with its breakpoints' intervals in Mb."""
    lanes, pitch = data["lanes"], _MOST_COPIES + 0.5
    for column, (chrom, intervals) in enumerate(data["intervals"].items()):
        plot = add_fixed_plot(layout, theme, x=f"Chromosome {chrom} (Mb)")
        end, bottom = data["lengths"][chrom], -pitch * (len(lanes) - 1)
        for low, high in intervals:
            shade = {"brush": faded(theme.accent, 0.25), "pen": pg.mkPen(faded(theme.accent, 0.5))}
            plot.addItem(pg.BarGraphItem(x0=[low], x1=[high], y0=[bottom], y1=[_MOST_COPIES], **shade))
        for row, lane in enumerate(lanes):
            profile, base = Profile.model_validate(lane["profiles"][chrom]), -pitch * row
            for copies in (1, 2, 3):
                pen = pg.mkPen(theme.muted if copies == 2 else theme.line)
                plot.addItem(pg.PlotCurveItem([0, end], [base + copies] * 2, pen=pen))
            heights = base + np.minimum(profile.copies, _MOST_COPIES)
            plot.addItem(
                pg.ScatterPlotItem(profile.middle, heights, size=3.5, brush=theme.series[column], pen=None)
            )
        names = [(2 - pitch * row, _short(lane["name"])) for row, lane in enumerate(lanes)]
        plot.getAxis("left").setTicks([names, []])
        plot.setRange(xRange=(0, end), yRange=(bottom, _MOST_COPIES), padding=0.01)
        yield


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"
