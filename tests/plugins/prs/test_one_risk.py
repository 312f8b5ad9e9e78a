"""From building a score to a printed risk, and that every place shows the same one. Through real clicks."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from embryogui.analysis.input_files import identify, with_checksum
from embryogui.analysis.sample_sheet import case_from_sheet
from embryogui.case import Case, Condition, Diagnosis, Person, Variant
from embryogui.case.embryos import Embryo
from embryogui.case.findings import ScoreFinding
from embryogui.genome import Region
from embryogui.inheritance import Design, simulate_family
from embryogui.risk import liability_r2
from embryogui_plugins import pes, prs
from embryogui_plugins.prs.building.simulation import write_plink
from embryogui_plugins.prs.examples import demo_case
from embryogui_plugins.prs.panel.building.page import BuildingPage
from embryogui_plugins.prs.scores.library import infos
from embryogui_plugins.prs.scores.shipped import ovarian_score
from support import PLUGINS, dictate

from .files import HEAD, score_file


def open_page(workstation, tab, title):
    bar = tab.pages.tabBar()
    place = [bar.tabText(each) for each in range(bar.count())].index(title)
    workstation.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(place).center())
    workstation.settle()


def published(workstation):
    found = workstation.state.view.found(ScoreFinding)
    return {
        workstation.case.name_of(each.subject): each.risk
        for each in found
        if each.risk.total or each.risk.reason
    }


def risk_rows(view):
    table = next(block for block in view.blocks if block.kind == "table" and "Risk" in block.columns)
    return {row[0]: list(row[1:]) for row in table.rows if row[0].startswith("E")}


def study(path, sites, frequency, weight, seed, count=3000):
    """Cases and controls with a true odds ratio of 1.8 per SD, at the sites (chromosome, position, A1, A2)."""
    random = np.random.default_rng(seed)
    copies = random.binomial(2, frequency, (count, len(weight))).astype(np.int8)
    z = (copies - 2 * frequency) @ weight / np.sqrt(2 * frequency * (1 - frequency) @ weight**2)
    case = random.random(count) < 1 / (1 + 1.8**-z)
    columns = dict(zip(("chromosome", "bp_position", "allele_1", "allele_2"), sites, strict=True))
    return write_plink(path, copies, case, **columns)


def test_a_score_is_built_validated_and_gives_a_printed_risk_with_no_number_typed(
    workstation, tmp_path, pdf_text
):
    family = simulate_family(
        Design(regions=(Region("2", 20_000_000, 26_000_000),), spacing=1500, embryos=4), 3
    )
    family.write_vcf(tmp_path / "family.vcf")
    family.write_sheet(tmp_path / "sheet.csv")
    case = case_from_sheet([with_checksum(identify(tmp_path / "family.vcf"))], tmp_path / "sheet.csv")
    calls = family.genotypes
    rows = np.flatnonzero((calls.simple_calls()[:3] == family.dosage[:3]).all(axis=0))[::50]
    sites = (
        ["2"] * len(rows),
        calls.position[rows],
        *([chr(each) for each in a[rows]] for a in (calls.alt, calls.ref)),
    )
    weight = np.random.default_rng(1).normal(size=len(rows)) * (np.arange(len(rows)) % 4 == 0)
    training, testing = (
        study(tmp_path / f"{name}.bed", sites, np.full(len(rows), 0.4), weight, seed)
        for seed, name in enumerate(("training", "testing"))
    )

    tab = workstation.start(case, plugins=["prs"]).tab("Polygenic scores")
    open_page(workstation, tab, "Build and validate")
    page = tab.findChild(BuildingPage)
    workstation.choose(training)
    workstation.click("Choose…", page.building.files["genotypes"])
    workstation.type(page.building.described.editors["trait"], "Ovarian cancer")
    for text in ("Build", "Validate…"):
        workstation.click(text, page)
    workstation.choose(testing)
    workstation.click("Choose…", page.validating.genotypes)
    workstation.click("Validate", page)
    assert "Risk by percentile" in workstation.texts(page)
    workstation.click("Use these figures…", page)
    workstation.click("Use")
    (built,) = [info for info in infos(tab.host.library).values() if info.id != "OCAC_36"]
    assert built.references[0].odds_ratio == pytest.approx(1.75, abs=0.2)

    workstation.choose(training)
    workstation.click("Choose…", page.validating.genotypes)
    workstation.click("Validate", page)
    assert "its figures here are too good" in workstation.texts(page)

    open_page(workstation, tab, "This case")
    for text in ("Choose scores…", "Ovarian cancer (OCAC_36)", built.label, "Save", "Run"):
        workstation.click(text)
    workstation.choose(tmp_path / "risk.pdf")
    workstation.click("Export PDF…", tab)
    printed, risks = " ".join(pdf_text(tmp_path / "risk.pdf").split()), published(workstation)
    assert all(risks[f"E{n}"].total and f"E{n} {risks[f'E{n}'].words}" in printed for n in range(1, 5))
    truth = family.dosage[3:, rows] @ weight
    assert np.corrcoef(truth, np.log([risks[f"E{n}"].total for n in range(1, 5)]))[0, 1] > 0.9


@pytest.fixture
def brca(tmp_path):
    case = Case.for_couple("B")
    case = case.with_person(Person(name="Child", father=case.father, mother=case.mother))
    for number in range(1, 5):
        case = case.with_embryo(Embryo(name=f"E{number}"))
    case = demo_case(case, tmp_path)
    variant = Variant(parent="mother", chrom="17", position=43_100_000)
    case = case.with_file(with_checksum(case.files[0])).with_condition(
        Condition(gene="BRCA1", inheritance="AD", effect="cancer_risk", variants=[variant])
    )
    mother = case.family.person(case.mother).replace(diagnoses=[Diagnosis(disease="Ovarian cancer", age=41)])
    return dictate(
        case.with_person(mother), "carriers", "affected", "unaffected", "inconclusive", "unaffected"
    )


def test_both_tabs_and_the_overview_show_one_risk_and_follow_a_saved_history(workstation, brca):
    workstation.start(brca, PLUGINS | {"prs": prs, "pes": pes})
    workstation.click("Run all")

    def shown():
        scores = risk_rows(workstation.tab("Polygenic scores").case_page.view)
        screening = workstation.tab("Polygenic screening")
        screening.reveal(brca.embryos[0].id)
        assert risk_rows(screening.views.currentWidget()) == scores
        columns = workstation.state.workspace.outgoing_overview(workstation.case).columns()
        (overview,) = [each for each in columns if "score" in each.title]
        assert [cell.text for cell in overview.cells[:2]] == [
            f"Risk {scores[name][0]}" for name in ("E1", "E2")
        ]
        assert "not estimated" in overview.cells[2].detail and "not settled" in workstation.texts(screening)
        return screening, published(workstation)

    screening, before = shown()
    assert (
        before["E1"].total > before["E1"].with_score > 0.3 > 0.05 > before["E2"].total
        and not before["E3"].total
    )
    inputs = screening.shown[0]
    assert inputs.scenario.r2 == liability_r2(1.39, 0.0117) and inputs.scenario.family_history == ""
    assert "without the BRCA1 variant" in screening.headline.text()

    workstation.click("Family history…")
    workstation.pick(workstation.dialog.singles["paternal_grandmother"], "Affected")
    workstation.click("Use")
    assert "Save this calculation" in workstation.texts(screening.views.currentWidget())
    workstation.click("Save to the case")
    workstation.settle()
    assert workstation.state.standings["pes"].state == "current"
    screening, after = shown()
    assert after["E2"].with_score == before["E2"].with_score < before["E2"].total < after["E2"].total

    workstation.pick(screening.form.preset, "Breast cancer")
    workstation.settle()
    assert screening.shown[0].embryos == () and screening.form.score.findText("OCAC_36") < 0


def test_the_shipped_score_is_validated_and_keeps_the_figures_on_both_builds(workstation, tmp_path):
    score = ovarian_score("GRCh37")
    sites = (
        (score.locus >> 32).astype(str),
        score.locus & 0xFFFFFFFF,
        *map(score.spelled, (score.effect, score.other)),
    )
    tab = workstation.start(plugins=["prs"]).tab("Polygenic scores")
    open_page(workstation, tab, "Build and validate")
    page = tab.findChild(BuildingPage)
    page.steps.setCurrentIndex(1)
    page.validating.scores.offer(page.validating.scores.names, ["OCAC_36"])
    workstation.choose(study(tmp_path / "cohort.bed", sites, score.frequency, score.weight, 1))
    workstation.click("Choose…", page.validating.genotypes)
    for text in ("Validate", "Use these figures…"):
        workstation.click(text, page)
    workstation.click("Use")
    kept = infos(tab.host.library)
    assert list(kept) == ["OCAC_36 (GRCh37)", "OCAC_36 (GRCh38)"]
    for info in kept.values():
        assert info.references[0].odds_ratio == pytest.approx(1.8, abs=0.15)
        assert info.references[0].sd == pytest.approx(0.3, abs=0.02)


def test_a_score_with_frequencies_gets_an_approximate_reference_and_curves_need_an_effect(
    workstation, tmp_path
):
    rows = [f"1 {n}000000 G A 0.5 0.2" for n in range(1, 9)]
    tab = workstation.start(plugins=["prs"]).tab("Polygenic scores")
    workstation.choose(score_file(tmp_path, rows, f"{HEAD} allelefrequency_effect"))
    workstation.click("Add scoring files…")
    workstation.click("Risk curves…")
    assert "women with a BRCA2 variant" in workstation.texts(workstation.dialog)
    workstation.click("Close")
    workstation.click_cell(tab.library.scores, 1, 0)
    workstation.click("Approximate a reference")
    (reference,) = infos(tab.host.library)["score (GRCh37)"].references
    assert (reference.mean, reference.sd) == pytest.approx((1.6, 0.8))
    assert "approximate" in tab.library.scores.table.rows[1][4]
    workstation.click("Risk curves…")
    assert "Curves need" in workstation.texts(workstation.dialog)
