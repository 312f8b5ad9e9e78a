"""Hot loops, compiled once by numba and kept on disk."""

from __future__ import annotations

import importlib
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """``numba.njit`` that caches, releases the GIL and keeps the function's type."""
    return cast("Callable[[F], F]", njit(cache=True, nogil=True, **options))


def _spare_scipy() -> None:
    """numba imports all of ``scipy.linalg``, a tenth of a short command, only to see if ``np.correlate`` can use BLAS.

    So that module is hidden while numba looks. Another thread might want it just then, so only a lone one does this.
    """
    blas = "scipy.linalg.cython_blas"
    if blas in sys.modules or threading.active_count() > 1:
        return
    sys.modules[blas] = None  # type: ignore[assignment]
    try:
        importlib.import_module("numba.np.arraymath")
    finally:
        del sys.modules[blas]


_spare_scipy()
