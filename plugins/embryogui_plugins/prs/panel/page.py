"""The tab, whose pages are this case's scores and the project's library."""

from __future__ import annotations

from PySide6.QtWidgets import QTabWidget, QVBoxLayout

from embryogui.shell.host import Host
from embryogui.shell.panel import Panel


class ScoresTab(Panel):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.pages = QTabWidget()
        QVBoxLayout(self).addWidget(self.pages)
        self.pages.currentChanged.connect(self.refresh)

    def refresh(self) -> None:
        if page := self.pages.currentWidget():
            page.refresh()  # type: ignore[attr-defined]
