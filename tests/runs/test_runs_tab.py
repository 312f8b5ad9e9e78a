from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from embryogui.laboratory.runs.example import write_example
from embryogui.laboratory.runs.sheet import Sheet
from embryogui.report.blocks import as_cell


def column(view, place):
    return [as_cell(row[place]).text for row in view.table.rows]


def dropped(workstation, *paths):
    workstation.start(plugins=["aneuploidy"])
    tab = workstation.tab("Runs")
    workstation.window.page.take_files(paths)
    workstation.settle()
    workstation.type(workstation.dialog.form.editors["code"], "R1")
    return tab


def test_dropped_files_become_a_run_that_leads_to_its_cases(workstation, tmp_path, pdf_text):
    tab = dropped(workstation, *write_example(tmp_path, 8, 2))
    workstation.click("Check")
    assert "New cases: 2" in workstation.texts(workstation.dialog)
    assert workstation.state.project.cases() == []
    workstation.click("Import")
    assert workstation.dialog is None
    assert column(tab.samples, 3)[:2] == ["Euploid", "Aneuploid"]
    assert [row[-1].text for row in tab.page.controls.rows] == ["Passed", "Passed"]
    tab.views.setCurrentWidget(tab.heat)
    assert len(tab.heat.blocks[0].data["rows"]) == 9
    tab.views.setCurrentIndex(0)
    workstation.click_cell(tab.samples, 4, 0)
    workstation.click("Open its case")
    assert workstation.case.code == "SIM-2"
    assert workstation.state.standings["aneuploidy"].state == "current"

    workstation.menu("Known samples")
    workstation.click("Mark an embryo…")
    assert workstation.dialog.chromosomes.text() == "Monosomy 16"
    workstation.click("Mark")
    workstation.click("Mark an embryo…")
    workstation.pick(workstation.dialog.embryo, "E2")
    workstation.type(workstation.dialog.chromosomes, "+13")
    workstation.click("Mark")
    assert column(workstation.dialog.table, 1) == ["Monosomy 16", "Trisomy 13"]
    workstation.choose(tmp_path / "concordance.pdf")
    workstation.click("Rerun and print…")
    text = pdf_text(tmp_path / "concordance.pdf")
    assert "2 of the 3 results" in text and "Case SIM-2, E2 Chromosomes Trisomy 13 Euploid" in text

    workstation.click("Worklist")
    workstation.tab("Runs")
    workstation.click("Remove…")
    workstation.click("Remove")
    assert workstation.case is None and workstation.state.project.cases() == []
    assert "No runs yet" in workstation.texts()


def test_a_sheet_is_pasted_saved_refused_by_row_and_put_right(workstation, tmp_path):
    counts, _ = write_example(tmp_path, 2, 1)
    tab = dropped(workstation, counts)
    grid = workstation.dialog.grid
    assert [row[0] for row in grid.texts()] == ["S01", "S02", "NTC", "POS"]
    workstation.click_cell(grid, 0, 1)
    QApplication.clipboard().setText("K-1\tAnn Ash\tE1\nK-1\tBea Birch\tE2\n\t\t\tNTC\n\t\t\tpositive\t+18")
    workstation.qtbot.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    workstation.choose(tmp_path / "template.xlsx")
    workstation.click("Save as Excel…")
    assert Sheet.read(tmp_path / "template.xlsx").grid() == grid.texts()
    workstation.click("Check")
    assert workstation.dialog.problem.text().startswith("The sheet, row 2: the patient is “Bea Birch”")
    grid.item(1, 2).setText("ASH, Ann")
    workstation.click("Check")
    workstation.click("Import")
    assert "should give “+18”, but gave “Trisomy 21”" in workstation.texts()
    workstation.click("All runs")
    assert column(tab.list, 2) == ["In doubt"]
    workstation.click_cell(tab.list, 0, 0)
    workstation.click("Put right…")
    workstation.dialog.grid.item(3, 5).setText("+21")
    workstation.click("Check")
    workstation.click("Import")
    assert tab.page.doubts == [] and column(tab.samples, 3)[:2] == ["Euploid", "Aneuploid"]
