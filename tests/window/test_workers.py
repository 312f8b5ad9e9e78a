"""How a job shares the process with the window."""

import gc
import threading
import weakref
from functools import partial

from embryogui.analysis.jobs import Jobs


class Held:
    pass


def test_what_a_jobs_work_holds_never_ends_on_the_worker():
    jobs, held, submitted, ended_on = Jobs(), Held(), threading.Event(), []
    weakref.finalize(held, lambda: ended_on.append(threading.current_thread()))
    job = jobs.submit("", partial(lambda held, progress: submitted.wait(), held), print, print)
    del held
    submitted.set()
    job.future.result()
    jobs.close()
    del job
    gc.collect()
    assert ended_on == [threading.current_thread()]


def test_a_job_starts_once_the_window_has_had_its_turn(workstation, monkeypatch):
    monkeypatch.setattr("embryogui.shell.runner._LONGEST_HEAD_START_S", 600)
    began = threading.Event()
    workstation.window.runner.submit("Working", lambda progress: began.set())
    assert not began.wait(0.05)
    workstation.settle()
    assert began.is_set()
