"""Two workstations in one project."""

import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from embryogui.analysis.shelf import Packed, Shelf
from embryogui.errors import InputError
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project import database
from embryogui.project.database import Busy
from embryogui.project.store import Project, Stale
from embryogui.project.upkeep import erase_case
from support import dictate, make_case


@pytest.fixture
def first(workspace):
    return workspace.project


@pytest.fixture
def second(first):
    with Project.open(first.path) as project:
        yield project


@pytest.fixture
def case(first):
    first.save_case(case := dictate(make_case(), "carriers", "unaffected"), "Created")
    return case


def lease(project, case):
    with project.together():
        project.leases.take(case.id, "Someone")


def test_a_stale_edit_is_refused_and_leaves_no_trace(first, second, case):
    second.save_case(case.replace(notes="Theirs"), "Edited", case)
    for before in (case, None):
        with pytest.raises(Stale):
            first.save_case(case.replace(requester="Mine"), "Edited", before)
    assert first.case(case.id) == case.replace(notes="Theirs")
    assert len(first.history(case.id)) == 2


def test_an_edit_does_not_bring_back_an_erased_case(first, second, case):
    erase_case(second, case.id, Progress())
    with pytest.raises(InputError, match="no longer in the project"):
        first.save_case(case.replace(notes="Late"), "Edited", case)
    assert first.cases() == []


def test_stale_settings_are_refused(first, second):
    seen = first.settings
    second.save_settings(seen.replace(address="Theirs"), seen)
    with pytest.raises(Stale):
        first.save_settings(seen.replace(contact="Mine"), seen)
    assert (first.settings.address, first.settings.contact) == ("Theirs", "")


def test_a_stale_edit_of_a_model_is_refused(first, second):
    mine, theirs = Shelf(first, "models"), Shelf(second, "models")
    mine.replace(Packed("model", b"first"))
    seen = mine.documents()
    theirs.replace(Packed("model", b"theirs"), theirs.documents())
    with pytest.raises(InputError, match="changed meanwhile"):
        mine.replace(Packed("model", b"mine"), seen)
    assert mine.documents()["model"].sha256 == theirs.documents()["model"].sha256 != seen["model"].sha256


def test_a_lease_refuses_a_whole_import_and_an_erasure_until_it_is_taken_over(first, second, case):
    lease(second, case)
    with pytest.raises(InputError, match="Case A-1 is being edited by Someone on"), first.together():
        first.save_case(make_case("New"), "Imported")
        first.save_case(case.replace(notes="Imported"), "Imported", case)
    with pytest.raises(InputError, match="being edited"):
        erase_case(first, case.id, Progress())
    assert [each.code for each in first.cases()] == ["A-1"]
    first.take_over(case.id)
    assert first.history(case.id)[0].detail.startswith("From Someone on")
    with pytest.raises(InputError, match="being edited"):
        second.save_case(case.replace(notes="Back from lunch"), "Edited", case)


def test_a_lease_ends_with_its_workstation(first, second, case):
    lease(second, case)
    second.close()
    first.save_case(case.replace(notes="Mine"), "Edited", case)
    assert first.others_leases() == {} and first.other_computers() == []


def test_a_late_result_does_not_replace_one_that_is_up_to_date(workspace, second, case):
    def overtake(*_):
        if second.case(case.id) == slow:
            second.save_case(dictate(slow, "carriers", "affected"), "Edited", slow)
            Workspace(second, workspace.registry).run(case.id, "carriers", Progress())

    slow = dictate(case, "carriers", "unaffected", seconds=0.05)
    second.save_case(slow, "Edited", case)
    workspace.run(case.id, "carriers", Progress(overtake))
    standing = workspace.standings(second.case(case.id))["carriers"]
    assert (standing.state, standing.findings[0].status) == ("current", "affected")


def test_nobody_saves_within_a_snapshot(first, second, case, monkeypatch):
    monkeypatch.setattr(database, "_PATIENCE_SECONDS", 0)
    with first.database.snapshot(), pytest.raises(Busy):
        second.save_case(case.replace(notes="Theirs"), "Edited", case)
    second.save_case(case.replace(notes="Theirs"), "Edited", case)


def test_the_window_gives_up_and_reads_on_while_a_worker_waits_for_the_file(first, second, case, monkeypatch):
    monkeypatch.setattr(database, "_WINDOW_PATIENCE_SECONDS", 0)
    first.database.window_thread = threading.current_thread()
    worker = threading.Thread(target=first.save_case, args=(make_case("Waited"), "Created"))
    with second.together():
        worker.start()
        time.sleep(0.1)
        assert first.case(case.id) == case
        with pytest.raises(Busy):
            first.save_case(make_case("Hurried"), "Created")
    worker.join()
    assert {each.code for each in second.cases()} == {"A-1", "Waited"}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork the processes to kill")
def test_four_processes_edit_and_sign_while_being_killed():
    script = Path(__file__).parents[2] / "benchmarks" / "core_workstations.py"
    ran = subprocess.run([sys.executable, script, "12"], capture_output=True, text=True)
    assert ran.stdout.startswith("Nothing lost or misattributed"), ran.stderr
    assert int(re.search(r"(\d+) edits", ran.stdout)[1]) > 0
