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
from embryogui.shell.desk import Desk
from embryogui.shell.family_page import FamilyPage
from embryogui.shell.history_page import HistoryPage
from embryogui.shell.host import Host
from embryogui.shell.overview_page import OverviewPage
from embryogui.shell.panel import Panel
from embryogui.shell.report_page import ReportPage
from embryogui.shell.section_panel import SectionPanel
from embryogui.shell.widgets import EmptyState, button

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
    def __init__(self, desk: Desk, new_case: Callable[[], object]) -> None:
        super().__init__()
        self._desk, self._new_case = desk, new_case
        self._slots: list[_Slot] = []
        self.setDocumentMode(True)
        self.tabBar().setDrawBase(False)
        self._add(Tab("Overview"), partial(OverviewPage, desk))
        self._add(Tab(FAMILY), partial(FamilyPage, desk))
        for _, tab in desk.workspace.registry.tabs:
            self._add(
                tab, None if tab.panel else partial(SectionPanel, desk.workspace.registry, tab.analyses[0])
            )
        self._add(Tab("Report"), partial(ReportPage, desk))
        self._add(Tab("History"), partial(HistoryPage, desk))
        self.currentChanged.connect(self.refresh)
        desk.changed.connect(self.refresh)
        desk.evidence_wanted.connect(self.show_evidence)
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
        needs_case = slot.tab.needs_case and self._desk.case is None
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
            slot.panel = make(Host(self._desk, self))
            slot.stack.addWidget(slot.panel)
        slot.stack.setCurrentWidget(slot.panel)
        slot.panel.refresh()
        if slot.wanted:
            subject, slot.wanted = slot.wanted, ""
            slot.panel.reveal(subject)

    def _say(self, slot: _Slot, title: str, text: str, offer: bool = False) -> None:
        slot.empty.title.setText(title)
        slot.empty.text.setText(text)
        slot.offer.setVisible(offer and not self._desk.locked)
        slot.stack.setCurrentWidget(slot.empty)

    def _import(self, slot: _Slot) -> None:
        key = ("import", slot.tab.panel)
        if slot.fault or self._desk.runner.jobs.find(key):
            return

        def settle(**outcome: Any) -> None:
            vars(slot).update(outcome)
            self.refresh()

        self._desk.runner.submit(
            "",
            lambda _: pkgutil.resolve_name(slot.tab.panel),
            lambda made: settle(make=made),
            lambda message: settle(fault=message),
            key=key,
            owner=self,
        )
