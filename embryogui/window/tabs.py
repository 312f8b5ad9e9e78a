"""The tabs of the open case. Each is made when first shown, and refreshed only while it shows."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QPushButton, QStackedWidget, QTabWidget

from embryogui.analysis.hooks import Tab
from embryogui.logs import describe
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import EmptyState, button
from embryogui.window.pages.family import FamilyPage
from embryogui.window.pages.history import HistoryPage
from embryogui.window.pages.overview import OverviewPage
from embryogui.window.pages.report import ReportPage
from embryogui.window.pages.review import REVIEW, ReviewPage
from embryogui.window.pages.runs import RunsPage
from embryogui.window.pages.section import SectionPanel

FAMILY = "Family and samples"


@dataclass
class _Slot:
    """``make`` is None until a worker has imported the plugin's panel."""

    tab: Tab
    make: Callable[[Host], Panel] | None
    stack: QStackedWidget
    empty: EmptyState
    offer: QPushButton
    panel: Panel | None = None
    fault: str = ""
    wanted: str = ""


class Tabs(QTabWidget):
    def __init__(self, state: ProjectState, new_case: Callable[[], object]) -> None:
        super().__init__()
        self._state, self._new_case = state, new_case
        self._slots: list[_Slot] = []
        self.setDocumentMode(True)
        self.tabBar().setDrawBase(False)
        self._add(Tab("Overview"), partial(OverviewPage, state))
        self._add(Tab(FAMILY), partial(FamilyPage, state))
        for _, tab in state.workspace.registry.tabs:
            self._add(
                tab, None if tab.panel else partial(SectionPanel, state.workspace.registry, tab.analyses[0])
            )
        self._add(Tab("Review", analyses=(REVIEW,)), partial(ReviewPage, state))
        self._add(Tab("Report"), partial(ReportPage, state))
        self._add(Tab("History"), partial(HistoryPage, state))
        self._add(Tab("Runs", needs_case=False), partial(RunsPage, state))
        self.currentChanged.connect(self.refresh)
        state.changed.connect(self.refresh)
        state.evidence_wanted.connect(self.show_evidence)
        self.refresh()

    def _add(self, tab: Tab, make: Callable[[Host], Panel] | None) -> None:
        offer = button("New case…", self._new_case)
        slot = _Slot(tab, make, QStackedWidget(), EmptyState("", "", offer), offer)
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
            if analysis in slot.tab.analyses:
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

    def refresh(self) -> None:
        slot = self._slots[self.currentIndex()]
        needs_case = slot.tab.needs_case and self._state.case is None
        if needs_case:
            self._say(slot, "No case is open", "Choose one on the left, or start a new one.", offer=True)
        elif slot.make is None:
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

    def _say(self, slot: _Slot, title: str, text: str, offer: bool = False) -> None:
        slot.empty.title.setText(title)
        slot.empty.text.setText(text)
        slot.offer.setVisible(offer and not self._state.project_locked)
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
