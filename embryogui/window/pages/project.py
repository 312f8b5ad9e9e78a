"""The window's page for an open project: the case list beside the open case, or beside the home page."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from embryogui.case.couple import couple_names
from embryogui.laboratory.signatures.issues import alerts, issues, other_evidence
from embryogui.laboratory.workspace import Workspace
from embryogui.shell.project_state import ProjectState
from embryogui.shell.runner import Runner
from embryogui.shell.widgets import Banner, button, column, confirm, label, row, turn_off
from embryogui.window.case_actions import CaseActions
from embryogui.window.case_list import CaseList
from embryogui.window.checking import Checker
from embryogui.window.dialogs.conditions import ConditionDialog
from embryogui.window.dialogs.embryos import AddEmbryos
from embryogui.window.dialogs.files import add_files
from embryogui.window.dialogs.new_case import NewCase
from embryogui.window.dialogs.project.known_samples import KnownSamples
from embryogui.window.dialogs.project.laboratory import Laboratory
from embryogui.window.dialogs.review.limits import DepartureDialog
from embryogui.window.tabs import FAMILY, OVERVIEW, WORKLIST, Tabs

_CHANGES_SHOWN = 4


class ProjectPage(QWidget):
    def __init__(self, workspace: Workspace, runner: Runner) -> None:
        super().__init__()
        self.is_open = True
        self.state = state = ProjectState(workspace, runner, self)
        self.case_actions, self.laboratory = CaseActions(state, self), Laboratory(state, self)
        self.checker = Checker(state)
        self.cases = CaseList(state, self.checker, self.go_home, self.new_case)
        self.tabs = Tabs(state, self.checker)
        self._title, self._subtitle = label("", "title", wrap=False), label("", "muted", wrap=False)
        self._title.setMaximumWidth(420)
        self._subtitle.setMinimumWidth(1)
        self._run = button("Run all", self.run_all, primary=True)
        self._export = button("Export PDF…", self.case_actions.export_pdf)
        self.alert = Banner()
        self.leased = Banner("", "info", button("Take over…", self._take_over))
        self.person = button("", self.laboratory.who_is_working)
        self.person.setMaximumWidth(260)
        head = row(self._title, self._subtitle, self.person, self._run, self._export, grow=self._subtitle)
        top = column(head, self.leased, self.alert)
        top.setContentsMargins(12, 8, 10, 0)
        right = column(top, self.tabs, grow=self.tabs)
        right.setSpacing(2)
        layout = row(self.cases, right, grow=right)
        layout.setSpacing(0)
        self.setLayout(layout)
        state.changed.connect(self._refresh)
        state.remedy_wanted.connect(self.remedy)
        self._refresh()
        # Last, as a busy worker would halve the speed of all the above.
        self.checker.start()
        if failures := workspace.registry.failures:
            listed = " ".join(f"“{plugin}” ({why})." for plugin, why in failures.items())
            runner.tell(f"These plugins did not load; their stored results are kept: {listed}", "caution")

    def _refresh(self) -> None:
        state, case = self.state, self.state.case
        self._title.setText(case.code if case else state.project.path.stem)
        names = [couple_names(case)] if case else [state.settings.name]
        self._subtitle.setText("  ·  ".join(names + ["Simulated data"] * bool(case and case.simulated)))
        turn_off(self._run, self._why_not_run())
        self._run.setVisible(case is not None)
        self._export.setVisible(case is not None)
        self.leased.say(f"This case is being edited by {state.lease.words}." if state.lease else "")
        self._show_person()
        self._show_alert()

    def _show_person(self) -> None:
        project = self.state.project
        member = project.member
        words = f"{member.name}, {member.role}" if member else "Sign in…"
        self.person.setText(words.replace("&", "&&"))
        self.person.setToolTip("Hand the workstation over (Ctrl+L)" if member else "")
        self.person.setVisible(project.attendance.has_people and not project.read_only)

    def _take_over(self) -> None:
        text = (
            f"{self.leased.text()} All that they have saved stays. What they are still typing will be refused, "
            "so ask them first if you can. The case's history records this."
        )
        confirm(self, "Take over this case?", text, "Take over", self.state.take_over)

    def _show_alert(self) -> None:
        state = self.state
        if not state.case or not (signed := issues(state.project, state.case.id)):
            self.alert.say("")
        elif changed := [change.text for change in alerts(state.verdicts, signed)]:
            advice = "The signed report no longer holds. Tell the requester and issue an amendment."
            more = [f"And {len(changed) - _CHANGES_SHOWN} more."] if len(changed) > _CHANGES_SHOWN else []
            self.alert.say(" ".join([advice, *changed[:_CHANGES_SHOWN], *more]), "bad")
        else:
            self.alert.say(other_evidence(state.verdicts, signed), "caution")

    def _why_not_run(self) -> str:
        state, case = self.state, self.state.case
        if case is None or state.locked:
            return state.locked or "Open a case first."
        due = [
            name for name, standing in state.standings.items() if state.workspace.is_due(case, name, standing)
        ]
        if not due:
            return "Every analysis that can run is up to date."
        return "It is running." if all(map(state.running, due)) else ""

    def go_home(self) -> None:
        self.state.show_case(None)
        self.tabs.show_tab(WORKLIST)

    def run_all(self) -> None:
        if reason := self._why_not_run():
            self.state.runner.tell(reason)
        else:
            self.state.run_all()

    def new_case(self, paths: Sequence[Path] = ()) -> None:
        if self.state.project_locked:
            self.state.runner.tell(self.state.project_locked)
        else:
            steps = NewCase(self.state, self, paths)
            steps.accepted.connect(lambda: self.tabs.show_tab(OVERVIEW))
            steps.open()

    def known_samples(self) -> None:
        KnownSamples(self.state, self).open()

    def take_files(self, paths: Sequence[Path]) -> None:
        if self.tabs.panel and self.tabs.panel.take_files(paths):
            return
        if self.state.case:
            add_files(self.state, self, paths)
        else:
            self.new_case(paths)

    def remedy(self, name: str) -> None:
        if self.state.case is None:
            self.state.runner.tell("Open a case first.")
        elif name == "files":
            add_files(self.state, self)
        elif name == "embryos":
            AddEmbryos(self.state, self).open()
        elif name == "condition":
            ConditionDialog(self.state, self).open()
        elif name == "limits":
            DepartureDialog(self.state, self).open()
        else:
            self.tabs.show_tab(FAMILY)

    def shut(self) -> None:
        """It stops listening first, so that the end of the jobs starts no new one."""
        self.is_open = False
        self.state.sharing.stop()
        self.state.blockSignals(True)
        self.state.runner.changed.disconnect(self.state.reload)
        self.state.runner.stop()
        self.state.project.close()
