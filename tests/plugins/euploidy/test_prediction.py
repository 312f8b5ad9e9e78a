import datetime
import re
from math import exp

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox

from embryogui.analysis.contract import CaseView
from embryogui.case.disclosure import Disclosure
from embryogui.case.findings import PloidyFinding
from embryogui.progress import Progress
from embryogui.report.text import as_text
from embryogui_plugins.euploidy import library
from embryogui_plugins.euploidy.analysis import Euploidy
from embryogui_plugins.euploidy.method.cohort import from_cases
from embryogui_plugins.euploidy.method.model import Term, Variable, default_model
from support import make_case

from .cohorts import like_the_paper


def published(age, icm, te):
    return 1 / (1 + exp(-(0.4813 - 0.2798 * max(age - 35, 0) - 0.4146 * icm - 0.7153 * te)))


@pytest.mark.parametrize(
    "header",
    ["age,grade,x", "Maternal Age (years),Gardner score,Male age", "AgeOfWoman,Blast grading,Partner's age"],
)
def test_predictions_under_the_names_that_people_use(cli, tmp_path, header):
    (path := tmp_path / "embryos.csv").write_text(
        f"{header}\n38,4AB,50\n32,4 ab,50\n41.5,cc,50\n24,5BB,50\n,4AA,50\n39,2,50\n"
    )
    rows = cli("euploidy", "predict", path, "--json").json["rows"]
    expected = [published(38, -1, 0), published(32, -1, 0), published(41.5, 1, 1), published(24, 0, 0)]
    assert [row["p"] for row in rows[:4]] == pytest.approx(expected, abs=2e-4)
    assert all(row["interval"][0] < row["p"] < row["interval"][1] for row in rows[:4])
    assert "outside the model's data" in rows[3]["remarks"][0]
    assert [(row["p"], "is missing" in row["remarks"][0]) for row in rows[4:]] == [(None, True)] * 2


def test_a_donors_age_replaces_the_patients(cli, tmp_path):
    (path := tmp_path / "embryos.csv").write_text("Patient age,Donor age,Grade\n44,31,4BB\n44,,4BB\n")
    found = [row["p"] for row in cli("euploidy", "predict", path, "--json").json["rows"]]
    assert found == pytest.approx([published(31, 0, 0), published(44, 0, 0)], abs=2e-4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("age,grade\n380,4AA", "row 2.*impossible"),
        ("age,grade\n38,4AX", "not a Gardner grade"),
        ("male age,grade\n38,4AA", "needs a column"),
    ],
)
def test_bad_rows_are_named(cli, tmp_path, content, message):
    (path := tmp_path / "embryos.csv").write_text(content)
    ran = cli("euploidy", "predict", path)
    assert ran.code == 2
    assert re.search(message, ran.err)


def graded_case(code="A-1"):
    case = make_case(code)
    case = case.with_person(case.family.person(case.mother).replace(birth_date=datetime.date(1987, 6, 2)))
    case = case.with_cycle(case.cycles[0].replace(retrieval_date=datetime.date(2026, 6, 1)))
    for embryo, grade in zip(case.embryos, ("4AA", "4BB", "5BB"), strict=True):
        case = case.with_embryo(embryo.replace(grade=grade))
    return case


def test_a_measured_ploidy_replaces_the_prediction_and_ties_show():
    case, analysis = graded_case(), Euploidy()
    view = CaseView(case, [PloidyFinding(subject=case.embryos[0].id, status="aneuploid")])
    result = analysis.run(inputs := analysis.gather(view), Progress())
    assert [f.probability for f in analysis.findings(inputs, result)] == pytest.approx(
        [published(38, 0, 0)] * 2, abs=2e-4
    )
    text = as_text(analysis.report(inputs, result, Disclosure()))
    assert text.count("1 (tied)") == 2
    assert all(
        words in text
        for words in (
            "See its PGT-A",
            f"about {1 - (1 - published(38, 0, 0)) ** 2:.0%}",
            "no genetic test",
        )
    )
    assert not analysis.report(inputs, result, Disclosure(ploidy=False))


def test_the_projects_own_tested_embryos_make_a_cohort():
    cases = [graded_case("A"), graded_case("B"), graded_case("C").replace(simulated=True)]
    statuses = ("euploid", "mosaic", "no_result")
    views = [
        CaseView(c, [PloidyFinding(subject=e.id, status=s) for e, s in zip(c.embryos, statuses, strict=True)])
        for c in cases
    ]
    cohort = from_cases(views, "not-euploid")
    assert (cohort.euploid.tolist(), cohort.values["te"].tolist()) == ([1, 0] * 2, [-1, 0] * 2)
    assert len(set(cohort.patients)) == 2


def test_the_form_answers_as_it_is_typed_and_pasted_into(workstation, qtbot):
    form = workstation.start(make_case(embryos=2), ["euploidy"]).tab("Untested embryos").form
    QApplication.clipboard().setText("Embryo\tGrade\ne2\t3 bc\nE1\t4AB\nE9\t4XY\n")
    qtbot.keyClick(form.grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert [(embryo.name, embryo.grade) for embryo in workstation.case.embryos] == [
        ("E1", "4AB"),
        ("E2", "3 bc"),
        ("E9", "4XY"),
    ]
    assert all(words in form.problems.text() for words in ("E9: Grade", "age is missing"))
    qtbot.keyClicks(form.fields.lines["female_age"], "40")
    assert [cells[2] for cells in form.grid.texts()] == [
        f"{published(40, -1, 0):.0%}",
        f"{published(40, 0, 1):.0%}",
        "No prediction",
    ]
    assert not form.fields.lines["oocytes"].isVisible()
    workstation.click("Not used by this model, kept for training")
    workstation.type(form.fields.lines["oocytes"], "10")
    workstation.type(form.fields.lines["mii"], "12")
    assert "too many for 10" in form.problems.text()
    workstation.type(form.fields.lines["mii"], "8")
    assert form.fields.lines["mii_rate"].placeholderText() == "80"
    workstation.click("Save the result")
    assert not [title for title in workstation.tab("Overview").table.table.columns if "euploid" in title]
    workstation.tab("Untested embryos")
    workstation.click("Add to the overview and the report")
    table = workstation.tab("Overview").table.table
    assert (
        table.rows[0][table.columns.index("Chance of being euploid (research)")].text
        == f"{published(40, -1, 0):.0%}"
    )


def test_a_model_is_trained_compared_used_printed_and_exported(workstation, tmp_path, pdf_text, cli):
    like_the_paper(400, seed=1).to_csv(path := tmp_path / "cohort.csv", index=False)
    panel = workstation.start(graded_case(), ["euploidy"]).tab("Untested embryos")
    panel.view_tabs.setCurrentIndex(1)
    workstation.choose(path)
    workstation.click("Train on a spreadsheet…")
    workstation.click("Train")
    model = panel.models.shown
    assert (model.title, len(model.study.paper.screened)) == ("Our laboratory, version 1", 21)
    assert library.current(workstation.state.project).startswith("Default")
    workstation.click("Use this model…")
    assert "On held-out patients it ranks better" in workstation.texts(workstation.dialog)
    workstation.click("Use it")
    assert library.current(workstation.state.project) == model.title
    workstation.choose(tmp_path / "model.pdf")
    workstation.click("Print its report…")
    text = pdf_text(tmp_path / "model.pdf")
    assert all(words in text for words in ("Sensitivity", "500 resamples", "Kruskal", "gradient-boosting"))
    assert (text.count("AUC"), "the paper" in text.lower()) == (1, False)
    assert re.findall(r"\d[\d,]* embryos of \d|\(\d[\d,]* embryos|On \d", text) == ["1,511 embryos of 4"]
    workstation.choose(tmp_path / "model.json")
    workstation.click("Export…")
    workstation.click("Import…")
    assert (panel.models.shown, panel.models.choice.count()) == (model, 2)
    rows = cli("euploidy", "predict", path, "--model", tmp_path / "model.json", "--json").json["rows"]
    assert sum(row["p"] for row in rows) == pytest.approx(path.read_text().count("Euploid"), rel=1e-6)


def test_a_published_model_is_typed_in(workstation):
    panel = workstation.start(graded_case(), ["euploidy"]).tab("Untested embryos")
    panel.view_tabs.setCurrentIndex(1)
    workstation.click("Type in a published model…")
    dialog = workstation.dialog
    for name, text in {"name": "Typed", "source": "A test", "outcome": "Euploid", "intercept": "3,8"}.items():
        workstation.type(dialog.lines[name], text)
    dialog.grid.setCurrentCell(0, 2)
    dialog.grid.paste("-0,1\t25\t44")
    workstation.click("Save")
    panel.view_tabs.setCurrentIndex(0)
    workstation.pick(panel.form.model, "Typed, version 1")
    assert panel.form.grid.texts()[0][2:5] == ["50%", "Not known", "1 (tied)"]


@pytest.mark.parametrize(
    ("answer", "intercepts", "state"),
    [("Keep both", [0, 1], "current"), ("Replace", [1], "out_of_date"), ("Cancel", [0], "current")],
)
def test_an_import_under_a_taken_name_asks_and_no_result_changes_its_model_quietly(
    workstation, tmp_path, answer, intercepts, state
):
    panel = workstation.start(graded_case(), ["euploidy"]).tab("Untested embryos")
    project, theirs = workstation.state.project, default_model().replace(name="Theirs", intercept=0)
    library.make_current(project, library.shelf(project).add(library.versions(theirs)))
    workstation.state.reload()
    workstation.click("Save the result")
    panel.show_view("Models and training")
    assert not panel.bar.run_button.isVisible()
    (path := tmp_path / "model.json").write_text(theirs.replace(intercept=1).model_dump_json())
    workstation.choose(path)
    workstation.click("Import…")
    assert "already has a different “Theirs, version 1”" in workstation.texts(workstation.dialog)
    workstation.click(answer)
    assert [m.intercept for m in library.models(project).values() if m.name == "Theirs"] == intercepts
    assert workstation.state.standings["euploidy"].state == state
    assert answer == "Cancel" or panel.models.shown.intercept == 1
    panel.show_view("This case")
    assert panel.bar.run_button.isVisible()


def test_with_no_case_open_the_tab_shows_the_models(workstation):
    panel = workstation.start(None, ["euploidy"]).tab("Untested embryos")
    assert panel.models.isVisible()
    panel.show_view("This case")
    assert "No case is open" in workstation.texts(panel)
    panel.show_view("Models and training")
    workstation.state.add_case(graded_case())
    assert workstation.tab("Untested embryos").form.isVisible()


def test_the_models_fields_come_first_and_words_are_chosen(workstation, qtbot):
    yes_no = {"low": 0, "high": 1, "levels": {"No": 0, "Yes": 1}}
    keys = ("chromosomal_abnormality", "uneven_cleavage")
    model = default_model().replace(
        name="Two answers",
        intercept=0,
        covariance=None,
        variables=[Variable(key=key, label=key, **yes_no) for key in keys],
        terms=[Term(name=key, variable=key, coefficient=-1) for key in keys],
    )
    form = workstation.start(graded_case(), ["euploidy"]).tab("Untested embryos").form
    library.shelf(workstation.state.project).add(library.versions(model))
    workstation.state.reload()
    workstation.pick(form.model, model.title)
    assert not form.fields.lines["female_age"].isVisible()
    assert form.grid.horizontalHeaderItem(5).text() == "Uneven cleavage"
    workstation.settle()
    karyotype = form.fields.choices["chromosomal_abnormality"]
    assert karyotype.isVisible()
    workstation.pick(karyotype, "Yes")
    workstation.click_cell(form.grid, 1, 5)
    qtbot.keyClick(form.grid, Qt.Key.Key_F2)
    workstation.pick(form.grid.findChild(QComboBox), "Yes")
    assert [cells[2] for cells in form.grid.texts()] == ["No prediction", "12%", "No prediction"]
    assert workstation.state.standings["euploidy"].inputs.embryos[1].values == dict.fromkeys(keys, 1)
