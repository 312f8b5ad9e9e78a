"""The analyses' decision limits: the laboratory's own, and one case's departure from them."""

from __future__ import annotations

from collections.abc import Mapping

from pydantic import JsonValue
from PySide6.QtWidgets import QWidget

from embryogui.analysis.registry import Registry
from embryogui.case.answers import Departure
from embryogui.case.case import Case
from embryogui.shell.forms import ValueForm
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, button, column, label
from embryogui.values import Value
from embryogui.window.dialogs.review.reasons import ReasonForm

Limits = Mapping[str, Mapping[str, JsonValue]]


class LimitsForm(QWidget):
    """A form for each analysis that has limits."""

    def __init__(self, registry: Registry, limits: Limits) -> None:
        super().__init__()
        self.forms = {
            name: ValueForm(each.limits_type) for name, each in registry.analyses.items() if each.limits_type
        }
        self._registry = registry
        layout = column()
        for name, form in self.forms.items():
            layout.addWidget(label(registry.analyses[name].title, "heading"))
            layout.addWidget(form)
        self.setLayout(layout)
        self.show_limits(limits)

    def show_limits(self, limits: Limits) -> None:
        for name, form in self.forms.items():
            form.reset(self._filled(name, limits))

    def _filled(self, name: str, limits: Limits) -> Value:
        kind = self._registry.analyses[name].limits_type
        assert kind
        return kind.model_validate(limits.get(name, {}))

    def differing_from(self, limits: Limits) -> dict[str, dict[str, JsonValue]]:
        """The values as typed that are not these, by analysis."""
        found = {}
        for name, form in self.forms.items():
            usual, typed = (
                self._filled(name, limits).model_dump(mode="json"),
                form.value().model_dump(mode="json"),
            )
            if differing := {field: value for field, value in typed.items() if value != usual[field]}:
                found[name] = differing
        return found


def overlaid(limits: Limits, changes: Limits) -> dict[str, dict[str, JsonValue]]:
    return {name: {**limits.get(name, {}), **changes.get(name, {})} for name in {**limits, **changes}}


class DepartureDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Decision limits for this case")
        self._state, self._usual, departures = state, state.settings.limits, state.open_case.departures
        own = {name: departure.limits for name, departure in departures.items()}
        self.limits = LimitsForm(state.workspace.registry, overlaid(self._usual, own))
        self.why = ReasonForm(state, next(iter(departures.values()), None))
        note = (
            "The limits belong to the laboratory. To depart from them here needs a reason, which the report prints on "
            "its first page, and the authoriser's agreement."
        )
        self.add(label(note, "muted"), self.limits, self.why)
        self.buttons.insertWidget(
            0, button("Use the laboratory's", lambda: self.limits.show_limits(self._usual))
        )
        self.setMinimumWidth(620)

    def commit(self) -> None:
        self._state.apply("Set the case's decision limits", self._departed)

    def _departed(self, case: Case) -> Case:
        """A missing plugin's departure stays."""
        departures = {name: each for name, each in case.departures.items() if name not in self.limits.forms}
        for name, limits in self.limits.differing_from(self._usual).items():
            departures[name] = Departure(limits=limits, **dict(self.why.value()))
        return case.replace(departures=departures)
