"""The nomogram, and a model's validation curves."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from embryogui.shell.plots import add_fixed_plot, add_legend, add_text, faded
from embryogui.shell.theme import Theme
from embryogui_plugins.euploidy.method.model import Model
from embryogui_plugins.euploidy.method.nomogram import Nomogram, round_steps
from embryogui_plugins.euploidy.method.study import Study

_CHANCES = np.array([0.5, 0.1, 0.3, 0.7, 0.9, 0.2, 0.4, 0.6, 0.8, 0.05, 0.95, 0.02, 0.98, 0.01])


class NomogramPlot:
    """The rules are drawn once; ``mark`` only moves an embryo's marks."""

    def __init__(self, layout: Any, model: Model, theme: Theme) -> None:
        self._nomogram, self._theme = Nomogram(model), theme
        self._plot = plot = add_fixed_plot(layout, theme)
        plot.hideAxis("left")
        plot.hideAxis("bottom")
        self._total = total = sum(self._nomogram.widths.values()) or 100
        self._last = last = len(model.variables) + 2
        self._rule(0, "Points", 100, ((x, f"{x:g}") for x in range(0, 101, 10)))
        for place, variable in enumerate(model.variables, 1):
            self._rule(
                place, variable.label, self._nomogram.widths[variable.key], self._nomogram.ticks(variable)
            )
        self._rule(
            last - 1, "Total points", 100, ((100 * x / total, f"{x:g}") for x in round_steps(0, total, 12))
        )
        places = zip(100 * self._nomogram.total_for(_CHANCES) / total, _CHANCES, strict=True)
        self._rule(
            last, "Chance of being euploid", 100, ((x, f"{p:.0%}") for x, p in places if 0 <= x <= 100)
        )
        self._link = plot.plot(pen=pg.mkPen(theme.disease, style=Qt.PenStyle.DashLine))
        self._marks = pg.ScatterPlotItem(size=8, pen=None, brush=theme.disease)
        plot.addItem(self._marks)
        plot.setRange(xRange=(-33, 104), yRange=(-last - 0.5, 0.75), padding=0)

    def _rule(self, place: int, title: str, length: float, ticks: Iterable[tuple[float, str]]) -> None:
        """Earlier ticks win where two labels would touch."""
        theme, kept = self._theme, list[tuple[float, str]]()
        for x, words in ticks:
            if all(abs(x - other) > 0.65 * (len(words) + len(text)) + 0.8 for other, text in kept):
                kept.append((x, words))
                add_text(self._plot, words, x, -place + 0.06, theme.text, (0.5, 1), 10)
        xs = [0, length, *np.repeat([x for x, _ in kept], 2)]
        ys = [-place, -place, *[-place, -place + 0.12] * len(kept)]
        self._plot.plot(xs, ys, connect="pairs", pen=pg.mkPen(theme.muted))
        add_text(self._plot, title[:28], -33, -place + 0.1, theme.text, (0, 0.5))

    def mark(self, values: Mapping[str, float]) -> None:
        variables = self._nomogram.model.variables
        marks = [
            (float(self._nomogram.points(v.key, np.array([values[v.key]]))[0]), -place)
            for place, v in enumerate(variables, 1)
            if v.key in values
        ]
        ends = []
        if marks and len(marks) == len(variables):
            total = 100 * sum(x for x, _ in marks) / self._total
            ends = [(total, 1 - self._last), (total, -self._last)]
        shown, link = (
            np.clip(np.reshape(points, (-1, 2)), [-3, -np.inf], [103, np.inf])
            for points in (marks + ends, ends)
        )
        self._marks.setData(shown[:, 0], shown[:, 1])
        self._link.setData(link[:, 0], link[:, 1])


def draw_nomogram(layout: Any, data: Any, theme: Theme) -> None:
    NomogramPlot(layout, Model.model_validate(data["model"]), theme).mark(data["values"])


def draw_study(layout: Any, data: Any, theme: Theme) -> None:
    study, benefit = Study.model_validate(data), data["net_benefit"]

    def panel(
        x: str, y: str, corner: tuple[int, int], curves: Mapping[str, Any], diagonal: bool = True
    ) -> Any:
        plot = add_fixed_plot(layout, theme, x=x, y=y)
        add_legend(plot, theme, corner)
        styles = (Qt.PenStyle.DashLine, Qt.PenStyle.SolidLine)
        for (name, curve), colour, style in zip(
            curves.items(), (theme.muted, theme.normal), styles, strict=False
        ):
            plot.plot(*curve, pen=pg.mkPen(colour, width=2, style=style), name=name)
        if diagonal:
            plot.plot([0, 1], [0, 1], pen=theme.line)
        return plot

    if study.paper:
        panel(
            "1 − specificity",
            "Sensitivity",
            (-1, -1),
            {name: each.roc for name, each in study.paper.cohorts.items()},
        )
    if found := study.calibration:
        curves = {
            "Apparent": (found.predicted, found.apparent),
            "Corrected": (found.predicted, found.corrected),
        }
        panel("Predicted chance", "Share euploid", (1, 1), curves)
    curves = {
        "All embryos": (benefit["threshold"], benefit["all"]),
        "By the model": (benefit["threshold"], benefit["model"]),
    }
    panel("Threshold chance", "Net benefit", (-1, 1), curves, diagonal=False).setYRange(
        -0.03, 1.25 * max(*benefit["model"], 0.05)
    )


def draw_correlations(layout: Any, data: Any, theme: Theme) -> None:
    """The lower triangle, with each row numbered so that the columns need no words."""
    matrix, count = np.array(data["correlations"]), len(data["labels"])
    plot = add_fixed_plot(layout, theme)
    rows, columns = np.tril_indices(count, -1)
    brushes = [faded(theme.normal if r > 0 else theme.disease, 0.7 * abs(r)) for r in matrix[rows, columns]]
    plot.addItem(pg.BarGraphItem(x=columns, y=-rows, width=1, height=1, brushes=brushes, pen=theme.line))
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        if count <= 12 or abs(matrix[row, column]) >= 0.3:
            words = f"{matrix[row, column]:.{2 if count <= 12 else 1}f}"
            add_text(plot, words, column, -row, theme.text, size=10 if count <= 12 else 9)
    plot.getAxis("left").setTicks(
        [[(-place, f"{name[:28]}  {place + 1}") for place, name in enumerate(data["labels"])]]
    )
    plot.getAxis("left").setWidth(190)
    plot.getAxis("bottom").setTicks([[(place, str(place + 1)) for place in range(count - 1)]])
    plot.setRange(xRange=(-0.5, count - 1.5), yRange=(0.5 - count, 0.5), padding=0)
