"""Starting Qt and showing the window."""

from __future__ import annotations

import gc
import sys
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from embryogui.logs import describe
from embryogui.shell.qt_loading import stop_watching_imports
from embryogui.shell.theme import apply_theme, current_theme, load_fonts
from embryogui.window.main_window import Window

_TITLE_BAR_PIXELS = 40


class Collector(QObject):
    """Collects garbage on the main thread alone: on a worker, the collector would destroy Qt's objects there."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._modules = 0
        timer = QTimer(self, interval=250)
        timer.timeout.connect(self.collect)
        timer.start()

    def collect(self) -> None:
        if len(sys.modules) > self._modules:
            # What imports create lives for good, and walking through it would stall the window.
            self._modules = len(sys.modules)
            gc.freeze()
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else int(due[1]))


def make_application() -> QApplication:
    stop_watching_imports()
    application = QApplication(["EmbryoGUI"])
    load_fonts(application)
    apply_theme(application, current_theme())
    Collector(application)
    # Each of the window's callbacks waits this long for a busy worker to yield the interpreter.
    sys.setswitchinterval(0.0002)
    return application


def run_window(project: Path | None, demo: bool) -> int:
    application = make_application()
    window = Window()
    sys.excepthook = lambda kind, error, trace: window.runner.tell(describe(error), "bad")
    if window.screen().availableSize().height() < window.height() + _TITLE_BAR_PIXELS:
        window.showMaximized()
    else:
        window.show()
    if demo:
        QTimer.singleShot(0, lambda: window.opener.demo(project))
    elif project:
        QTimer.singleShot(0, lambda: window.opener.open(project))
    return application.exec()
