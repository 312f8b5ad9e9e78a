"""The window's page for an open project: the case list beside the open case."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from embryogui.clinic.signing import alerts
from embryogui.clinic.workspace import Workspace
from embryogui.shell.case_list import CaseList
from embryogui.shell.condition_dialogs import ConditionDialog
from embryogui.shell.desk import Desk
from embryogui.shell.embryo_dialogs import AddEmbryos
from embryogui.shell.file_dialogs import add_files
from embryogui.shell.laboratory import Laboratory
from embryogui.shell.new_case import NewCase
from embryogui.shell.records import Records
from embryogui.shell.runner import Runner
from embryogui.shell.tabs import FAMILY, Tabs
from embryogui.shell.widgets import Banner, button, column, label, row, turn_off


class ProjectPage(QWidget):
    def __init__(self, workspace: Workspace, runner: Runner) -> None:
        super().__init__()
        self.is_open = True
        self.desk = desk = Desk(workspace, runner, self)
        self.records, self.laboratory = Records(desk, self), Laboratory(desk, self)
        self.cases, self.tabs = CaseList(desk, self.new_case), Tabs(desk, self.new_case)
        self._title, self._subtitle = label("", "title", wrap=False), label("", "muted", wrap=False)
        self._title.setMaximumWidth(420)
        self._subtitle.setMinimumWidth(1)
        self._run = button("Run all", self.run_all, primary=True)
        self._export = button("Export PDF…", self.records.export_pdf)
        self.alert = Banner()
        head = row(self._title, self._subtitle, self._run, self._export, grow=self._subtitle)
        top = column(head, self.alert)
        top.setContentsMargins(12, 8, 10, 0)
        right = column(top, self.tabs, grow=self.tabs)
        right.setSpacing(2)
        layout = row(self.cases, right, grow=right)
        layout.setSpacing(0)
        self.setLayout(layout)
        desk.changed.connect(self._refresh)
        desk.remedy_wanted.connect(self.remedy)
        self._refresh()
        if failures := workspace.registry.failures:
            listed = " ".join(f"“{plugin}” ({why})." for plugin, why in failures.items())
            runner.tell(f"These plugins did not load; their stored results are kept: {listed}", "caution")

    def _refresh(self) -> None:
        desk, case = self.desk, self.desk.case
        self._title.setText(case.code if case else desk.project.path.stem)
        names = [" and ".join(person.label for person in case.couple)] if case else [desk.clinic.name]
        self._subtitle.setText("  ·  ".join(names + ["Simulated data"] * bool(case and case.simulated)))
        turn_off(self._run, self._why_not_run())
        turn_off(self._export, "" if case else "Open a case first.")
        changed = alerts(desk.project, case) if case else []
        advice = "A call in the signed report has changed. Tell the requester and issue an amendment. "
        self.alert.say(
            advice + " ".join(changed[:4]) + " And more." * (len(changed) > 4) if changed else "", "bad"
        )

    def _why_not_run(self) -> str:
        desk, case = self.desk, self.desk.case
        if case is None or desk.locked:
            return desk.locked or "Open a case first."
        due = [
            name for name, standing in desk.standings.items() if desk.workspace.is_due(case, name, standing)
        ]
        if not due:
            return "Every analysis that can run is up to date."
        return "It is running." if all(map(desk.running, due)) else ""

    def run_all(self) -> None:
        if reason := self._why_not_run():
            self.desk.runner.tell(reason)
        else:
            self.desk.run_all()

    def new_case(self, paths: Sequence[Path] = ()) -> None:
        if self.desk.locked:
            self.desk.runner.tell(self.desk.locked)
        else:
            NewCase(self.desk, self, paths).open()

    def take_files(self, paths: Sequence[Path]) -> None:
        if self.tabs.panel and self.tabs.panel.take_files(paths):
            return
        if self.desk.case:
            add_files(self.desk, self, paths)
        else:
            self.new_case(paths)

    def remedy(self, name: str) -> None:
        if self.desk.case is None:
            self.desk.runner.tell("Open a case first.")
        elif name == "files":
            add_files(self.desk, self)
        elif name == "embryos":
            AddEmbryos(self.desk, self).open()
        elif name == "condition":
            ConditionDialog(self.desk, self).open()
        else:
            self.tabs.show_tab(FAMILY)

    def shut(self) -> None:
        """Call it once no job is left."""
        self.is_open = False
        self.desk.watch.stop()
        self.desk.blockSignals(True)
        self.desk.runner.changed.disconnect(self.desk.reload)
        self.desk.project.close()
