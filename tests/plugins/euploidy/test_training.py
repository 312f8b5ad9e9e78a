import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from embryogui.statistics.ranking import auc, auc_interval
from embryogui_plugins.euploidy.method.measures import within_cycles
from embryogui_plugins.euploidy.method.model import default_model, parse_model
from embryogui_plugins.euploidy.method.nomogram import Nomogram

from .cohorts import TRUE_EFFECTS, like_the_paper


@pytest.mark.twin("core/test_indicators.py::test_the_table_by_age_is_within_chance_of_its_sources_counts")
def test_the_script_refits_the_shipped_default_and_both_equal_rms(shared, tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "fit_default_euploidy_model.py"))
    script["main"](shared / "euploidy/mccoy_blastocysts.csv", tmp_path / "model.json")
    expected = json.loads((shared / "euploidy/rms_default_model.json").read_text())["euploid"]
    for model in (default_model(), parse_model((tmp_path / "model.json").read_bytes(), "")):
        assert model.coefficients == pytest.approx(expected["coef"], rel=1e-6)
        assert np.array(model.covariance) == pytest.approx(np.array(expected["vcov_cluster"]), rel=1e-4)
        assert model.study.apparent_auc == pytest.approx(expected["C"], abs=2e-3)


@pytest.mark.twin("test_coefficients_and_clustered_errors_equal_the_textbook_sandwich")
def test_coefficients_clustered_errors_and_points_equal_rms(shared, fit, tmp_path):
    real, steps = (
        pd.read_csv(shared / "euploidy/mccoy_blastocysts.csv"),
        dict(zip("ABCD", range(-1, 3), strict=True)),
    )
    real = real.assign(
        age38=real.female_age - 38,
        icm_step=real.icm.map(steps),
        te_step=real.te.map(steps),
        day5=real.biopsy_day - 5,
    )
    expected = json.loads((shared / "euploidy/rms_linear_age.json").read_text())
    options = ("--predictors", "age38,icm_step,te_step,day5", "--out", tmp_path / "model.json")
    found = fit(real, *options, outcome="euploid", patient="patient_id").json
    for term in expected["coef"]:
        assert found["coefficients"][term["term"].lower()] == pytest.approx(term["coef"], abs=1e-7)
        assert found["standard_errors"][term["term"].lower()] == pytest.approx(term["se_cluster"], rel=1e-4)
    model, rules = parse_model((tmp_path / "model.json").read_bytes(), ""), expected["nomogram_points"]
    spans = [v.replace(low=rules[v.key]["x"][0], high=rules[v.key]["x"][-1]) for v in model.variables]
    nomogram = Nomogram(model.replace(variables=spans))
    for name, rule in rules.items():
        assert nomogram.points(name, np.array(rule["x"])) == pytest.approx(rule["points"], abs=1e-4)


def test_true_effects_are_recovered_and_row_order_changes_nothing(fit):
    cohort = like_the_paper(2500, seed=1)
    found = fit(cohort).json
    for name, effect in TRUE_EFFECTS.items():
        assert (
            abs(found["coefficients"][name] - effect) < 3 * found["standard_errors"][name] < 0.6 * abs(effect)
        )
    assert fit(cohort.sample(frac=1, random_state=1)).json["auc"] == pytest.approx(found["auc"])


@pytest.mark.parametrize("selecting", [True, False])
def test_per_patient_noise_validates_near_one_half(fit, selecting):
    found = []
    for seed in range(6):
        random, who = np.random.default_rng(seed), np.repeat(np.arange(100), 6)
        frame = pd.DataFrame(random.normal(size=(100, 20))[who]).add_prefix("x")
        options = () if selecting else ("--predictors", ",".join(frame.columns))
        frame = frame.assign(
            Patient=who, Result=1 * (random.logistic(size=600) < 2 * random.normal(size=100)[who])
        )
        found.append(fit(frame, *options).json["auc"])
    assert np.mean([each["validated"] for each in found]) == pytest.approx(0.5, abs=0.04)
    assert selecting or np.mean([each["apparent"] for each in found]) > 0.65


def test_of_two_collinear_predictors_one_stays_and_a_giveaway_is_left_out(fit):
    cohort = like_the_paper(600, seed=2)
    cohort["Male age"] = cohort["Female age"] + cohort.Patient % 2
    cohort["score"] = (cohort.Result == "Euploid") + cohort.Patient % 3 / 10
    found = fit(cohort).json
    assert len({"Female age", "Male age"} & found["coefficients"].keys()) == 1
    assert any("“score” was left out" in note for note in found["notes"])


def test_grades_in_a_laboratorys_own_numbers_are_fitted_but_never_taken_for_the_defaults(fit):
    lettered = like_the_paper(600, seed=2)
    numbered = lettered.assign(ICM=lettered.ICM.map(ord) - 64, TE=lettered.TE.map(ord) - 64)
    own, standard = (fit(each, "--predictors", "ICM,TE").json for each in (numbered, lettered))
    assert own["coefficients"]["TE"] == pytest.approx(standard["coefficients"]["TE"])
    assert fit(numbered).json["coefficients"]["TE"] < 0
    assert "No embryo has all that the model needs" in fit(numbered, "--recalibrate").err


def test_separation_gives_firths_estimate(fit):
    """For a two-by-two table, Firth's method adds one half to each cell."""
    frame = pd.DataFrame({"x": [0] * 40 + [1] * 12, "Result": [1] * 22 + [0] * 30, "Patient": range(52)})
    found = fit(frame, "--predictors", "x").json
    assert found["coefficients"]["x"] == pytest.approx(np.log(0.5 / 12.5 * 18.5 / 22.5), abs=1e-6)
    assert any("separates the outcomes" in note for note in found["notes"])


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda f: f[["Patient", "Result"]].assign(x=1), (), "needs from 1 to 100 terms"),
        (
            lambda f: f.assign(age_band=f["Infertility type"]),
            ("--predictors", "age_band"),
            "it is unclear how",
        ),
        (lambda f: f.head(15), (), "too few embryos"),
        (
            lambda f: f.assign(twice=2 * f.AFC),
            ("--predictors", "AFC,twice"),
            "say the same thing: AFC, twice",
        ),
        (lambda f: f.assign(AFC=7), ("--predictors", "AFC"), "same value for every embryo"),
        (lambda f: f.replace({"Female age": {30: 300}}), (), "“300.0” is impossible"),
        (lambda f: f.replace({"Result": {"Aneuploid": "maybe"}}), (), "“maybe” is not one of"),
    ],
)
def test_what_cannot_be_fitted_is_said_in_words(fit, spoil, options, message):
    ran = fit(spoil(like_the_paper(100, seed=3)), *options)
    assert ran.code == 2
    assert message in ran.err


def test_recalibration_finds_a_known_shift_and_slope(fit):
    random = np.random.default_rng(4)
    age, icm, te = random.integers(30, 45, 6000), *random.integers(0, 3, (2, 6000))
    logit = -0.5 + 0.7 * default_model().logits({"female_age": age, "icm": icm - 1, "te": te - 1}, 6000)[0]
    grades = ["4" + "ABC"[i] + "ABC"[t] for i, t in zip(icm, te, strict=True)]
    frame = pd.DataFrame({"Patient": np.arange(6000) // 3, "age": age, "grade": grades})
    found = fit(frame.assign(Result=1 * (random.logistic(size=6000) < logit)), "--recalibrate").json
    assert list(found["coefficients"].values()) == pytest.approx(
        0.7 * default_model().coefficients - [0.5, 0, 0, 0], abs=0.07
    )


def test_ranking_measures_agree_with_brute_force():
    random = np.random.default_rng(5)
    y, cycles = 1.0 * random.integers(0, 2, 200), random.integers(0, 30, 200)
    logits, weights = (y + random.normal(size=200)).round(), 1.0 * random.integers(0, 3, 200)
    assert auc(logits, y, weights) == pytest.approx(roc_auc_score(y, logits, sample_weight=weights))
    pairs = (y[:, None] > y) & (cycles[:, None] == cycles)
    assert within_cycles(logits, y, cycles) == pytest.approx(
        (np.sign(logits[:, None] - logits)[pairs].mean() + 1) / 2
    )


def test_the_auc_interval_covers_when_siblings_are_alike():
    random, who, covered = np.random.default_rng(6), np.repeat(np.arange(120), 5), 0
    for _ in range(300):
        y = 1.0 * (random.normal(size=120)[who] + 0.5 * random.normal(size=600) > 0)
        _, low, high = auc_interval(random.normal(size=120)[who], y, who)
        covered += low < 0.5 < high
    assert 0.91 < covered / 300 < 0.98


def test_coefficients_and_clustered_errors_equal_the_textbook_sandwich(fit):
    rng = np.random.default_rng(1)
    patient, x = np.repeat(np.arange(200), 4), rng.normal(size=(800, 2))
    euploid = rng.random(800) < 1 / (1 + np.exp(x @ [0.8, -0.4] + rng.normal(size=200)[patient]))
    frame = pd.DataFrame({"Patient": patient, "Result": euploid.astype(int), "u": x[:, 0], "v": x[:, 1]})
    found = fit(frame, "--predictors", "u,v").json
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(x, euploid)
    chance, design = peer.predict_proba(x)[:, 1], np.column_stack([np.ones(800), x])
    bread = np.linalg.inv(design.T * (chance * (1 - chance)) @ design)
    scores = (design * (euploid - chance)[:, None]).reshape(200, 4, 3).sum(axis=1)
    errors = np.sqrt(np.diag(bread @ scores.T @ scores @ bread))
    assert [found["coefficients"][name] for name in "uv"] == pytest.approx(peer.coef_[0], abs=1e-5)
    assert [found["standard_errors"][name] for name in "uv"] == pytest.approx(errors[1:], rel=1e-4)
