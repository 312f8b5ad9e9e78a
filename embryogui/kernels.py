"""Compiling the hot loops ahead of their first use.

numba compiles a function, a *kernel*, for the types that it is called with and for this computer's processor.
``kernels.jsonl`` lists those types, one call a line, and scripts/list_kernels.py writes it.
"""

from __future__ import annotations

import importlib
import json
from typing import Any

import numpy as np
from numba import from_dtype, types

from embryogui.progress import Progress
from embryogui_resources import resource

LIST = resource("kernels.jsonl")


def listed() -> list[dict[str, Any]]:
    """Each call has a ``kernel``, as ``"module:function"``, and ``arguments``."""
    return [json.loads(line) for line in LIST.read_text(encoding="utf-8").splitlines()]


def compile_all(progress: Progress) -> int:
    """Returns the number of calls that are now ready. Those compiled before are only loaded."""
    calls = listed()
    for done, call in enumerate(calls):
        progress.step(done / len(calls), f"Compiling {done + 1} of {len(calls)}")
        module, _, function = call["kernel"].partition(":")
        kernel = getattr(importlib.import_module(module), function)
        kernel.compile(tuple(map(_numba_type, call["arguments"])))
    return len(calls)


def _numba_type(argument: Any) -> Any:
    """A number is written as its dtype, a tuple as a list, and an array as an object."""
    if isinstance(argument, str):
        return from_dtype(np.dtype(argument))
    if isinstance(argument, list):
        return types.BaseTuple.from_types([_numba_type(each) for each in argument])
    items = argument["of"]
    dtype = np.dtype(items if isinstance(items, str) else list(items.items()))
    return types.Array(
        from_dtype(dtype),
        argument["axes"],
        argument.get("layout", "C"),
        readonly=argument.get("readonly", False),
        aligned=argument.get("aligned", True),
    )
