"""Working through a large file's pieces on several threads, in their order."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from embryogui.progress import thread_pool

T = TypeVar("T")
R = TypeVar("R")

# With more, the one thread that hands out the pieces cannot keep up.
_MOST_THREADS = 4


def in_order(work: Callable[[T], R], jobs: Iterable[T]) -> Iterator[R]:
    """``map`` on threads, which keep only a few jobs ahead."""
    threads = min(_MOST_THREADS, os.cpu_count() or 1)
    ahead: deque[Future[R]] = deque()
    with thread_pool(threads) as pool:
        for job in jobs:
            ahead.append(pool.submit(work, job))
            if len(ahead) > threads:
                yield ahead.popleft().result()
        yield from (each.result() for each in ahead)
