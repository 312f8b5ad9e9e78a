import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from embryogui_plugins.prs.building.examples import checks
from embryogui_plugins.prs.building.validating import measures
from embryogui_plugins.prs.building.validating.carriers import FollowUp, cohort_weights, hazard_ratio


def carriers(count, rng, yearly=0.008):
    score = rng.normal(size=count)
    onset, seen = 25 + rng.exponential(1 / (yearly * 1.5**score)), rng.uniform(26, 80, count)
    return onset < seen, score, np.minimum(onset, seen)


def test_the_self_checks_pass():
    assert [each.name for each in checks() if not each.passed] == []


def test_auc_and_its_error_match_scikit_learn_and_the_bootstrap():
    rng = np.random.default_rng(1)
    case = rng.random(500) < 0.3
    score = np.round(rng.normal(size=500) + 0.6 * case, 1)
    found, draws = measures.auc(case, score), rng.integers(500, size=(400, 500))
    assert found.value == pytest.approx(roc_auc_score(case, score))
    assert found.se == pytest.approx(np.std([measures.auc(case[d], score[d]).value for d in draws]), rel=0.1)


def test_percentiles_follow_the_theoretical_curve():
    case = np.arange(200_000) % 2 == 0
    score, none = (
        np.random.default_rng(1).normal(size=len(case)) + np.log(1.4) * case,
        np.empty((0, len(case))),
    )
    (per_sd,) = measures.odds_ratios(case, score[None], none)
    bands = measures.bands(case, score, none, per_sd)
    assert per_sd.low < 1.4 < per_sd.high
    assert [each.odds_ratio.value for each in bands] == pytest.approx(
        [each.expected for each in bands], rel=0.06
    )
    top, middle = bands[-1], bands[4]
    assert top.odds_ratio.value == pytest.approx(top.cases / top.controls * middle.controls / middle.cases)


def test_the_robust_variance_equals_lifelines_own():
    from lifelines import CoxPHFitter

    rng = np.random.default_rng(2)
    case, score, age = carriers(400, rng)
    follow_up = FollowUp(age, rng.uniform(0.5, 2, 400), rng.integers(2, size=400), np.arange(400) // 2)
    frame = pd.DataFrame({"case": case, "score": score, "pc": rng.normal(size=400), **vars(follow_up)})
    fit = CoxPHFitter().fit(
        frame, "age", "case", weights_col="weight", strata=["stratum"], cluster_col="family", robust=True
    )
    found = hazard_ratio(case, score, frame[["pc", "stratum"]].to_numpy().T, follow_up)
    assert (np.log(found.value), found.se) == pytest.approx(
        (fit.params_.score, fit.standard_errors_.score), rel=1e-4
    )


def test_weights_undo_the_oversampling_of_cases():
    rng = np.random.default_rng(3)
    case, score, age = carriers(60_000, rng)
    kept = case | (rng.random(len(case)) < 0.15)
    weights = cohort_weights(case[kept], age[kept], np.where(np.arange(100) < 25, 0, 0.0083))
    assert np.average(case[kept], weights=weights) == pytest.approx(case.mean(), abs=0.04)
    count = kept.sum()
    plain, weighted = (
        hazard_ratio(
            case[kept],
            score[kept],
            np.empty((0, count)),
            FollowUp(age[kept], w, np.zeros(count), np.arange(count)),
        )
        for w in (np.ones(count), weights)
    )
    assert plain.high < 1.4 and weighted.low < 1.5 < weighted.high


def test_a_table_of_scores_gives_ancestries_heterogeneity_and_carriers(cli, tmp_path, pdf_text):
    rng = np.random.default_rng(4)
    case, ancestry = rng.random(4000) < 0.4, np.repeat(["European", "East Asian"], 2000)
    score = np.where(
        ancestry == "European", rng.normal(size=4000) + 0.6 * case, 5 + 3 * rng.normal(size=4000)
    )
    table = pd.DataFrame({"Status": case * 1, "PRS": score, "Ancestry": ancestry})
    ill, own, age = carriers(1500, rng)
    more = pd.DataFrame(
        {"Status": ill * 1, "PRS": own, "Ancestry": "european", "Gene": "BRCA1", "Age": age.round()}
    )
    pd.concat([table, more]).to_csv(tmp_path / "people.csv", index=False)
    given = "prs", "validate", "--phenotypes", tmp_path / "people.csv", "--columns", "PRS", "--json"
    answer = cli(*given, "--report", tmp_path / "out.pdf").json
    found = answer["scores"]["PRS"]
    asian, european = (each["odds_ratio"] for each in found["ancestries"])
    z = score[:2000, None] / score[:2000][~case[:2000]].std(ddof=1)
    assert np.log(european["value"]) == pytest.approx(
        LogisticRegression(C=1e9, tol=1e-9).fit(z, case[:2000]).coef_[0, 0], abs=1e-4
    )
    q = np.log(european["value"] / asian["value"]) ** 2 / (european["se"] ** 2 + asian["se"] ** 2)
    assert found["heterogeneity"] == pytest.approx({"q": q, "p": stats.chi2.sf(q, 1), "i2": 1 - 1 / q})
    ratio = found["carriers"][0]["hazard_ratio"]
    assert ratio["low"] < 1.5 < ratio["high"] and "not weighted" in answer["cautions"][0]
    assert found["overall"]["cases"] == case.sum() and "Among carriers" in pdf_text(tmp_path / "out.pdf")
    assert not cli(*given, "--incidence", "ovarian").json["cautions"]


def test_built_scores_are_compared_in_other_peoples_genotypes(study, cli, tmp_path):
    cli("prs", "build", "--method", "lasso,stepwise", "--genotypes", study.bed, "--out", tmp_path / "s.txt")
    given = "prs", "validate", "--json", "--score", tmp_path / "lasso.s.txt", tmp_path / "stepwise.s.txt"
    answer = cli(*given, "--genotypes", study.test_bed).json
    for method in ("lasso", "stepwise"):
        table = pd.read_csv(tmp_path / f"{method}.s.txt", sep="\t", comment="#")
        sums = study.test_x[:, table.rsID.str[3:].astype(int)] @ table.effect_weight
        found = answer["scores"][f"train_{method}"]["overall"]["auc"]["value"]
        assert found == pytest.approx(roc_auc_score(study.test_case, sums), abs=1e-4)
    assert not answer["cautions"] and "too good" in cli(*given, "--genotypes", study.bed).json["cautions"][0]
