import numpy as np
import pyqtgraph as pg
import typst
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from embryogui.report.blocks import Figure
from embryogui.shell.plots import add_plot, add_text, faded
from embryogui.shell.svg import WIDTH, figure_svg, laid_out


def draw(layout, data, theme):
    plot = add_plot(layout, theme, title="Title", x="Position (Mb)", y="Support")
    x = np.linspace(44e6, 47e6, 60)
    plot.plot(x, np.sin(x / 3e5), pen=pg.mkPen(theme.normal), fillLevel=0, brush=faded(theme.normal, 0.3))
    plot.addItem(pg.ScatterPlotItem(x, np.cos(x / 3e5), size=7, pen=None, brush=theme.disease))
    plot.addItem(pg.InfiniteLine(45e6, pen=pg.mkPen(theme.text, style=Qt.PenStyle.DashLine)))
    plot.addItem(pg.BarGraphItem(x=[46e6], height=[data["bar"]], width=2e5, brush=theme.series[2]))
    add_text(plot, "Variant", 45e6, 0.5, theme.text)


def blurred(image):
    small = image.scaled(WIDTH // 8, 32, mode=Qt.TransformationMode.SmoothTransformation)
    small = small.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(small.constBits(), np.uint8).astype(float)


def printed(figure):
    page = "#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), width: 720pt)"
    picture = typst.compile(page.encode(), format="png", ppi=72, sys_inputs={"svg": figure_svg(figure)})
    return blurred(QImage.fromData(picture))


def test_a_figure_prints_as_vectors_that_look_like_the_screen(styled):
    figure, other = (Figure(draw=f"{__name__}:draw", data={"bar": bar}, height=256) for bar in (0.8, 0.5))
    assert "<image" not in figure_svg(figure)
    screen = blurred(laid_out(figure).grab().toImage())
    assert np.abs(printed(figure) - screen).max() < 50
    assert np.abs(printed(other) - screen).max() > 150


def draw_without_axes(layout, data, theme):
    layout.addItem(box := pg.ViewBox())
    box.setRange(xRange=(0, 1), yRange=(0, 1))
    box.addItem(pg.BarGraphItem(x=[0.9], height=[0.8], width=0.1, brush=theme.disease))


def test_a_figure_with_no_axes_is_laid_out_without_being_painted(styled):
    figure = Figure(draw=f"{__name__}:draw_without_axes", data={}, height=256)
    assert np.abs(printed(figure) - blurred(laid_out(figure).grab().toImage())).max() < 50
