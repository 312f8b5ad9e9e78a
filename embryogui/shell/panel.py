"""The base classes of a plugin's tab."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabBar, QWidget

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

    def __init__(
        self,
        host: Host,
        analysis: str,
        verb: str = "Run",
        research: bool = False,
        run: Callable[[], object] | None = None,
    ) -> None:
        super().__init__()
        self._host, self._analysis, self._research = host, analysis, research
        self._away = False
        self.run_button = button(verb, run or (lambda: host.run(analysis)), primary=True)
        self.include = QCheckBox("Add to the overview and the report")
        self.include.clicked.connect(self._include)
        self._state, self.banner = label("", "muted", wrap=False), Banner()
        self._state.setMinimumWidth(1)
        self.actions_row = row(self.run_button, self._state, self.include, grow=self._state)
        self.setLayout(column(self.actions_row, self.banner))
        self.include.setVisible(research)

    def _include(self, included: bool) -> None:
        self._host.edit(*including(self._analysis, included))

    def put_away(self) -> None:
        """Until the next ``refresh``, show only the further buttons."""
        self.run_button.hide()
        self.include.hide()
        self._state.clear()
        self.banner.say("")
        self._away = True

    def refresh(self, why_not: str | None = None) -> None:
        """``why_not`` takes the place of the analysis's own obstacle to running."""
        host = self._host
        if self._away:
            self._away = False
            self.run_button.show()
            self.include.setVisible(self._research)
        if host.case is None:
            turn_off(self.run_button, "Open a case first.")
            turn_off(self.include, "Open a case first.")
            self._state.clear()
            self.banner.say("")
            return
        standing, running = host.standing(self._analysis), host.running(self._analysis)
        if why_not is None:
            why_not = str(standing.obstacle or "")
        turn_off(self.run_button, host.locked or ("It is running." if running else why_not))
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
        return case.replace(research=[*others, analysis] if included else others)

    return f"{'Added' if included else 'Removed'} the research section “{analysis}”", change


def change_settings(host: Host, analysis: str, kind: type[Value], action: str, **changes: object) -> bool:
    """One undoable edit of some of the settings that the open case keeps for an analysis."""

    def change(case: Case) -> Case:
        return case.with_settings(analysis, case.settings_of(analysis, kind).replace(**changes))

    return host.edit(action, change)


@dataclass(frozen=True)
class View:
    """One page of an ``AnalysisPanel``. ``refresh`` is called only while it shows.

    A page about the ``case`` needs one, and a page about the ``result`` needs that to be stored. A ``calculator``
    works with no case. So does a page about the ``project``, such as its models, which has no Run button.
    """

    title: str
    widget: QWidget
    refresh: Callable[[], object]
    about: Literal["result", "case", "calculator", "project"] = "case"

    @property
    def needs_case(self) -> bool:
        return self.about in ("result", "case")


class AnalysisPanel(Panel):
    """A run bar, folded settings, and either the stored result or what is still needed.

    A subclass names its ``analysis`` and implements ``build`` and ``show_result``. One that previews its answer as
    the user types, or has several pages, implements ``build_views`` instead. With a ``settings_type``, its titled
    fields become a form whose values are kept in the case under the analysis's name.
    """

    analysis: str
    purpose: ClassVar[str] = ""
    verb: ClassVar[str] = "Run"
    research = False
    settings_type: ClassVar[type[Value] | None] = None

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.bar = RunBar(host, self.analysis, self.verb, self.research, self.run_analysis)
        self._remedy = button("", self._take_remedy, primary=True)
        self.empty = EmptyState("", "", self._remedy)
        self._shown: tuple[object, object] | None = None
        self._wanted = ""
        self._had_case = True
        self._pages, self.view_tabs = QStackedWidget(), QTabBar()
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
        self._views = self.build_views()
        for view in self._views:
            self._pages.addWidget(view.widget)
            self.view_tabs.addTab(view.title)
        self.view_tabs.setDrawBase(False)
        self.view_tabs.setUsesScrollButtons(False)
        self.view_tabs.currentChanged.connect(self.refresh)
        if len(self._views) > 1:
            self.bar.actions_row.insertWidget(0, self.view_tabs)
        self.setLayout(layout)

    def build(self) -> QWidget:
        """Make the widgets that show a result. Called once, from ``__init__``."""
        raise NotImplementedError

    def show_result(self, inputs: Any, result: Any) -> None:
        """Called when the stored result, or what may be disclosed, differs from the last call's."""
        raise NotImplementedError

    def build_views(self) -> Sequence[View]:
        """Make the pages. Called once, from ``__init__``. The first is the one that shows an embryo."""
        return [View("Result", self.build(), self._show_stored, about="result")]

    def select(self, subject: str) -> None:
        """Select an embryo on the first page."""

    def run_analysis(self) -> None:
        """What the Run button does. A calculator first saves what was typed."""
        self.host.run(self.analysis)

    def why_not_run(self) -> str:
        """Why the Run button is off in the open case; empty where it is on."""
        return str(self.host.standing(self.analysis).obstacle or "")

    @property
    def current_view(self) -> View:
        return self._views[self.view_tabs.currentIndex()]

    def show_view(self, title: str) -> None:
        self.view_tabs.setCurrentIndex([view.title for view in self._views].index(title))

    def reveal(self, subject: str) -> None:
        self._wanted = subject
        self.view_tabs.setCurrentIndex(0)
        self.refresh()

    def refresh_bar(self) -> None:
        """Call it when ``why_not_run`` changes between refreshes."""
        if self.current_view.about == "project":
            self.bar.put_away()
        else:
            self.bar.refresh(self.why_not_run() if self.host.case else None)

    def refresh(self) -> None:
        case = self.host.case
        self._follow_the_case()
        self.refresh_bar()
        view = self.current_view
        if case is None and view.needs_case:
            self._show_empty("No case is open")
            return
        if case and self.settings and self.settings_type:
            self.settings.set_value(case.settings_of(self.analysis, self.settings_type))
        if view.about == "result" and not self.host.stored(self.analysis):
            self._show_what_is_needed()
            return
        view.refresh()
        self._pages.setCurrentWidget(view.widget)
        if self._wanted:
            subject, self._wanted = self._wanted, ""
            self.select(subject)

    def _follow_the_case(self) -> None:
        """When a case opens, go to the first page. When none is left, go to the first that works without."""
        has_case = self.host.case is not None
        if has_case != self._had_case:
            self._had_case = has_case
            usable = (place for place, view in enumerate(self._views) if has_case or not view.needs_case)
            self.view_tabs.setCurrentIndex(next(usable, 0))

    def _show_stored(self) -> None:
        stored, disclosure = self.host.stored(self.analysis), self.host.disclosure
        if stored and (self._shown is None or self._shown[0] is not stored or self._shown[1] != disclosure):
            self._shown = stored, disclosure
            self.show_result(*stored)

    def _show_what_is_needed(self) -> None:
        standing = self.host.standing(self.analysis)
        if self.host.running(self.analysis):
            self._show_empty("Running…")
        elif standing.record:
            self._show_empty("Opening…")
        elif standing.obstacle:
            self._show_empty(str(standing.obstacle), REMEDIES.get(standing.obstacle.remedy, ""))
        else:
            self._show_empty("Ready to run", "Run now")

    def _show_empty(self, title: str, remedy: str = "") -> None:
        self.empty.title.setText(title)
        self.empty.text.setText(self.purpose)
        self._remedy.setText(remedy)
        self._remedy.setVisible(bool(remedy) and not self.host.locked)
        self._pages.setCurrentWidget(self.empty)

    def _take_remedy(self) -> None:
        if obstacle := self.host.standing(self.analysis).obstacle:
            self.host.remedy(obstacle.remedy)
        else:
            self.run_analysis()

    def _save_settings(self) -> None:
        try:
            settings = self.settings.value() if self.settings else None
        except InputError:
            return  # The form shows the problem by its field.
        if settings:
            self.host.edit(
                f"Changed the {self.analysis} settings", lambda c: c.with_settings(self.analysis, settings)
            )
