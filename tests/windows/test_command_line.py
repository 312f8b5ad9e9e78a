"""Windows' shells expand no wildcards, and its NUL passes for a terminal."""

import json
import subprocess
import sys

from embryogui.depth import Biopsy, simulate_run


def test_a_command_takes_the_files_that_a_wildcard_names(tmp_path):
    (folder := tmp_path / "Run [7]").mkdir()
    for number in (1, 2):
        simulate_run([Biopsy(f"E{number}")], number).write(folder / f"E{number}.tsv")
    words = [sys.executable, "-m", "embryogui", "aneuploidy", "--json", "--counts", str(folder / "*.tsv")]
    assert list(json.loads(subprocess.check_output(words))["samples"]) == ["E1", "E2"]


def test_a_script_with_no_input_is_not_asked_for_a_passphrase(tmp_path):
    words = [sys.executable, "-m", "embryogui", "new", str(tmp_path / "lab.embryo"), "--json"]
    printed = subprocess.check_output(words, stdin=subprocess.DEVNULL, timeout=120)
    assert json.loads(printed)["encrypted"] is False
