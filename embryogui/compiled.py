"""Hot loops, compiled once by numba and kept on disk."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from embryogui.progress import interrupt_if_cancelled

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """``numba.njit`` that caches, releases the GIL and keeps the function's type."""
    return cast("Callable[[F], F]", njit(cache=True, nogil=True, **options))


class _Cancelling(event.Listener):  # type: ignore[misc]
    """Lets a job be cancelled between the compiler's passes. The next call then compiles that function afresh."""

    def on_start(self, step: object) -> None:
        interrupt_if_cancelled()

    def on_end(self, step: object) -> None:
        pass


event.register("numba:run_pass", _Cancelling())
