import pytest
from PySide6.QtCore import Qt

from embryogui.analysis.contract import CaseView
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings import CarrierFinding, PloidyFinding, ScoreFinding
from embryogui.case.people import Person
from embryogui.progress import Progress
from embryogui.report.text import as_text
from embryogui.risk import presets
from embryogui_plugins.pes import report
from embryogui_plugins.pes.inputs import gather
from embryogui_plugins.pes.method.calculator import calculate
from embryogui_plugins.pes.settings import Settings
from support import make_case


def family():
    case = make_case(embryos=4)
    case = case.with_person(case.family.person(case.mother).replace(affected=True))
    case = case.with_person(case.family.person(case.father).replace(affected=False, age=61))
    for age in (62, 5, None):
        case = case.with_person(
            Person(sex="female", affected=False, age=age, father=case.father, mother=case.mother)
        )
    return case


def test_inputs_come_from_the_case_unless_typed():
    case = family()
    first, second, third, _ = (embryo.id for embryo in case.embryos)
    score = {"score": "S", "trait": "Breast cancer"}
    findings = [
        CarrierFinding(subject=first, condition="c", status="affected"),
        PloidyFinding(subject=second, status="aneuploid"),
        ScoreFinding(subject=case.mother, z=1, percentile=84, **score),
        ScoreFinding(subject=third, z=-1, percentile=16, **score),
    ]
    settings = Settings(disease=presets()["Breast cancer"])
    inputs = gather(settings, CaseView(case.replace(conditions=()), findings))
    assert (inputs.scenario.embryos, inputs.scenario.family_history) == (2, "mother=A;sibling=U")
    assert (inputs.scenario.mother_percentile, inputs.scenario.father_percentile) == (
        pytest.approx(84.13, abs=0.01),
        None,
    )
    result = calculate(inputs, Progress())
    assert "other: affected" not in as_text(report.section(inputs, result, Disclosure(relatives=False)))
    assert "other: affected" in as_text(report.section(inputs, result, Disclosure()))
    assert gather(settings.replace(embryos=7), CaseView(case, findings)).scenario.embryos == 7


def test_another_conditions_pedigree_and_another_diseases_score_are_not_used():
    case = family()
    findings = [ScoreFinding(subject=case.mother, score="S", trait="Ovarian cancer", z=2, percentile=97.7)]
    scenario = gather(Settings(), CaseView(case, findings)).scenario
    assert (scenario.family_history, scenario.mother_percentile) == ("", None)


def test_the_papers_example_with_no_case_open(workstation, qtbot, tmp_path, pdf_text):
    panel = workstation.start(plugins=["pes"]).tab("Polygenic screening")
    workstation.pick(panel.form.preset, "Schizophrenia (Lencz 2021)")
    workstation.pick(panel.form.plan.editors["birth_model"], "Every embryo")
    workstation.settle()
    assert [row[1] for row in panel.table.table.rows] == ["1.00%", "0.48%", "0.52 points", "51.8%", "193"]
    qtbot.keyClick(panel.sliders["embryos"], Qt.Key.Key_Right)
    workstation.click("Simulate")
    curve = panel.shown[1].curves["embryos"]
    assert curve.now == 6
    assert curve.dots_lrp == pytest.approx(curve.lrp[1::2], abs=0.01)
    workstation.choose(tmp_path / "pes.pdf")
    workstation.click("Export this calculation…")
    assert "ESHRE" in pdf_text(tmp_path / "pes.pdf")
    workstation.type(panel.form.disease.editors["prevalence"], "5")
    assert "For 5%, write 0.05" in workstation.texts(panel.form)
    assert not panel.table.isVisible()


def test_a_calculation_is_stored_only_when_asked(workstation):
    panel = workstation.start(family(), ["pes"]).tab("Polygenic screening")
    workstation.click("Family history…")
    workstation.click("Copy from the pedigree")
    workstation.click("Use")
    panel.views.setCurrentIndex(3)
    workstation.type(panel.correlation, "-0,5")
    workstation.click("Add")
    assert panel.shown[1].others[0].side.risk > panel.shown[1].others[0].side.baseline
    assert workstation.case.settings == {}
    workstation.click("Save to the case")
    inputs, result = workstation.state.workspace.load(workstation.case.id, "pes")
    assert (inputs.scenario.family_history, inputs.scenario.embryos) == ("mother=A;father=U;sibling=U", 4)
    assert result == panel.shown[1]


def test_presets_are_edited_and_every_figure_of_the_paper_draws(workstation):
    panel = workstation.start(plugins=["pes"]).tab("Polygenic screening")
    workstation.type(panel.form.disease.editors["r2"], "0.1")
    workstation.click("Name, source and presets")
    workstation.type(panel.form.naming.editors["name"], "Own estimate")
    workstation.click("Save as a preset")
    assert presets(workstation.state.project)["Own estimate"].source.startswith("Edited by the user")
    panel.views.setCurrentIndex(4)
    for place, plots in enumerate((6, 6, 8, 6, 8)):
        workstation.pick(panel.figure_name, panel.figure_name.itemText(place))
        workstation.settle()
        assert len(panel.paper.ci.items) == plots + 1, "and the key"
