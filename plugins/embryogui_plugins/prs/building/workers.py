"""Running folds side by side."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from threadpoolctl import threadpool_limits

from embryogui.progress import Progress, thread_pool

Item = TypeVar("Item")
Answer = TypeVar("Answer")
# Each thread holds a window of genotypes.
_MOST_THREADS = 5


def side_by_side(
    work: Callable[[Item, Progress], Answer], items: Sequence[Item], progress: Progress
) -> list[Answer]:
    """The answers in order. Each has one BLAS thread, so that they are the same on any number of cores."""
    done = [0.0] * len(items)

    def run(place: int) -> Answer:
        def report(fraction: float, message: str) -> None:
            done[place] = fraction
            progress.report(sum(done) / len(done), message)

        own = progress.part(0, 1)
        own.report = report  # type: ignore[assignment]
        own.check()
        answer = work(items[place], own)
        own.step(1)
        return answer

    with threadpool_limits(1), thread_pool(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(run, range(len(items))))
