import pytest

from embryogui_plugins.prs.panel.building.page import BuildingPage
from embryogui_plugins.prs.scores import library
from embryogui_plugins.prs.scores.files import read_score


@pytest.fixture
def page(workstation):
    tab = workstation.start(plugins=["prs"]).tab("Polygenic scores")
    tab.pages.setCurrentIndex(2)
    workstation.settle()
    return tab.findChild(BuildingPage)


def kept(page):
    return [each.key for each in page.building.host.library.documents(library.SCORES)]


def test_the_example_is_built_kept_validated_and_exported(workstation, page, tmp_path, pdf_text):
    assert page.building.start_button.toolTip() == "<p>Choose the genotypes.</p>"
    for text in ("Fill in a simulated example", "Stepwise", "Build", "Stepwise", "Build"):
        workstation.click(text, page)
    assert kept(page) == ["simulated", "simulated_lasso", "simulated_stepwise"]
    workstation.click("Build", page)
    assert len(kept(page)) == 3, "the same score is kept once"
    workstation.type(page.building.described.editors["trait"], "Another disease")
    workstation.click("Build", page)
    assert "Added to the library: simulated_2." in workstation.texts(page)
    workstation.choose(tmp_path / "score.txt")
    workstation.click("Export scoring file…", page)
    assert read_score(tmp_path / "score.txt").info.references[0].sd > 0
    workstation.click("Validate…", page)
    workstation.click("Validate", page)
    assert "simulated_2 has an AUC of 0.6" in workstation.texts(page)
    workstation.choose(tmp_path / "report.pdf")
    workstation.click("Save the report…", page)
    assert "Odds ratios by percentile" in pdf_text(tmp_path / "report.pdf")


def test_statistics_are_chosen_and_a_fault_is_shown(workstation, page, study):
    task = page.building
    workstation.pick(task.source, "Summary statistics of a GWAS")
    for name, path in (("sumstats", study.gwas), ("ld_panel", study.gwas)):
        workstation.choose(path)
        workstation.click("Choose…", task.files[name])
    workstation.click("Build", page)
    assert "neither a PLINK .bed nor a VCF" in task.banner.text()
    workstation.choose(study.bed)
    workstation.click("Choose…", task.files["ld_panel"])
    workstation.click("Build", page)
    assert kept(page) == ["gwas_s4"] and "Matching with the LD panel" in workstation.texts(page)


def test_a_cancelled_build_keeps_nothing(workstation, page, study):
    page.building.files["genotypes"].set_paths([study.bed])
    workstation.click("Elastic net", page)
    workstation.click("Build", page, settle=False)
    workstation.click("Cancel", page)
    assert (
        page.building.banner.text() == "Cancelled."
        and page.building.start_button.isEnabled()
        and not kept(page)
    )


def test_a_tables_columns_are_guessed(workstation, page, tmp_path):
    rows = [f"p{i},{i % 2},{i % 7 + i % 2},{'AB'[i // 50]},40" for i in range(100)]
    (tmp_path / "people.csv").write_text("\n".join(["ID,Case,Sum,Population,Age", *rows]))
    page.steps.setCurrentIndex(1)
    workstation.choose(tmp_path / "people.csv")
    workstation.click("Choose…", page.validating.people)
    page.validating.computed.offer(page.validating.computed.names, ["Sum"])
    page.refresh()
    workstation.click("Validate", page)
    assert "By ancestry" in workstation.texts(page) and "Among carriers" not in workstation.texts(page)
