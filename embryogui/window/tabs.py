"""The tabs of the open case, or of the home page while none is open.

Each is made when first shown, and refreshed only while it shows.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from embryogui.analysis.hooks import Tab
from embryogui.logs import describe
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import EmptyState
from embryogui.window.checking import Checker
from embryogui.window.pages.family import FamilyPage
from embryogui.window.pages.history import HistoryPage
from embryogui.window.pages.indicators import IndicatorsPage
from embryogui.window.pages.overview import OverviewPage
from embryogui.window.pages.report import ReportPage
from embryogui.window.pages.review import REVIEW, ReviewPage
from embryogui.window.pages.runs import RunsPage
from embryogui.window.pages.section import SectionPanel
from embryogui.window.pages.worklist import WorklistPage

WORKLIST = "Worklist"
FAMILY = "Family and samples"


@dataclass
class _Slot:
    """``make`` is None until a worker has imported the plugin's panel. A ``home`` tab shows only with no case open."""

    tab: Tab
    make: Callable[[Host], Panel] | None
    stack: QStackedWidget
    empty: EmptyState
    home: bool
    panel: Panel | None = None
    fault: str = ""
    wanted: str = ""


class Tabs(QTabWidget):
    def __init__(self, state: ProjectState, checker: Checker) -> None:
        super().__init__()
        self._state = state
        self._offered: list[bool] = []
        self._slots: list[_Slot] = []
        self.setDocumentMode(True)
        self.tabBar().setDrawBase(False)
        self._add(Tab(WORKLIST), partial(WorklistPage, state, checker), home=True)
        self._add(Tab("Runs"), partial(RunsPage, state), home=True)
        self._add(Tab("Indicators"), partial(IndicatorsPage, checker), home=True)
        self._add(Tab("Overview"), partial(OverviewPage, state))
        self._add(Tab(FAMILY), partial(FamilyPage, state))
        for _, tab in state.workspace.registry.tabs:
            self._add(
                tab, None if tab.panel else partial(SectionPanel, state.workspace.registry, tab.analyses[0])
            )
        self._add(Tab("Review", analyses=(REVIEW,)), partial(ReviewPage, state))
        self._add(Tab("Report"), partial(ReportPage, state))
        self._add(Tab("History"), partial(HistoryPage, state))
        self.currentChanged.connect(self.refresh)
        state.changed.connect(self.refresh)
        state.evidence_wanted.connect(self.show_evidence)
        self.refresh()

    def _add(self, tab: Tab, make: Callable[[Host], Panel] | None, home: bool = False) -> None:
        slot = _Slot(tab, make, QStackedWidget(), EmptyState(), home)
        slot.stack.addWidget(slot.empty)
        self._slots.append(slot)
        self.addTab(slot.stack, tab.title.replace("&", "&&"))

    @property
    def panel(self) -> Panel | None:
        """The panel that is showing."""
        slot = self._slots[self.currentIndex()]
        return slot.panel if slot.stack.currentWidget() is slot.panel else None

    def show_tab(self, title: str) -> None:
        self.setCurrentIndex([slot.tab.title for slot in self._slots].index(title))

    def show_evidence(self, analysis: str, subject: str) -> None:
        for index, slot in enumerate(self._slots):
            if analysis in slot.tab.analyses and self.isTabVisible(index):
                slot.wanted = subject
                self.setCurrentIndex(index)
                return

    def rebuild(self) -> None:
        for slot in self._slots:
            if slot.panel:
                slot.stack.removeWidget(slot.panel)
                slot.panel.deleteLater()
                slot.panel = None
        self.refresh()

    def _offer_what_works(self) -> None:
        """A tab that works either way stays in front when a case is opened or closed."""
        if case := self._state.case:
            kinds = {"", *(indication.kind for indication in case.indications)}
            shown = [not slot.home and slot.tab.indication in kinds for slot in self._slots]
        else:
            shown = [slot.home or not slot.tab.needs_case for slot in self._slots]
        if shown == self._offered:
            return
        self._offered = shown
        current = self.currentIndex() if shown[self.currentIndex()] else shown.index(True)
        with QSignalBlocker(self):
            for index, visible in enumerate(shown):
                self.setTabVisible(index, visible)
            self.setCurrentIndex(current)

    def refresh(self) -> None:
        self._offer_what_works()
        slot = self._slots[self.currentIndex()]
        if slot.make is None:
            self._say(slot, "This tab could not be opened" if slot.fault else "Opening…", slot.fault)
            self._import(slot)
        else:
            try:
                self._show(slot, slot.make)
            except Exception as error:
                self._say(slot, "This tab met a problem. The others are not affected.", describe(error))

    def _show(self, slot: _Slot, make: Callable[[Host], Panel]) -> None:
        if slot.panel is None:
            slot.panel = make(Host(self._state, self))
            slot.stack.addWidget(slot.panel)
        slot.stack.setCurrentWidget(slot.panel)
        slot.panel.refresh()
        if slot.wanted:
            subject, slot.wanted = slot.wanted, ""
            slot.panel.reveal(subject)

    def _say(self, slot: _Slot, title: str, text: str) -> None:
        slot.empty.title.setText(title)
        slot.empty.text.setText(text)
        slot.stack.setCurrentWidget(slot.empty)

    def _import(self, slot: _Slot) -> None:
        key = ("import", slot.tab.panel)
        if slot.fault or self._state.runner.jobs.find(key):
            return

        def settle(**outcome: Any) -> None:
            vars(slot).update(outcome)
            self.refresh()

        self._state.runner.submit(
            "",
            lambda _: pkgutil.resolve_name(slot.tab.panel),
            lambda made: settle(make=made),
            lambda message: settle(fault=message),
            key=key,
            owner=self,
        )
