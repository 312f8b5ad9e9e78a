"""The drawing on screen: choosing people, dragging them, panning and zooming."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView

from embryogui.shell.theme import Theme
from embryogui_plugins.pedigree.drawing.shapes import PLACE, RADIUS, Drawing, Spot
from embryogui_plugins.pedigree.figures import paint_drawing

_REACH = RADIUS + 9
_STEPS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class Canvas(QGraphicsView):
    """``moved`` carries how many places each person was dragged. ``chosen`` and ``opened`` carry an id."""

    chosen = Signal(str)
    opened = Signal(str)
    moved = Signal(dict)

    def __init__(self, theme: Theme, movable: bool = False) -> None:
        super().__init__()
        self.setScene(QGraphicsScene(self))
        self.drawing, self.selected, self._theme, self._movable = Drawing(), "", theme, movable
        self._held: Spot | None = None
        self._pulled, self._fitted = 0.0, True
        self.setAccessibleName("Pedigree drawing")
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setStyleSheet(f"QGraphicsView {{ border: 1px solid {theme.line}; }}")

    def spot_of(self, person: str) -> Spot | None:
        return next((spot for spot in self.drawing.spots if spot.person == person and not spot.repeat), None)

    def place_of(self, person: str) -> QPoint | None:
        spot = self.spot_of(person)
        return self.mapFromScene(spot.x, spot.y) if spot else None

    def show_drawing(self, drawing: Drawing, fresh: bool = False) -> None:
        """Unless it is of another family, the selected person stays where they were on screen."""
        before, self.drawing = self.place_of(self.selected), drawing
        self.setSceneRect(0, 0, drawing.width, drawing.height + 10)
        if fresh or self._fitted:
            self.fit(0.6)
        if fresh and (spot := self.spot_of(self.selected)):
            self.centerOn(spot.x, spot.y)
        if not fresh and before is not None and (after := self.place_of(self.selected)) is not None:
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + (after - before).x())
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + (after - before).y())
        self.select(self.selected)

    def fit(self, smallest: float = 0.02) -> None:
        room, area = self.maximumViewportSize(), self.sceneRect()
        scale = min(
            1.15, (room.width() - 6) / max(area.width(), 1), (room.height() - 6) / max(area.height(), 1)
        )
        self.setTransform(QTransform.fromScale(max(scale, smallest), max(scale, smallest)))
        self._fitted = smallest > 0.5 or scale > 0.6

    def zoom(self, factor: float) -> None:
        if 0.02 < self.transform().m11() * factor < 4:
            self.scale(factor, factor)
            self._fitted = False

    def select(self, person: str) -> None:
        self.selected = person
        if spot := self.spot_of(person):
            self.ensureVisible(spot.x, spot.y, 1, 1, 40, 40)
        self.viewport().update()

    def drawBackground(self, painter: QPainter, rect: Any) -> None:
        painter.fillRect(rect, QColor(self._theme.surface))
        paint_drawing(painter, self.drawing.between(rect.left(), rect.right()), self._theme)
        painter.setPen(QPen(QColor(self._theme.accent), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for spot in self.drawing.spots:
            if spot.person == self.selected:
                x = spot.x + self._pulled * (spot == self._held)
                painter.drawRoundedRect(
                    QRectF(x - _REACH, spot.y - _REACH + 2, 2 * _REACH, 2 * _REACH - 4), 6, 6
                )

    def _at(self, place: QPointF) -> Spot | None:
        point = self.mapToScene(place.toPoint())
        spots = self.drawing.spots
        return next(
            (s for s in spots if abs(s.x - point.x()) < _REACH + 8 and -_REACH < point.y() - s.y < 45), None
        )

    def _choose(self, spot: Spot) -> None:
        self.selected = spot.person
        self.viewport().update()
        self.chosen.emit(spot.person)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if spot := self._at(event.position()):
            self._choose(spot)
            if self._movable and event.button() == Qt.MouseButton.LeftButton:
                self._held, self._grip = spot, self.mapToScene(event.position().toPoint()).x()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self._pulled = self.mapToScene(event.position().toPoint()).x() - self._grip
            self.viewport().update()
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, places, self._held, self._pulled = self._held, self._pulled / PLACE, None, 0.0
        super().mouseReleaseEvent(event)
        self.viewport().update()
        if held and abs(places) > 0.12:
            self._move(held, places)

    def _move(self, held: Spot, places: float) -> None:
        """Dropped on their partner, the two change sides. Otherwise partners move together."""
        chain = [spot for spot in self.drawing.spots if spot.chain == held.chain]
        other = next((s for s in chain if s != held and abs(s.x - held.x - places * PLACE) < _REACH), None)
        if other and len(chain) == 2 and not (held.repeat or other.repeat):
            step = (other.x - held.x) / PLACE
            self.moved.emit({held.person: step, other.person: -step})
        else:
            self.moved.emit({spot.person: places for spot in chain if not spot.repeat})

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if spot := self._at(event.position()):
            self.opened.emit(spot.person)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.0015 ** event.angleDelta().y())
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, here = Qt.Key(event.key()), self.spot_of(self.selected)
        if key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(0.8 if key == Qt.Key.Key_Minus else 1.25)
        elif key not in _STEPS or not here:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            if self._movable and _STEPS[key][0]:
                self._move(here, _STEPS[key][0] / 2)
        else:
            across, down = _STEPS[key]
            ahead = [
                s
                for s in self.drawing.spots
                if not s.repeat
                and ((s.y - here.y) * down > 0 or (s.y == here.y and (s.x - here.x) * across > 0))
            ]
            if ahead:
                self._choose(min(ahead, key=lambda s: (abs(s.y - here.y), abs(s.x - here.x))))
                self.select(self.selected)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fitted:
            self.fit(0.6)
