"""A user's ordinary slips lose nothing, and the window says what is missing."""

from PySide6.QtCore import Qt

import support
from embryogui.analysis.registry import Registry
from embryogui.case.embryos import Cycle, Embryo
from embryogui.laboratory.demo import analyse_demo, make_demo
from embryogui.progress import Progress
from embryogui.project.settings import LaboratorySettings
from embryogui.report.blocks import Facts, Table
from support import add_signers, dictate, make_case, pgt_a, sign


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


def test_review_offers_to_add_embryos_where_there_are_none(workstation):
    workstation.start(make_case(embryos=0))
    review = workstation.tab("Review")
    assert workstation.texts(review) == "This case has no embryos to review\nAdd them, or add their files."
    workstation.click("Add embryos…")
    workstation.click("Add")
    assert review.table.isVisible() and review.embryo.name == "E1"


def test_review_says_which_analysis_it_waits_for(workstation):
    workstation.start(
        dictate(make_case(), "carriers", "unaffected", "carrier", "affected"), {"support": support}
    )
    review = workstation.tab("Review")
    assert "Press Run all" in workstation.texts(review.evidence)
    workstation.menu("Run all")
    assert "Press Run all" not in workstation.texts(review.evidence)


def test_review_shows_each_parents_error_in_full_without_scrolling_sideways(workstation, tmp_path):
    workspace = make_demo(tmp_path / "demo.embryo", None, Registry(), Progress())
    analyse_demo(workspace, Progress())
    workstation.window.show_project(workspace).state.show_case(workspace.project.id_of("DEMO-1"))
    evidence = workstation.tab("Review").evidence
    lines = dict(item for block in evidence.blocks if isinstance(block, Facts) for item in block.items)
    assert "error" in lines["Father's variant"] and "error" in lines["Mother's variant"]
    assert not [block for block in evidence.blocks if isinstance(block, Table)]
    assert evidence.horizontalScrollBar().maximum() == 0


def test_the_report_tab_names_an_earlier_cycle_that_needs_an_amendment(workstation):
    state = workstation.start(pgt_a("euploid", "euploid"), {"support": support}).state
    state.project.save_settings(LaboratorySettings(name="Test laboratory", residual_risk=1))
    add_signers(state.project)
    state.reload()
    state.apply("Recorded", support.recorded)
    workstation.menu("Run all")
    sign(state.workspace, workstation.case)
    state.apply(
        "Added a cycle", lambda case: case.with_cycle(Cycle(name="Cycle 2", embryos=[Embryo(name="F1")]))
    )
    page = workstation.tab("Report")
    assert not page.to_amend.isVisible()
    state.apply("Renamed", lambda case: case.with_embryo(case.embryos[0].replace(name="E9")))
    workstation.settle()
    assert page.to_amend.isVisible() and "Cycle 1" in page.to_amend.text()
    workstation.pick(page.cycle, "Cycle 1")
    workstation.settle()
    assert not page.to_amend.isVisible()
