"""A pytest plugin that lets a clone prove itself with no outside file.

A test that reads ``../shared/data`` skips where that is absent, and so must name a twin that does not:
``@pytest.mark.twin("test_name")``, or ``"path/under/tests.py::test_name"``. Any other skip is a failure,
except on Windows for what Windows lacks.
"""

import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
ABSENT = "the reference data in ../shared/data is absent"


@pytest.fixture(scope="session")
def shared():
    folder = TESTS.parents[1] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(ABSENT)
    return folder


def pytest_configure(config):
    config.addinivalue_line("markers", "twin(name): the test of the same thing that needs no outside file")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    if "shared" in item.fixturenames:
        marker = item.get_closest_marker("twin")
        assert marker, "A test that reads the shared data needs @pytest.mark.twin."
        file, _, name = marker.args[0].rpartition("::")
        path = TESTS / file if file else item.path
        assert f"def {name}(" in path.read_text(encoding="utf-8"), f"The twin {name} is not in {path.name}."
        for other in item.session.items:
            if other.path == path and other.originalname == name:
                assert "shared" not in other.fixturenames, f"The twin {name} reads the shared data too."
    return (yield)


def judged(report):
    if report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "an expected failure"
        windows_lacks_it = sys.platform == "win32" and ("Windows" in reason or "pysam" in reason)
        if ABSENT not in reason and not windows_lacks_it:
            report.outcome = "failed"
            report.longrepr = f"A test may skip only for want of the shared data. {reason}"
            vars(report).pop("wasxfail", None)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return judged((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return judged((yield))
