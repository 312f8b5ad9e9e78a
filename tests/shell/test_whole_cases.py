"""Whole cases, clicked through from an empty window to a PDF."""

from PySide6.QtWidgets import QLineEdit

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
    return {row.sample: row for row in wizard.roles.rows}


def has_both_variants(station, row):
    station.pick(row.paternal, "Yes")
    station.pick(row.maternal, "Yes")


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
    assert all(
        words in text for words in ("REAL-1", "张", "Test partner é", "Carrier", "Maternal contamination")
    )
