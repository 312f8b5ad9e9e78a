import pytest
from PySide6.QtTest import QTest

from embryogui.case import parse_variant
from embryogui.genome import Region
from embryogui.inheritance import Design, simulate_family
from support import PLUGINS, analysed, dictate, make_case, obstacle


def editing(workstation, case):
    workstation.start(case)
    workstation.click("Edit…", workstation.tab("Family and samples").conditions.card)
    return workstation.dialog.form


def test_a_name_is_placed_at_once_and_follows_the_build(workstation, qtbot):
    form = editing(workstation, make_case().replace(build="GRCh38"))
    form.positions["mother"].clear()
    workstation.type(form.names["mother"], "CFTR c.1521_1523del")
    qtbot.waitUntil(lambda: "7:117,559,592-117,559,594 del on GRCh38, by NM_000492.4" in form.locus.text())
    workstation.click("Save")
    assert (workstation.case.conditions[0].gene, workstation.case.conditions[0].transcript) == (
        "CFTR",
        "NM_000492.4",
    )
    workstation.click("Edit…", workstation.tab("Family and samples").conditions.card)
    workstation.pick(workstation.dialog.form.build, "GRCh37")
    workstation.click("Save")
    assert workstation.case.conditions[0].variants[0].position == 117_199_646


def test_a_gene_is_saved_in_the_letter_case_of_its_symbol(workstation):
    form = editing(workstation, make_case().replace(build="GRCh38"))
    form.positions["mother"].clear()
    form.gene.setText("cftr")
    workstation.type(form.names["mother"], "c.1652G>A")
    workstation.click("Save")
    assert workstation.case.conditions[0].gene == "CFTR"


def test_genes_are_offered(workstation):
    form = editing(workstation, make_case())
    QTest.keyClicks(form.gene, "mmac")
    assert form.gene.completer().currentCompletion() == "MMACHC"
    form.gene.completer().popup().hide()


def test_a_new_case_takes_the_build_of_its_files(workstation, tmp_path):
    family = simulate_family(Design(regions=(Region("1", 45_900_000, 46_100_000),), embryos=2), 1)
    family.write_vcf(tmp_path / "family.vcf.gz")
    family.write_sheet(tmp_path / "samples.csv")
    workstation.start()
    workstation.click("New case…")
    wizard = workstation.dialog
    workstation.type(wizard.couple.code, "N-1")
    workstation.type(wizard.couple.patient.editors["name"], "Patient")
    workstation.type(wizard.couple.partner.editors["name"], "Partner")
    workstation.pick(wizard.condition.inheritance, "Autosomal recessive")
    workstation.type(wizard.condition.names["father"], "MMACHC c.394C>T")
    workstation.click("Next")
    workstation.click("Next")
    workstation.click("Create the case")
    assert "Choose the genome build" in wizard.problem.text()
    workstation.choose(tmp_path / "family.vcf.gz", tmp_path / "samples.csv")
    workstation.click("Add files…")
    workstation.click("Next")
    workstation.click("Create the case")
    assert workstation.case.build == "GRCh37"
    assert workstation.case.conditions[0].variants[0].label == "1:45,974,001 C>T"


def misnamed():
    case = make_case().replace(build="GRCh37")
    variant = parse_variant("mother", "1:45974647 G>A").replace(hgvs="c.80A>T")
    return case.with_condition(case.conditions[0].replace(gene="MMACHC", variants=[variant]))


def test_a_name_that_disagrees_is_not_signed(workstation):
    workstation.start(case := dictate(misnamed(), "carriers", *["unaffected"] * 3), PLUGINS)
    workspace = workstation.state.workspace
    assert "a name and a position that disagree" in obstacle(workspace, analysed(workspace, case))


def test_a_name_that_disagrees_opens_and_cannot_be_saved_again(workstation):
    form = editing(workstation, misnamed())
    assert "disagree" in form.locus.text()
    workstation.click("Save")
    assert "“c.80A>T” is 1:45,966,084 A>T" in workstation.dialog.problem.text()
    workstation.type(form.names["mother"], "c.609G>A")
    workstation.click("Save")
    assert workstation.case.conditions[0].variants[0].hgvs == "c.609G>A"


@pytest.mark.parametrize(
    ("mode", "gene"), [("Mitochondrial", ""), ("Y-linked", ""), ("Autosomal dominant", "SRY")]
)
def test_mitochondrial_and_y_linked_conditions_are_refused(workstation, mode, gene):
    form = editing(workstation, make_case())
    workstation.pick(form.inheritance, mode)
    form.gene.setText(gene)
    workstation.click("Save")
    assert "conditions cannot be tested here" in workstation.dialog.problem.text()
