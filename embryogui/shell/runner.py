"""Jobs as the window sees them. A timer collects their answers, so no Qt object is touched by a worker."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFrame, QLabel, QProgressBar, QWidget
from shiboken6 import isValid

from embryogui.analysis.jobs import Job, Jobs
from embryogui.progress import Progress
from embryogui.shell.qt_loading import build_qt_classes
from embryogui.shell.widgets import boxed, button, column, label, row

Work = Callable[[Progress], Any]
_POLL_MS = 10
_LONGEST_HEAD_START_S = 0.2


class Runner(QObject):
    """``started`` and ``changed``: a job with a title began, and one ended.

    ``told``: a message and its tone, for the window's notice. ``retracted``: words of one that no longer hold.
    """

    started = Signal()
    changed = Signal()
    ticked = Signal()
    told = Signal(str, str)
    retracted = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        build_qt_classes()
        self.jobs = Jobs()
        # The open project puts each job in the name of whoever starts it.
        self.bound: Callable[[Work], Work] = lambda work: work
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._collect)
        self._drawn = threading.Event()
        self._head_start = QTimer(self, interval=2, singleShot=True)
        self._head_start.timeout.connect(self._let_workers_go)

    def submit(
        self,
        title: str,
        work: Work,
        done: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
        *,
        key: Hashable | None = None,
        owner: QObject | None = None,
    ) -> Job:
        """``work`` runs on a worker and must touch no widget. The callbacks run here, unless ``owner`` is gone."""

        def deliver(answer: Any) -> None:
            if done and (owner is None or isValid(owner)):
                done(answer)

        def complain(message: str) -> None:
            if failed and (owner is None or isValid(owner)):
                failed(message)
            else:
                self.told.emit(message, "bad")

        job = self.jobs.submit(title, self._after_this_turn(self.bound(work)), deliver, complain, key)
        self._timer.start()
        if title:
            self.started.emit()
        return job

    def tell(self, message: str, tone: str = "info") -> None:
        self.told.emit(message, tone)

    def stop(self) -> None:
        """Cancel every job and wait for the workers."""
        self._let_workers_go()
        self.jobs.close()
        self.jobs = Jobs()
        self.changed.emit()

    def _after_this_turn(self, work: Work) -> Work:
        """The window first draws what it has just changed, which takes it much longer beside a busy worker."""
        drawn = self._drawn
        if not self._head_start.isActive():
            self._head_start.start()

        def later(progress: Progress) -> Any:
            drawn.wait(_LONGEST_HEAD_START_S)
            return work(progress)

        return later

    def _let_workers_go(self) -> None:
        self._drawn.set()
        self._drawn = threading.Event()

    def _collect(self) -> None:
        if any(job.title for job in self.jobs.collect()):
            self.changed.emit()
        self.ticked.emit()
        if not self.jobs.active:
            self._timer.stop()


class JobTray(QFrame):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self._rows: dict[Job, tuple[QWidget, QLabel, QProgressBar]] = {}
        self._list = column(margin=6)
        self.setProperty("tone", "info")
        self.setLayout(self._list)
        self.hide()
        runner.started.connect(self._update)
        runner.changed.connect(self._update)
        runner.ticked.connect(self._update)

    def _update(self) -> None:
        # A cancelled job can no longer store anything, though its worker may take a moment to stop.
        jobs = [job for job in self._runner.jobs.active if job.title and not job.cancelled]
        for job in self._rows.keys() - jobs:
            widget = self._rows.pop(job)[0]
            widget.hide()
            widget.deleteLater()
        for job in jobs:
            if job not in self._rows:
                message, bar = label("", "muted", wrap=False), QProgressBar(maximum=200, textVisible=False)
                message.setMinimumWidth(1)
                bar.setFixedWidth(220)
                parts = (label(job.title, wrap=False), message, bar, button("Cancel", job.cancel))
                self._rows[job] = boxed(row(*parts, grow=message)), message, bar
                self._list.addWidget(self._rows[job][0])
            _, message, bar = self._rows[job]
            message.setText(job.message)
            bar.setValue(round(200 * job.fraction))
        self.setVisible(bool(jobs))
