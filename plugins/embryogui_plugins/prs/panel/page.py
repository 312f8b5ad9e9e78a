"""The tab, whose pages are this case's scores and the project's library."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QLayout, QTabWidget

from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.widgets import boxed, column
from embryogui_plugins.prs.panel.building.page import BuildingPage
from embryogui_plugins.prs.panel.case_page import CasePage
from embryogui_plugins.prs.panel.library_page import LibraryPage


class ScoresTab(Panel):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.case_page, self.library, self.pages = CasePage(host), LibraryPage(host), QTabWidget()
        self.pages.addTab(self.case_page, "This case")
        self.pages.addTab(self.library, "Library")
        self._building = boxed(column())
        self.pages.addTab(self._building, "Build and validate")
        self.pages.currentChanged.connect(self.refresh)
        self.setLayout(column(self.pages, margin=6))

    @cached_property
    def building(self) -> BuildingPage:
        """Made when it is first shown, as its forms take a while."""
        page = BuildingPage(self.host)
        cast("QLayout", self._building.layout()).addWidget(page)
        return page

    def refresh(self) -> None:
        self.pages.setTabEnabled(0, self.host.case is not None)
        page = self.pages.currentWidget()
        if page is self._building:
            page = self.building
        page.refresh()  # type: ignore[attr-defined]

    def reveal(self, subject: str) -> None:
        self.pages.setCurrentIndex(0)

    def take_files(self, paths: Sequence[Path]) -> bool:
        if taken := self.pages.currentWidget() is self.library and not self.host.locked:
            self.library.add(paths)
        return taken
