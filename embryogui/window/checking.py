"""Keeps the worklist's states up to date in the background."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, Signal

from embryogui.laboratory.worklist import Worklist
from embryogui.shell.project_state import ProjectState

_JOB = "check the worklist"


class Checker(QObject):
    """``changed``: the cases or their states may be different."""

    changed = Signal()

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self._state = state
        self.worklist = Worklist(state.workspace)
        self._again: list[str] = []
        self._wanted = False
        state.changed.connect(self._news)
        state.list_changed.connect(self._news)
        state.files_checked.connect(self._check_again)

    def _news(self) -> None:
        self.changed.emit()
        self.start()

    def _check_again(self, case_id: str) -> None:
        """The project does not know of an input file that has changed on disk until its case is opened."""
        self._again.append(case_id)
        self.start()

    def start(self) -> None:
        runner = self._state.runner
        self._wanted = bool(runner.jobs.find(_JOB))
        if not self._wanted:
            work = partial(self.worklist.check_some, again=self._again)
            self._again = []
            runner.submit("", work, self._checked, key=_JOB, owner=self)

    def _checked(self, any_checked: bool) -> None:
        if any_checked:
            self.changed.emit()
        if any_checked or self._wanted:
            self.start()
