"""Roles, and in whose name a change is made."""

import threading

import pytest

from embryogui.errors import InputError
from embryogui.laboratory.commands import open_to_write
from embryogui.progress import Progress
from embryogui.project.sharing import signers
from embryogui.project.store import Project
from embryogui.project.upkeep import change_passphrase, erase_case
from support import analysed, dictate, make_case


@pytest.fixture
def project(workspace):
    signers.add_signer(workspace.project, "Director D", "", "password D")
    signers.add_signer(workspace.project, "Operator O", "", "password O", "operator")
    return workspace.project


def sign_in(project, name):
    project.attendance.sign_in(signers.verified(project, name, f"password {name[-1]}"))


def test_the_first_person_must_be_a_director(workspace):
    with pytest.raises(InputError, match="needs a director"):
        signers.add_signer(workspace.project, "Operator O", "", "password O", "operator")
    assert not workspace.project.attendance.has_people


def test_nothing_changes_until_someone_signs_in_and_then_in_their_name(workspace, project):
    project.attendance.work_as("Director D")
    for change in (lambda: project.save_case(make_case(), "Created"), lambda: project.put("a", "b", b"")):
        with pytest.raises(InputError, match="Sign in to make changes"):
            change()
    sign_in(project, "Operator O")
    case = analysed(workspace, dictate(make_case(), "carriers", "unaffected"))
    assert {entry.who for entry in project.history(case.id)} == {"Operator O"}
    assert project.records(case.id)["carriers"].made_by == "Operator O"


def test_only_a_director_does_a_directors_work(project):
    project.save_case(case := make_case(), "Created")
    sign_in(project, "Operator O")
    for attempt in (
        lambda: signers.add_signer(project, "Friend", "", "password F"),
        lambda: signers.change_member(project, project.member, "", "director"),
        lambda: signers.remove_signer(project, "Director D"),
        lambda: signers.reset_password(project, "Director D", "password O"),
        lambda: erase_case(project, case.id, Progress()),
        lambda: change_passphrase(project, "", "a new passphrase", Progress()),
    ):
        with pytest.raises(InputError, match="It takes a director"):
            attempt()
    assert [each.role for each in signers.members(project)] == ["director", "operator"]


def test_the_last_director_stays(project):
    with pytest.raises(InputError, match="needs a director"):
        signers.remove_signer(project, "Director D")
    with pytest.raises(InputError, match="needs a director"):
        signers.change_member(project, project.member, "", "authoriser")
    assert project.member.role == "director"


def test_a_removal_holds_at_once_on_another_workstation(project):
    with Project.open(project.path) as other:
        sign_in(other, "Operator O")
        signers.remove_signer(project, "Operator O")
        with pytest.raises(InputError, match="Sign in"):
            other.save_case(make_case(), "Created")


def test_work_that_ends_after_a_handover_stays_its_starters(project):
    case = make_case()
    work = project.attendance.bound(lambda _: project.save_case(case, "Created"))
    sign_in(project, "Operator O")
    worker = threading.Thread(target=work, args=[Progress()])
    worker.start()
    worker.join()
    assert (project.history(case.id)[0].who, project.user) == ("Director D", "Operator O")


def test_the_only_director_gets_back_in_with_a_witness_and_that_is_recorded(project):
    project.attendance.sign_out()
    for director, passphrase, witness, password, why in (
        ("Director D", "", "Operator O", "a guess", "not the password"),
        ("Director D", "", "Director D", "password D", "someone else"),
        ("Director D", "a guess", "Operator O", "password O", "passphrase"),
        ("Operator O", "", "Director D", "password D", "Ask a director"),
    ):
        with pytest.raises(InputError, match=why):
            signers.recover_director(project, director, "a new one", passphrase, witness, password)
    signers.recover_director(project, "Director D", "a new one", "", "Operator O", "password O")
    assert signers.verified(project, "Director D", "a new one") and project.member is None
    entry = project.history(None)[0]
    assert (entry.who, entry.detail) == ("Operator O", "Witnessed by Operator O")


def test_a_command_that_writes_needs_a_person_and_their_password(project, monkeypatch):
    for user, why in ((None, "--user"), ("Operator O", "EMBRYOGUI_PASSWORD")):
        with pytest.raises(InputError, match=why):
            open_to_write(project.path, user)
    monkeypatch.setenv("EMBRYOGUI_PASSWORD", "password O")
    with pytest.raises(InputError, match="not the password"):
        open_to_write(project.path, "Director D")
    assert project.other_computers() == []
    with open_to_write(project.path, "operator o") as opened:
        assert opened.user == "Operator O"
