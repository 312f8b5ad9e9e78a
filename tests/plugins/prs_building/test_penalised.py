import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from embryogui.progress import Cancelled, Progress
from embryogui.statistics import expit
from embryogui_plugins.prs.building.association import NullModel
from embryogui_plugins.prs.building.build import build
from embryogui_plugins.prs.building.methods.descent import Regression, threshold
from embryogui_plugins.prs.building.methods.penalised import rare_penalty, windows
from embryogui_plugins.prs.building.settings import Request
from embryogui_plugins.prs.building.simulation import simulate, write_plink
from embryogui_plugins.prs.scores.files import read_score


def fitted(x, case, lam, kappa, heavier=None):
    """Weights per allele, SEs, and the gradient of the log likelihood on the z scale."""
    se = (1 / np.sqrt(len(x) * case.var() * x.var(0))).astype(np.float32)
    null = NullModel.fit(case, np.empty((0, len(x))), np.ones(len(x), bool))
    heavier = np.ones_like(se) if heavier is None else heavier(se)
    regression = Regression(np.ascontiguousarray(x.T, np.uint8) * 100, se, heavier, null, Progress())
    fits = regression.fit(np.array([lam]), np.array([kappa]), tolerance=1e-5)
    return fits.theta[0] * se, se, (case - expit(fits.eta[0].astype(float))) @ x * se


def test_the_threshold_function_has_its_three_branches():
    assert [threshold(x, 3.0, 0.5) for x in (2.0, -4.0, 7.0)] == [0, -2, 7]
    assert [threshold(5.0, 3.0, kappa) for kappa in (0.0, 1.0, -3.0)] == [2, 5, 0.5]


@pytest.mark.parametrize("kappa", [0.0, -2.2])
def test_lasso_and_elastic_net_equal_scikit_learns(study, kappa):
    l1, l2 = 1.2 * np.sqrt(study.case.var() / 2000), -kappa * study.case.var()
    peer = LogisticRegression(
        C=1 / (2000 * (l1 + l2)), l1_ratio=l1 / (l1 + l2), solver="saga", tol=1e-8, max_iter=5000
    )
    peer.fit((study.x - study.x.mean(0)) / study.x.std(0), study.case)
    expected = peer.coef_[0] / study.x.std(0)
    assert np.count_nonzero(expected) > 10
    assert fitted(study.x, study.case, 1.2, kappa)[0] == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize("kappa", [0.0, -1.0, 0.4])
@pytest.mark.parametrize("share_of_cases", [1, 0.06])
def test_fits_are_stationary_even_with_few_cases_and_a_rare_strong_allele(study, kappa, share_of_cases):
    x, case = study.x.copy(), study.case & (np.random.default_rng(1).random(2000) < share_of_cases)
    x[:, 0] = 0
    x[[*np.flatnonzero(case)[:12], *np.flatnonzero(~case)[:6]], 0] = 1
    beta, se, gradient = fitted(x, case, 1.5, kappa, rare_penalty)
    theta, lam = beta / se, 1.5 * rare_penalty(se)
    chosen = np.abs(theta) > 1e-6
    slope = np.sign(theta) * (lam - kappa * np.abs(theta)).clip(0)
    assert chosen.sum() > 5 and lam[0] > lam[1:].max()
    assert gradient[chosen] == pytest.approx(slope[chosen], abs=0.01)
    assert (np.abs(gradient) <= lam + 0.01)[~chosen].all()


def test_windows_overlap_by_500_kb_and_keep_to_a_chromosome():
    locus = np.concatenate([(1 << 32) + np.arange(120) * 100_000, [(2 << 32) + 5]])
    assert [(each.start, each.stop) for each in windows(locus)] == [
        (0, 55),
        (50, 105),
        (100, 120),
        (120, 121),
    ]


@pytest.mark.parametrize("method", ["lasso", "elastic-net", "mcp", "stepwise", "ldpred", "s4"])
def test_every_method_predicts_new_people_as_cross_validation_said(study, built, method):
    found = built(method, "--genotypes", study.bed)
    auc = roc_auc_score(study.test_case, study.test_x @ found.weights)
    assert not found.like_chance
    assert list(found.table.rsID) == [f"snp{number}" for number in np.flatnonzero(found.weights)]
    assert auc > 0.65 and found.tuning == "cross-validation" and found.auc == pytest.approx(auc, abs=0.04)
    (reference,), controls = read_score(found.path).info.references, study.x[~study.case] @ found.weights
    assert (reference.mean, reference.sd) == pytest.approx((controls.mean(), controls.std(ddof=1)), abs=1e-5)


def test_screening_inside_the_folds_finds_nothing_in_noise(built, tmp_path):
    copies, case = simulate(400, 1500, seed=5)
    bed = write_plink(tmp_path / "noise.bed", copies, np.random.default_rng(0).permutation(case))
    found = built("lasso", "--genotypes", bed, "--penalty", 1.5)
    assert found.auc < 0.57 and found.like_chance


def test_the_grid_widens_for_many_small_effects(built, tmp_path):
    bed = write_plink(tmp_path / "many.bed", *simulate(1500, 200, seed=2, causal=200))
    found = built("lasso", "--genotypes", bed)
    assert found.values["lambda"] < 2.5 and "outside the usual" in found.notes[0]


def test_a_covariate_takes_the_credit_that_is_its_own(study, built, tmp_path):
    strongest = np.abs((plain := built("lasso", "--genotypes", study.bed)).weights).argmax()
    names = [f"simulated{i}" for i in range(2000)]
    table = pd.DataFrame({"IID": names, "PC1": study.x[:, strongest], "site": ["a", "B", "b", "c"] * 500})
    table[::-1].to_csv(tmp_path / "covariates.csv", index=False)
    adjusted = built("lasso", "--genotypes", study.bed, "--covariates", tmp_path / "covariates.csv")
    assert abs(plain.weights[strongest]) > 0.2 and adjusted.weights[strongest] == 0


def test_vcf_dosages_and_plink_calls_give_one_score_with_missing_calls(study, built, tmp_path):
    x, names = study.x[:800].copy(), [f"simulated{i}" for i in range(800)]
    x[np.random.default_rng(0).random(x.shape) < 0.02] = -127
    lines = [
        "##fileformat=VCFv4.2",
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t" + "\t".join(names),
    ]
    for snp, row in enumerate(x.T):
        calls = "\t".join("./.:." if each < 0 else f"0/0:{each}" for each in row)
        lines.append(f"chr1\t{1_000_000 + 20_000 * snp}\t.\tG\tA\t.\t.\t.\tGT:DS\t{calls}")
    (tmp_path / "cohort.vcf").write_text("\n".join(lines) + "\n")
    words = np.where(study.case[:800], "Case", "control")
    pd.DataFrame({"Sample": names, "Status": words}).to_csv(tmp_path / "who.csv", sep=";", index=False)
    from_vcf = built("lasso", "--genotypes", tmp_path / "cohort.vcf", "--phenotypes", tmp_path / "who.csv")
    from_bed = built("lasso", "--genotypes", write_plink(tmp_path / "cohort.bed", x, study.case[:800]))
    assert from_bed.weights.any() and from_vcf.weights == pytest.approx(from_bed.weights)


@pytest.mark.parametrize(
    ("codes", "message"), [(["-9"] * 2000, "0 cases and 0 controls"), (["1.7"] * 2000, "neither a case nor")]
)
def test_a_fam_without_cases_and_controls_is_refused(study, cli, tmp_path, codes, message):
    bed = write_plink(tmp_path / "bad.bed", study.x, study.case, pheno=codes)
    ran = cli("prs", "build", "--method", "lasso", "--genotypes", bed, "--out", tmp_path / "out")
    assert ran.code == 2 and message in ran.err and not (tmp_path / "out").exists()


def test_a_bed_that_is_cut_short_is_refused(study, cli, tmp_path):
    bed = write_plink(tmp_path / "bad.bed", study.x, study.case)
    bed.write_bytes(bed.read_bytes()[:-7])
    ran = cli("prs", "build", "--method", "lasso", "--genotypes", bed, "--out", tmp_path / "out")
    assert ran.code == 2 and "cut short" in ran.err


def test_cancelling_reaches_the_folds(study):
    progress = Progress(lambda fraction, _: fraction > 0.2 and progress.cancel())
    with pytest.raises(Cancelled):
        build(Request(methods=["elastic-net"], genotypes=study.bed), progress)
