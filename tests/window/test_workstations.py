"""The window beside another workstation."""

import pytest

from embryogui.progress import Progress
from embryogui.project.store import Project
from embryogui.project.upkeep import erase_case
from embryogui.shell import sharing
from embryogui.window.dialogs.embryos import EmbryoDialog
from support import PLUGINS, make_case, save


@pytest.fixture
def other(workstation):
    workstation.start(make_case(), PLUGINS).state.sharing.timer.start(30)
    with Project.open(workstation.state.project.path) as project:
        yield project


def edit_notes(workstation, notes):
    workstation.state.apply("Edited", lambda case: case.replace(notes=notes))


def test_it_follows_the_holder_of_a_case_and_can_take_over(workstation, other, qtbot):
    with other.together():
        save(other, workstation.case.replace(notes="Theirs"))
        other.leases.take(workstation.case.id, "A colleague")
    qtbot.waitUntil(lambda: workstation.case.notes == "Theirs")
    assert "being edited by A colleague" in workstation.texts()
    assert workstation.button("New case…").isEnabled() and workstation.state.locked
    workstation.click("Take over…")
    workstation.click("Take over")
    assert not workstation.state.locked and workstation.case.id in other.others_leases()


def test_a_case_is_free_once_its_holder_is_gone(workstation, other, qtbot):
    with other.together():
        other.leases.take(workstation.case.id, "A colleague")
    qtbot.waitUntil(lambda: bool(workstation.state.locked))
    other.close()
    qtbot.waitUntil(lambda: not workstation.state.locked)


def test_only_editing_takes_a_lease_which_ends_on_leaving_or_after_a_while(
    workstation, other, qtbot, monkeypatch
):
    case_id = workstation.case.id
    workstation.tab("History")
    assert not other.others_leases()
    edit_notes(workstation, "Mine")
    assert case_id in other.others_leases()
    workstation.state.show_case(None)
    assert not other.others_leases()
    workstation.state.show_case(case_id)
    monkeypatch.setattr(sharing, "LEASE_SECONDS", 0.2)
    edit_notes(workstation, "Before lunch")
    assert other.others_leases()
    qtbot.waitUntil(lambda: not other.others_leases())


def test_a_dialog_opened_on_an_older_version_is_refused_and_keeps_its_text(workstation, other, qtbot):
    case = workstation.case
    EmbryoDialog(workstation.state, workstation.window.page, case.embryos[0]).open()
    workstation.type(workstation.dialog.form.editors["storage"], "Tank 9")
    theirs = case.with_embryo(case.embryos[0].replace(grade="4AB"))
    save(other, theirs)
    qtbot.wait(100)
    workstation.state.reload()
    for _ in range(2):
        workstation.click("Save")
        assert "changed meanwhile" in workstation.dialog.problem.text()
    assert workstation.dialog.form.editors["storage"].text() == "Tank 9"
    workstation.click("Cancel", settle=False)
    assert workstation.case == other.case(case.id) == theirs


def test_undo_never_takes_back_anothers_edit(workstation, other):
    edit_notes(workstation, "Mine")
    other.take_over(workstation.case.id)
    save(other, workstation.case.replace(requester="Theirs"))
    other.leases.give_up()
    workstation.state.reload()
    assert not workstation.window.undo.isEnabled()
    edit_notes(workstation, "Mine again")
    workstation.menu("Undo")
    assert (workstation.case.notes, workstation.case.requester) == ("Mine", "Theirs")
    assert not workstation.window.undo.isEnabled()


def test_a_case_erased_elsewhere_closes(workstation, other, qtbot):
    erase_case(other, workstation.case.id, Progress())
    qtbot.waitUntil(lambda: workstation.case is None)
    assert "erased at another workstation" in workstation.notice
