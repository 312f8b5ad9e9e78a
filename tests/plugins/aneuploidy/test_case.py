import pytest
from pydantic_core import to_json

from embryogui.analysis.contract import CaseView
from embryogui.analysis.input_files import with_checksum
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Biopsy, Embryo
from embryogui.depth import simulation
from embryogui.errors import NotReady
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy.analysis import Aneuploidy
from embryogui_plugins.aneuploidy.examples import add_demo_run, reference_checks
from embryogui_plugins.aneuploidy.files.typed_result import parse_result
from embryogui_plugins.aneuploidy.inputs import NAME, OutsideResult, Settings


@pytest.fixture
def case(tmp_path):
    made = add_demo_run(Case.for_couple("C1"), tmp_path)
    return made.replace(files=tuple(map(with_checksum, made.files)))


def analysed(case):
    inputs = Aneuploidy().gather(CaseView(case))
    return inputs, Aneuploidy().run(inputs, Progress())


def findings(case):
    return Aneuploidy().findings(*analysed(case))


def test_the_demo_and_the_selfcheck(case):
    assert [each.status for each in findings(case)] == [
        "euploid",
        "aneuploid",
        "euploid",
        "mosaic",
        "euploid",
    ]
    assert all(check.passed for check in reference_checks())
    with pytest.raises(NotReady):
        analysed(Case.for_couple("C2").with_embryo(Embryo(name="E1")))


def test_biopsies_that_disagree_wait_for_the_laboratory(case):
    embryo, second = case.embryos[1], Biopsy()
    embryo = embryo.replace(biopsies=(*embryo.biopsies, second))
    outside = OutsideResult(embryo=embryo.id, biopsy=second.id, karyotype=parse_result("euploid", None))
    case = case.with_embryo(embryo).with_settings(NAME, Settings(outside_results=(outside,)))
    assert (findings(case)[1].status, len(findings(case)[1].events)) == ("no_result", 2)
    settled = findings(case.with_embryo(embryo.replace(accepted_biopsy=second.id, resolution="Mislabelled")))[
        1
    ]
    assert (settled.status, settled.events) == ("euploid", ())


def test_the_report_honours_consent(case):
    stored = analysed(case)
    hidden, shown = (Aneuploidy().report(*stored, Disclosure(sex=sex)) for sex in (False, True))
    assert b"(X,Y)x1" in to_json(shown) and b"(X" not in to_json(hidden)
    for blocks, last in ((hidden, 22), (shown, 24)):
        plots = [block.data for block in blocks if getattr(block, "draw", "").endswith("genome")]
        assert {max(plot["chrom"]) for plot in plots} == {last}
    assert Aneuploidy().report(*stored, Disclosure(ploidy=False)) == []


def test_the_pdf(cli, case, tmp_path, pdf_text):
    assert cli("aneuploidy", "--counts", case.files[0].path, "--report", tmp_path / "r.pdf").code == 0
    text = pdf_text(tmp_path / "r.pdf")
    assert all(each in text for each in ("trisomy 16", "Balanced rearrangements", "Triploidy", "under 20%"))


def test_run_zoom_and_export_in_the_window(workstation, case, tmp_path, qtbot):
    from PySide6.QtCore import QPointF, Qt

    panel = workstation.start(case, plugins=["aneuploidy"]).tab("PGT-A")
    workstation.click("Run")
    workstation.click_cell(panel.table, 1, 0)
    assert "trisomy 16" in panel.heading.text()
    assert panel.zoom.findText("Chromosome X") < 0
    where = panel.plot.mapFromScene(panel._plot_item.mapToScene(QPointF(panel._plot_item.x_of(5, 70), 50)))
    qtbot.mouseClick(panel.plot.viewport(), Qt.MouseButton.LeftButton, pos=where)
    assert panel.zoom.currentText() == "Chromosome 5"
    panel.views.setCurrentIndex(1)
    assert len(panel.heat.blocks[0].data["rows"]) == 5
    workstation.choose(tmp_path / "out.csv")
    workstation.click("Export…")
    assert "(16)x3" in (tmp_path / "out.csv").read_text("utf-8-sig")


def test_outside_results_in_the_window(workstation, tmp_path):
    case = Case.for_couple("C1").with_embryo(Embryo(name="E1")).with_embryo(Embryo(name="E2"))
    panel = workstation.start(case, plugins=["aneuploidy"]).tab("PGT-A")
    workstation.click("Outside results…")
    workstation.dialog.grid.paste("trisomy twenty")
    workstation.click("Save")
    assert "not understood" in workstation.dialog.problem.text()
    (tmp_path / "r.csv").write_text("Embryo ID;Result;Karyotype\nE1;Euploid;46,XY\nE2;Aneuploid;47,XX,+21\n")
    workstation.choose(tmp_path / "r.csv")
    workstation.click("Import a table…")
    workstation.click("Import")
    assert [row[1] for row in workstation.dialog.grid.texts()] == ["euploid", "aneuploid (21)x3"]
    workstation.click("Save")
    assert [row[2] for row in panel.table.table.rows] == ["No gain or loss found", "Trisomy 21"]
    assert [each.sex for each in findings(workstation.case)] == ["male", "female"]


def test_a_panel_of_normals_in_the_window(workstation, case, tmp_path):
    normals = [simulation.Biopsy(f"N{n}", n % 2, [simulation.Change("4", 3)] * (n == 0)) for n in range(6)]
    simulation.simulate_run(normals, 8, "GRCh38", kit=4).write(tmp_path / "Kit A.tsv")
    panel = workstation.start(case, plugins=["aneuploidy"]).tab("PGT-A")
    workstation.click("Reference…")
    workstation.choose(tmp_path / "Kit A.tsv")
    workstation.click("Make from files…")
    assert workstation.dialog.panel.currentText() == "Kit A (5 samples, GRCh38)"
    workstation.click("Save")
    workstation.click("Run")
    panel.views.setCurrentIndex(2)
    assert panel.quality.blocks[0].rows[0][5] == "the panel of normals (5)"
    assert panel.table.table.rows[1][1].text == "Aneuploid"


def test_reviewers_see_x_and_y_that_the_export_leaves_out(workstation, case, tmp_path):
    workstation.start(case, plugins=["aneuploidy"])
    project = workstation.state.project
    project.save_settings(project.settings.replace(reviewers_see_sex=True))
    panel = workstation.tab("PGT-A")
    workstation.click("Run")
    assert panel.zoom.findText("Chromosome Y") > 0 and "(X,Y)x1" in panel.table.table.rows[0][3]
    workstation.choose(tmp_path / "out.csv")
    workstation.click("Export…")
    assert "(X" not in (tmp_path / "out.csv").read_text("utf-8-sig")


def test_the_profile_is_the_largest_thing_and_names_every_chromosome(workstation, case, monkeypatch):
    panel = workstation.start(case, plugins=["aneuploidy"]).tab("PGT-A")
    workstation.click("Run")
    assert panel.plot.height() > panel.table.height()
    assert "Noise 0.1" in panel._key.text() and "(at most 0.3)" in panel._key.text()
    written = []
    monkeypatch.setattr(panel._plot_item, "write", lambda _, text, *place: written.append(text))
    panel.plot.grab()
    assert {str(number) for number in range(1, 23)} <= set(written)
