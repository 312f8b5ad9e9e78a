"""Violin plots of a simulation study, one panel for each design."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from embryogui.shell.plots import add_fixed_plot, faded
from embryogui.shell.theme import Theme
from embryogui_plugins.pedigree.study.design import SCENARIO_NAMES, Outcome, Scenario
from embryogui_plugins.pedigree.study.report import title_of

_HALF_WIDTH = 0.4


def _violin(plot: Any, place: int, values: Sequence[float], theme: Theme) -> None:
    mean, sd, colour = np.mean(values), np.std(values, ddof=1), theme.series[place]
    if sd > 0:
        # A Gaussian kernel of Scott's width, cut off at the extremes.
        grid = np.linspace(min(values), max(values), 60)
        density = np.exp(-0.5 * (np.subtract.outer(grid, values) / (sd * len(values) ** -0.2)) ** 2).sum(
            axis=1
        )
        reach = _HALF_WIDTH * density / density.max()
        x, y = place + np.r_[reach, -reach[::-1], reach[0]], np.r_[grid, grid[::-1], grid[0]]
        shape = pg.PlotCurveItem(x, y, pen=pg.mkPen(colour), brush=faded(colour, 0.3), fillLevel="enclosed")
        plot.addItem(shape)
    plot.plot([place, place], [mean - sd, mean + sd], pen=pg.mkPen(theme.text, width=2))
    plot.plot([place], [mean], symbol="o", symbolSize=6, symbolBrush=theme.text, symbolPen=None)


def _panels(layout: Any, outcomes: Sequence[Outcome], field: str, y: str, theme: Theme) -> list[Any]:
    """All share one scale. A scenario that has no such ``field`` is left out."""
    values: list[Mapping[Scenario, list[float]]] = [
        {
            scenario: [value for each in estimates if (value := getattr(each, field)) is not None]
            for scenario, estimates in outcome.estimates.items()
            if field == "beta" or scenario != "oracle"
        }
        for outcome in outcomes
    ]
    every = [0.0, *(value for panel in values for own in panel.values() for value in own)]
    plots: list[Any] = []
    for outcome, panel in zip(outcomes, values, strict=True):
        plot = add_fixed_plot(layout, theme, title=title_of(outcome), x="Who is tested", y="" if plots else y)
        names = [SCENARIO_NAMES[scenario].removesuffix(" tested").replace(" ", "\n") for scenario in panel]
        plot.getAxis("bottom").setTicks([list(enumerate(names))])
        plot.getAxis("bottom").setHeight(52)
        plot.getAxis("left").setTickDensity(2)
        for place, own in enumerate(panel.values()):
            if len(own) > 1:
                _violin(plot, place, own, theme)
        plot.setRange(xRange=(-0.5, len(panel) - 0.5), yRange=(min(every), max(every)), padding=0.04)
        plots.append(plot)
    return plots


def estimates(layout: Any, data: dict[str, Any], theme: Theme) -> None:
    outcomes = [Outcome.model_validate(each) for each in data["outcomes"]]
    plots = _panels(layout, outcomes, "beta", "Estimated beta (log hazard ratio)", theme)
    for plot, outcome in zip(plots, outcomes, strict=True):
        plot.addLine(y=outcome.design.beta, pen=pg.mkPen(theme.text, style=Qt.PenStyle.DashLine))


def steps(layout: Any, data: dict[str, Any], theme: Theme) -> None:
    _panels(layout, [Outcome.model_validate(each) for each in data["outcomes"]], "steps", "Steps", theme)
