"""Hot loops, compiled once by numba and kept on disk."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """``numba.njit`` that caches, releases the GIL and keeps the function's type."""
    return cast("Callable[[F], F]", njit(cache=True, nogil=True, **options))
