"""What the figures of a locus share: a plot for each parent, with lanes, the variant and the genes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from embryogui.case import Parent
from embryogui.shell.plots import add_plot, add_text, faded
from embryogui.shell.theme import Theme
from embryogui_plugins.linkage.figures.key import Entry, Key
from embryogui_plugins.linkage.plot_data import Lane, Locus

_LABELS_WIDTH = 112
_GENES_HEIGHT = 76
_MOST_GENE_NAMES = 14


def colours_of(theme: Theme, phased: bool) -> tuple[str, str]:
    """The haplotype with the variant and the normal one; or, where that is not known, the first and second."""
    return (theme.disease, theme.normal) if phased else (theme.series[3], theme.series[2])


def short(label: str) -> str:
    return label if len(label) <= 17 else f"{label[:9]}…{label[-7:]}"


def _frame(
    layout: Any, theme: Theme, locus: Locus, labels: Sequence[str], parents: Sequence[Parent], **place: Any
) -> Any:
    """A plot with a lane for each label, from the top, and a line at each variant."""
    plot = add_plot(layout, theme, **place)
    axis = plot.getAxis("left")
    axis.setTicks([[(-number - 0.5, short(label)) for number, label in enumerate(labels)]])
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


def _genes(layout: Any, theme: Theme, locus: Locus, linked: Any, **place: Any) -> Any:
    """Genes in three rows, named where there is room; the tested gene always."""
    plot = _frame(
        layout, theme, locus, ["Genes"], list(locus.variants), x=f"Chromosome {locus.chrom} (Mb)", **place
    )
    plot.getAxis("left").setWidth(linked.getAxis("left").fixedWidth)
    plot.getAxis("left").setStyle(showValues=linked.getAxis("left").fixedWidth == _LABELS_WIDTH)
    plot.setXLink(linked)
    plot.setFixedHeight(_GENES_HEIGHT)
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
    shown: dict[int, Any] = {}

    def name_genes() -> None:
        left, right = plot.viewRange()[0]
        middles = (np.maximum(starts, left) + np.minimum(ends, right)) / 2
        room = (right - left) / min(_MOST_GENE_NAMES, max(plot.getViewBox().width(), 280) / 70)
        taken: dict[int, float] = {}
        for gene in sorted(
            np.flatnonzero((ends > left) & (starts < right)).tolist(),
            key=lambda n: (not tested[n], starts[n] - ends[n]),
        ):
            inside = left + room / 2 < middles[gene] < right - room / 2
            if tested[gene] or (
                inside and all(abs(middles[gene] - other) > room for other in taken.values())
            ):
                taken[gene] = middles[gene]
        for gene in shown.keys() - taken.keys():
            plot.removeItem(shown.pop(gene))
        for gene, middle in taken.items():
            if gene not in shown:
                colour = theme.accent if tested[gene] else theme.muted
                shown[gene] = add_text(plot, locus.genes[gene][0], middle, -0.3, colour, size=10)
                shown[gene].fill = pg.mkBrush(theme.surface)
                shown[gene].setZValue(6)
            shown[gene].setPos(middle, -0.3)

    plot.sigXRangeChanged.connect(name_genes)
    plot.getViewBox().sigResized.connect(name_genes)
    name_genes()
    return plot


def columns_of(
    layout: Any, theme: Theme, locus: Locus, key: Sequence[Entry]
) -> Iterator[tuple[Any, list[tuple[int, Lane]]]]:
    """A plot for each parent, side by side and linked, each with its lanes and their places.

    The plot under each is its ``genes``.
    """
    parents = sorted({lane.parent for lane in locus.lanes})
    counts: dict[tuple[str, str], int] = {}
    names = []
    for lane in locus.lanes:
        # A first polar body has two copies, and so two lanes.
        counts[lane.label, lane.parent] = counts.get((lane.label, lane.parent), 0) + 1
        names.append((lane.label, counts[lane.label, lane.parent]))
    rows = list(dict.fromkeys(names))
    entries = [*key, Entry("dashed", theme.text, "The variant")]
    layout.addItem(Key(entries, theme), row=0, col=0, colspan=max(len(parents), 1))
    first = None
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
        if first is None:
            first = plot
        else:
            plot.getAxis("left").setStyle(showValues=False)
            plot.getAxis("left").setWidth(8)
            plot.setXLink(first)
        plot.genes = _genes(layout, theme, locus, plot, row=2, col=number)
        layout.layout.setColumnStretchFactor(number, 100 if number else 128)
        lanes = zip(names, locus.lanes, strict=True)
        yield plot, [(rows.index(name), lane) for name, lane in lanes if lane.parent == parent]
