"""The tab: the open case's form, and the project's models."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.shell.panel import AnalysisPanel, View
from embryogui_plugins.euploidy.panel.case_form import CaseForm
from embryogui_plugins.euploidy.panel.models import Models


class EuploidyPanel(AnalysisPanel):
    analysis = "euploidy"
    verb = "Save the result"
    research = True
    purpose = "Open one to predict for its embryos. Models can be trained without one."

    def build_views(self) -> Sequence[View]:
        self.form = CaseForm(self.host)
        self.models = Models(self.host)
        return [
            View("This case", self.form, self.form.refresh),
            View("Models and training", self.models, self.models.refresh, about="project"),
        ]

    def select(self, subject: str) -> None:
        self.form.select(subject)
