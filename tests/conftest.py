"""Fixtures for every test: the command line, and a window driven by real clicks."""

import gc
import importlib
import json
import os
import sys
import threading
from dataclasses import dataclass

import pytest

os.environ["QT_QPA_PLATFORM"] = os.environ.get("EMBRYOGUI_TEST_PLATFORM", "offscreen")
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

WAIT_MS = 240_000


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EMBRYOGUI_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("EMBRYOGUI_PASSPHRASE", raising=False)
    monkeypatch.delenv("EMBRYOGUI_PASSWORD", raising=False)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs ``embryogui`` with these words, in this process."""
    from embryogui.cli import main

    def run(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def pdf_text():
    """The text of a PDF, given as a path or as bytes, with runs of white space as one space."""
    import io

    from pypdf import PdfReader

    def read(pdf):
        pages = PdfReader(io.BytesIO(pdf) if isinstance(pdf, bytes) else pdf).pages
        return " ".join(" ".join(page.extract_text() for page in pages).split())

    return read


class Workstation:
    """A window at 1366x768, and the moves of a user."""

    def __init__(self, qtbot, monkeypatch, folder):
        from embryogui.window.main_window import Window

        self.qtbot, self._monkeypatch, self.folder = qtbot, monkeypatch, folder
        self.window = Window()
        self.window.resize(1366, 768)
        self.window.show()

    def start(self, case=None, plugins=None):
        """Skip the dialogs: open a new, unencrypted project, with this case on screen.

        ``plugins`` lists built-in plugins by name, or maps names to plugin objects. By default all load.
        """
        from embryogui.analysis.registry import Registry
        from embryogui.laboratory.workspace import Workspace
        from embryogui.project.store import Project

        if isinstance(plugins, list):
            plugins = {name: importlib.import_module(f"embryogui_plugins.{name}") for name in plugins}
        project = Project.create(self.folder / "test.embryo", None)
        self.window.show_project(Workspace(project, Registry(plugins)))
        if case:
            self.state.add_case(case)
        self.settle()
        return self

    @property
    def state(self):
        return self.window.page.state

    @property
    def case(self):
        return self.state.case

    @property
    def notice(self):
        return self.window.notice.text()

    @property
    def dialog(self):
        """The dialog on top, or None."""
        from PySide6.QtWidgets import QDialog

        return next((d for d in reversed(self.window.findChildren(QDialog)) if d.isVisible()), None)

    def settle(self):
        """Wait until no job is left, and nothing is still being drawn."""
        from embryogui.shell.turns import are_waiting

        self.qtbot.wait(1)
        self.qtbot.waitUntil(
            lambda: not self.window.runner.jobs.active and not are_waiting(), timeout=WAIT_MS
        )
        self.qtbot.wait(1)

    def tab(self, title):
        """Click a tab, and return its panel."""
        from PySide6.QtCore import Qt

        tabs = self.window.page.tabs

        def click(bar, text):
            index = [bar.tabText(place) for place in range(bar.count())].index(text)
            assert bar.isTabVisible(index)
            self.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())

        if more := [each for each in tabs.more.menu().actions() if each.text() == title]:
            more[0].trigger()
        elif title in map(tabs.research.tabText, range(tabs.research.count())):
            click(tabs.tabBar(), "Research")
            click(tabs.research.tabBar(), title)
        else:
            click(tabs.tabBar(), title)
        self.settle()
        assert tabs.panel is not None, self.texts(tabs.currentWidget())
        return tabs.panel

    def button(self, text, within=None):
        from PySide6.QtWidgets import QAbstractButton

        shown = [
            b for b in (within or self.dialog or self.window).findChildren(QAbstractButton) if b.isVisible()
        ]
        found = [each for each in shown if each.text() == text]
        assert found, f"no button “{text}” among {[each.text() for each in shown]}"
        return found[0]

    def click(self, text, within=None, settle=True):
        """Click the visible button or check box with this text, in the top dialog if there is one."""
        from PySide6.QtCore import QPoint, Qt

        button = self.button(text, within)
        assert button.isEnabled(), button.toolTip()
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(8, button.height() // 2))
        if settle:
            self.settle()

    def click_cell(self, table, row, column):
        from PySide6.QtCore import Qt

        index = table.model().index(row, column)
        table.scrollTo(index)
        self.qtbot.mouseClick(
            table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(index).center()
        )
        self.settle()

    def type(self, line, text):
        """Replace a line edit's text by typing, and leave the field."""
        from PySide6.QtCore import Qt
        from PySide6.QtGui import QInputMethodEvent
        from PySide6.QtWidgets import QApplication

        line.setFocus()
        line.selectAll()
        self.qtbot.keyClick(line, Qt.Key.Key_Delete)
        if text.isascii():
            self.qtbot.keyClicks(line, text)
        else:
            event = QInputMethodEvent()
            event.setCommitString(text)
            QApplication.sendEvent(line, event)
        line.editingFinished.emit()

    def fill(self, *texts):
        """Type into each of the top dialog's visible lines in turn."""
        from PySide6.QtWidgets import QLineEdit

        lines = [line for line in self.dialog.findChildren(QLineEdit) if line.isVisible()]
        for line, text in zip(lines, texts, strict=True):
            self.type(line, text)

    def pick(self, combo, text):
        """Choose an entry of a combo box with the arrow keys."""
        from PySide6.QtCore import Qt

        index = combo.findText(text)
        assert index >= 0 and combo.isEnabled(), [combo.itemText(place) for place in range(combo.count())]
        for _ in range(abs(index - combo.currentIndex())):
            self.qtbot.keyClick(combo, Qt.Key.Key_Down if index > combo.currentIndex() else Qt.Key.Key_Up)

    def menu(self, text):
        from PySide6.QtGui import QAction

        (action,) = [
            a for a in self.window.findChildren(QAction) if a.text().replace("&", "").startswith(text)
        ]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def choose(self, *paths):
        """What the system's next file dialogs answer."""
        from PySide6.QtWidgets import QFileDialog

        names = [str(path) for path in paths]
        for dialog, answer in {
            "getOpenFileNames": (list(filter(None, names)), ""),
            "getOpenFileName": (names[0], ""),
            "getSaveFileName": (names[-1], ""),
            "getExistingDirectory": names[0],
        }.items():
            self._monkeypatch.setattr(QFileDialog, dialog, lambda *_, answer=answer: answer)

    def texts(self, within=None):
        """The text of every visible label."""
        from PySide6.QtWidgets import QLabel

        return "\n".join(
            each.text() for each in (within or self.window).findChildren(QLabel) if each.isVisible()
        )


@pytest.fixture(scope="session")
def styled(qapp):
    from embryogui.shell.theme import LIGHT, apply_theme, load_fonts

    load_fonts(qapp)
    apply_theme(qapp, LIGHT)
    return qapp


@pytest.fixture
def workstation(styled, qtbot, monkeypatch, tmp_path):
    """Fails the test if a worker outlives the window, or if the program logged a fault."""
    from PySide6.QtCore import QEvent

    from embryogui.logs import log_path

    # As in the program, garbage is collected on the main thread alone.
    gc.disable()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.001)
    station = Workstation(qtbot, monkeypatch, tmp_path)
    station.expects_fault = False
    yield station
    station.window.close()
    station.window.deleteLater()
    styled.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    sys.setswitchinterval(interval)
    gc.collect(1)
    gc.enable()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("embryogui")]
    assert station.expects_fault or not log_path().exists(), log_path().read_text()
