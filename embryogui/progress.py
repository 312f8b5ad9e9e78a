"""The handle through which long work reports progress and learns that it was cancelled."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar


class Cancelled(Exception):
    """Raised inside work that the user has cancelled."""


class _Interrupted(BaseException):
    """``Cancelled`` on its way through a library, which would take an ``Exception`` for a fault of its own."""


# Set once the job that this thread works for is cancelled.
_JOB_CANCELLED: ContextVar[threading.Event | None] = ContextVar("job_cancelled", default=None)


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

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        """Within the block, ``interrupt_if_cancelled`` follows this handle."""
        token = _JOB_CANCELLED.set(self._cancelled)
        try:
            yield
        except _Interrupted:
            raise Cancelled from None
        finally:
            _JOB_CANCELLED.reset(token)


def interrupt_if_cancelled() -> None:
    """For a library's callback, which is given no handle."""
    cancelled = _JOB_CANCELLED.get()
    if cancelled and cancelled.is_set():
        raise _Interrupted


def thread_pool(threads: int, name: str = "") -> ThreadPoolExecutor:
    """Threads that work for the same job as this one."""
    return ThreadPoolExecutor(threads, name, _JOB_CANCELLED.set, (_JOB_CANCELLED.get(),))
