"""Nothing is left to compile after ``prepare``, and a job that does compile can be cancelled."""

import runpy
import subprocess
import sys
import threading
from pathlib import Path

import numba
import pytest
from numba.core import event

from embryogui import compiled, kernels  # noqa: F401
from embryogui.analysis.jobs import Jobs
from embryogui.progress import Cancelled, thread_pool

SCRIPT = str(Path(__file__).parents[2] / "scripts" / "list_kernels.py")
_MENDING = "Run scripts/list_kernels.py."
# Prints the exit codes, the kernels that had to be compiled, and those that were called with unlisted types.
_WATCHED = """
import contextlib, io, runpy, sys
from embryogui.cli import main
from embryogui.kernels import listed
with contextlib.redirect_stdout(io.StringIO()):
    codes = [main(["demo", "--json"]), main(["selfcheck"])]
script = runpy.run_path(sys.argv[1])
kernels = script["outer_kernels"]()
print(codes, [name for name, kernel in kernels.items() if kernel.stats.cache_misses], end=" ")
print([call for name, kernel in kernels.items() for call in script["calls_of"](name, kernel) if call not in listed()])
"""


def test_every_kernel_is_listed():
    script = runpy.run_path(SCRIPT)
    assert {call["kernel"] for call in kernels.listed()} == set(script["outer_kernels"]()), _MENDING


def test_the_demo_and_the_selfcheck_use_only_what_prepare_compiles(cli):
    assert cli("prepare", "--json").json == {"compiled": len(kernels.listed())}
    ran = subprocess.run([sys.executable, "-c", _WATCHED, SCRIPT], capture_output=True, text=True)
    assert ran.stdout.strip() == "[0, 0] [] []", f"{ran.stderr} {_MENDING}"


class Pause(event.Listener):
    """Holds the compiler as it starts on one function, until it is let go."""

    def __init__(self, kernel):
        self.kernel, self.reached, self.go_on = kernel, threading.Event(), threading.Event()

    def on_start(self, started):
        if started.data["dispatcher"] is self.kernel:
            self.reached.set()
            self.go_on.wait(60)

    def on_end(self, ended):
        pass


@pytest.mark.parametrize("in_a_pool", [False, True])
def test_a_job_stops_while_it_compiles_and_the_kernel_works_afterwards(in_a_pool):
    inner = numba.njit(lambda number: number + 1)
    outer = numba.njit(lambda number: 2 * inner(number))

    def work(progress):
        if not in_a_pool:
            return outer(1)
        with thread_pool(1) as pool:
            return pool.submit(outer, 1).result()

    jobs, pause = Jobs(), Pause(inner)
    with event.install_listener("numba:compile", pause):
        job = jobs.submit("Compiling", work, print, print)
        assert pause.reached.wait(60)
        job.cancel()
        pause.go_on.set()
        jobs.close()
    assert isinstance(job.future.exception(), Cancelled)
    assert not outer.signatures
    assert outer(1) == 4
