"""Work on worker threads. Nothing is pushed from a worker: its owner collects what has finished."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from embryogui.logs import describe
from embryogui.progress import Cancelled, Progress


@dataclass(eq=False)
class Job:
    """A job with no title is housekeeping, and the tray does not show it."""

    title: str
    key: Hashable | None
    # Kept here so that a worker never lets go of it last: it may hold Qt's objects, which must end on their thread.
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Callable[[str], None]
    fraction: float = 0.0
    message: str = "Waiting"
    cancelled: bool = False
    progress: Progress = field(init=False)
    future: Future[Any] = field(init=False)

    def report(self, fraction: float, message: str) -> None:
        self.fraction, self.message = fraction, message or self.message

    def cancel(self) -> None:
        self.cancelled = True
        self.progress.cancel()
        self.future.cancel()


class Jobs:
    def __init__(self) -> None:
        # Housekeeping has threads of its own, so that a result opens while long analyses run.
        self._long = ThreadPoolExecutor(2, "embryogui-job")
        self._quiet = ThreadPoolExecutor(3, "embryogui-quiet")
        self.active: list[Job] = []

    def submit(
        self,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None],
        failed: Callable[[str], None],
        key: Hashable | None = None,
    ) -> Job:
        """A new job cancels an earlier one with the same ``key``, whose answer then never arrives."""
        if earlier := self.find(key):
            earlier.cancel()
        job = Job(title, key, work, done, failed)
        job.progress = Progress(job.report)

        def start() -> Any:
            job.progress.step(0, "Working")
            with job.progress.in_charge():
                return job.work(job.progress)

        job.future = (self._long if title else self._quiet).submit(start)
        self.active.append(job)
        return job

    def find(self, key: Hashable | None) -> Job | None:
        return next((job for job in self.active if key and job.key == key and not job.cancelled), None)

    def collect(self) -> list[Job]:
        """Call back, on this thread, for every job that has finished, and return those jobs."""
        finished = [job for job in self.active if job.future.done()]
        self.active = [job for job in self.active if job not in finished]
        for job in finished:
            if job.cancelled:
                continue
            error = job.future.exception()
            if error is None:
                try:
                    job.done(job.future.result())
                except Exception as fault:
                    job.failed(describe(fault))
            elif not isinstance(error, Cancelled):
                job.failed(describe(error))
        return finished

    def close(self) -> None:
        """Cancel everything and wait, so that no worker outlives the project."""
        for job in self.active:
            job.cancel()
        self._long.shutdown()
        self._quiet.shutdown()
        self.active = []
