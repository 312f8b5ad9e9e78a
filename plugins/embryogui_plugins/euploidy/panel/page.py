"""The tab: the open case's form, and the project's models."""

from __future__ import annotations

from PySide6.QtWidgets import QTabWidget

from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.widgets import column
from embryogui_plugins.euploidy.panel.case_form import CaseForm
from embryogui_plugins.euploidy.panel.models import Models


class EuploidyPanel(Panel):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.form, self.models, self.views = CaseForm(host), Models(host), QTabWidget()
        self.views.addTab(self.form, "This case")
        self.views.addTab(self.models, "Models and training")
        self.views.currentChanged.connect(self.refresh)
        self.setLayout(column(self.views, margin=6))

    def refresh(self) -> None:
        (self.models if self.views.currentIndex() else self.form).refresh()

    def reveal(self, subject: str) -> None:
        self.views.setCurrentIndex(0)
        self.form.reveal(subject)
