"""How PySide loads, changed in two ways so that imports are safe on a worker, and quick."""

from __future__ import annotations

import builtins
import importlib

# All that the window and pyqtgraph use.
QT_MODULES = ("QtCore", "QtGui", "QtWidgets", "QtSvg", "QtOpenGL", "QtOpenGLWidgets", "QtTest")


def build_qt_classes() -> None:
    """PySide builds each class on first use. That can crash the window's thread when a worker does it, by importing
    a panel or a figure."""
    for name in QT_MODULES:
        module = importlib.import_module(f"PySide6.{name}")
        for member in dir(module):
            getattr(module, member)


def stop_watching_imports() -> None:
    """PySide reads the source of every module that is imported, for the sake of its ``__feature__`` switches.
    Nothing here uses those, and the reading is a quarter of an import's time."""
    builtins.__import__ = vars(builtins)["__orig_import__"]
