"""The handle through which long work reports progress and learns that it was cancelled."""

from __future__ import annotations

import threading
from collections.abc import Callable


class Cancelled(Exception):
    """Raised inside work that the user has cancelled."""


class Progress:
    """Call ``step`` or ``check`` at least every half second. ``Progress()`` reports to nobody."""

    def __init__(
        self, report: Callable[[float, str], None] | None = None, cancelled: threading.Event | None = None
    ) -> None:
        self._report = report
        self._cancelled = cancelled or threading.Event()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def step(self, fraction: float, message: str = "") -> None:
        """Say that ``fraction`` (0 to 1) of the work is done. An empty message keeps the last one."""
        self.check()
        self.report(fraction, message)

    def report(self, fraction: float, message: str = "") -> None:
        """``step`` for work that must not stop halfway."""
        if self._report:
            self._report(fraction, message)

    def part(self, start: float, end: float) -> Progress:
        """A handle whose 0 to 1 covers ``start`` to ``end`` of this one."""
        return Progress(lambda done, text: self.report(start + done * (end - start), text), self._cancelled)

    def cancel(self) -> None:
        self._cancelled.set()
