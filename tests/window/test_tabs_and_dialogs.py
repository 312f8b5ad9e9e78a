import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit

from embryogui.shell import choosers
from embryogui.shell.widgets import Dialog, label
from support import make_case


def in_the_bar(workstation):
    tabs = workstation.window.page.tabs
    return [tabs.tabText(place) for place in range(tabs.count()) if tabs.isTabVisible(place)][2:-3]


def test_a_case_shows_the_tabs_that_it_needs_and_keeps_the_others_under_more(workstation):
    workstation.start(make_case("PGT-M"))
    assert in_the_bar(workstation) == ["PGT-M", "Pedigree", "Untested embryos", "Research"]
    more = workstation.window.page.tabs.more
    assert [each.text() for each in more.menu().actions()] == ["PGT-A", "PGT-SR"]
    assert "PGT-SR" not in workstation.texts(workstation.tab("Overview"))
    workstation.tab("PGT-SR")
    workstation.tab("Overview")
    assert "PGT-SR" in in_the_bar(workstation)
    workstation.state.add_case(make_case("PGT-A", embryos=0).replace(conditions=()))
    workstation.settle()
    assert in_the_bar(workstation) == ["PGT-A", "Research"]


def test_escape_asks_before_it_drops_a_new_case(workstation, qtbot):
    workstation.start()
    workstation.menu("New case")
    qtbot.keyClick(workstation.dialog, Qt.Key.Key_Escape)
    assert workstation.dialog is None

    workstation.menu("New case")
    steps = workstation.dialog
    workstation.type(steps.couple.code, "A-7")
    for answer in ("Escape", "Keep editing"):
        qtbot.keyClick(steps, Qt.Key.Key_Escape)
        question = workstation.dialog
        assert question.focusWidget() is question.ok
        if answer == "Escape":
            qtbot.keyClick(question, Qt.Key.Key_Escape)
        else:
            workstation.click(answer)
        assert workstation.dialog is steps
        assert steps.couple.code.text() == "A-7"
    workstation.click("Cancel")
    workstation.click("Discard")
    assert workstation.dialog is None


def test_a_dialog_opens_on_its_first_field(workstation):
    workstation.start()
    workstation.menu("Settings and policy")
    assert workstation.dialog.focusWidget() is workstation.dialog.form.editors["name"]


def test_a_dialog_grows_for_its_message_and_leaves_its_fields_readable(workstation, qtbot):
    dialog, line = Dialog(workstation.window, "A title"), QLineEdit()
    dialog.add(label("Words that wrap. " * 12), line)
    dialog.open()
    workstation.settle()
    before = line.height()
    dialog.fail("This was refused, for a reason that takes several lines to give. " * 5)
    qtbot.wait(20)
    assert line.height() == before
    assert dialog.problem.height() >= dialog.problem.heightForWidth(dialog.problem.width())


def test_a_new_case_opens_on_its_overview(workstation):
    workstation.start(make_case())
    workstation.tab("History")
    workstation.menu("New case")
    workstation.type(workstation.dialog.couple.code, "A-7")
    for person in (workstation.dialog.couple.patient, workstation.dialog.couple.partner):
        workstation.type(person.editors["name"], "Simulated")
    for step in ("Next", "Next", "Create the case"):
        workstation.click(step)
    tabs = workstation.window.page.tabs
    assert (workstation.case.code, tabs.tabText(tabs.currentIndex())) == ("A-7", "Overview")


@pytest.mark.parametrize("answer", ["&Yes", "&No"])
def test_a_name_that_exists_once_it_has_its_ending_is_asked_about(workstation, tmp_path, answer):
    (existing := tmp_path / "A-1 DRAFT.pdf").touch()
    workstation.choose(tmp_path / "A-1 DRAFT")
    QTimer.singleShot(0, lambda: workstation.click(answer, settle=False))
    chosen = choosers.choose_target(workstation.window, "Export", "", choosers.PDF)
    assert chosen == (existing if answer == "&Yes" else None)
