"""The window among other workstations: it looks for their changes, and lets go of a case that it no longer edits."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from embryogui.progress import Progress
from embryogui.project.database import Busy
from embryogui.project.store import Project
from embryogui.shell.runner import Runner

_LOOK_MS = 2000
# A lease ends this long after its holder's last edit, by the holder's own clock.
LEASE_SECONDS = 300


class Sharing(QObject):
    """``news``: another workstation has saved something. It is held back while a dialog is open."""

    news = Signal()

    def __init__(
        self, project: Project, runner: Runner, in_a_dialog: Callable[[], bool], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._project = project
        self._runner = runner
        self._in_a_dialog = in_a_dialog
        self._seen: int | None = project.version_seen
        self._lease_ends: float | None = None
        self._complaint = ""
        self.timer = QTimer(self, interval=_LOOK_MS)
        self.timer.timeout.connect(self._tick)
        self.timer.start()

    def note_edit(self) -> None:
        self._lease_ends = time.monotonic() + LEASE_SECONDS

    def give_up_lease(self) -> None:
        """Where the file is busy, the next tick tries again."""
        if self._lease_ends is not None and not self._project.read_only:
            self._lease_ends = 0
            with suppress(Busy):
                self._project.leases.give_up()
                self._lease_ends = None

    def stop(self) -> None:
        self.timer.stop()

    def _tick(self) -> None:
        if self._lease_ends is not None and time.monotonic() > self._lease_ends:
            self.give_up_lease()
        if self._in_a_dialog():
            # The case is not read again meanwhile, whoever changes it.
            self._seen = None
        elif not self._runner.jobs.find("look"):
            self._runner.submit("", self._look, self._looked, self._failed, key="look", owner=self)

    def _look(self, progress: Progress) -> tuple[int, set[str]]:
        """On a worker. A crash ends a lease without a word, so that is looked for too."""
        leased = self._project.others_leases().keys()
        if leased:
            self._project.leases.sweep()
        return self._project.version_seen, leased - self._project.others_leases().keys()

    def _looked(self, found: tuple[int, set[str]]) -> None:
        version, freed = found
        self._complaint = ""
        if version != self._seen or freed:
            self._seen = None if self._in_a_dialog() else version
            self.news.emit()

    def _failed(self, message: str) -> None:
        if message != self._complaint:
            self._complaint = message
            self._runner.tell(message, "bad")
