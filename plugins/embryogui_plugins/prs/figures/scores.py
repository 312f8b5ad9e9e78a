"""People and embryos on the population's curve, and risk by age."""

from __future__ import annotations

from statistics import NormalDist
from typing import Any

import numpy as np
import pyqtgraph as pg

from embryogui.shell.plots import add_plot, add_text, faded
from embryogui.shell.theme import Theme

_PERCENTILES = (1, 5, 20, 50, 80, 95, 99)


def _short(name: str) -> str:
    return name if len(name) <= 22 else name[:21] + "…"


def population(layout: Any, data: Any, theme: Theme) -> None:
    plot = add_plot(layout, theme, x="Percentile of the reference population")
    plot.setMouseEnabled(False, False)
    plot.hideAxis("left")
    reach = max(3.2, *(abs(each["z"]) + 2 * each["sd"] + 0.2 for each in data))
    ticks = [(NormalDist().inv_cdf(each / 100), str(each)) for each in _PERCENTILES]
    plot.getAxis("bottom").setTicks([ticks, []])
    z = np.linspace(-reach, reach, 121)
    plot.plot(
        z, 4 * np.exp(-(z**2) / 2), pen=pg.mkPen(theme.accent), fillLevel=0, brush=faded(theme.accent, 0.15)
    )
    for at, _ in ticks:
        plot.plot([at, at], [-len(data) - 0.6, 4 * np.exp(-(at**2) / 2)], pen=pg.mkPen(theme.line))
    for row, each in enumerate(data, 1):
        colour = theme.series[0] if each["embryo"] else theme.series[1]
        ends = [each["z"] - 1.96 * each["sd"], each["z"] + 1.96 * each["sd"]]
        plot.plot([-reach, reach], [-row, -row], pen=pg.mkPen(faded(theme.line, 0.5)))
        plot.plot(ends, [-row, -row], pen=pg.mkPen(colour, width=2))
        symbol = "o" if each["embryo"] else "s"
        plot.plot(
            [each["z"]], [-row], pen=None, symbol=symbol, symbolSize=9, symbolBrush=colour, symbolPen=None
        )
        add_text(plot, _short(each["name"]), -reach, -row, theme.text, (1, 0.5))
    plot.setRange(xRange=(-1.5 * reach, reach), yRange=(-len(data) - 0.6, 4.3), padding=0.01)


def risks(layout: Any, data: Any, theme: Theme) -> None:
    plot = add_plot(layout, theme, title=data["title"], x="Age (years)", y="Cumulative risk (%)")
    plot.setMouseEnabled(False, False)
    last = len(data["average"]) - 1
    plot.getAxis("bottom").setTicks([[(age, str(age)) for age in range(20, last + 1, 10)], []])
    lines = [("Average", data["average"], pg.mkPen(theme.muted, width=1.5, dash=[4, 3]))]
    for number, (name, risk) in enumerate(data["curves"]):
        lines.append(
            (_short(name), risk, pg.mkPen(theme.series[number % (len(theme.series) - 1)], width=1.5))
        )
    lines.sort(key=lambda line: line[1][-1])
    top = 105 * max(lines[-1][1][-1], 1e-6)
    step, height = top * min(0.075, 1 / (len(lines) + 1)), 0.0
    for place, (name, risk, pen) in enumerate(lines):
        # Names keep the curves' order, and are spread so that none covers another.
        height = min(max(100 * risk[-1], height + step), top - step * (len(lines) - place - 0.5))
        plot.plot(np.arange(20, last + 1), 100 * np.array(risk[20:]), pen=pen)
        plot.plot([last, last + 2], [100 * risk[-1], height], pen=pg.mkPen(faded(pen.color().name(), 0.5)))
        add_text(plot, name, last + 2, height, theme.text, (0, 0.5))
    plot.setRange(xRange=(20, last + 17), yRange=(0, top), padding=0)
