"""A zoomable figure of the locus, which shows the family's reads at the site under the pointer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QToolTip

from embryogui.shell.plots import FigureView
from embryogui.shell.widgets import tooltip
from embryogui_plugins.linkage.plot_data import Locus

_REACH_PIXELS = 6


class LocusView(FigureView):
    """``site_opened`` is a double click on a site."""

    site_opened = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.plots: list[Any] = []
        self.hovered = ""
        self._positions: NDArray[np.float64] = np.zeros(0)
        self._describe: Callable[[int], str] = str
        self._locus: Locus | None = None
        self._zoomed: Sequence[float] | None = None
        self.scene().sigMouseMoved.connect(self._hover)
        self.scene().sigMouseClicked.connect(self._click)

    def draw(
        self,
        figure: Callable[..., Iterator[Any]],
        locus: Locus,
        positions: NDArray[Any],
        describe: Callable[[int], str],
    ) -> None:
        """Keeps the zoom while the region is the same."""
        if not self._locus or self._locus.span != locus.span:
            self._zoomed = None
        elif self.plots:
            self._zoomed = self.plots[0].viewRange()[0]
        self._locus, self._positions, self._describe = locus, positions / 1e6, describe
        self.plots = []

        def steps() -> Iterator[None]:
            self.ci.clear()
            plots = []
            for plot in figure(self.ci, locus, self.theme):
                plots.append(plot)
                yield
            self.plots = [plot for plot in plots if plot is not None]
            self._show_zoomed()

        self.draw_in_turns(steps())

    def zoom(self, reach_mb: float) -> None:
        """Show this far on each side of the variants."""
        if self._locus:
            at = self._locus.variants.values()
            self._zoomed = min(at) - reach_mb, max(at) + reach_mb
            self._show_zoomed()

    def _show_zoomed(self) -> None:
        if self.plots and self._zoomed:
            self.plots[0].setXRange(*self._zoomed, padding=0)

    def _site_at(self, point: QPointF) -> int | None:
        for view in (plot.getViewBox() for plot in self.plots):
            if view.sceneBoundingRect().contains(point):
                distance = np.abs(self._positions - view.mapSceneToView(point).x())
                return (
                    int(distance.argmin())
                    if distance.min() <= _REACH_PIXELS * view.viewPixelSize()[0]
                    else None
                )
        return None

    def _hover(self, point: QPointF) -> None:
        site = self._site_at(point)
        self.hovered = "" if site is None else self._describe(site)
        QToolTip.showText(QCursor.pos(), tooltip(self.hovered), self)

    def _click(self, event: Any) -> None:
        if event.double() and (site := self._site_at(event.scenePos())) is not None:
            self.site_opened.emit(site)
