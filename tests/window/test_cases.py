from types import SimpleNamespace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from embryogui.analysis.hooks import Tab, hookimpl
from embryogui.case.roles import role_of
from embryogui.project.store import Project
from embryogui.tables import read_table
from support import PLUGINS, dictate, make_case

VCF = """##fileformat=VCFv4.2
##contig=<ID=1,length=249250621>
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tT-9\tMum\tX17\tdad
1\t1000\t.\tA\tG\t.\t.\t.\tGT\t0/1\t0/1\t0/1\t0/0
"""


@pytest.fixture
def vcf(tmp_path):
    (tmp_path / "family.vcf").write_text(VCF)
    return tmp_path / "family.vcf"


def drop(widget, path):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(path))])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    widget.dropEvent(QDropEvent(QPointF(5, 5), Qt.DropAction.CopyAction, content, *keys))


def test_the_guided_path_makes_a_case(workstation, vcf, qtbot):
    workstation.start(plugins=PLUGINS).click("New case…")
    wizard = workstation.dialog
    workstation.click("Next")
    assert "Give the case an ID" in wizard.problem.text()
    workstation.type(wizard.couple.code, "N-1")
    workstation.type(wizard.couple.patient.editors["name"], "Patient")
    workstation.type(wizard.couple.patient.editors["birth_date"], "03/04/1988")
    workstation.type(wizard.couple.partner.editors["name"], "Partner")
    workstation.click("Next")
    assert "03 April or 04 March" in wizard.problem.text()
    workstation.type(wizard.couple.patient.editors["birth_date"], "3 Apr 1988")
    workstation.type(wizard.condition.gene, "brca1")
    workstation.pick(wizard.condition.inheritance, "Autosomal dominant")
    workstation.type(wizard.condition.positions["mother"], "chr1:1,000 A>G")
    workstation.settle()
    assert "outside its gene" in wizard.condition.locus.text()
    workstation.click("Next")
    workstation.type(wizard.cycle.editors["retrieval_date"], "2026-05-01")
    QApplication.clipboard().setText("Embryo\tTube ID\tWitness\nFirst\tT-9\tW\nSecond\tT10\tW\n")
    qtbot.keyClick(wizard.embryos.grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    workstation.click("Next")
    drop(wizard, vcf)
    workstation.settle()
    workstation.click("Next")
    workstation.click("Create the case")
    assert "Choose a role for the sample “X17”" in wizard.problem.text()
    workstation.pick(wizard.roles.rows[2].role, "Child")
    workstation.pick(wizard.roles.rows[2].maternal, "Yes")
    # Going back loses none of that.
    workstation.click("Back")
    workstation.click("Next")
    workstation.click("Create the case")
    case = workstation.case
    placed = {s.name: (role_of(case, s), case.name_of(s.subject)) for s in case.samples}
    assert placed == {
        "T-9": ("embryo", "First"),
        "Mum": ("mother", "Patient"),
        "X17": ("child", "X17"),
        "dad": ("father", "Partner"),
    }
    assert (case.build, case.conditions[0].status_of(case.children[0].id).maternal) == ("GRCh37", True)
    assert (case.embryos[1].biopsies[0].witness, str(case.cycles[0].retrieval_date)) == ("W", "2026-05-01")


def test_a_dropped_file_is_added_undone_and_located(workstation, vcf, tmp_path):
    workstation.start(make_case(), PLUGINS)
    drop(workstation.window, vcf)
    workstation.settle()
    workstation.click("Leave out the rest")
    workstation.click("Confirm")
    assert len(workstation.case.samples) == 2
    workstation.menu("Undo")
    assert workstation.state.project.case(workstation.case.id).files == ()
    workstation.menu("Redo")
    assert [row[2] for row in workstation.tab("History").table.table.rows[:2]] == [
        "Redid: Added family.vcf",
        "Undid: Added family.vcf",
    ]
    vcf.rename(moved := tmp_path / "moved.vcf")
    workstation.state.show_case(workstation.case.id)
    files = workstation.tab("Family and samples").files
    assert files.table.table.rows[0][4].text == "Not found"
    (other := tmp_path / "other.vcf").write_text(VCF.replace("0/0", "1/1"))
    for path, state in ((other, "Not found"), (moved, "In place")):
        workstation.choose(path)
        workstation.click("Locate…")
        assert files.table.table.rows[0][4].text == state


def test_a_dropped_folder_brings_its_sample_sheet_and_asks_for_a_build_that_no_file_tells(
    workstation, tmp_path
):
    (folder := tmp_path / "run").mkdir()
    (folder / "family.vcf").write_text(VCF.replace(",length=249250621", ""))
    (folder / "sheet.csv").write_text("Sample;Role;Maternal variant\nX17;child;yes\nMum;mother;\n")
    (folder / "notes.txt").write_text("Nothing to see")
    drop(workstation.start(make_case(), PLUGINS).window, folder)
    workstation.settle()
    assert "no known kind: notes.txt" in workstation.texts(workstation.dialog)
    workstation.click("Confirm")
    assert "Choose the genome build" in workstation.dialog.problem.text()
    workstation.pick(workstation.dialog.roles.build, "GRCh38 (hg38)")
    workstation.click("Confirm")
    case = workstation.case
    assert ([sample.name for sample in case.samples], case.build) == (["Mum", "X17"], "GRCh38")
    assert case.conditions[0].status_of(case.children[0].id).maternal


def test_a_result_goes_to_its_own_case_whichever_is_on_screen(workstation, qtbot):
    first, second = dictate(make_case("First"), "carriers", "affected", seconds=0.3), make_case("Second")
    workstation.start(second, PLUGINS).state.add_case(first)
    workstation.click("Run all", settle=False)
    assert "Run all: First" in workstation.texts(workstation.window.tray)
    search = workstation.window.page.cases.search
    qtbot.keyClicks(search, "seco")
    qtbot.keyClick(search, Qt.Key.Key_Return)
    workstation.settle()
    assert workstation.case == second
    assert [list(workstation.state.project.records(case.id)) for case in (first, second)] == [
        ["carriers"],
        [],
    ]


def test_a_cancelled_job_and_closing_during_one_store_nothing(workstation):
    case = dictate(make_case(), "carriers", "affected", seconds=600)
    workstation.start(case, PLUGINS).click("Run all", settle=False)
    workstation.click("Cancel")
    assert not workstation.window.tray.isVisible()
    workstation.click("Run all", settle=False)
    workstation.window.close()
    with Project.open(workstation.folder / "test.embryo") as project:
        assert (project.case(case.id), project.records(case.id)) == (case, {})


def test_a_plugin_that_raises_is_reported_and_the_rest_go_on(workstation):
    workstation.expects_fault = True
    faulty = SimpleNamespace(tabs=hookimpl(lambda: [Tab("Faulty", "no_such_module:Panel")]))
    case = dictate(dictate(make_case(), "ploidy", fault="x"), "carriers", "affected")
    workstation.start(case, PLUGINS | {"faulty": faulty}).click("Run all")
    assert "Ploidy, case A-1: The program met a fault" in workstation.notice
    workstation.window.page.tabs.show_tab("Faulty")
    workstation.settle()
    assert "could not be opened" in workstation.texts()
    assert workstation.tab("Overview").table.table.rows[0][2].text == "Affected"
    workstation.state.apply("Mended", lambda own: dictate(own, "ploidy", "euploid"))
    assert "met a fault" not in workstation.notice


def test_a_cell_leads_to_its_evidence_and_a_doubtful_transfer_needs_a_reason(workstation):
    workstation.start(dictate(make_case(), "carriers", "affected"), PLUGINS).click("Run all")
    table = workstation.tab("Overview").table
    workstation.click_cell(table, 0, 2)
    assert "Evidence of carriers" in workstation.texts()
    workstation.tab("Overview")
    workstation.click_cell(table, 0, table.table.columns.index("Fate"))
    editors = workstation.dialog.form.editors
    workstation.pick(editors["fate"], "Transferred")
    workstation.click("Save")
    assert "Give the reason for its transfer" in workstation.dialog.problem.text()
    workstation.type(editors["transfer_reason"], "The couple's informed choice")
    workstation.click("Add a biopsy")
    workstation.dialog.biopsies.set_texts([["T1", "", "", ""], ["T2", "2026-05-06", "O", "W"]])
    workstation.click("Save")
    embryo = workstation.case.embryos[0]
    assert (embryo.fate, [biopsy.tube for biopsy in embryo.biopsies]) == ("transferred", ["T1", "T2"])


def test_cycles_embryos_consent_and_direct_tests_are_edited(workstation):
    family = workstation.start(make_case(embryos=1), PLUGINS).tab("Family and samples")
    workstation.click("New cycle…")
    workstation.click("Save")
    workstation.click("Add embryos…")
    workstation.click("Add")
    assert [[embryo.name for embryo in cycle.embryos] for cycle in workstation.case.cycles] == [
        ["E1"],
        ["E2"],
    ]
    workstation.click("Relatives and direct tests…", family.conditions.card)
    workstation.pick(
        workstation.dialog.tests[workstation.case.embryos[1].id][0].of_parent["mother"], "Not detected"
    )
    workstation.click("Save")
    (test,) = workstation.case.conditions[0].direct_tests
    assert (test.embryo, test.present) == (workstation.case.embryos[1].id, False)
    workstation.menu("Who is working")
    workstation.type(workstation.dialog.findChild(QLineEdit), "Operator A")
    workstation.click("Use")
    workstation.click("Edit…")
    workstation.click("Carrier status")
    workstation.click("Save")
    assert not workstation.case.consent.carrier_status
    assert workstation.state.project.history(workstation.case.id)[0].who.startswith("Operator A (")


def test_names_stay_text_on_screen_and_in_a_spreadsheet(workstation, tmp_path):
    name = '=<b>"E"</b> & <img src=x>'
    case = make_case(name, embryos=1, patient=name)
    workstation.start(case.with_embryo(case.embryos[0].replace(name=name)), PLUGINS)
    workstation.choose(tmp_path / "out.xlsx")
    workstation.click("Export table…")
    assert read_table(tmp_path / "out.xlsx").texts("Embryo") == [name]
    workstation.tab("Family and samples")
    showing = [each for each in workstation.window.findChildren(QLabel) if name in each.text()]
    assert {each.textFormat() for each in showing} == {Qt.TextFormat.PlainText}
