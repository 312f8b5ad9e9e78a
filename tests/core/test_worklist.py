"""A stored state is current, or it is not shown."""

import shutil
from pathlib import Path

import pytest

from embryogui.analysis.registry import Registry
from embryogui.laboratory import worklist as checking
from embryogui.laboratory.worklist import UNFINISHED, Worklist
from embryogui.laboratory.workspace import Workspace
from embryogui.progress import Progress
from embryogui.project.store import Project
from support import PLUGINS, Carriers, add_signers, analysed, dictate, make_case, plugin, save, sign


def checked(worklist):
    while worklist.check_some(Progress()):
        pass
    return shown(worklist)


def shown(worklist):
    return {case.code: case.state for case in worklist.stored.newest()}


@pytest.fixture
def worklist(workspace):
    return Worklist(workspace)


@pytest.fixture
def case(workspace, worklist):
    case = analysed(workspace, dictate(make_case().replace(requester="A clinic"), "carriers", "unaffected"))
    assert checked(worklist) == {"A-1": "to_review"}
    return case


def test_each_step_of_a_case_forgets_its_state_and_no_others(workspace, worklist):
    project, case = workspace.project, make_case().replace(requester="A clinic")
    add_signers(project)
    analysed(workspace, dictate(make_case("Second"), "carriers", "unaffected"))
    checked(worklist)
    steps = {
        "waiting_for_data": lambda: save(project, case),
        "to_analyse": lambda: save(project, dictate(case, "carriers", "unaffected", "carrier", "affected")),
        "to_review": lambda: workspace.run_all(case.id, Progress()),
        "issued": lambda: sign(workspace, project.case(case.id)),
        "alert": lambda: analysed(workspace, dictate(case, "carriers", "affected", "carrier", "affected")),
    }
    for state, step in steps.items():
        step()
        assert shown(worklist) == {"A-1": "unchecked", "Second": "to_review"}
        assert checked(worklist)["A-1"] == state
    counts, cases = worklist.page(UNFINISHED, "", 10)
    assert (counts, [each.code for each in cases]) == ({"alert": 1, "to_review": 1}, ["A-1", "Second"])
    counts, cases = worklist.page(UNFINISHED, "seco", 10)
    assert (counts, [each.code for each in cases]) == ({"to_review": 1}, ["Second"])


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.save_settings(project.settings.replace(risk_limit=2)),
        lambda project: project.put("models", "new", b"content"),
        add_signers,
    ],
)
def test_what_all_cases_share_makes_every_state_unknown(workspace, worklist, case, change):
    change(workspace.project)
    assert worklist.stored.counts() == {"unchecked": 1}
    assert checked(worklist) == {"A-1": "to_review"}
    assert workspace.project.database.value("SELECT count(*) FROM worklist") == 1


def test_workstations_with_different_plugins_neither_believe_nor_undo_each_other(workspace, worklist, case):
    class Upgraded(Carriers):
        revision = 99

    with Project.open(workspace.project.path) as project:
        newer = Worklist(Workspace(project, Registry({"dictated": plugin(Upgraded())})))
        assert shown(newer) == {"A-1": "unchecked"}
        assert checked(newer) == {"A-1": "to_analyse"}
        assert shown(worklist) == {"A-1": "to_review"}


def test_a_case_edited_while_it_is_being_checked_stays_unchecked(workspace, worklist, case, monkeypatch):
    stage_of = checking.stage_of

    def overtaken(*arguments):
        stage = stage_of(*arguments)
        save(workspace.project, dictate(case, "carriers", "affected"))
        return stage

    monkeypatch.setattr(checking, "stage_of", overtaken)
    worklist.check_some(Progress(), again=[case.id])
    assert shown(worklist) == {"A-1": "unchecked"}


def test_a_reader_works_states_out_for_itself_and_follows_the_writer(workspace, case):
    path = workspace.project.path
    with Project.open(path, read_only=True) as project:
        reader = Worklist(Workspace(project, Registry(PLUGINS)))
        assert shown(reader) == {"A-1": "to_review"}
        save(workspace.project, dictate(case, "carriers", "affected"))
        before = path.read_bytes()
        assert shown(reader) == {"A-1": "unchecked"}
        assert checked(reader) == {"A-1": "to_analyse"}
        assert path.read_bytes() == before


def test_a_case_that_cannot_be_read_is_an_alert_and_stops_no_other(workspace, worklist):
    for code in ("Spoilt", "Sound"):
        save(workspace.project, make_case(code))
    sql = "UPDATE case_bodies SET body = '{}' WHERE case_id = ?"
    workspace.project.database.rows(sql, workspace.project.id_of("Spoilt"))
    assert checked(worklist) == {"Spoilt": "alert", "Sound": "waiting_for_data"}


def test_the_command_gives_states_also_of_an_older_format(tmp_path, cli):
    path = shutil.copy(Path(__file__).with_name("format-1-cohorts.embryo"), tmp_path)
    assert {case["state"] for case in cli("cases", path, "--json").json["cases"]} == {"waiting_for_data"}
