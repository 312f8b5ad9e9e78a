"""A trained model must make sense: its age, its selection, its shrinkage and its nomogram."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from embryogui.report.text import as_text
from embryogui.statistics import Prior, fit_logistic
from embryogui_plugins.euploidy.method.model import Term, default_model, parse_model
from embryogui_plugins.euploidy.method.nomogram import Nomogram
from embryogui_plugins.euploidy.model_report import coefficient_table, validation_report

from .cohorts import like_the_paper


def with_columns_of_age(frame):
    age = frame.age
    return frame.assign(
        age_squared=age**2,
        AgeCentredSq=(age - 35) ** 2,
        age_over_35=np.maximum(age - 35, 0),
        age_under_35=np.where(age < 35, "yes", "no"),
        age_group=pd.cut(age, [0, 30, 34, 38, 99], labels=["<31", "31-34", "35-38", ">38"]),
        age_x_score=(age - 35) * frame.score,
        partner_age=age + frame.gap,
    )


def humped(seed, slope=0.15):
    """The true chance rises with age up to 35, and more so at a high score."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"Patient": np.arange(1500) // 2, "score": random.integers(-1, 2, 1500)})
    frame["age"], frame["gap"] = (np.repeat(random.integers(*ends, 750), 2) for ends in ((26, 44), (0, 9)))
    logit = (slope + 0.1 * frame.score) * (frame.age - 35) - 0.4 * np.maximum(frame.age - 35, 0)
    return frame.assign(Result=1 * (random.logistic(size=1500) < logit + 0.05 * frame.gap))


@pytest.mark.parametrize(
    "predictors",
    [
        "",
        "age",
        "age,age_squared",
        "AgeCentredSq,age",
        "age,age_over_35",
        "age,age_under_35",
        "age_group",
        "age_x_score,age,score",
        "age,partner_age",
    ],
)
@pytest.mark.parametrize("slope", [0.15, 0.5])
def test_a_fitted_chance_never_rises_with_age(fit, cli, tmp_path, predictors, slope):
    options = ("--predictors", predictors) if predictors else ()
    found = fit(with_columns_of_age(humped(1, slope)), *options).json
    assert {name.split("=")[0] for name in found["coefficients"]} >= set(filter(None, predictors.split(",")))
    grid = pd.DataFrame(
        [(age, score, 2) for score in (-1, 0, 1) for age in range(26, 44)], columns=["age", "score", "gap"]
    )
    grid = with_columns_of_age(grid).assign(intercept=1, **{"age>35": np.maximum(grid.age - 35, 0)})
    grid = pd.get_dummies(grid, columns=["age_group"], prefix_sep="=").assign(age_under_35=grid.age < 35)
    logits = sum(beta * grid[name].to_numpy(float) for name, beta in found["coefficients"].items())
    assert np.diff(logits.reshape(3, -1)).max() < 1e-9


def test_the_held_fit_is_the_best_of_those_that_do_not_rise(fit):
    frame = with_columns_of_age(humped(2, slope=0.1))
    found = fit(frame, "--predictors", "age,score,age_x_score").json
    x = np.column_stack([np.ones(1500), frame.age - 35, frame.score, frame.age_x_score])
    best = minimize(
        lambda beta: np.mean(np.logaddexp(0, x @ beta) - frame.Result * (x @ beta)),
        np.zeros(4),
        constraints={"type": "ineq", "fun": lambda beta: [-beta[1] - beta[3], -beta[1] + beta[3]]},
        tol=1e-14,
    )
    assert list(found["coefficients"].values())[1:] == pytest.approx(best.x[1:], abs=1e-4)
    assert any("held level" in note for note in found["notes"])


def test_an_interaction_with_age_that_cannot_be_followed_is_refused_or_left_out(fit):
    frame = with_columns_of_age(humped(1))[["Patient", "Result", "age", "age_x_score"]]
    assert "an age times something else" in fit(frame, "--predictors", "age,age_x_score").err
    assert any("“age_x_score” was left out" in note for note in fit(frame).json["notes"])


def test_a_rare_band_of_age_keeps_its_place(fit):
    frame = with_columns_of_age(humped(1)).astype({"age_group": str})
    frame.loc[:5, "age_group"] = "44+"
    frame.loc[:5, "Result"] = 1
    found = fit(frame, "--predictors", "age_group").json["coefficients"]
    assert found["age_group=44+"] <= found.get("age_group=>38", 0) + 1e-9


def test_columns_that_only_sound_like_an_age_are_free_to_rise(fit):
    frame = humped(1, slope=0.5).rename(columns={"age": "stage_dosage"})
    assert fit(frame, "--predictors", "stage_dosage").json["coefficients"]["stage_dosage"] > 0.1


@pytest.mark.twin("test_a_fitted_chance_never_rises_with_age")
def test_the_real_embryos_give_a_model_that_makes_sense(shared, fit, tmp_path):
    real = pd.read_csv(shared / "euploidy/mccoy_blastocysts.csv")
    assert fit(real, "--out", tmp_path / "model.json", outcome="euploid", patient="patient_id").code == 0
    model = parse_model((tmp_path / "model.json").read_bytes(), "")
    assert [term.name for term in model.terms] == ["female_age>35", "icm", "te"]
    assert all(float(row[-1].lstrip("<")) < 0.05 for row in coefficient_table(model).rows[1:])
    ages = [words for _, words in sorted(Nomogram(model).rules[0].ticks)]
    assert ages == ["45", "44", "42", "40", "38", "36", "30–35"]


def test_an_outcome_coded_the_wrong_way_round_gets_no_praise(fit, tmp_path):
    frame = like_the_paper(150, seed=3)[["Patient", "Result", "Female age", "ICM", "TE"]]
    assert (
        fit(frame.assign(Result=1 * (frame.Result != "Euploid")), "--out", tmp_path / "model.json").code == 0
    )
    verdict = validation_report(parse_model((tmp_path / "model.json").read_bytes(), ""))[0]
    assert verdict.tone == "bad" and "backwards" in verdict.text


def test_a_prior_gives_the_penalised_maximum():
    random = np.random.default_rng(3)
    x, y = np.column_stack([np.ones(40), random.normal(size=(40, 2))]), 1.0 * random.integers(0, 2, 40)
    prior = Prior(np.array([[0, 2.0, 0], [0, 3, 3]]), np.array([1.0, -2]))
    best = minimize(
        lambda beta: (
            np.sum(np.logaddexp(0, x @ beta) - y * (x @ beta))
            + np.sum((prior.rows @ beta - prior.mean) ** 2) / 2
        ),
        np.zeros(3),
    )
    assert fit_logistic(x, y, prior=prior).beta == pytest.approx(best.x, abs=1e-4)


def test_a_small_study_stays_near_the_default_and_a_large_one_follows_its_own_embryos(fit):
    def effect_of_te(patients, seed):
        """Here it is truly +0.3, against the default's -0.72."""
        frame = like_the_paper(patients, seed)[["Patient", "Female age", "ICM", "TE"]]
        euploid = np.random.default_rng(seed).logistic(size=len(frame)) < 0.3 * (frame.TE.map(ord) - 66)
        return fit(frame.assign(Result=1 * euploid)).json["coefficients"].get("TE", 0)

    small = [effect_of_te(12, seed) for seed in range(5)]
    assert max(small) <= 0 and np.median(small) < -0.72 / 2
    assert effect_of_te(5000, 1) == pytest.approx(0.3, abs=0.08)


def test_a_model_of_release_1_that_rises_with_age_keeps_its_numbers_and_says_so(cli, tmp_path):
    terms = [Term(name="age", variable="female_age", coefficient=0.09), *default_model().terms]
    stored = default_model().replace(intercept=-2.6, terms=terms, covariance=None).model_dump(mode="json")
    del stored["study"]["validated_interval"]
    (path := tmp_path / "model.json").write_text(json.dumps(stored))
    (tmp_path / "embryos.csv").write_text("age,grade\n30,4BB\n")
    (row,) = cli("euploidy", "predict", tmp_path / "embryos.csv", "--model", path, "--json").json["rows"]
    assert row["p"] == pytest.approx(1 / (1 + np.exp(2.6 - 0.09 * 30)))
    model = parse_model(path.read_text(), "")
    assert "rises with the egg provider's age" in " ".join(as_text(validation_report(model)).split())
    assert [(rule.low, rule.high) for rule in Nomogram(model).rules[:2]] == [(30, 35), (35, 45)]


@pytest.mark.parametrize("scale", [1, 0.02])
def test_no_rule_is_drawn_with_a_single_label(styled, qtbot, scale):
    import pyqtgraph as pg

    from embryogui.shell.plots import FigureView
    from embryogui_plugins.euploidy.figures import NomogramPlot

    age, icm, te = default_model().terms
    terms = [
        age.replace(coefficient=-0.28 * scale),
        icm.replace(coefficient=0),
        te.replace(coefficient=-0.01 * scale),
    ]
    qtbot.addWidget(view := FigureView())
    plot = NomogramPlot(view.ci, default_model().replace(terms=terms), view.theme)
    texts = [
        item for item in view.ci.getItem(0, 0).items if isinstance(item, pg.TextItem) and item.toPlainText()
    ]
    labels = np.bincount([round(-item.pos().y()) for item in texts]) - 1
    assert len(labels) == plot.rows == 5 and labels.min() >= 2


def test_a_model_trained_at_one_age_warns_whoever_uses_it(fit, cli, tmp_path):
    frame = like_the_paper(60, seed=3)[["Patient", "Result", "ICM", "TE"]].assign(age=26)
    assert fit(frame, "--out", tmp_path / "model.json").code == 0
    (table := tmp_path / "embryos.csv").write_text("age,grade\n45,4BB\n")
    assert "takes no account" in cli("euploidy", "predict", table, "--model", tmp_path / "model.json").out
    assert "takes no account" not in cli("euploidy", "predict", table).out
