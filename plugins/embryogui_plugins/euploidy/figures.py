"""The nomogram, and the figures of a model's validation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from embryogui.shell.plots import add_fixed_plot, add_text, faded
from embryogui.shell.theme import Theme
from embryogui_plugins.euploidy.method.model import Model
from embryogui_plugins.euploidy.method.nomogram import Nomogram, Rule, round_steps
from embryogui_plugins.euploidy.method.study import SPLIT, Study

# In points of the nomogram: where the titles start, and about the width of a character of a label.
_LEFT, _CHARACTER = -42.0, 1.3


class NomogramPlot:
    """The rules are drawn once; ``mark`` only moves an embryo's marks. ``rows`` counts the rules."""

    def __init__(self, layout: Any, model: Model, theme: Theme) -> None:
        self._nomogram = nomogram = Nomogram(model)
        self._theme, self.rows = theme, 0
        self._plot = plot = add_fixed_plot(layout, theme)
        plot.hideAxis("left")
        plot.hideAxis("bottom")
        if nomogram.rules:
            self._scale("Points", [(x, f"{x:g}") for x in range(0, 101, 10)], 100)
            for rule in nomogram.rules:
                self._predictor(rule)
            most = nomogram.most_points
            self._scale("Total points", [(x, f"{x:g}") for x in round_steps(0, most, 12)], most)
            self._scale("Chance of being euploid", nomogram.chance_ticks(), most)
        self._link = plot.plot(pen=pg.mkPen(theme.disease, style=Qt.PenStyle.DashLine))
        self._marks = pg.ScatterPlotItem(size=8, pen=None, brush=theme.disease)
        plot.addItem(self._marks)
        plot.setRange(xRange=(_LEFT, 106), yRange=(0.5 - self.rows, 0.75), padding=0)

    def _scale(self, title: str, ticks: Sequence[tuple[float, str]], most: float) -> None:
        """A rule of the full width, from 0 to ``most``."""
        self._rule(title, (0, 100), _with_room([(100 * x / most, words) for x, words in ticks]))

    def _predictor(self, rule: Rule) -> None:
        """Both ends are always labelled: on a rule too short for that, beside it."""
        left, right = rule.ticks[:2]
        ticks = _with_room(rule.ticks)
        if right not in ticks:
            ticks = [(left[0], ""), (right[0], "")]
            for x, words, anchor in ((*left, 1), (*right, 0)):
                add_text(self._plot, words[:20], x, 0.06 - self.rows, self._theme.text, (anchor, 0.5), 10)
        self._rule(rule.variable.label, (left[0], right[0]), ticks)

    def _rule(self, title: str, ends: tuple[float, float], ticks: Sequence[tuple[float, str]]) -> None:
        theme, y = self._theme, -self.rows
        self.rows += 1
        for x, words in ticks:
            add_text(self._plot, words, x, y + 0.02, theme.text, (0.5, 1), 10)
        xs = [*ends, *np.repeat([x for x, _ in ticks], 2)]
        ys = [y, y, *[y, y + 0.12] * len(ticks)]
        self._plot.plot(xs, ys, connect="pairs", pen=pg.mkPen(theme.muted))
        add_text(self._plot, title[:28], _LEFT, y + 0.1, theme.text, (0, 0.5))

    def mark(self, values: Mapping[str, float]) -> None:
        nomogram = self._nomogram
        known = {v.key: values[v.key] for v in nomogram.model.variables if v.key in values}
        points = {name: float(nomogram.points(name, np.array([value]))[0]) for name, value in known.items()}
        marks, ends = [], []
        for place, rule in enumerate(nomogram.rules, 1):
            variable = rule.variable
            if (
                variable.key in known
                and rule.low <= np.clip(known[variable.key], variable.low, variable.high) <= rule.high
            ):
                marks.append((points[variable.key], -place))
        if marks and len(known) == len(nomogram.model.variables):
            total = 100 * sum(points.values()) / nomogram.most_points
            ends = [(total, 2 - self.rows), (total, 1 - self.rows)]
        shown, link = (
            np.clip(np.reshape(places, (-1, 2)), [-3, -np.inf], [103, np.inf])
            for places in (marks + ends, ends)
        )
        self._marks.setData(shown[:, 0], shown[:, 1])
        self._link.setData(link[:, 0], link[:, 1])


def _with_room(ticks: Sequence[tuple[float, str]]) -> list[tuple[float, str]]:
    """Earlier ticks win where two labels would touch."""
    kept: list[tuple[float, str]] = []
    for x, words in ticks:
        if all(abs(x - other) > _CHARACTER * (len(words) + len(text) + 1.5) / 2 for other, text in kept):
            kept.append((x, words))
    return kept


def draw_nomogram(layout: Any, data: Any, theme: Theme) -> None:
    NomogramPlot(layout, Model.model_validate(data["model"]), theme).mark(data["values"])


def _curves(layout: Any, theme: Theme, place: int, x: str, y: str, curves: Mapping[str, Any]) -> Any:
    """Two curves, with their legend beneath the plot, where it covers neither."""
    plot = add_fixed_plot(layout, theme, x=x, y=y, row=0, col=place)
    legend = pg.LegendItem(labelTextColor=theme.text, labelTextSize="11px", verticalSpacing=-6)
    layout.addItem(legend, row=1, col=place)
    layout.layout.setAlignment(legend, Qt.AlignmentFlag.AlignHCenter)
    pens = (pg.mkPen(theme.muted, width=2, style=Qt.PenStyle.DashLine), pg.mkPen(theme.normal, width=2))
    for (name, curve), pen in zip(curves.items(), pens, strict=True):
        legend.addItem(plot.plot(*curve, pen=pen), name)
    return plot


def draw_study(layout: Any, data: Any, theme: Theme) -> None:
    study = Study.model_validate(data)
    squares = []
    if study.paper:
        curves = {SPLIT[name]: each.roc for name, each in study.paper.cohorts.items()}
        squares.append(_curves(layout, theme, 0, "1 − specificity", "Sensitivity", curves))
    if found := study.calibration:
        curves = {
            "As fitted": (found.predicted, found.apparent),
            "On new patients": (found.predicted, found.corrected),
        }
        squares.append(_curves(layout, theme, len(squares), "Predicted chance", "Share euploid", curves))
    for plot in squares:
        plot.plot([0, 1], [0, 1], pen=theme.line)
    benefit = study.net_benefit
    curves = {
        "Choosing every embryo": (benefit["threshold"], benefit["all"]),
        "Choosing by the model": (benefit["threshold"], benefit["model"]),
    }
    plot = _curves(layout, theme, len(squares), "Least chance accepted", "Net benefit per embryo", curves)
    plot.setYRange(-0.03, 1.05 * max(*benefit["model"], 0.05))


def draw_importance(layout: Any, data: Any, theme: Theme) -> None:
    candidates = data["candidates"]
    plot = add_fixed_plot(layout, theme, x="Importance in gradient boosting (the highest is 100)")
    for place, (name, importance) in enumerate(candidates):
        kept = name in data["kept"]
        colour = theme.normal if kept else faded(theme.muted, 0.45)
        plot.addItem(
            pg.BarGraphItem(x0=0, y=-place, width=importance, height=0.7, brush=colour, pen=pg.mkPen(None))
        )
        words = f"{importance:.0f}, in the model" if kept else f"{importance:.0f}"
        add_text(plot, words, importance, -place, theme.text, (0, 0.5), 10)
    plot.getAxis("left").setTicks([[(-place, name[:28]) for place, (name, _) in enumerate(candidates)]])
    plot.getAxis("left").setWidth(190)
    plot.getAxis("bottom").setTicks([[(x, str(x)) for x in range(0, 101, 20)]])
    plot.setRange(xRange=(-1.5, 122), yRange=(0.4 - len(candidates), 0.6), padding=0)


def draw_correlations(layout: Any, data: Any, theme: Theme) -> None:
    """The lower triangle, with each row numbered so that the columns need no words."""
    matrix, count = np.array(data["correlations"]), len(data["labels"])
    plot = add_fixed_plot(layout, theme, x="Candidate, by its number on the left")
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
