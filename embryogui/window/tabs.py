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
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabWidget

from embryogui.analysis.hooks import Tab
from embryogui.logs import describe
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import EmptyState, button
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
OVERVIEW = "Overview"
RESEARCH = "Research"


@dataclass
class _Slot:
    """``make`` is None until a worker has imported the plugin's panel. A ``home`` tab shows only with no case open.

    ``place`` is its index in the bar, which the tabs of research share. ``subject`` is whose evidence is to be shown.
    """

    tab: Tab
    make: Callable[[Host], Panel] | None
    stack: QStackedWidget
    empty: EmptyState
    home: bool
    place: int = 0
    panel: Panel | None = None
    fault: str = ""
    subject: str = ""
    just_imported: bool = False


class Tabs(QTabWidget):
    def __init__(self, state: ProjectState, checker: Checker) -> None:
        super().__init__()
        self._state = state
        self._offered: object = None
        self._slots: list[_Slot] = []
        self._asked_for: set[tuple[str, int]] = set()
        self.research = QTabWidget(documentMode=True)
        self.research.tabBar().setDrawBase(False)
        self.more = button("More")
        self.more.setMenu(QMenu(self.more))
        self.more.setToolTip("The tabs that this case does not need so far")
        self.setCornerWidget(self.more)
        self.setDocumentMode(True)
        self.tabBar().setDrawBase(False)
        self._add(Tab(WORKLIST), partial(WorklistPage, state, checker), home=True)
        self._add(Tab("Runs"), partial(RunsPage, state), home=True)
        self._add(Tab("Indicators"), partial(IndicatorsPage, checker), home=True)
        self._add(Tab(OVERVIEW), partial(OverviewPage, state))
        self._add(Tab(FAMILY), partial(FamilyPage, state))
        for _, tab in state.workspace.registry.tabs:
            self._add(
                tab, None if tab.panel else partial(SectionPanel, state.workspace.registry, tab.analyses[0])
            )
        self._add(Tab("Review", analyses=(REVIEW,)), partial(ReviewPage, state))
        self._add(Tab("Report"), partial(ReportPage, state))
        self._add(Tab("History"), partial(HistoryPage, state))
        self.currentChanged.connect(self.refresh)
        self.research.currentChanged.connect(self.refresh)
        state.changed.connect(self.refresh)
        state.evidence_wanted.connect(self.show_evidence)
        self.refresh()

    def _add(self, tab: Tab, make: Callable[[Host], Panel] | None, home: bool = False) -> None:
        slot = _Slot(tab, make, QStackedWidget(), EmptyState(), home)
        slot.stack.addWidget(slot.empty)
        self._slots.append(slot)
        title = tab.title.replace("&", "&&")
        if not tab.research:
            slot.place = self.addTab(slot.stack, title)
            return
        if not self.research.count():
            self.addTab(self.research, RESEARCH)
        self.research.addTab(slot.stack, title)
        slot.place = self.indexOf(self.research)

    @property
    def _current(self) -> _Slot:
        shown = (
            self.research.currentWidget() if self.currentWidget() is self.research else self.currentWidget()
        )
        return next(slot for slot in self._slots if slot.stack is shown)

    @property
    def panel(self) -> Panel | None:
        """The panel that is showing."""
        slot = self._current
        return slot.panel if slot.stack.currentWidget() is slot.panel else None

    @property
    def titles(self) -> list[str]:
        """Of every tab that can be shown now, with those under “Research” and “More”."""
        return [slot.tab.title for slot in self._slots if self._works(slot)]

    def show_tab(self, title: str) -> None:
        self._open(next(slot for slot in self._slots if slot.tab.title == title))

    def show_evidence(self, analysis: str, subject: str) -> None:
        for slot in self._slots:
            if analysis in slot.tab.analyses and self._works(slot):
                slot.subject = subject
                self._open(slot)
                return

    def _open(self, slot: _Slot) -> None:
        if self._state.case:
            self._asked_for.add((self._state.case.id, slot.place))
        self._offer_what_is_needed()
        with QSignalBlocker(self), QSignalBlocker(self.research):
            if slot.tab.research:
                self.research.setCurrentWidget(slot.stack)
            self.setCurrentIndex(slot.place)
        self.refresh()

    def rebuild(self) -> None:
        for slot in self._slots:
            if slot.panel:
                slot.stack.removeWidget(slot.panel)
                slot.panel.deleteLater()
                slot.panel = None
        self.refresh()

    def _works(self, slot: _Slot) -> bool:
        if case := self._state.case:
            return not slot.home and slot.tab.indication in {"", *(each.kind for each in case.indications)}
        return slot.home or not slot.tab.needs_case

    def _is_needed(self, slot: _Slot) -> bool:
        case, tab = self._state.case, slot.tab
        if case is None or tab.wanted is None or (case.id, slot.place) in self._asked_for:
            return True
        standings = [each for name, each in self._state.standings.items() if name in tab.analyses]
        at_work = any(each.needed and (each.record or each.awaited) for each in standings)
        return at_work or any(name in case.research for name in tab.analyses) or tab.wanted(case)

    def _offer_what_is_needed(self) -> None:
        """A tab stays in front when a case is opened or closed, if it is still offered."""
        working = [slot for slot in self._slots if self._works(slot)]
        needed = [slot for slot in working if self._is_needed(slot)]
        offered = [slot.tab for slot in working], [slot.tab for slot in needed]
        if offered == self._offered:
            return
        self._offered = offered
        places = {slot.place for slot in needed}
        current = self.currentIndex() if self.currentIndex() in places else min(places)
        with QSignalBlocker(self), QSignalBlocker(self.research):
            for place in range(self.count()):
                self.setTabVisible(place, place in places)
            for place, slot in enumerate(slot for slot in self._slots if slot.tab.research):
                self.research.setTabVisible(place, self._works(slot))
            self.setCurrentIndex(current)
        menu = self.more.menu()
        menu.clear()
        for slot in working:
            if slot.place not in places:
                menu.addAction(slot.tab.title.replace("&", "&&"), partial(self._open, slot))
        self.more.setVisible(not menu.isEmpty())

    def refresh(self) -> None:
        self._offer_what_is_needed()
        slot = self._current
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
            if slot.just_imported:
                # Showing it takes as long again, and gets a turn of its own. A job ends with the project.
                slot.just_imported = False
                self._state.runner.submit("", lambda _: None, lambda _: self.refresh(), owner=self)
                return
        if slot.stack.indexOf(slot.panel) < 0:
            slot.stack.addWidget(slot.panel)
        slot.stack.setCurrentWidget(slot.panel)
        slot.panel.refresh()
        if slot.subject:
            subject, slot.subject = slot.subject, ""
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
            lambda made: settle(make=made, just_imported=True),
            lambda message: settle(fault=message),
            key=key,
            owner=self,
        )
