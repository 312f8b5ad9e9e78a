"""A figure as SVG.

pyqtgraph's exporter crashes on Qt 6.12 and QSvgGenerator turns thin lines into bands, so this paint engine
writes every shape in device coordinates. Text arrives as outlines and needs no font.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from pyqtgraph import AxisItem
from PySide6.QtCore import QByteArray, QDataStream, QIODevice, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPaintEngine, QPainter, QPainterPath, QPixmap
from PySide6.QtWidgets import QApplication

from embryogui.report.blocks import Figure
from embryogui.shell.pictures import png_base64
from embryogui.shell.plots import FigureView
from embryogui.shell.theme import LIGHT

WIDTH = 720
# A path's elements as Qt serialises them, and their letters by kind: move, line, curve, and a curve's further point.
_ELEMENT = np.dtype([("kind", ">i4"), ("x", ">f8"), ("y", ">f8")])
_FORMS = np.array([f"{letter}%.2f %.2f" for letter in "MLC "], object)
_CAPS = {Qt.PenCapStyle.FlatCap: "butt", Qt.PenCapStyle.SquareCap: "square"}


def _outline(path: QPainterPath) -> str:
    """Asking Qt for each element in turn would take most of a report's time."""
    if path.isEmpty():
        return ""
    stored = QByteArray()
    QDataStream(stored, QIODevice.OpenModeFlag.WriteOnly) << path
    # The elements follow their number.
    elements = np.frombuffer(stored.data(), _ELEMENT, path.elementCount(), offset=4)
    places = np.column_stack([elements["x"], elements["y"]]).ravel().tolist()
    return "".join(_FORMS[elements["kind"]]) % tuple(places)


def _colour(attribute: str, colour: QColor, opacity: float) -> str:
    alpha = colour.alphaF() * opacity
    return f' {attribute}="{colour.name()}"' + (f' {attribute}-opacity="{alpha:.3f}"' if alpha < 1 else "")


class _Engine(QPaintEngine):
    def __init__(self) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.parts = ["<g>"]
        self._clip: QPainterPath | None = None
        self._clipping = False
        self._open_clip = ""

    def begin(self, device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def updateState(self, state: Any) -> None:
        # The painter's own clipPath() rounds to whole data units, so the clip is followed as it is set.
        flag, dirty = QPaintEngine.DirtyFlag, state.state()
        if dirty & flag.DirtyClipEnabled:
            self._clipping = state.isClipEnabled()
        if dirty & (flag.DirtyClipPath | flag.DirtyClipRegion):
            shape = state.clipPath() if dirty & flag.DirtyClipPath else QPainterPath()
            if not dirty & flag.DirtyClipPath:
                shape.addRegion(state.clipRegion())
            shape, operation = state.transform().map(shape), state.clipOperation()
            if operation == Qt.ClipOperation.IntersectClip and self._clip is not None:
                shape = self._clip.intersected(shape)
            self._clipping = operation != Qt.ClipOperation.NoClip
            self._clip = shape if self._clipping else None

    def _add(self, element: str) -> None:
        clip = self._clip if self._clipping else None
        if clip is not None and clip.isEmpty():
            return
        outline = "" if clip is None else _outline(clip)
        if outline != self._open_clip:
            self._open_clip, name = outline, f"c{len(self.parts)}"
            group = f'<defs><clipPath id="{name}"><path d="{outline}"/></clipPath></defs><g clip-path="url(#{name})">'
            self.parts.append("</g>" + (group if outline else "<g>"))
        self.parts.append(element)

    def drawPath(self, path: QPainterPath, filled: bool = True) -> None:
        painter = self.painter()
        pen, brush, transform = painter.pen(), painter.brush(), painter.combinedTransform()
        style = ' fill="none"'
        if filled and brush.style() != Qt.BrushStyle.NoBrush:
            style = _colour("fill", brush.color(), painter.opacity())
            style += ' fill-rule="evenodd"' * (path.fillRule() == Qt.FillRule.OddEvenFill)
        if pen.style() != Qt.PenStyle.NoPen:
            width = (pen.widthF() or 1) * (1 if pen.isCosmetic() else abs(transform.determinant()) ** 0.5)
            style += _colour("stroke", pen.color(), painter.opacity())
            style += f' stroke-width="{width:.2f}" stroke-linejoin="round"'
            style += f' stroke-linecap="{_CAPS.get(pen.capStyle(), "round")}"'
            if pen.style() != Qt.PenStyle.SolidLine:
                style += f' stroke-dasharray="{" ".join(f"{d * width:.2f}" for d in pen.dashPattern())}"'
        if not path.isEmpty():
            self._add(f'<path d="{_outline(transform.map(path))}"{style}/>')

    def drawPolygon(self, points: Any, mode: Any) -> None:
        path = QPainterPath()
        path.addPolygon([QPointF(point) for point in points])
        closed = mode != QPaintEngine.PolygonDrawMode.PolylineMode
        if closed:
            path.closeSubpath()
        self.drawPath(path, closed)

    def drawLines(self, lines: Any, *_: Any) -> None:
        path = QPainterPath()
        for line in map(QLineF, lines):
            path.moveTo(line.p1())
            path.lineTo(line.p2())
        self.drawPath(path, False)

    def drawPixmap(self, target: Any, pixmap: Any, source: Any) -> None:
        self.drawImage(target, QPixmap(pixmap).toImage(), source)

    def drawImage(self, target: Any, image: Any, source: Any, flags: Any = None) -> None:
        t, box = self.painter().combinedTransform(), QRectF(target)
        self._add(
            f'<image transform="matrix({t.m11()} {t.m12()} {t.m21()} {t.m22()} {t.dx()} {t.dy()})" '
            f'x="{box.x()}" y="{box.y()}" width="{box.width()}" height="{box.height()}" '
            'preserveAspectRatio="none" image-rendering="optimizeSpeed" '
            f'href="data:image/png;base64,{png_base64(image.copy(source.toRect()))}"/>'
        )


class _Page(QPaintDevice):
    def __init__(self, height: int) -> None:
        super().__init__()
        self.engine = _Engine()
        # An image of the same size answers for the size and the resolution.
        self._like = QImage(WIDTH, height, QImage.Format.Format_ARGB32)

    def paintEngine(self) -> QPaintEngine:
        return self.engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        return self._like.metric(metric)


def laid_out(figure: Figure) -> FigureView:
    view = FigureView(LIGHT)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(WIDTH, figure.height)
    view.show_figure(figure)
    view.show()
    if not any(isinstance(item, AxisItem) for item in view.scene().items()):
        view.ci.layout.activate()
        return view
    # Axes learn their size from a first painting, and the layout follows it.
    for _ in range(2):
        QApplication.processEvents()
        view.grab()
    QApplication.processEvents()
    return view


def figure_svg(figure: Figure) -> str:
    view, page = laid_out(figure), _Page(figure.height)
    painter = QPainter(page)
    for item in view.scene().items():
        if hasattr(item, "setExportMode"):
            # Without it, scatter plots are stamped from a bitmap.
            item.setExportMode(True, {"antialias": True, "painter": painter, "resolutionScale": 1})
    area = QRectF(0, 0, WIDTH, figure.height)
    view.scene().render(painter, area, area)
    painter.end()
    view.close()
    size = f'width="{WIDTH}" height="{figure.height}" viewBox="0 0 {WIDTH} {figure.height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(page.engine.parts)}</g></svg>'
