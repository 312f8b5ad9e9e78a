"""The profile, the heat map and a trisomy's haplotypes, for the screen and the PDF.

They are painted directly: a report has one profile for each embryo, and pyqtgraph's axes take far longer to lay out.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from embryogui.case import CHROMOSOMES
from embryogui.genome import CHROMOSOME_NUMBERS, LENGTHS, MB, X, Y, chromosome_bands
from embryogui.shell.plots import faded, plot_font
from embryogui.shell.theme import Theme
from embryogui_plugins.aneuploidy.results import Event

# Copies at the top of a profile. Higher bins are drawn there.
_TOP = 4.3
_DOTS_IN_A_PATH = 100
# Pixels.
_TITLE_HEIGHT = 18
_LINE_HEIGHT = 12
_BAND_HEIGHT = 15
_ALIGN = Qt.AlignmentFlag


def _pen(colour: Any, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(pg.mkColor(colour), width, style, Qt.PenCapStyle.FlatCap)


def _draw_dots(painter: QPainter, x: Any, y: Any) -> None:
    """The shortest of strokes, which a round cap makes dots.

    A path for each would be large in print, and one for all takes Qt five times as long on screen.
    """
    ends_x, ends_y = np.column_stack([x, x + 0.02]), np.column_stack([y, y])
    for first in range(0, len(x), _DOTS_IN_A_PATH):
        some = slice(first, first + _DOTS_IN_A_PATH)
        painter.drawPath(pg.arrayToQPath(ends_x[some].ravel(), ends_y[some].ravel(), connect="pairs"))


class _Track(pg.GraphicsWidget):  # type: ignore[misc]
    """A drawing along the genome up to chromosome ``last``, or along the one chromosome ``zoom``."""

    def __init__(self, data: dict[str, Any], theme: Theme, last: int, zoom: int = 0, left: int = 40) -> None:
        super().__init__()
        self.shown, self.theme, self.zoom, self.left = data, theme, zoom, left
        self.numbers = [zoom] if zoom else list(range(1, last + 1))
        lengths = np.array([LENGTHS[data["build"]][CHROMOSOMES[n - 1]] for n in self.numbers]) / MB
        # In Mb: where each chromosome starts, and where the last ends.
        self.edges = np.append(0, np.cumsum(lengths))

    @property
    def area(self) -> QRectF:
        top = _TITLE_HEIGHT if self.shown.get("title") else 2
        below = 2 * _LINE_HEIGHT + (_BAND_HEIGHT + 6 if self.zoom else 2)
        return QRectF(self.rect()).adjusted(self.left, top, -2, -below)

    def x_of(self, chrom: Any, mb: Any) -> Any:
        along = self.edges[np.asarray(chrom) - self.numbers[0]] + mb
        return self.area.left() + along / self.edges[-1] * self.area.width()

    def sides(self) -> list[tuple[int, float, float]]:
        """Each chromosome's number, left and right."""
        edges = self.x_of(self.numbers[0], self.edges).tolist()
        return list(zip(self.numbers, edges, edges[1:], strict=False))

    def chromosome_at(self, x: float) -> int:
        """0 outside them all."""
        return next((number for number, left, right in self.sides() if left <= x < right), 0)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if title := self.shown.get("title"):
            painter.setFont(plot_font(12))
            painter.setPen(self.theme.text)
            title = painter.fontMetrics().elidedText(
                title, Qt.TextElideMode.ElideRight, int(self.area.width())
            )
            painter.drawText(QRectF(self.left, 0, self.area.width(), _TITLE_HEIGHT), _ALIGN.AlignLeft, title)
        painter.setFont(plot_font(11))
        if self.zoom:
            self._bands_and_scale(painter)
        else:
            self._chromosomes(painter)
        self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def write(self, painter: QPainter, text: str, x: float, y: float, colour: str = "") -> None:
        """Centred on a point."""
        painter.setPen(colour or self.theme.muted)
        painter.drawText(QRectF(x - 200, y - 20, 400, 40), _ALIGN.AlignCenter, text)

    def write_left(self, painter: QPainter, text: str, y: float) -> None:
        painter.setPen(self.theme.muted)
        painter.drawText(QRectF(0, y - 20, self.left - 6, 40), _ALIGN.AlignRight | _ALIGN.AlignVCenter, text)

    def _chromosomes(self, painter: QPainter) -> None:
        """A name that would touch the one before it goes on a second line."""
        area, taken = self.area, 0.0
        for number, left, right in self.sides():
            if number % 2 == 0:
                painter.fillRect(
                    QRectF(left, area.top(), right - left, area.height()), faded(self.theme.muted, 0.08)
                )
            name, middle = CHROMOSOMES[number - 1], (left + right) / 2
            reach = painter.fontMetrics().horizontalAdvance(name) / 2 + 2
            line = 0 if middle - reach >= taken else 1
            if line == 0:
                taken = middle + reach
            self.write(painter, name, middle, area.bottom() + (line + 0.7) * _LINE_HEIGHT)

    def _bands_and_scale(self, painter: QPainter) -> None:
        name, top = CHROMOSOMES[self.zoom - 1], self.area.bottom() + 3
        step = 20 if self.edges[-1] > 120 else 10
        for mb in range(0, int(self.edges[-1] * 0.99), step):
            self.write(painter, str(mb), self.x_of(self.zoom, mb), top + _BAND_HEIGHT + 8)
        self.write(painter, f"Chromosome {name} (Mb)", self.area.center().x(), top + _BAND_HEIGHT + 21)
        painter.setFont(plot_font(9))
        for place, band in enumerate(chromosome_bands(self.shown["build"])[name]):
            left, right = self.x_of(self.zoom, np.array([band.start, band.end]) / MB)
            shade = faded(self.theme.muted, 0.55 if band.heterochromatin else 0.12 + 0.14 * (place % 2))
            painter.fillRect(QRectF(left, top, right - left, _BAND_HEIGHT), shade)
            if painter.fontMetrics().horizontalAdvance(band.name) <= right - left:
                self.write(painter, band.name, (left + right) / 2, top + _BAND_HEIGHT / 2, self.theme.text)
        painter.setFont(plot_font(11))


class Profile(_Track):
    def y_of(self, copies: Any) -> Any:
        return self.area.bottom() - np.minimum(copies, _TOP) / _TOP * self.area.height()

    def draw(self, painter: QPainter) -> None:
        self._scale(painter)
        chrom, middle = np.array(self.shown["chrom"], int), np.array(self.shown["middle"])
        x, y = self.x_of(chrom, middle), self.y_of(np.array(self.shown["copies"]))
        colours = {0: self.theme.muted, 1: self.theme.disease, -1: self.theme.normal}
        way = np.zeros(len(x), int)
        for event in self._events("events") + self._events("uncalled"):
            inside = (chrom == CHROMOSOME_NUMBERS[event.chrom]) & (middle >= event.start / MB)
            way[inside & (middle <= event.end / MB)] = 0 if event.uniparental else 1 if event.gain else -1
        size = 6 if self.zoom else min(2 + self.area.height() / 200, 4)
        for sign, colour in colours.items():
            dots = _pen(faded(colour, 0.75 if sign else 0.6), size)
            dots.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(dots)
            _draw_dots(painter, x[way == sign], y[way == sign])
        for first, last, copies in self.shown["pieces"]:
            level = self.y_of(copies)
            painter.setPen(_pen(self.theme.text, 2.5 if way[first] else 1.5))
            painter.drawLine(QLineF(x[first] - size / 3, level, x[last] + size / 3, level))
        for event in self._events("uncalled"):
            at = self.x_of(CHROMOSOME_NUMBERS[event.chrom], (event.start + event.end) / 2 / MB)
            self.write(painter, "▼", at, self.area.top() + 6, self.theme.text)

    def _events(self, name: str) -> list[Event]:
        events = map(Event.model_validate, self.shown[name])
        return [event for event in events if CHROMOSOME_NUMBERS[event.chrom] in self.numbers]

    def _scale(self, painter: QPainter) -> None:
        """The whole numbers of copies, and the limits around each chromosome's normal number."""
        area, sides = self.area, self.sides()
        for copies in range(5):
            self.write_left(painter, str(copies), level := self.y_of(copies))
            painter.setPen(_pen(self.theme.line))
            painter.drawLine(QLineF(area.left(), level, area.right(), level))
        painter.save()
        painter.translate(8, area.center().y())
        painter.rotate(-90)
        self.write(painter, "Copies", 0, 0)
        painter.restore()
        normal = {X: 1, Y: 1} if self.shown["male"] else {X: 2, Y: 0}
        spans = [(normal[number], left, right) for number, left, right in sides if number >= X]
        if autosomes := [right for number, _, right in sides if number < X]:
            spans.append((2, area.left(), autosomes[-1]))
        for limit, style in zip(
            self.shown["limits"], (Qt.PenStyle.DotLine, Qt.PenStyle.DashLine), strict=True
        ):
            painter.setPen(_pen(faded(self.theme.muted, 0.8), 1, style))
            for copies, left, right in spans:
                for level in (each for each in (copies - limit, copies + limit) if each > 0):
                    painter.drawLine(QLineF(left, self.y_of(level), right, self.y_of(level)))


class _HeatMap(_Track):
    def draw(self, painter: QPainter) -> None:
        area, rows = self.area, self.shown["rows"]
        height = area.height() / len(rows)
        for place, row in enumerate(rows):
            top = area.top() + place * height
            self.write_left(painter, row["name"][:26], top + height / 2)
            boxes: list[Any] = [
                (*self.x_of(c, np.array([low, high])), 0.5 * change, "")
                for c, low, high, change in row["cells"]
            ]
            if row["sets"] != 2:
                name = {1: "Haploid", 3: "Triploid"}.get(row["sets"], "Tetraploid")
                boxes.append((area.left(), area.right(), 0.6 * (row["sets"] - 2), name))
            called, doubted = ([*map(Event.model_validate, row[name])] for name in ("events", "uncalled"))
            for event in called + doubted:
                left, right = self.x_of(
                    CHROMOSOME_NUMBERS[event.chrom], np.array([event.start, event.end]) / MB
                )
                mark = "U" if event.uniparental else "+" if event.gain else "−"
                if event in doubted:
                    mark = "?"
                boxes.append((left, right, 0.75 * (event.copy_number - event.normal), mark))
            for left, right, change, mark in boxes:
                colour = faded(
                    self.theme.disease if change > 0 else self.theme.normal, min(abs(change), 0.85)
                )
                painter.fillRect(QRectF(left, top, right - left, height), colour)
                if mark:
                    at = (left + right) / 2 if right - left > 8 else right + 5
                    self.write(painter, mark, at, top + height / 2, self.theme.text)
            painter.setPen(_pen(self.theme.line))
            painter.drawLine(QLineF(area.left(), top + height, area.right(), top + height))


class _Haplotypes(_Track):
    def draw(self, painter: QPainter) -> None:
        area = self.area
        for words, level in (("Both haplotypes", area.top() + 5), ("One, twice", area.bottom() - 5)):
            self.write_left(painter, words, level)
            painter.setPen(_pen(self.theme.line))
            painter.drawLine(QLineF(area.left(), level, area.right(), level))
        x = self.x_of(self.zoom, np.array(self.shown["middle"]))
        y = area.bottom() - 5 - np.array(self.shown["both"]) * (area.height() - 10)
        painter.setPen(_pen(self.theme.disease, 2.5))
        painter.drawPath(pg.arrayToQPath(x, y))


def genome(layout: Any, data: dict[str, Any], theme: Theme) -> Profile:
    layout.addItem(profile := Profile(data, theme, data["last"], data["zoom"]))
    return profile


def heat_map(layout: Any, data: dict[str, Any], theme: Theme) -> None:
    longest = min(26, max(len(row["name"]) for row in data["rows"]))
    layout.addItem(_HeatMap(data, theme, Y, left=16 + 7 * longest))


def haplotypes(layout: Any, data: dict[str, Any], theme: Theme) -> None:
    layout.addItem(_Haplotypes(data, theme, Y, CHROMOSOME_NUMBERS[data["chrom"]], left=100))
