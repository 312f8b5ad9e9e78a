"""The calculator's figures. Those that follow a slider keep their items and only change the data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from embryogui.shell.plots import add_fixed_plot, add_text, faded
from embryogui.shell.theme import Theme
from embryogui_plugins.pes.report import percent
from embryogui_plugins.pes.results import Curve, Gain

_AXES = {
    "embryos": ("Embryos", 1),
    "cut_off": ("Top share excluded (%)", 100),
    "r2": ("Score's r², as used", 1),
}
_STYLES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)


def _add_key(layout: Any, theme: Theme, names: Sequence[str], column: int) -> None:
    """In a column of its own beside the plots, where it can cover no curve."""
    box = layout.addViewBox(row=0, col=column, enableMouse=False, enableMenu=False)
    box.setFixedWidth(100)
    key = pg.LegendItem(offset=(0, 1), labelTextColor=theme.text, labelTextSize="11px", verticalSpacing=-6)
    key.setParentItem(box)
    for name, colour, style in zip(names, theme.series, _STYLES, strict=False):
        key.addItem(pg.PlotDataItem(pen=pg.mkPen(colour, width=2, style=style)), name)


class Icons:
    """Children with and without screening: filled ones are affected."""

    def __init__(self, layout: Any, theme: Theme) -> None:
        self._theme, self._total = theme, 0
        self._plots = [add_fixed_plot(layout, theme, title=" ") for _ in range(2)]
        self._dots = [
            [pg.ScatterPlotItem(pen=None, brush=b) for b in (theme.line, theme.disease)] for _ in range(2)
        ]
        for plot, dots in zip(self._plots, self._dots, strict=True):
            plot.hideAxis("left")
            plot.hideAxis("bottom")
            for each in dots:
                plot.addItem(each)

    def show(self, gain: Gain) -> None:
        total, across, size = (100, 20, 10.0) if gain.baseline >= 0.1 else (1000, 50, 2.8)
        y, x = np.divmod(np.arange(total), across)
        for plot, (well, ill), risk, title in zip(
            self._plots,
            self._dots,
            (gain.baseline, gain.risk),
            ("No screening", "With screening"),
            strict=True,
        ):
            count = round(risk * total)
            if total != self._total:
                well.setData(x, -y, size=size)
                plot.setRange(xRange=(-1, across), yRange=(-y[-1] - 0.7, 0.7), padding=0)
            ill.setData(x[:count], -y[:count], size=size + 1.4, symbol="s")
            words = f"{title}: {count or 'fewer than 1'} in {total:,} affected ({percent(risk)})"
            plot.setTitle(words, color=self._theme.text, size="12px")
        self._total = total


class Curves:
    def __init__(self, layout: Any, theme: Theme) -> None:
        self._items: dict[str, tuple[Any, ...]] = {}
        for name, (title, _) in _AXES.items():
            plot = add_fixed_plot(layout, theme, x=title, y="Relative reduction (%)" * (name == "embryos"))
            lines, dots = [], []
            for colour, style, symbol in zip(theme.series, _STYLES, "os", strict=False):
                lines.append(plot.plot(pen=pg.mkPen(colour, width=2, style=style)))
                dots.append(pg.ScatterPlotItem(size=6, symbol=symbol, pen=theme.text, brush=colour))
                plot.addItem(dots[-1])
            plot.addItem(now := pg.InfiniteLine(pen=theme.muted))
            self._items[name] = plot, lines, dots, now
        _add_key(layout, theme, ("Lowest risk", "Exclusion"), len(_AXES))

    def show(self, curves: dict[str, Curve]) -> None:
        highest = max(max(curve.lrp) for curve in curves.values())
        top = 20 * np.ceil(max(highest * 1.25, 0.01) * 5)
        for name, (plot, lines, dots, now) in self._items.items():
            curve, scale = curves[name], _AXES[name][1]
            for line, values in zip(lines, (curve.lrp, curve.hre), strict=True):
                line.setData(scale * np.array(curve.x), 100 * np.array(values))
            for marks, values in zip(dots, (curve.dots_lrp, curve.dots_hre), strict=True):
                marks.setData(scale * np.array(curve.dots_x), 100 * np.array(values))
            now.setPos(scale * curve.now)
            plot.setRange(
                xRange=(scale * curve.x[0], scale * max(curve.x[-1], 0.01)),
                yRange=(0, min(top, 120)),
                padding=0.04,
            )


def draw_icons(layout: Any, data: Any, theme: Theme) -> None:
    Icons(layout, theme).show(Gain.model_validate(data))


def draw_curves(layout: Any, data: Any, theme: Theme) -> None:
    Curves(layout, theme).show({name: Curve.model_validate(curve) for name, curve in data.items()})


def draw_liability(layout: Any, data: Any, theme: Theme) -> None:
    """The paper's Figure 1A: liability at a low, a middling and a high score."""
    normal, spread = NormalDist(), sqrt(1 - data["r2"])
    threshold = -normal.inv_cdf(data["prevalence"])
    plot = add_fixed_plot(layout, theme, x="Liability (SD)")
    plot.hideAxis("left")
    x = np.unique(np.append(np.linspace(-4, max(4, threshold + 1), 200), threshold))
    for level, (title, share) in enumerate(
        (("High score (98th)", 0.98), ("Middle score", 0.5), ("Low score (2nd)", 0.02))
    ):
        mean = sqrt(data["r2"]) * normal.inv_cdf(share)
        y = level + 0.85 * np.exp(-0.5 * ((x - mean) / spread) ** 2)
        plot.plot(
            x, y, pen=pg.mkPen(theme.normal, width=1.5), fillLevel=level, brush=faded(theme.normal, 0.1)
        )
        plot.plot(
            x[x >= threshold], y[x >= threshold], pen=None, fillLevel=level, brush=faded(theme.disease, 0.75)
        )
        add_text(plot, title, x[0], level + 0.35, theme.text, (0, 0.5))
        risk = normal.cdf((mean - threshold) / spread)
        add_text(plot, f"{percent(risk)} affected", x[-1], level + 0.35, theme.text, (1, 0.5))
    plot.addItem(pg.InfiniteLine(threshold, pen=pg.mkPen(theme.text, style=Qt.PenStyle.DashLine)))
    add_text(plot, "Threshold", threshold, 3.1, theme.text, (-0.05, 0.5))
    plot.setYRange(0, 3.2)


def draw_paper(layout: Any, data: Any, theme: Theme) -> Iterator[None]:
    measure = "Absolute reduction (points)" if data["absolute"] else "Relative reduction (%)"
    rows = (("exclusion", "cut_offs", "Top share excluded (%)"), ("lowest", "counts", "Embryos, lowest risk"))
    for place, (strategy, axis, words) in enumerate(rows):
        top = max(max(values) for curves in data[strategy].values() for values in curves)
        for across, (title, curves) in enumerate(data[strategy].items()):
            plot = add_fixed_plot(
                layout, theme, title=title, x=words, y=measure * (not across), row=place, col=across
            )
            for values, colour, style in zip(curves, theme.series, _STYLES, strict=False):
                plot.plot(data[axis], values, pen=pg.mkPen(colour, width=2, style=style))
            plot.setYRange(0, top * 1.1)
            yield
    _add_key(layout, theme, [f"r² {r2:g}" for r2 in data["shares"]], len(data["lowest"]))
