"""Whole cases, clicked through from an empty window to a PDF."""

import json

import pytest
from PySide6.QtWidgets import QLineEdit

from embryogui.analysis.registry import Registry
from embryogui.case.disclosure import Consent
from embryogui.laboratory.demo import analyse_demo, make_demo
from embryogui.laboratory.reports.case_report import CaseReport
from embryogui.progress import Progress
from support import analysed, recorded, tick_all

PASSPHRASE = "correct horse"


def new_project(station):
    station.choose(station.folder / "lab.embryo")
    station.click("New project…")
    for line in station.dialog.findChildren(QLineEdit):
        station.type(line, PASSPHRASE)
    station.click("Create")


def new_recessive_case(station, code, condition, gene, variants, files):
    """The guided path, up to the table of samples, which is returned by sample name."""
    station.click("New case…")
    wizard = station.dialog
    for line, text in (
        (wizard.couple.code, code),
        (wizard.couple.patient.editors["name"], "Test patient 张"),
        (wizard.couple.partner.editors["name"], "Test partner é"),
        (wizard.condition.name, condition),
        (wizard.condition.gene, gene),
        *zip(wizard.condition.positions.values(), variants, strict=True),
    ):
        station.type(line, text)
    station.pick(wizard.condition.inheritance, "Autosomal recessive")
    station.click("Next")
    station.click("Next")
    station.choose(*files)
    station.click("Add files…")
    station.click("Next")
    return {row.sample: row for row in reversed(wizard.roles.rows)}


def has_both_variants(station, row):
    station.pick(row.paternal, "Yes")
    station.pick(row.maternal, "Yes")


@pytest.mark.twin("test_the_demos_family_through_every_plugin_to_a_signed_pdf")
def test_the_real_family_from_its_vcf_to_a_pdf(workstation, shared, pdf_text):
    new_project(workstation)
    vcf, variants = shared / "linkage/real-family/family.vcf.gz", ("1:45974001 C>T", "1:45974647 G>A")
    rows = new_recessive_case(workstation, "REAL-1", "Cobalamin C defect", "MMACHC", variants, [vcf])
    has_both_variants(workstation, rows["child"])
    workstation.click("Create the case")
    workstation.click("Run all")
    table = workstation.tab("Overview").table
    first, second = table.table.rows
    assert (first[0].text, first[2].text) == ("CM1", "Carrier")
    assert (second[0].text, second[1].text) in (("CM2", "To retest"), ("CM2", "Not suitable"))
    workstation.click_cell(table, 1, 2)
    assert workstation.window.page.tabs.panel.analysis == "linkage"
    workstation.choose(workstation.folder / "real.pdf")
    workstation.click("Export PDF…")
    text = pdf_text(workstation.folder / "real.pdf")
    assert all(words in text for words in ("REAL-1", "张", "Test partner é", "Carrier", "Call withheld"))
    # The laboratory sees why. A report that gave some reasons would tell a wrong tube by giving none.
    assert "Maternal contamination" in second[2].detail
    assert "is contaminated" not in text


def sign(station, role, name):
    station.click(f"Sign as {role}…")
    station.pick(station.dialog.signer, name)
    station.type(station.dialog.password, f"password of {name}")
    tick_all(station)
    station.click("Sign")
    assert station.dialog is None, station.dialog.problem.text()


def test_the_demos_family_through_every_plugin_to_a_signed_pdf(workstation, tmp_path, pdf_text):
    station = workstation
    with make_demo(tmp_path / "source.embryo", None, Registry(), Progress()).project as source:
        demo = source.case(source.cases()[0].id)
    new_project(station)
    station.menu("Settings and policy")
    station.type(station.dialog.form.editors["name"], "Test laboratory")
    station.type(station.dialog.form.editors["residual_risk"], "0.5")
    station.click("Save")
    station.menu("People")
    for name in ("Signer A", "Signer B"):
        station.type(station.dialog.name, name)
        if name == "Signer B":
            station.pick(station.dialog.role, "Authoriser")
        for line in (station.dialog.new.password, station.dialog.new.repeated):
            station.type(line, f"password of {name}")
        station.click("Add this person")
    station.click("Close")

    (condition,) = demo.conditions
    variants, files = [variant.label for variant in condition.variants], [file.path for file in demo.files]
    rows = new_recessive_case(station, "WHOLE-1", condition.name, condition.gene, variants, files)
    has_both_variants(station, rows["child"])
    station.click("Leave out the rest")
    for row in station.dialog.roles.rows:
        if row.sample == "E1" and row.twins:
            station.pick(row.tube, "Same tube as E1 in simulated-family.vcf.gz")
    station.click("Create the case")
    assert station.dialog is None, station.dialog.problem.text()

    people = len(station.case.family.people)
    station.tab("Pedigree")
    station.click("Parents")
    assert len(station.case.family.people) == people + 2
    form = station.tab("Untested embryos").form
    station.type(form.fields.lines["female_age"], "37")
    form.grid.paste(
        "Embryo\tGrade\n" + "\n".join(f"{embryo.name}\t{embryo.grade}" for embryo in demo.embryos)
    )
    station.click("Add to the overview and the report")
    scores = station.tab("Polygenic scores")
    station.click("Add to the overview and the report", scores)
    station.click("Run all")
    screening = station.tab("Polygenic screening")
    station.click("Save to the case")
    station.click("Add to the overview and the report", screening)
    standings = station.state.standings
    expected = dict.fromkeys(station.state.workspace.registry.analyses, "current")
    # This family has no rearrangement.
    expected |= {"rearrangement": "none", "exclusion": "none", "hla": "none"}
    assert {name: each.state for name, each in standings.items()} == expected

    station.tab("Overview")
    station.click("Answer…")
    station.click("Overrule the doubt: the result stands")
    if not station.dialog.why.name.text():
        station.type(station.dialog.why.name, "Signer A")
    station.type(station.dialog.why.reason, "Both flanks agree")
    station.click("Save the answer")
    station.state.edit("Completed the record", recorded)
    station.tab("Report")
    sign(station, "reviewer", "Signer A")
    sign(station, "authoriser", "Signer B")
    table = station.tab("Overview").table.table
    assert {row[1].text for row in table.rows} == {
        "Suitable",
        "Suitable after counselling",
        "To retest",
        "Not suitable",
    }
    # The case goes on, and the signed version stays.
    overview = station.tab("Overview").table
    suitable = [row[1].text for row in table.rows].index("Suitable")
    station.click_cell(overview, suitable, table.columns.index("Storage"))
    station.type(station.dialog.form.editors["storage"], "Tank 2")
    station.click("Save")
    station.choose(tmp_path / "signed.pdf")
    station.click("Export PDF…")
    text = pdf_text(tmp_path / "signed.pdf")
    assert all(each.record.title in text for each in standings.values() if each.record)
    assert all(words in text for words in ("Signed, version 1", "Signer A", "Signer B", "Test laboratory"))
    assert "Draft" not in text


def test_what_the_couple_declined_is_in_no_section_of_the_demo(tmp_path):
    workspace = make_demo(tmp_path / "demo.embryo", None, Registry(), Progress())
    with workspace.project as project:
        analyse_demo(workspace, Progress())
        case = project.case(project.id_of("DEMO-1"))

        def printed(consent):
            # Screening uses only what the couple may be told, so it is run again.
            report = CaseReport(workspace, analysed(workspace, case.replace(consent=consent)), Progress())
            assert not report.out_of_date
            return json.dumps([block.model_dump(mode="json") for block in report.clinical + report.attached])

        told, declined = (
            printed(Consent()),
            printed(Consent(carrier_status=False, ploidy=False, relatives=False)),
        )
    for secret in ('"Carrier"', "trisomy 16", "Mosaic gain", "Aneuploid,", '"Unaffected"'):
        assert secret in told
        assert secret not in declined
