import pytest

from embryogui.project.sharing import signers
from embryogui.project.store import Project
from support import PLUGINS, add_signers, dictate, make_case


def sign_in(workstation, name, password):
    workstation.pick(workstation.dialog.name, name)
    workstation.type(workstation.dialog.password, password)
    workstation.click("Sign in")


@pytest.fixture
def path(tmp_path):
    with Project.create(tmp_path / "lab.embryo", None) as project:
        signers.add_signer(project, "Director D", "", "password D")
        signers.add_signer(project, "Operator O", "", "password O", "operator")
        project.save_case(make_case(), "Created")
    return project.path


def test_a_project_with_people_asks_who_is_there(workstation, path):
    workstation.choose(path)
    workstation.click("Open a project…")
    workstation.click("Only read")
    assert "Sign in" in workstation.button("New case…").toolTip()
    workstation.click("Sign in…")
    sign_in(workstation, "Operator O", "a guess")
    assert "not the password" in workstation.dialog.problem.text()
    sign_in(workstation, "Operator O", "password O")
    assert workstation.button("New case…").isEnabled()
    workstation.menu("Change the passphrase")
    assert "It takes a director" in workstation.notice
    workstation.menu("People")
    assert not workstation.button("Add this person").isEnabled()
    workstation.click("Close")
    workstation.menu("Change my password")
    workstation.fill("password O", "another one", "another one")
    workstation.click("Change")
    assert signers.verified(workstation.state.project, "Operator O", "another one")


def test_the_only_director_recovers_and_changes_a_role(workstation, path):
    workstation.choose(path)
    workstation.click("Open a project…")
    workstation.click("Forgotten?")
    workstation.fill("password O", "a new one", "a new one")
    workstation.click("Save")
    sign_in(workstation, "Director D", "a new one")
    workstation.menu("People")
    workstation.click_cell(workstation.dialog.table, 1, 0)
    workstation.click("Change the role or title…")
    workstation.pick(workstation.dialog.findChild(type(workstation.dialog.parent().role)), "Reviewer")
    workstation.click("Save")
    assert workstation.dialog.table.table.rows[1] == ["Operator O", "", "Reviewer"]


def test_an_analysis_that_ends_after_a_handover_names_who_started_it(workstation):
    workstation.start(dictate(make_case(), "carriers", "unaffected", seconds=0.5), PLUGINS)
    add_signers(project := workstation.state.project)
    workstation.state.reload()
    workstation.click("Run all", settle=False)
    workstation.click("Signer A, director")
    assert project.member is None and project.history(workstation.case.id)[0].who == "Signer A"
    sign_in(workstation, "Signer B", "second password")
    workstation.state.apply("Edited", lambda case: case.replace(notes="Mine"))
    assert [entry.who for entry in project.history(workstation.case.id)[:2]] == ["Signer B", "Signer A"]
