import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from embryogui.case.disclosure import Consent
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.files.writing import write_families
from embryogui_plugins.pedigree.inputs import FITS, MODELS
from embryogui_plugins.pedigree.library import save_fit
from embryogui_plugins.pedigree.method.fitting import fit
from embryogui_plugins.pedigree.method.simulation import STUDY, paper_model, simulate

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def panel(workstation, case):
    return workstation.start(case, plugins=["pedigree"]).tab("Pedigree")


def click_person(workstation, canvas, person):
    workstation.qtbot.mouseClick(canvas.viewport(), LEFT, pos=canvas.place_of(person))


def show_view(workstation, panel, index):
    workstation.qtbot.mouseClick(panel.view_tabs, LEFT, pos=panel.view_tabs.tabRect(index).center())
    workstation.settle()


def paste(workstation, grid, row, column, text):
    workstation.click_cell(grid, row, column)
    QApplication.clipboard().setText(text)
    workstation.qtbot.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    workstation.settle()


def test_a_family_is_built_by_click_and_key_and_undone(workstation, panel, case):
    canvas, qtbot = panel.editor.canvas, workstation.qtbot
    click_person(workstation, canvas, case.father)
    workstation.click("Parents")
    workstation.window.activateWindow()
    qtbot.waitUntil(canvas.hasFocus)
    qtbot.keyClick(canvas, Qt.Key.Key_S)
    workstation.click("Son")
    assert [child.sex for child in workstation.case.children] == ["male"]
    assert len(canvas.drawing.spots) == 6 + 3
    workstation.click("Parents")
    assert "two genetic fathers" in workstation.notice
    workstation.menu("Undo")
    assert not workstation.case.children and len(canvas.drawing.spots) == 5 + 3
    qtbot.keyClick(canvas, Qt.Key.Key_Up)
    workstation.click("Remove")
    assert len(workstation.case.family.person(case.father).links) == 1


def test_dragging_moves_a_symbol_and_tidy_puts_it_back(workstation, panel, case):
    canvas, qtbot = panel.editor.canvas, workstation.qtbot
    start, end = canvas.place_of(case.father), canvas.place_of(case.mother)
    qtbot.mousePress(canvas.viewport(), LEFT, pos=start)
    qtbot.mouseMove(canvas.viewport(), end + QPoint(3, 2))
    qtbot.mouseRelease(canvas.viewport(), LEFT, pos=end)
    workstation.settle()
    assert canvas.spot_of(case.father).x > canvas.spot_of(case.mother).x
    workstation.click("Tidy")
    assert workstation.case == case


def test_the_table_writes_results_where_linkage_reads_them(workstation, panel, case):
    workstation.click("Brother")
    paste(workstation, panel.editor.table, 4, 0, "<b>Tio</b>\tM\t51,5\tyes\t44\tpositive")
    uncle = workstation.case.family.people[4]
    assert (uncle.name, uncle.age, uncle.affected, uncle.onset_age, uncle.carrier) == (
        "<b>Tio</b>",
        51.5,
        True,
        44,
        None,
    )
    assert workstation.case.conditions[0].status_of(uncle.id).paternal is True
    paste(workstation, panel.editor.table, 4, 2, "old")
    assert "“old” is not a number" in workstation.notice and panel.editor.table.texts()[4][2] == "51.5"
    panel.editor.side.setCurrentIndex(1)
    workstation.settle()
    assert [row[1] for row in panel.editor.kinship.table.rows] == [
        "0",
        "0.25",
        "0.25",
        "0.25",
        "0.5",
        "0.125",
    ]


def test_a_cell_is_chosen_from_its_list(workstation, panel, case):
    table = panel.editor.table
    workstation.click_cell(table, 0, 3)
    workstation.qtbot.keyClick(table, Qt.Key.Key_F2)
    workstation.pick(table.indexWidget(table.currentIndex()), "Yes")
    workstation.settle()
    assert workstation.case.family.person(case.father).affected is True


def test_details_refuse_an_impossible_link_and_record_twins(workstation, panel, case):
    workstation.click("Sister")
    workstation.click("Details…")
    dialog = workstation.dialog
    workstation.pick(dialog.links["Genetic mother"], "Maternal aunt")
    workstation.pick(dialog.links["Twin of"], "Maternal aunt")
    workstation.click("Save")
    assert "must have the same parents" in dialog.problem.text()
    workstation.pick(dialog.links["Genetic mother"], "Maternal grandmother")
    workstation.pick(dialog.links["Twin of"], "Maternal aunt")
    workstation.click("Identical twin")
    workstation.click("Save")
    assert [p.name for p in workstation.case.family.people if p.identical] == ["Ana", "Maternal aunt"]
    workstation.click("Link partner…")
    workstation.click("Related in a way that the pedigree does not show")
    workstation.click("Save")
    assert "Double line: related partners" in panel.editor.canvas.drawing.key


def test_a_file_joins_the_case_and_an_export_follows_the_consent(workstation, panel, case, tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "Who,Vater,mother,sex,test\nRui,Opa,Oma,M,\nOpa,,,M,negative\nOma,,,F,positive\n"
    )
    workstation.choose(path)
    workstation.click("Import…")
    workstation.pick(workstation.dialog.choices["id"], "Who")
    workstation.click("Import")
    assert "father" in workstation.dialog.problem.text()
    workstation.pick(workstation.dialog.choices["father"], "Vater")
    workstation.click("Import")
    workstation.click("Add to the case")
    assert len(workstation.case.family.people) == 4 and "tied to no variant" in panel.editor.loose.text()
    workstation.click("The father's variant")
    assert [status.paternal for status in workstation.case.conditions[0].statuses] == [False, True]
    for relatives, results in ((True, 3), (False, 1)):
        workstation.state.edit(
            "Consent", lambda c, agreed=relatives: c.replace(consent=Consent(relatives=agreed))
        )
        for suffix, word in ((".csv", "carrier"), (".svg", ">Test ")):
            workstation.choose(out := tmp_path / f"out{suffix}")
            workstation.click("Export…")
            assert out.read_text("utf-8").count(word) == results


def test_a_cohort_is_fitted_with_no_case_and_its_model_reaches_a_report(
    workstation, case, tmp_path, pdf_text
):
    panel = workstation.start(plugins=["pedigree"]).tab("Pedigree")
    write_families(path := tmp_path / "Porto.csv", simulate(80, -1.2, 0).families("S2"))
    workstation.choose(path)
    workstation.click("Import a file…")
    workstation.click("Import")
    assert len(panel.cohorts.canvas.drawing.spots) == 10
    panel.cohorts.tree.topLevelItem(0).child(0).setCheckState(0, Qt.CheckState.Unchecked)
    workstation.click("Fit…")
    workstation.type(workstation.dialog.form.editors["allele_frequency"], "0,2")
    workstation.click("Fit")
    assert "Onset is later" in workstation.texts() and "79 families" in workstation.texts()
    workstation.choose(tmp_path / "model.json")
    workstation.click("Export model…")
    workstation.click("Import model…")
    assert panel.cohorts.models.count() == 1 and "79 families" in workstation.texts()

    workstation.state.add_case(edits.add_parents(case, case.father))
    show_view(workstation, panel, 1)
    workstation.pick(panel.model, "Porto")
    workstation.settle()
    assert "Risk by age for an embryo" in workstation.texts()
    assert sum(text.text.startswith("P ") for text in panel.editor.canvas.drawing.texts) == 4
    workstation.click("Update the report")
    assert workstation.state.standings["pedigree"].state == "current"

    show_view(workstation, panel, 2)
    workstation.click("Delete model")
    workstation.click("Delete")
    assert workstation.state.standings["pedigree"].state == "out_of_date"


def test_published_figures_become_a_model(workstation, panel):
    show_view(workstation, panel, 2)
    workstation.click("Enter figures…")
    dialog = workstation.dialog
    workstation.type(dialog.about.editors["name"], "Typed")
    workstation.type(dialog.about.editors["source"], "Invented for this test")
    workstation.type(dialog.form.editors["allele_frequency"], "0.001")
    paste(workstation, dialog.grid, 0, 0, "30\t40\t5\n50\t20\t30")
    workstation.click("Save")
    assert "never falls" in dialog.problem.text()
    paste(workstation, dialog.grid, 0, 1, "10%")
    workstation.click("Save")
    table = next(block for block in panel.cohorts.view.blocks if block.kind == "table")
    assert [[cell.text for cell in row[1::2]] for row in table.rows] == [["10%", "20%"], ["5%", "30%"]]


def test_an_erased_case_leaves_the_cohort_on_screen(workstation, panel, case):
    workstation.state.add_case(case.replace(id="other", code="C-2"))
    show_view(workstation, panel, 2)
    workstation.click("From cases…")
    workstation.type(workstation.dialog.findChild(QLineEdit), "TTR")
    workstation.click("Gather")
    assert panel.cohorts.tree.topLevelItem(0).childCount() == 2
    workstation.menu("Erase for good")
    workstation.type(workstation.dialog.findChild(QLineEdit), "C-2")
    workstation.click("Erase")
    cohort = workstation.tab("Pedigree").cohorts.tree.topLevelItem(0)
    assert (cohort.childCount(), cohort.child(0).text(0)) == (1, "Family C-1")


@pytest.mark.parametrize(("answer", "names"), [("Keep both", ["Porto", "Porto (2)"]), ("Replace", ["Porto"])])
def test_a_model_under_a_taken_name_asks_and_a_replaced_fit_goes(workstation, panel, tmp_path, answer, names):
    project = workstation.state.project
    save_fit(project, "Porto", fit(simulate(80, -1.2, 0).families("S2"), STUDY))
    (path := tmp_path / "model.json").write_text(
        paper_model(0.5, STUDY).replace(name="Porto").model_dump_json()
    )
    show_view(workstation, panel, 2)
    workstation.choose(path)
    workstation.click("Import model…")
    workstation.click(answer)
    assert [each.key for each in project.documents(MODELS)] == names
    assert len(project.documents(FITS)) == len(names) - 1
    assert panel.cohorts.models.currentItem().text() == names[-1] and "80 families" not in workstation.texts()
