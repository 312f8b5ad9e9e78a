"""Linkage's figures: haplotype bars for the family, each embryo's tracks, and its per-site support.

Each draws one parent at a time, and then yields that parent's plot if it runs along the chromosome.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from embryogui.shell.plots import add_plot, faded, plot_font
from embryogui.shell.theme import Theme
from embryogui_plugins.linkage.figures.frame import colours_of, columns_of, short
from embryogui_plugins.linkage.figures.key import Entry, Shape
from embryogui_plugins.linkage.plot_data import Lane, Locus

# A lane is one unit high, and its probabilities fill this much of it.
_FILL = 0.7
_SUPPORT_BINS = 20


def _haplotype_key(theme: Theme, locus: Locus, shapes: tuple[Shape, Shape]) -> list[Entry]:
    entries: list[Entry] = []
    for phased in sorted({lane.phased for lane in locus.lanes}, reverse=True):
        names = ("With the variant", "Normal") if phased else ("First haplotype", "Second")
        entries += map(Entry, shapes, colours_of(theme, phased), names)
    return entries


def haplotypes(layout: Any, data: Any, theme: Theme) -> Iterator[Any]:
    """Each sample's copy as a bar: thick for the haplotype with the variant (or the first), thin for the other."""
    locus = Locus.model_validate(data)
    key = [*_haplotype_key(theme, locus, ("thick", "middling")), Entry("thin", theme.line, "Unsure")]
    for plot, lanes in columns_of(layout, theme, locus, key):
        bars = []
        for place, lane in lanes:
            at, chance = lane.steps
            kinds = (chance < 0.9).astype(int) + (chance <= 0.1)
            firsts = np.flatnonzero(np.r_[True, np.diff(kinds) != 0])
            edges = np.r_[at[firsts], at[-1]]
            looks = zip(
                (0.74, 0.16, 0.36), np.insert(colours_of(theme, lane.phased), 1, theme.line), strict=True
            )
            heights, colours = zip(*looks, strict=True)
            bars += [
                (edges[n], edges[n + 1], -place - 0.5, heights[kind], str(colours[kind]))
                for n, kind in enumerate(kinds[firsts])
            ]
        x0, x1, y, height, brushes = zip(*bars, strict=True)
        plot.addItem(pg.BarGraphItem(x0=x0, x1=x1, y=y, height=height, brushes=brushes, pen=pg.mkPen(None)))
        yield plot


def _level(place: int, chance: Any) -> Any:
    return -place - 0.5 + _FILL * (np.asarray(chance, float) - 0.5)


def tracks(layout: Any, data: Any, theme: Theme) -> Iterator[Any]:
    """Each embryo's sites by how far they support either haplotype, its posterior and its crossovers."""
    locus = Locus.model_validate(data)
    key = _haplotype_key(theme, locus, ("up", "down"))
    key += [Entry("line", theme.text, "All markers together"), Entry("diamond", theme.text, "Crossover")]
    for plot, lanes in columns_of(layout, theme, locus, key):
        rightmost = lanes[0][1].parent == max(lane.parent for lane in locus.lanes)
        _add_scale(plot, theme, [place for place, _ in lanes], named=rightmost)
        for place, lane in lanes:
            band = pg.BarGraphItem(
                x0=[locus.span[0]],
                x1=[locus.span[1]],
                y=[-place - 0.5],
                height=_FILL + 0.18,
                brush=faded(theme.line, 0.28),
                pen=pg.mkPen(None),
            )
            plot.addItem(band)
            _add_points(plot, theme, place, lane)
            plot.addItem(
                pg.PlotCurveItem(
                    lane.steps[0], _level(place, lane.steps[1]), pen=pg.mkPen(theme.text, width=1)
                )
            )
            if lane.crossovers:
                middles = np.mean(lane.crossovers, axis=1)
                marks = {
                    "symbol": "d",
                    "size": 11,
                    "brush": theme.surface,
                    "pen": pg.mkPen(theme.text, width=1.4),
                }
                plot.addItem(pg.ScatterPlotItem(middles, np.full(len(middles), -place - 0.5), **marks))
        yield plot


def _add_scale(plot: Any, theme: Theme, places: Sequence[int], named: bool) -> None:
    """On the right, as the left has the lanes' names. The genes below keep the same margin."""
    chances = (0, 0.5, 1) if len(places) < 3 else (0, 1)
    axis = plot.getAxis("right")
    plot.showAxis("right")
    axis.setTicks([[(float(_level(place, each)), f"{each:g}") for place in places for each in chances]])
    axis.setPen(theme.muted)
    axis.setTextPen(theme.muted)
    axis.setTickFont(plot_font(10))
    axis.setStyle(tickLength=3)
    if named:
        axis.setLabel("Chance of ▲", **{"color": theme.muted, "font-size": "11px"})
    axis.setWidth(46 if named else 28)
    plot.genes.layout.setColumnFixedWidth(2, axis.fixedWidth)


def _add_points(plot: Any, theme: Theme, place: int, lane: Lane) -> None:
    at, support = lane.points
    # A missing allele may have dropped out, so it says little; one that is seen says much.
    strong = np.abs(support - 0.5) > 0.42
    sides = list(
        zip(("t1", "t"), colours_of(theme, lane.phased), (support > 0.5, support <= 0.5), strict=True)
    )
    for kind, size, opacity in ((~strong, 4, 0.25), (strong, 7, 0.85)):
        for symbol, colour, side in sides:
            item = pg.ScatterPlotItem(symbol=symbol, size=size, brush=faded(colour, opacity), pen=None)
            plot.addItem(item, ignoreBounds=True)
            _follow_the_view(plot, item, at[side & kind], _level(place, support[side & kind]))


def _follow_the_view(plot: Any, item: Any, x: Any, y: Any, most: int = 600) -> None:
    """Draw only so many of the points in view, which keeps zooming smooth; zooming in shows them all."""

    def update() -> None:
        first, last = np.searchsorted(x, plot.viewRange()[0])
        step = 1 + (last - first) // most
        chosen = slice(first - first % step, last, step)
        item.setData(x[chosen], y[chosen])

    if len(x) > most:
        plot.sigXRangeChanged.connect(update)
    update()


def support(layout: Any, data: Any, theme: Theme) -> Iterator[None]:
    """The paper's plot: for each embryo, the distribution of its sites' support, with median and quartiles."""
    locus = Locus.model_validate(data)
    for row, parent in enumerate(sorted({lane.parent for lane in locus.lanes})):
        lanes = [lane for lane in locus.lanes if lane.parent == parent]
        which = "the variant's haplotype" if lanes[0].phased else "the first haplotype"
        plot = add_plot(
            layout, theme, title=f"From the {parent}: each marker's support for {which}", row=row, col=0
        )
        plot.getAxis("bottom").setTicks([[(n, short(lane.label)) for n, lane in enumerate(lanes)]])
        plot.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        plot.setMouseEnabled(False, False)
        plot.setRange(xRange=(-0.6, max(len(lanes), 4) - 0.4), yRange=(-0.03, 1.03), padding=0)
        if filled := {number: lane.points[1] for number, lane in enumerate(lanes) if len(lane.points[1])}:
            _add_distributions(plot, theme, filled, colours_of(theme, lanes[0].phased))
        yield None


def _add_distributions(plot: Any, theme: Theme, values: Mapping[int, Any], colours: tuple[str, str]) -> None:
    """``values`` are those at each place along the x axis."""
    places, edges = np.array(list(values)), np.linspace(0, 1, _SUPPORT_BINS + 1)
    counts = np.array([np.histogram(each, edges)[0] for each in values.values()])
    widths = 0.85 * counts / counts.max(axis=1, keepdims=True)
    upper = np.arange(_SUPPORT_BINS) >= _SUPPORT_BINS // 2
    for colour, half in zip(colours, (upper, ~upper), strict=True):
        lane, level = np.nonzero((counts > 0) & half)
        if len(lane):
            bars = {
                "x": places[lane],
                "width": widths[lane, level],
                "y0": edges[level],
                "y1": edges[level + 1],
            }
            plot.addItem(pg.BarGraphItem(**bars, brush=faded(colour, 0.7), pen=pg.mkPen(None)))
    quartiles = np.array([np.quantile(each, [0.25, 0.5, 0.75]) for each in values.values()])
    pen = pg.mkPen(theme.text, width=2)
    plot.addItem(pg.PlotCurveItem(places.repeat(2), quartiles[:, ::2].ravel(), connect="pairs", pen=pen))
    plot.addItem(pg.ScatterPlotItem(places, quartiles[:, 1], size=7, brush=theme.surface, pen=theme.text))
