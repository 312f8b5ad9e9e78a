"""A user's ordinary slips lose nothing, and the window says what is missing."""

from PySide6.QtCore import Qt

import support
from support import dictate, make_case


def test_escape_asks_about_a_language_that_is_not_on_screen(workstation, qtbot):
    workstation.start()
    workstation.menu("Wording for the patients")
    dialog = workstation.dialog
    workstation.click("Add a language…")
    workstation.fill("Deutsch")
    workstation.click("Add")
    workstation.type(dialog.words["carrier"], "Anlageträger")
    workstation.pick(dialog.language, "English")
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    workstation.click("Keep editing")
    workstation.click("Save")
    assert workstation.state.settings.wordings["Deutsch"]["carrier"].words == "Anlageträger"

    workstation.menu("Wording for the patients")
    workstation.pick(workstation.dialog.language, "Deutsch")
    qtbot.keyClick(workstation.dialog, Qt.Key.Key_Escape)
    assert workstation.dialog is None


def test_people_starts_at_the_name_and_closes_without_a_question_once_saved(workstation, qtbot):
    workstation.start()
    workstation.menu("People")
    dialog = workstation.dialog
    assert dialog.focusWidget() is dialog.name
    workstation.fill("Signer A", "", "first password", "first password")
    workstation.click("Add this person")
    assert len(dialog.table.table.rows) == 1
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert workstation.dialog is None


def test_a_transfer_is_not_saved_while_the_fate_is_left_as_stored(workstation):
    workstation.start(
        dictate(make_case(), "carriers", "unaffected", "carrier", "affected"), {"support": support}
    )
    workstation.menu("Run all")
    table = workstation.tab("Overview").table
    workstation.click_cell(table, 0, list(table.table.columns).index("Fate"))
    dialog = workstation.dialog
    assert dialog.focusWidget() is dialog.form.editors["fate"]
    workstation.type(dialog.form.editors["fate_date"], "2026-05-01")
    workstation.click("Save")
    assert "still “Stored”" in dialog.problem.text()
    assert workstation.case.embryos[0].fate_date is None
    workstation.pick(dialog.form.editors["fate"], "Transferred")
    workstation.click("Save")
    assert workstation.case.embryos[0].fate == "transferred"
