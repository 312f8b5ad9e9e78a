"""Each indicator's rates between their limits, for the screen and for print."""

from __future__ import annotations

from typing import Any

import pyqtgraph as pg

from embryogui.shell.plots import add_fixed_plot, faded
from embryogui.shell.theme import Theme

_ACROSS = 3
_LABELS = 4


def draw(layout: Any, data: dict[str, Any], theme: Theme) -> None:
    """``data`` has the ``groups``, and under each of its ``charts``' titles a row for each group that has a rate:
    its place, rate, lower and upper limit, and whether it is beyond them."""
    groups = data["groups"]
    step = -(-len(groups) // _LABELS)
    ticks = [(place, groups[place][:12]) for place in range(0, len(groups), step)]
    for number, (title, rows) in enumerate(data["charts"].items()):
        plot = add_fixed_plot(
            layout, theme, title=f"{title} (%)", row=number // _ACROSS, col=number % _ACROSS
        )
        plot.getAxis("bottom").setTicks([ticks])
        plot.setXRange(-0.7, len(groups) - 0.3)
        places, shares, lows, highs, beyond = zip(*rows, strict=True)
        plot.addItem(
            pg.BarGraphItem(x=places, y0=lows, y1=highs, width=0.8, pen=None, brush=faded(theme.muted, 0.2))
        )
        plot.addItem(
            pg.ScatterPlotItem(
                places,
                shares,
                pen=None,
                symbol=["t1" if out else "o" for out in beyond],
                size=[11 if out else 5 for out in beyond],
                brush=[theme.tones["bad"][0] if out else theme.text for out in beyond],
            )
        )
