import os
import subprocess
import sys
from pathlib import Path

import pytest

from embryogui.logs import log_path
from embryogui.progress import Progress
from support import dictate, make_case

# Runs a command in a process where pysam is absent and any use of a socket is fatal.
_GUARDED = """
import os, sys
sys.modules["pysam"] = None
def guard(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        print("network:", event, file=sys.stderr)
        os._exit(9)
sys.addaudithook(guard)
from embryogui.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork the writers")
def test_200_kills_in_mid_write_lose_no_saved_edit_and_leave_no_lock(tmp_path):
    script = Path(__file__).with_name("kills.py")
    ran = subprocess.run(
        [sys.executable, script, tmp_path / "lab.embryo", "200"], capture_output=True, text=True
    )
    assert ran.stdout.strip() == "200 kills, 200 in mid-write, no saved edit lost", ran.stderr


def test_a_fault_is_logged_without_its_message(workspace):
    case = dictate(make_case(patient="Findable"), "carriers", fault="Findable 0/1")
    workspace.project.save_case(case, "Created")
    assert "KeyError" in workspace.run_all(case.id, Progress())["carriers"]
    assert "KeyError" in log_path().read_text()
    assert "Findable" not in log_path().read_text()


def test_every_plugin_runs_and_prints_with_no_pysam_no_network_and_no_temporary_file(tmp_path, pdf_text):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    environment = os.environ | {"TMPDIR": str(scratch), "EMBRYOGUI_PASSPHRASE": "correct horse"}

    def run(*words):
        command = [sys.executable, "-c", _GUARDED, *words]
        ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr + ran.stdout
        return ran.stdout

    run("demo", "--project", "demo.embryo", "--json")
    untouched = scratch.stat().st_mtime_ns
    assert '"id": "DEMO-1"' in run("cases", "demo.embryo", "--json")
    (tmp_path / "demo.embryo.files").rename(tmp_path / "moved")
    run("report", "demo.embryo", "--case", "DEMO-1", "--out", "demo.pdf")
    assert scratch.stat().st_mtime_ns == untouched
    assert b"Simulated mother" not in (tmp_path / "demo.embryo").read_bytes()
    text = pdf_text(tmp_path / "demo.pdf")
    assert "Simulated mother" in text
    assert "Out of date" not in text
    assert "could not be made" not in text
    assert "checks passed" in run("selfcheck")
    assert not log_path().exists()
