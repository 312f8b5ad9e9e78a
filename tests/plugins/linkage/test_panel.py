"""The tab, through real clicks, and what the report may disclose."""

from dataclasses import replace

import pytest
from pydantic_core import to_json
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit

from embryogui.analysis.contract import CaseView
from embryogui.analysis.input_files import identify, with_checksum
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Biopsy
from embryogui.inheritance import LongReads
from embryogui.report.blocks import Figure, as_cell
from embryogui.shell.turns import are_waiting
from embryogui.tables import read_table
from embryogui_plugins.linkage.examples import analyse_simulated, with_family
from embryogui_plugins.linkage.inputs import gather
from embryogui_plugins.linkage.report import report


def case_on_disk(family, folder):
    family.write_vcf(folder / "family.vcf")
    file = with_checksum(identify(folder / "family.vcf"))
    return with_family(
        Case.for_couple("C1"), family, file, name="<b>Test</b>", gene="TMC2", transcript="NM_080751.3"
    )


def run(workstation, case):
    panel = workstation.start(case).tab("PGT-M")
    workstation.click("Run now")
    return panel


def page(workstation, panel, title):
    from PySide6.QtCore import Qt

    bar = panel.pages.tabBar()
    index = next(n for n in range(bar.count()) if bar.tabText(n).startswith(title))
    workstation.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
    workstation.settle()


def column(view, number):
    return [as_cell(row[number]).text for row in view.table.rows]


def give_reason(workstation, reason, verb="Exclude and run again"):
    workstation.type(workstation.dialog.findChild(QLineEdit), reason)
    workstation.click(verb)


def test_the_tracks_show_the_last_embryo_chosen_and_keep_their_zoom(workstation, study, tmp_path):
    made = study()
    panel = run(workstation, case_on_disk(made.family, tmp_path))
    workstation.click("Zoom to the variant")
    panel.embryos.selectRow(1)
    while are_waiting() and panel.tracks.updatesEnabled():
        QApplication.processEvents()
    assert not panel.tracks.updatesEnabled()
    panel.embryos.selectRow(2)
    workstation.settle()
    plot, at = panel.tracks.plots[0], made.family.variants[0].position / 1e6
    assert [name for _, name in plot.getAxis("left")._tickLevels[0]] == ["E3"]
    assert plot.viewRange()[0] == pytest.approx([at - 0.15, at + 0.15])
    assert panel.tracks.updatesEnabled()


def test_from_the_calls_to_the_evidence_and_the_pdf(workstation, study, tmp_path, pdf_text):
    made = study()
    panel = run(workstation, case_on_disk(made.family, tmp_path))
    assert column(panel.embryos, 1) == ["Affected" if has else "Unaffected" for has in made.truth().values()]

    workstation.click("Zoom to the variant")
    view, at = panel.tracks.plots[0].getViewBox(), made.family.variants[0].position / 1e6
    assert view.viewRange()[0] == pytest.approx([at - 0.15, at + 0.15])
    view.setXRange(at - 0.001, at + 0.001, padding=0)
    panel.tracks.scene().sigMouseMoved.emit(view.mapViewToScene(QPointF(at, -0.5)))
    assert all(f"\n{name}: " in panel.tracks.hovered for name in ("Father", "Mother", "child", "E4"))
    for title in ("Haplotypes", "Support", "Family", "Sites"):
        page(workstation, panel, title)

    assert not workstation.button("Exclude the site…").isEnabled()
    workstation.click_cell(panel.sites, 3, 0)
    site = panel.sites.table.rows[3][0]
    workstation.click("Exclude the site…")
    workstation.click("Exclude and run again")
    assert "reason" in workstation.dialog.problem.text()
    give_reason(workstation, "In a repeat")
    workstation.choose(tmp_path / "sites.csv")
    workstation.click("Export…")
    exported = read_table(tmp_path / "sites.csv")
    assert len(exported) == len(panel.sites.table.rows) > 500 and site not in exported.cells["Site"]

    page(workstation, panel, "Samples")
    workstation.click_cell(panel.samples, 3, 0)
    workstation.click("Exclude the sample…")
    give_reason(workstation, "Tube cracked")
    assert column(panel.embryos, 1)[0] == "No result"
    page(workstation, panel, "Compare")
    workstation.click("Compare now")
    assert panel.comparison.blocks[1].columns == ["Embryo", "All samples", "Without children"]

    (tmp_path / "family.vcf").unlink()
    workstation.choose(tmp_path / "linkage.pdf")
    workstation.click("Print this analysis…")
    text = pdf_text(tmp_path / "linkage.pdf")
    assert all(
        words in text for words in ("<b>Test</b>", "Tube cracked", f"{site}: In a repeat", "Without children")
    )


def test_a_work_up_prints_as_its_own_report(workstation, study, tmp_path, pdf_text):
    made = study(embryos=0, child=None)
    panel = run(workstation, case_on_disk(made.family, tmp_path))
    assert "not yet known" in panel.headline.text() and "sperm" in workstation.texts(panel)
    page(workstation, panel, "Haplotypes")
    workstation.choose(tmp_path / "work-up.pdf")
    workstation.click("Print this analysis…")
    text = pdf_text(tmp_path / "work-up.pdf")
    assert all(
        words in text for words in ("PGT-M work-up", "TMC2, NM_080751.3", made.family.variants[0].label)
    )


def test_a_disagreement_between_biopsies_is_resolved_with_a_reason(workstation, study, tmp_path):
    made = study(embryos=6)
    case, second = case_on_disk(made.family, tmp_path), Biopsy()
    first = case.embryos[0]
    other = made.one(not made.truth()["E1"])
    samples = [s.replace(subject=first.id, biopsy=second.id) if s.name == other else s for s in case.samples]
    panel = run(
        workstation,
        case.with_embryo(first.replace(biopsies=(*first.biopsies, second))).replace(samples=samples),
    )
    assert column(panel.embryos, -1)[0] == "Biopsies disagree"
    workstation.click("Resolve the biopsies…")
    workstation.pick(workstation.dialog.findChild(QComboBox), "Biopsy 1")
    give_reason(workstation, "The second tube was unwitnessed", "Save and run again")
    assert column(panel.embryos, 1)[0] == ("Affected" if made.truth()["E1"] else "Unaffected")


def test_the_report_keeps_what_may_not_be_disclosed(study):
    made = study(
        inheritance="AR", carriers=("father", "mother"), embryos=8, troubles={1: "swap", 2: "trisomy"}
    )
    inputs, result = gather(CaseView(made.case)), analyse_simulated(made.family, made.case)
    secrets = ("Not this family", "three copies", '"Carrier"', '"label":"child"')
    assert all(words in to_json(report(inputs, result, Disclosure())).decode() for words in secrets)
    blocks = report(
        inputs, result, Disclosure(carrier_status=False, ploidy=False, relatives=False, parentage=False)
    )
    assert not any(words in to_json(blocks).decode() for words in (*secrets, "Trisomy at", "unrelated"))
    drawn = {lane.label for block in blocks if isinstance(block, Figure) for lane in block.data.lanes}
    assert drawn == set()


def test_the_wrong_one_of_two_files_is_excluded(workstation, study, tmp_path):
    made = study(embryos=6)
    family, case = made.family, case_on_disk(made.family, tmp_path)
    other = made.one(not made.truth()["E1"])
    family.write_vcf(
        tmp_path / "second.vcf", [{other: "E1", "E1": other}.get(t.name, t.name) for t in family.tubes]
    )
    second = with_checksum(identify(tmp_path / "second.vcf"))
    own = next(sample for sample in case.samples if sample.name == "E1")
    panel = run(
        workstation,
        case.with_file(second).replace(samples=[*case.samples, own.replace(id="2", file=second.id)]),
    )
    assert column(panel.embryos, -1)[0] == "Its files disagree" and "second.vcf" in panel.remarks.text()
    page(workstation, panel, "Samples")
    row = next(n for n, cells in enumerate(panel.samples.table.rows) if cells[0].detail == "second.vcf")
    workstation.click_cell(panel.samples, row, 0)
    workstation.click("Exclude the sample…")
    give_reason(workstation, "Of the next cycle")
    assert column(panel.embryos, 1)[0] == ("Affected" if made.truth()["E1"] else "Unaffected")


def test_an_out_of_date_result_cannot_be_exported_and_a_new_name_shows_at_once(workstation, study, tmp_path):
    panel = run(workstation, case_on_disk(study().family, tmp_path))
    page(workstation, panel, "Sites")
    panel.host.edit("Renamed", lambda case: case.with_embryo(case.embryos[0].replace(name="First")))
    workstation.settle()
    assert column(panel.embryos, 0)[0] == "First" and workstation.button("Export…").isEnabled()
    panel.host.edit("Changed", lambda case: case.with_condition(case.conditions[0].replace(gene="CFTR")))
    workstation.settle()
    assert not any(workstation.button(verb).isEnabled() for verb in ("Export…", "Print this analysis…"))


def test_an_uncle_of_the_pedigree_is_chosen_in_the_table_and_gives_the_phase(workstation, study, tmp_path):
    made = study(child=None, relative="paternal_aunt_or_uncle", direct_reads=False)
    made.family.write_vcf(vcf := tmp_path / "family.vcf")
    uncle = next(person for person in made.case.family.people if person.name == "relative")
    drawn = made.case.with_person(uncle.replace(name="Tom")).replace(samples=(), files=())
    workstation.start(drawn)
    workstation.choose(vcf)
    workstation.menu("Add files")
    row = next(each for each in workstation.dialog.roles.rows if each.sample == "relative")
    workstation.pick(row.role, "Paternal aunt or uncle")
    workstation.pick(row.of, "Tom")
    assert row.paternal.currentText() == "Yes"
    workstation.click("Confirm")
    assert workstation.case.family == drawn.family
    panel = workstation.tab("PGT-M")
    workstation.click("Run now")
    assert column(panel.embryos, 1) == ["Affected" if has else "Unaffected" for has in made.truth().values()]


def test_a_parents_long_reads_are_added_as_a_second_file(workstation, study, tmp_path):
    made = study(child=None, direct_reads=False, long_reads=LongReads(), seed=3)
    family = made.family
    own = replace(family, tubes=family.tubes[:1], genotypes=family.genotypes.samples([0]))
    own.write_vcf(vcf := tmp_path / "long-reads.vcf", ["HiFi_0412"])
    family.genotypes.phase[:] = family.genotypes.phase_set[:] = 0
    panel = run(workstation, case_on_disk(family, tmp_path))
    assert set(column(panel.embryos, 1)) == {"Inconclusive"}
    workstation.choose(vcf)
    workstation.menu("Add files")
    workstation.pick(workstation.dialog.roles.rows[0].role, "Father")
    workstation.click("Confirm")
    panel = workstation.tab("PGT-M")
    workstation.click("Run")
    assert column(panel.embryos, 1) == ["Affected" if has else "Unaffected" for has in made.truth().values()]
