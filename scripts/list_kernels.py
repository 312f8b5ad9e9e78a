"""Write the list of calls that ``embryogui prepare`` compiles, from the types that the tests' runs give each kernel.

    .venv/bin/python scripts/list_kernels.py [WORDS FOR PYTEST]

With no words it runs the whole suite and writes the list anew. With words it adds to the list: after changing a
kernel's arguments, delete its lines and name the tests that use it.
"""

import importlib
import json
import sys
from pathlib import Path

import pytest
from numba import types
from numba.extending import is_jitted

from embryogui import kernels

ROOT = Path(__file__).resolve().parents[1]


def outer_kernels():
    """By name, the kernels that no other kernel calls. The rest are compiled with their callers."""
    found = {}
    for folder, package in ((ROOT, "embryogui"), (ROOT / "plugins", "embryogui_plugins")):
        for path in (folder / package).rglob("*.py"):
            if b"embryogui.compiled" in (source := path.read_bytes()) or b"@helper" in source:
                module = importlib.import_module(".".join(path.relative_to(folder).with_suffix("").parts))
                for kernel in filter(is_jitted, vars(module).values()):
                    found[f"{kernel.__module__}:{kernel.__name__}"] = kernel
    inner = [callee for kernel in found.values() for callee in _callees(kernel.py_func)]
    return {name: kernel for name, kernel in found.items() if kernel not in inner}


def _callees(function):
    names = function.__code__.co_names
    for value in map(function.__globals__.get, names):
        if is_jitted(value):
            yield value
        elif isinstance(value, type(sys)):
            yield from filter(is_jitted, map(vars(value).get, names))


def written(kind):
    if isinstance(kind, types.BaseTuple):
        return [written(each) for each in kind]
    if isinstance(kind, types.Record):
        return {name: written(member) for name, member in kind.members}
    if not isinstance(kind, types.Array):
        return str(kind)
    array = {"of": written(kind.dtype), "axes": kind.ndim}
    if kind.layout != "C":
        array["layout"] = kind.layout
    if not kind.mutable:
        array["readonly"] = True
    if not kind.aligned:
        array["aligned"] = False
    return array


def calls_of(name, kernel):
    """Those that this process has made."""
    return [{"kernel": name, "arguments": list(map(written, each))} for each in kernel.signatures]


def main(words):
    # The test of “prepare” would only repeat the list as it is.
    code = pytest.main(["-q", "--ignore", str(ROOT / "tests" / "core" / "test_first_use.py"), *words])
    calls = kernels.listed() if words else []
    for name, kernel in outer_kernels().items():
        calls += calls_of(name, kernel)
    kernels.LIST.write_text("".join(sorted({f"{json.dumps(call)}\n" for call in calls})), encoding="utf-8")
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
