"""STRs through real clicks, and beside exclusion testing."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from embryogui.analysis.contract import CaseView, MemoryLibrary, keep_str_markers, str_markers
from embryogui.analysis.input_files import identify
from embryogui.case import Case, Condition, Disclosure, StrMarker
from embryogui.formats.strs.markers import must_stay_unread
from embryogui.inheritance import Design, StrDesign, simulate_strs
from embryogui.progress import Progress
from embryogui.report.blocks import as_cell
from embryogui.tables import write_table
from embryogui_plugins.exclusion.analysis import ExclusionTesting
from embryogui_plugins.exclusion.examples import HUNTINGTON, design_for, with_family
from embryogui_plugins.linkage.marker_table import str_tables
from support import pdf_of

CAG = StrMarker(name="HD1", build="GRCh38", chrom="4", position=3_074_877, unit=3)


def paste(workstation, rows):
    grid = workstation.dialog.grid
    grid.setCurrentCell(0, 0)
    QApplication.clipboard().setText("\n".join("\t".join(row) for row in rows))
    workstation.qtbot.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)


def test_from_typed_alleles_to_the_haplotype_table(workstation, tmp_path, pdf_text):
    simulated = simulate_strs(Design(spacing=20_000, embryos=3), StrDesign(reach=500_000), 1)
    family, markers = simulated.family, simulated.markers
    condition = Condition(inheritance="AD", variants=family.variants)
    workstation.start(Case.for_couple("C1").with_condition(condition).replace(build="GRCh37"))
    workstation.tab("Family and samples")

    table = tmp_path / "markers.csv"
    write_table(
        table, ["marker", "chrom", "position", "unit"], [[m.name, m.chrom, m.position, "CA"] for m in markers]
    )
    workstation.click("STR markers…")
    workstation.pick(workstation.dialog.build, "GRCh37")
    workstation.choose(table)
    workstation.click("Import a table…")
    workstation.click("Save")
    assert str_markers(workstation.state.project) == markers

    workstation.click("Type STR alleles…")
    typed = zip(family.tubes, simulated.typed, strict=True)
    rows = [[tube.name, *("/".join(map(str, each)) for each in own)] for tube, own in typed]
    paste(workstation, [[rows[0][0], "138/x"]])
    workstation.click("Save and add…")
    assert "father, STR1: “138/x” cannot be read" in workstation.texts(workstation.dialog)
    paste(workstation, rows)
    workstation.choose(tmp_path / "typed.xlsx")
    workstation.click("Save and add…")
    workstation.click("Confirm")
    stated = {"subject": workstation.case.children[0].id, "paternal": True}
    workstation.state.edit("Status", lambda case: case.with_condition(condition.replace(statuses=[stated])))

    panel = workstation.tab("PGT-M")
    workstation.click("Run now")
    (table,) = str_tables(panel._view)
    own = next(row for row in table.rows if as_cell(row[0]).text == "Variant")
    chances = [0.0 if "×" in cell or "<" in cell else float(cell.strip("P >")) for cell in own[-3:]]
    assert chances == pytest.approx([float(tube.carries["father"]) for tube in family.tubes[-3:]], abs=0.01)
    for page in range(panel.pages.count()):
        panel.pages.setCurrentIndex(page)
    assert [row[1] for row in panel.sites.table.rows if row[1].startswith("STR")]
    assert "Father's STRs" in pdf_text(pdf_of(workstation.state.workspace, workstation.case))

    workstation.menu("STR markers…")
    paste(workstation, [["STR1", "20", "1500000", "2", "GRCh37"]])
    workstation.click("Save")
    assert workstation.state.standings["linkage"].state != "current"


def test_a_table_of_markers_among_the_files_is_told_where_it_belongs(workstation, tmp_path):
    (grid := tmp_path / "grid.csv").write_text("Marker,father,mother\nD1,138/142,140/144\n")
    (markers := tmp_path / "markers.csv").write_text("marker,chrom,position,unit\nD1,20,1738422,2\n")
    workstation.start(Case.for_couple("C1").replace(build="GRCh37")).tab("Family and samples")
    workstation.choose(grid, markers)
    workstation.click("Add files…")
    said = workstation.texts(workstation.dialog)
    assert "Import the markers of markers.csv under Laboratory" in said and "no known kind" not in said


def exclusion(simulated, path, more):
    simulated.write_peaks(path)
    with path.open("a") as file:
        file.writelines(f"{sample}\tP\t{marker}\t{cell}\n" for sample, marker, cell in more)
    case = with_family(Case.for_couple("HD"), simulated.family, identify(path), HUNTINGTON)
    keep_str_markers(library := MemoryLibrary(), [*simulated.markers, CAG])
    analysis = ExclusionTesting()
    inputs = analysis.gather(CaseView(case, library=library))
    result = analysis.run(inputs, Progress())
    risks = {inputs.names[call.embryo]: call.risk for call in result.studies[0].calls}
    return risks, analysis.report(inputs, result, Disclosure()), inputs.files[0]


def test_exclusion_by_strs_never_reads_the_genes_own_repeat(tmp_path):
    design = design_for(HUNTINGTON)
    simulated = simulate_strs(design, StrDesign(markers=12, reach=700_000), 1)
    risks, report, file = exclusion(simulated, tmp_path / "peaks.txt", [])
    for tube in simulated.family.tubes[3:]:
        assert risks[tube.name] == pytest.approx(float(tube.carries["father"]), abs=0.01)
    assert any("Father's STRs" in getattr(block, "columns", ()) for block in report)

    # A cell that is read would stop the run, as these are no alleles.
    expanded = [("father", name, "17/>40") for name in ("HD1", "HTT_CAG", "HTT")]
    _, other_report, other_file = exclusion(simulated, tmp_path / "peaks.txt", expanded)
    assert other_report == report
    assert other_file.replace(id=file.id) == file


@pytest.mark.parametrize(
    ("name", "unread"),
    [("HD", True), ("HD repeat", True), ("CAGn", True), ("HD-2", False), ("D4S127", False)],
)
def test_the_genes_own_repeat_is_known_by_name_where_its_position_is_rounded(name, unread):
    case = Case.for_couple("HD").with_indication(HUNTINGTON)
    assert must_stay_unread(case, name, [CAG.replace(name=name, position=3_000_000)]) == unread


def test_the_grid_does_not_offer_the_genes_own_repeat(workstation):
    workstation.start(Case.for_couple("HD").with_indication(HUNTINGTON).replace(build="GRCh38"))
    keep_str_markers(workstation.state.project, [CAG, CAG.replace(name="D4S127", position=2_900_000)])
    workstation.tab("Family and samples")
    workstation.click("Type STR alleles…")
    grid = workstation.dialog.grid
    assert [grid.horizontalHeaderItem(n).text() for n in range(grid.columnCount())] == ["Sample", "D4S127"]
    workstation.click("Add a marker…")
    assert "no further marker" in workstation.texts(workstation.dialog)
    workstation.click("Cancel")
