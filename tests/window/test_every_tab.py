"""Every plugin's tab in every state, with names that look like markup."""

import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsTextItem, QGraphicsView, QLabel, QPushButton, QTabWidget
from shiboken6 import isValid

from embryogui.analysis.registry import Registry
from embryogui.case.case import Case
from embryogui.laboratory.demo import analyse_demo, make_demo
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.store import Project
from embryogui.shell.plots import FigureView
from support import save

MARKED = '=<i>"{}"</i>'


def fully_drawn(station):
    """A figure is drawn when it is first painted, as by scrolling to it."""
    page = station.window.page.tabs.currentWidget()
    for view in page.findChildren(QGraphicsView):
        view.grab()
    station.settle()
    return page


def pages(station):
    """Shows each tab, and each page inside it."""
    tabs = station.window.page.tabs
    for title in tabs.titles:
        panel = station.tab(title)
        yield fully_drawn(station)
        for inner in panel.findChildren(QTabWidget) if isValid(panel) else ():
            for index in range(inner.count() if isValid(inner) else 0):
                inner.setCurrentIndex(index)
                station.settle()
                yield fully_drawn(station)


@pytest.mark.parametrize("state", ["no case", "empty case", "read-only"])
def test_no_button_meets_a_fault_before_there_is_data(workstation, tmp_path, state):
    with Project.create(tmp_path / "lab.embryo", None) as project:
        project.save_case(case := Case.for_couple("Empty"), "Created")
    project = Project.open(project.path, read_only=state == "read-only")
    workstation.window.show_project(Workspace(project, Registry())).state.show_case(
        None if state == "no case" else case.id
    )
    workstation.choose("")
    pressed = set()
    for page in pages(workstation):
        for button in page.findChildren(QPushButton):
            if (
                isValid(button)
                and button.isVisible()
                and button.isEnabled()
                and not button.menu()
                and button not in pressed
            ):
                pressed.add(button)
                button.click()
                workstation.settle()
                while workstation.dialog:
                    workstation.dialog.reject()
                assert "met a fault" not in workstation.notice
    assert len(pressed) > 10
    assert state != "read-only" or len(project.history(case.id)) == 1


def test_names_stay_text_in_every_tab_and_section(workstation, tmp_path, pdf_text):
    workspace = make_demo(tmp_path / "demo.embryo", None, Registry(), Progress())
    case = workspace.project.case(workspace.project.cases()[0].id)
    for embryo in case.embryos:
        case = case.with_embryo(embryo.replace(name=MARKED.format(embryo.name)))
    for person in case.family.people:
        case = case.with_person(person.replace(name=MARKED.format(person.name)))
    case = case.with_condition(case.conditions[0].replace(name=MARKED.format("Condition")))
    save(workspace.project, case)
    analyse_demo(workspace, Progress())
    workstation.window.show_project(workspace).state.show_case(case.id)
    drawn = 0
    for page in pages(workstation):
        labels = [each for each in page.findChildren(QLabel) if "<i>" in each.text()]
        assert all(each.textFormat() == Qt.TextFormat.PlainText for each in labels)
        for view in page.findChildren(QGraphicsView):
            texts = [
                item.toPlainText() for item in view.scene().items() if isinstance(item, QGraphicsTextItem)
            ]
            assert not [text for text in texts if '="' in text]
            if isinstance(view, FigureView) and view.isVisible() and view.ci.items:
                view.grab()
                assert view.ci.height() >= min(view.height(), view.ci.maximumHeight())
            drawn += sum("<i>" in text for text in texts)
    assert drawn
    workstation.choose(tmp_path / "out.pdf")
    workstation.menu("Export the PDF")
    text = pdf_text(tmp_path / "out.pdf").replace(" ", "")
    assert text.count(MARKED.format("E1")) > 6
    assert '="E1"' not in text


_IMPORT_PANELS = """
import gc, pkgutil
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication
application = QApplication([])
import embryogui.window.pages.project
from embryogui.analysis.registry import Registry
for _, tab in Registry().tabs:
    if tab.panel:
        pkgutil.resolve_name(tab.panel)
print([type(each).__name__ for each in gc.get_objects() if isinstance(each, QObject)])
"""


def test_what_a_worker_imports_creates_no_qt_object():
    ran = subprocess.run([sys.executable, "-c", _IMPORT_PANELS], capture_output=True, text=True)
    assert ran.stdout.strip() == "['QApplication']", ran.stderr
