"""The tab, through real clicks."""

import pytest

from embryogui.analysis.input_files import identify, with_checksum
from embryogui.case.assigning import Assignment, assign
from embryogui.case.case import Case
from embryogui.case.embryos import Embryo
from embryogui.case.findings import ScoreFinding
from embryogui.shell.forms import ValueForm
from embryogui_plugins.prs.examples import demo_case
from embryogui_plugins.prs.scores.library import infos

from .files import score_file, vcf_file


def test_a_case_is_scored_and_exported(workstation, tmp_path, pdf_text):
    case = Case.for_couple("C1").with_embryo(Embryo(name="<b>E1")).with_embryo(Embryo(name="E2"))
    case = demo_case(case, tmp_path)
    case = case.with_file(with_checksum(case.files[0]))
    page = workstation.start(case, plugins=["prs"]).tab("Polygenic scores").case_page
    workstation.click("Run")
    assert "36 of the score's 36 variants" in workstation.texts()
    assert len(workstation.state.view.found(ScoreFinding)) == 4
    workstation.choose(tmp_path / "variants.csv")
    workstation.click("Variants…")
    workstation.click("Export all…")
    assert (tmp_path / "variants.csv").read_text().count("Matched") == 36
    workstation.choose(tmp_path / "scores.pdf")
    workstation.click("Export PDF…")
    assert "<b>E1" in pdf_text(tmp_path / "scores.pdf")
    workstation.pick(page.ancestry["mother"], "African")
    workstation.settle()
    assert "Out of date" in workstation.texts()
    assert [each.isEnabled() for each in page._exports] == [False] * 3


def test_the_library_works_with_no_case(workstation, tmp_path):
    tab = workstation.start(plugins=["prs"]).tab("Polygenic scores")
    workstation.choose(
        score_file(tmp_path, ["1 10 G A 1"]), score_file(tmp_path, ["6 9 HLA-B*57 N 1"], name="hla")
    )
    workstation.click("Add scoring files…")
    assert "HLA-B*57" in workstation.notice
    workstation.click_cell(tab.library.scores, 1, 0)
    workstation.click("Edit…")
    about, figures = workstation.dialog.findChildren(ValueForm)
    for editor, text in (
        (about.editors["trait"], "Gout"),
        (figures.editors["mean"], "0,5"),
        (figures.editors["sd"], "2"),
    ):
        workstation.type(editor, text)
    workstation.click("Save")
    info = infos(tab.host.library)["score (GRCh37)"]
    assert (info.trait, info.references[0].mean, info.references[0].sd) == ("Gout", 0.5, 2)
    (table := tmp_path / "cohort.csv").write_text("IID,SUM\n" + "".join(f"P{n},{n % 2}\n" for n in range(60)))
    workstation.choose(table)
    for text in ("Add a reference cohort…", "Choose tables…", "Standardise"):
        workstation.click(text)
    assert infos(tab.host.library)["score (GRCh37)"].references[0].source == "60 people in cohort.csv"
    table.write_text("age,rate per 1000\n30,1\n70,4\n")
    workstation.click("Import rates…")
    workstation.type(workstation.dialog.findChild(ValueForm).editors["disease"], "Gout")
    workstation.click("Import")
    assert tab.library.rates.table.rows[0][0] == "Gout"
    workstation.click("Remove")
    workstation.click("Remove")
    assert list(infos(tab.host.library)) == ["OCAC_36"]


def test_the_question_about_unlisted_sites_is_answered_with_a_click(workstation, tmp_path):
    vcf = with_checksum(identify(vcf_file(tmp_path, ["1 22468215 . C T . . GT 0/1"], "M")))
    workstation.start(assign(Case.for_couple("C2"), [Assignment(vcf, "M", "mother")]), plugins=["prs"])
    workstation.tab("Polygenic scores")
    workstation.click("Run")
    assert [each.percentile for each in workstation.state.view.found(ScoreFinding)] == [None]
    workstation.click("They are reference")
    (found,) = workstation.state.view.found(ScoreFinding)
    assert found.z == pytest.approx((0.0808 + 0.259) / 0.315)
    assert "lists variants only" not in workstation.texts()
