"""The rules on skips and twins, tried on a copy of them in a folder that has no shared data beside it."""

import shutil
import subprocess
import sys

import fresh_clone

TESTS = """
import pytest

def test_plain(): pass

@pytest.mark.twin("test_plain")
def test_twinned(shared): pass

def test_no_twin(shared): pass

@pytest.mark.twin("test_gone")
def test_lost_twin(shared): pass

@pytest.mark.twin("test_twinned")
def test_shared_twin(shared): pass

@pytest.mark.skipif(True, reason="needs R")
def test_marked(): pass

def test_import(): pytest.importorskip("no_such_library")

@pytest.mark.xfail
def test_expected(): assert False
"""


def test_only_absent_data_excuses_a_test_and_only_with_a_twin(tmp_path):
    folder = tmp_path / "clone" / "tests"
    folder.mkdir(parents=True)
    shutil.copy(fresh_clone.__file__, folder / "conftest.py")
    (folder / "test_a.py").write_text(TESTS)
    (folder / "test_b.py").write_text("import pytest; pytest.importorskip('no_such_library')")
    command = [sys.executable, "-m", "pytest", "-rA", "-p", "no:pytest-qt", "--continue-on-collection-errors"]
    lines = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.splitlines()
    failed = {line.split()[1].split("::")[-1] for line in lines if line.startswith(("FAILED ", "ERROR "))}
    assert failed == {
        *("test_no_twin", "test_lost_twin", "test_shared_twin"),
        *("test_marked", "test_import", "test_expected", "test_b.py"),
    }
    (skipped,) = [line for line in lines if line.startswith("SKIPPED")]
    assert fresh_clone.ABSENT in skipped
