"""Linkage's figures: haplotype bars for the family, each embryo's tracks, and its per-site support."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from embryogui.case import Parent
from embryogui.shell.plots import add_plot, add_text, faded
from embryogui.shell.theme import Theme
from embryogui_plugins.linkage.plot_data import Lane, Locus

_LABELS_WIDTH = 112
# A lane is one unit high, and its probabilities fill this much of it.
_FILL = 0.7
_MOST_GENE_NAMES = 14


def _colours(theme: Theme, phased: bool) -> tuple[str, str]:
    """The haplotype with the variant and the normal one; or, where neither is known to have it, A and B."""
    return (theme.disease, theme.normal) if phased else (theme.series[3], theme.series[2])


def _short(label: str) -> str:
    return label if len(label) <= 17 else f"{label[:9]}…{label[-7:]}"


def _frame(
    layout: Any, theme: Theme, locus: Locus, labels: Sequence[str], parents: Sequence[Parent], **place: Any
) -> Any:
    """A plot with a lane for each label, from the top, and a line at each variant."""
    plot = add_plot(layout, theme, **place)
    axis = plot.getAxis("left")
    axis.setTicks([[(-number - 0.5, _short(label)) for number, label in enumerate(labels)]])
    axis.setStyle(tickLength=0)
    axis.setPen(faded(theme.line, 0))
    axis.setWidth(_LABELS_WIDTH if labels else 8)
    plot.setMouseEnabled(x=True, y=False)
    plot.setLimits(xMin=locus.span[0], xMax=locus.span[1], minXRange=0.001)
    plot.setRange(xRange=locus.span, yRange=(-max(len(labels), 1), 0), padding=0)
    for parent in locus.variants.keys() & set(parents):
        line = pg.InfiniteLine(
            locus.variants[parent], pen=pg.mkPen(theme.text, width=1, style=Qt.PenStyle.DashLine)
        )
        line.setZValue(5)
        plot.addItem(line)
    return plot


def _legend(layout: Any, theme: Theme, lanes: Sequence[Lane], span: int, unsure: bool) -> None:
    keys = []
    for phased in sorted({lane.phased for lane in lanes}, reverse=True):
        names = (
            ("Haplotype with the variant", "Normal haplotype") if phased else ("Haplotype A", "Haplotype B")
        )
        keys += [
            f'<span style="color:{colour}">{mark}</span> {name}'
            for colour, mark, name in zip(_colours(theme, phased), "▲▼", names, strict=True)
        ]
    keys += [f'<span style="color:{theme.line}">■</span> Unsure'] * unsure + ["Dashed line: the variant"]
    layout.addLabel(" &nbsp;&nbsp; ".join(keys), row=0, col=0, colspan=span, color=theme.muted, size="11px")


def _genes(layout: Any, theme: Theme, locus: Locus, linked: Any, **place: Any) -> Any:
    """Genes in three rows, named where there is room; the tested gene always."""
    plot = _frame(
        layout, theme, locus, ["Genes"], list(locus.variants), x=f"Chromosome {locus.chrom} (Mb)", **place
    )
    plot.getAxis("left").setWidth(linked.getAxis("left").fixedWidth)
    plot.getAxis("left").setStyle(showValues=linked.getAxis("left").fixedWidth == _LABELS_WIDTH)
    plot.setXLink(linked)
    plot.setFixedHeight(84)
    if not locus.genes:
        return plot
    starts, ends = np.array([gene[1:] for gene in locus.genes]).T
    tested = [
        name.upper() == locus.gene
        or (not locus.gene and any(start <= at <= end for at in locus.variants.values()))
        for name, start, end in locus.genes
    ]
    brushes = [theme.accent if own else faded(theme.muted, 0.55) for own in tested]
    plot.addItem(
        pg.BarGraphItem(
            x0=starts,
            x1=ends,
            y0=-0.92 + 0.16 * (np.arange(len(starts)) % 2),
            height=0.14,
            brushes=brushes,
            pen=pg.mkPen(None),
        )
    )
    shown: list[Any] = []

    def name_genes() -> None:
        left, right = plot.viewRange()[0]
        for item in shown:
            plot.removeItem(item)
        shown.clear()
        middles = (np.maximum(starts, left) + np.minimum(ends, right)) / 2
        room = (right - left) / min(_MOST_GENE_NAMES, max(plot.getViewBox().width(), 280) / 70)
        taken: list[float] = []
        for gene in sorted(
            np.flatnonzero((ends > left) & (starts < right)),
            key=lambda n: (not tested[n], starts[n] - ends[n]),
        ):
            inside = left + room / 2 < middles[gene] < right - room / 2
            if tested[gene] or (inside and all(abs(middles[gene] - other) > room for other in taken)):
                taken.append(middles[gene])
                colour = theme.accent if tested[gene] else theme.muted
                shown.append(add_text(plot, locus.genes[gene][0], middles[gene], -0.3, colour, size=10))
                shown[-1].fill = pg.mkBrush(theme.surface)
                shown[-1].setZValue(6)

    plot.sigXRangeChanged.connect(name_genes)
    plot.getViewBox().sigResized.connect(name_genes)
    name_genes()
    return plot


def _columns(
    layout: Any, theme: Theme, locus: Locus, unsure: bool
) -> list[tuple[Any, list[tuple[int, Lane]]]]:
    """A plot for each parent, side by side and linked, each with its lanes and their places."""
    parents = sorted({lane.parent for lane in locus.lanes})
    counts: dict[tuple[str, str], int] = {}
    names = []
    for lane in locus.lanes:
        # A first polar body has two copies, and so two lanes.
        counts[lane.label, lane.parent] = counts.get((lane.label, lane.parent), 0) + 1
        names.append((lane.label, counts[lane.label, lane.parent]))
    rows = list(dict.fromkeys(names))
    _legend(layout, theme, locus.lanes, max(len(parents), 1), unsure)
    columns: list[tuple[Any, list[tuple[int, Lane]]]] = []
    for number, parent in enumerate(parents):
        plot = _frame(
            layout,
            theme,
            locus,
            [label for label, _ in rows],
            [parent],
            title=f"From the {parent}",
            row=1,
            col=number,
        )
        plot.hideAxis("bottom")
        if number:
            plot.getAxis("left").setStyle(showValues=False)
            plot.getAxis("left").setWidth(8)
            plot.setXLink(columns[0][0])
        _genes(layout, theme, locus, plot, row=2, col=number)
        layout.layout.setColumnStretchFactor(number, 100 if number else 128)
        columns.append(
            (
                plot,
                [
                    (rows.index(name), lane)
                    for name, lane in zip(names, locus.lanes, strict=True)
                    if lane.parent == parent
                ],
            )
        )
    return columns


def haplotypes(layout: Any, data: Any, theme: Theme) -> list[Any]:
    """Each sample's copy as a bar: thick for the haplotype with the variant (or A), thin for the other."""
    locus = Locus.model_validate(data)
    columns = _columns(layout, theme, locus, True)
    for plot, lanes in columns:
        bars = []
        for place, lane in lanes:
            at, chance = lane.steps
            kinds = (chance < 0.9).astype(int) + (chance <= 0.1)
            firsts = np.flatnonzero(np.r_[True, np.diff(kinds) != 0])
            edges = np.r_[at[firsts], at[-1]]
            looks = zip(
                (0.74, 0.16, 0.36), np.insert(_colours(theme, lane.phased), 1, theme.line), strict=True
            )
            heights, colours = zip(*looks, strict=True)
            bars += [
                (edges[n], edges[n + 1], -place - 0.5, heights[kind], str(colours[kind]))
                for n, kind in enumerate(kinds[firsts])
            ]
        x0, x1, y, height, brushes = zip(*bars, strict=True)
        plot.addItem(pg.BarGraphItem(x0=x0, x1=x1, y=y, height=height, brushes=brushes, pen=pg.mkPen(None)))
    return [plot for plot, _ in columns]


def _level(place: int, chance: Any) -> Any:
    return -place - 0.5 + _FILL * (np.asarray(chance, float) - 0.5)


def tracks(layout: Any, data: Any, theme: Theme) -> list[Any]:
    """Each embryo's sites by how far they support either haplotype, its posterior and its crossovers."""
    locus = Locus.model_validate(data)
    columns = _columns(layout, theme, locus, False)
    for plot, lanes in columns:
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
    return [plot for plot, _ in columns]


def _add_points(plot: Any, theme: Theme, place: int, lane: Lane) -> None:
    at, support = lane.points
    # A missing allele may have dropped out, so it says little; one that is seen says much.
    strong = np.abs(support - 0.5) > 0.42
    for kind, size, opacity in ((~strong, 2.5, 0.22), (strong, 4, 0.85)):
        for colour, side in zip(_colours(theme, lane.phased), (support > 0.5, support <= 0.5), strict=True):
            item = pg.ScatterPlotItem(size=size, brush=faded(colour, opacity), pen=None)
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


def support(layout: Any, data: Any, theme: Theme) -> None:
    """The paper's plot: for each embryo, the distribution of its sites' support, with median and quartiles."""
    locus = Locus.model_validate(data)
    for row, parent in enumerate(sorted({lane.parent for lane in locus.lanes})):
        lanes = [lane for lane in locus.lanes if lane.parent == parent]
        which = "the variant's haplotype" if lanes[0].phased else "haplotype A"
        plot = add_plot(
            layout, theme, title=f"From the {parent}: each SNP's support for {which}", row=row, col=0
        )
        plot.getAxis("bottom").setTicks([[(n, _short(lane.label)) for n, lane in enumerate(lanes)]])
        plot.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        plot.setMouseEnabled(False, False)
        plot.setRange(xRange=(-0.6, max(len(lanes), 4) - 0.4), yRange=(-0.03, 1.03), padding=0)
        for number, lane in enumerate(lanes):
            if not len(values := lane.points[1]):
                continue
            counts, edges = np.histogram(values, 20, (0, 1))
            widths = 0.85 * counts / counts.max()
            brushes = [faded(_colours(theme, lane.phased)[edge < 0.5], 0.7) for edge in edges[:-1].tolist()]
            plot.addItem(
                pg.BarGraphItem(
                    x=np.full(20, number),
                    width=widths,
                    y0=edges[:-1],
                    y1=edges[1:],
                    brushes=brushes,
                    pen=pg.mkPen(None),
                )
            )
            low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
            plot.addItem(pg.PlotCurveItem([number, number], [low, high], pen=pg.mkPen(theme.text, width=2)))
            plot.addItem(pg.ScatterPlotItem([number], [median], size=7, brush=theme.surface, pen=theme.text))
