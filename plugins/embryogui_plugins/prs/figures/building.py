"""Tuning curves, ROC curves, and odds ratios by percentile."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from embryogui.shell.plots import add_legend, add_plot, add_text
from embryogui.shell.theme import Theme
from embryogui_plugins.prs.building.validating.measures import Band
from embryogui_plugins.prs.building.validating.results import Performance

_SYMBOLS = ("o", "s", "t", "d", "t1", "p", "h")
_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)
_AXES = {"λ": "Penalty λ", "p": "p-value to enter", "ρ": "Causal fraction ρ", "φ": "Overall shrinkage φ"}


def _plot(layout: Any, theme: Theme, place: int, **titles: str) -> Any:
    plot = add_plot(layout, theme, row=place // 2, col=place % 2, **titles)
    plot.setMouseEnabled(False, False)
    return plot


def _short(name: str, most: int = 26) -> str:
    return name if len(name) <= most else f"{name[:10]}…{name[11 - most :]}"


def tuning(layout: Any, data: Any, theme: Theme) -> None:
    """Along the main value, with a curve for each shape of prior, or for the lasso and the best κ."""
    for place, method in enumerate(data):
        best = method["best"]["values"]
        along = next(name for name in _AXES if name in best)
        scale = float if along == "λ" else math.log10
        merit = "Held-out z" if method["tuning"] == "split statistics" else "AUC"
        plot = _plot(layout, theme, place, title=method["title"], x=_AXES[along], y=merit)
        curves: dict[str, list[tuple[float, float]]] = {}
        for trial in method["trials"]:
            values = trial["values"]
            if values.get("κ") in (None, 0, best.get("κ")):
                name = ", ".join(
                    f"{key} = {value:g}" for key, value in values.items() if key not in (along, "h²")
                )
                curves.setdefault(name, []).append((scale(values[along]), trial["merit"]))
        if len(curves) > 1:
            add_legend(plot, theme, (10, -2))
            merits = [y for points in curves.values() for _, y in points]
            # The room under the curves is the legend's.
            plot.setYRange(min(merits) - 0.5 * np.ptp(merits), max(merits), padding=0.08)
        for number, (name, points) in enumerate(curves.items()):
            colour = theme.series[number]
            marks = {"symbol": _SYMBOLS[number], "symbolSize": 5, "symbolBrush": colour, "symbolPen": None}
            plot.plot(np.array(sorted(points)), pen=pg.mkPen(colour, width=1.5), name=name, **marks)
        ring = {"symbolSize": 14, "symbolBrush": None, "symbolPen": pg.mkPen(theme.text, width=1.5)}
        plot.plot([scale(best[along])], [method["best"]["merit"]], pen=None, symbol="o", **ring)
        if along != "λ":
            plot.getAxis("bottom").setTicks([[(power, f"{10.0**power:g}") for power in range(-14, 3)]])
        plot.getAxis("left").setTickDensity(1.6)


def discrimination(layout: Any, data: Any, theme: Theme) -> None:
    scores = [Performance.model_validate(each) for each in data]
    roc = _plot(layout, theme, 0, x="Share of controls above a cut", y="Share of cases above it")
    forest = _plot(layout, theme, 1, x="AUC, with its 95% interval")
    roc.plot([0, 1], [0, 1], pen=pg.mkPen(theme.line))
    for number, score in enumerate(scores):
        colour, auc = theme.series[number % len(theme.series)], score.overall.auc
        pen = pg.mkPen(colour, width=2, style=_DASHES[number % len(_DASHES)])
        roc.plot(np.array(score.roc), pen=pen)
        forest.plot([auc.low, auc.high], [-number] * 2, pen=pen)
        forest.plot([auc.value], [-number], symbol="o", symbolSize=8, symbolBrush=colour, symbolPen=None)
        add_text(forest, _short(score.name), auc.value, -number, theme.text, (0.5, 1.15))
    low, high = min(0.5, *(s.overall.auc.low for s in scores)), max(s.overall.auc.high for s in scores)
    forest.plot([0.5, 0.5], [0.8, 0.5 - len(scores)], pen=pg.mkPen(theme.muted, style=Qt.PenStyle.DashLine))
    forest.setRange(
        xRange=(low - 0.02, high + 0.25 * (high - low)), yRange=(0.5 - len(scores), 0.8), padding=0
    )
    forest.hideAxis("left")
    for side in ("left", "bottom"):
        roc.getAxis(side).setTicks([[(each / 4, f"{each / 4:g}") for each in range(5)]])


def percentiles(layout: Any, data: Any, theme: Theme) -> None:
    """On a logarithmic scale, which all the plots share."""
    groups = [[Band.model_validate(band) for band in each["bands"]] for each in data]
    ratios = [band.odds_ratio for group in groups for band in group if band.odds_ratio]
    span = np.log2([min([0.5, *(each.low for each in ratios)]), max([2, *(each.high for each in ratios)])])
    for place, (each, group) in enumerate(zip(data, groups, strict=True)):
        plot = _plot(layout, theme, place, title=_short(each["title"], 44), x="Percentile", y="Odds ratio")
        plot.plot([0, 100], [0, 0], pen=pg.mkPen(theme.line))
        bands = [((band.start + band.end) / 2, band) for band in group]
        if line := [(x, math.log2(band.expected)) for x, band in bands if band.expected]:
            plot.plot(np.array(line), pen=pg.mkPen(theme.disease, width=1.5))
        for x, band in bands:
            if ratio := band.odds_ratio:
                plot.plot([x, x], np.log2([ratio.low, ratio.high]), pen=pg.mkPen(theme.normal, width=1.5))
                marks = {"symbolSize": 7, "symbolBrush": theme.normal, "symbolPen": None}
                plot.plot([x], [math.log2(ratio.value)], symbol="o", **marks)
        plot.setRange(xRange=(0, 100), yRange=tuple(span), padding=0.03)
        plot.getAxis("left").setTicks(
            [[(power, f"{2.0**power:.2g}" if power < 0 else str(2**power)) for power in range(-12, 13)]]
        )
        plot.getAxis("bottom").setTicks([[(each, str(each)) for each in range(0, 101, 20)]])
