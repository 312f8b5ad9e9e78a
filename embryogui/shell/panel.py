"""The base classes of a plugin's tab."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from embryogui.case.case import Case
from embryogui.errors import InputError
from embryogui.shell.forms import ValueForm
from embryogui.shell.host import Host
from embryogui.shell.theme import current_theme
from embryogui.shell.widgets import Banner, EmptyState, button, card, column, label, row, turn_off
from embryogui.values import Value

REMEDIES = {
    "files": "Add files…",
    "embryos": "Add embryos…",
    "condition": "Add a condition…",
    "family": "Open Family and samples",
}


class Panel(QWidget):
    """One panel serves every case of the project in turn. It is made anew when the theme changes."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host, self.theme = host, current_theme()

    def refresh(self) -> None:
        """Called while the tab is showing whenever anything may have changed, so skip what has not."""

    def reveal(self, subject: str) -> None:
        """Bring an embryo's evidence into view. Called after ``refresh``."""

    def take_files(self, paths: Sequence[Path]) -> bool:
        """Files were dropped on this tab. False leaves them to be added to the case."""
        return False


class RunBar(QWidget):
    """An analysis's Run button and standing. Add further buttons to ``actions_row``; call ``refresh``."""

    def __init__(self, host: Host, analysis: str, verb: str = "Run", research: bool = False) -> None:
        super().__init__()
        self._host, self._analysis = host, analysis
        self.run_button = button(verb, lambda: host.run(analysis), primary=True)
        self.include = QCheckBox("Add to the overview and the report")
        self.include.clicked.connect(self._include)
        self._state, self.banner = label("", "muted", wrap=False), Banner()
        self._state.setMinimumWidth(1)
        self.actions_row = row(self.run_button, self._state, self.include, grow=self._state)
        self.setLayout(column(self.actions_row, self.banner))
        self.include.setVisible(research)

    def _include(self, included: bool) -> None:
        self._host.edit(*including(self._analysis, included))

    def refresh(self) -> None:
        host = self._host
        if host.case is None:
            turn_off(self.run_button, "Open a case first.")
            turn_off(self.include, "Open a case first.")
            self._state.clear()
            self.banner.say("")
            return
        standing, running = host.standing(self._analysis), host.running(self._analysis)
        turn_off(
            self.run_button, host.locked or ("It is running." if running else str(standing.obstacle or ""))
        )
        turn_off(self.include, host.locked)
        self.include.setChecked(self._analysis in host.case.research)
        record = standing.record
        made = f"Run {record.made:%Y-%m-%d %H:%M} by {record.made_by}" if record else "Not run yet"
        self._state.setText("Running…" if running else made)
        if error := host.error(self._analysis):
            self.banner.say(error, "bad")
        elif standing.state == "out_of_date":
            remedy = standing.obstacle or "Run the analysis again."
            self.banner.say(
                f"Out of date: an input or the method has changed since this result was made. {remedy}",
                "caution",
            )
        else:
            self.banner.say(host.caveat(self._analysis, host.disclosure), "caution")


def including(analysis: str, included: bool) -> tuple[str, Any]:
    """The edit that adds a research analysis to the overview and the report, or takes it out."""

    def change(case: Case) -> Case:
        others = [name for name in case.research if name != analysis]
        return case.replace(research=others + [analysis] * included)

    return f"{'Added' if included else 'Removed'} the research section “{analysis}”", change


class AnalysisPanel(Panel):
    """A run bar, folded settings, and either the stored result or what is still needed.

    A subclass names its ``analysis`` and implements ``build`` and ``show_result``. With a ``settings_type``,
    its titled fields become a form whose values are kept in the case under the analysis's name.
    """

    analysis: str
    purpose: ClassVar[str] = ""
    research = False
    settings_type: ClassVar[type[Value] | None] = None

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.bar = RunBar(host, self.analysis, research=self.research)
        self._remedy = button("", self._take_remedy, primary=True)
        self.empty = EmptyState("", "", self._remedy)
        self._shown: tuple[object, object] | None = None
        self._wanted = ""
        self._pages = QStackedWidget()
        layout = column(self.bar, self._pages, margin=10, grow=self._pages)
        self.settings = ValueForm(self.settings_type, columns=2) if self.settings_type else None
        if self.settings:
            folded, toggle = card(self.settings), button("Settings")
            toggle.setCheckable(True)
            toggle.toggled.connect(folded.setVisible)
            folded.hide()
            layout.insertWidget(1, folded)
            self.bar.actions_row.addWidget(toggle)
            self.settings.edited.connect(self._save_settings)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.build())
        self.setLayout(layout)

    def build(self) -> QWidget:
        """Make the widgets that show a result. Called once, from ``__init__``."""
        raise NotImplementedError

    def show_result(self, inputs: Any, result: Any) -> None:
        """Called when the stored result, or what may be disclosed, differs from the last call's."""
        raise NotImplementedError

    def select(self, subject: str) -> None:
        """Select an embryo of the result that is showing."""

    def reveal(self, subject: str) -> None:
        self._wanted = subject
        self.refresh()

    def refresh(self) -> None:
        host = self.host
        self.bar.refresh()
        if host.case is None:
            return
        if self.settings and self.settings_type:
            self.settings.set_value(host.case.settings_of(self.analysis, self.settings_type))
        standing, stored = host.standing(self.analysis), host.stored(self.analysis)
        if stored:
            if self._shown is None or self._shown[0] is not stored or self._shown[1] != host.disclosure:
                self._shown = stored, host.disclosure
                self.show_result(*stored)
            if self._wanted:
                self.select(self._wanted)
                self._wanted = ""
        else:
            busy = "Running…" if host.running(self.analysis) else "Opening…" if standing.record else ""
            self.empty.title.setText(busy or str(standing.obstacle or "Ready to run"))
            self.empty.text.setText(self.purpose)
            verb = REMEDIES.get(standing.obstacle.remedy, "") if standing.obstacle else "Run now"
            self._remedy.setText(verb)
            self._remedy.setVisible(bool(verb) and not busy and not host.locked)
        self._pages.setCurrentIndex(int(bool(stored)))

    def _take_remedy(self) -> None:
        if obstacle := self.host.standing(self.analysis).obstacle:
            self.host.remedy(obstacle.remedy)
        else:
            self.host.run(self.analysis)

    def _save_settings(self) -> None:
        try:
            settings = self.settings.value() if self.settings else None
        except InputError:
            return  # The form shows the problem by its field.
        if settings:
            self.host.edit(
                f"Changed the {self.analysis} settings", lambda c: c.with_settings(self.analysis, settings)
            )
