import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from embryogui.progress import Progress
from embryogui_plugins.prs.building.files import sumstats
from embryogui_plugins.prs.building.methods.ldpred import _sweeps
from embryogui_plugins.prs.building.methods.s4_kernels import gibbs, gig, select
from embryogui_plugins.prs.building.simulation import write_plink


def saved(table, path, sep="\t"):
    table.to_csv(path, sep=sep, index=False)
    return path


@pytest.mark.parametrize("lacking", [[], ["N", "AF1"]])
def test_stepwise_equals_exact_joint_regression(study, built, tmp_path, lacking):
    gwas = saved(study.statistics.drop(columns=lacking), tmp_path / "gwas.tsv")
    found = built("stepwise", "--sumstats", gwas, "--ld-panel", study.bed, "--p-threshold", 0.01)
    chosen = np.flatnonzero(found.weights)
    exact = np.linalg.lstsq(np.column_stack([study.x[:, chosen], np.ones(2000)]), study.case, rcond=None)[0]
    assert len(chosen) > 4 and found.weights[chosen] == pytest.approx(exact[:-1], abs=2e-5)


@pytest.mark.twin("test_ldpred_inf_equals_its_closed_form")
def test_ldpred_inf_equals_ldpred2(shared, built, tmp_path):
    folder = shared / "prs/building"
    expected = pd.read_csv(folder / "ldpred2_inf_weights.tsv", sep="\t")
    rows = pd.read_csv(folder / "ukb_height_chr22.fastGWA.gz", sep="\t").query("SNP in @expected.SNP")
    found = built(
        "ldpred",
        *("--sumstats", saved(rows, tmp_path / "three.tsv"), "--blocks", folder / "Berisa.EUR.hg19.bed"),
        *("--ld-panel", shared / "prs/genotypes/1000G_eur_chr22.bed"),
        *("--fraction", 1, "--h2", 5e-4, "--sample-size", 455_000),
    ).table
    assert list(found.effect_allele) == list(expected.A1)
    assert found.effect_weight.to_numpy() == pytest.approx(expected.beta.to_numpy(), abs=2e-8)


@pytest.mark.parametrize("method", ["stepwise", "ldpred", "s4"])
@pytest.mark.twin("test_statistics_alone_give_a_repeatable_score_near_the_validated_one")
def test_real_height_statistics_give_scores_that_agree_with_prs_cs(shared, built, tmp_path, method):
    from bed_reader import open_bed

    panel, folder = shared / "prs/genotypes/1000G_eur_chr22.bed", shared / "prs/building"
    rows = pd.read_csv(folder / "ukb_height_chr22.fastGWA.gz", sep="\t")[:1248]
    ours = built(method, "--sumstats", saved(rows, tmp_path / "three.tsv"), "--ld-panel", panel).table
    theirs = pd.read_csv(folder / "prscs_weights.txt", sep="\t", header=None)
    x = pd.DataFrame(open_bed(panel).read(np.s_[:, :1248]), columns=theirs[1])
    agreement = np.corrcoef(x[ours.rsID] @ ours.effect_weight.to_numpy(), x @ theirs[5].to_numpy())[0, 1]
    # The reference weights of PRS-CS and LDpred2 themselves agree to 0.92. Stepwise keeps a handful of SNPs.
    assert agreement > (0.5 if method == "stepwise" else 0.85)


@pytest.mark.parametrize("method", ["stepwise", "ldpred", "s4"])
def test_statistics_alone_give_a_repeatable_score_near_the_validated_one(study, built, method):
    given = method, "--sumstats", study.gwas, "--ld-panel", study.bed
    alone, again, tuned = built(*given), built(*given), built(*given, "--validation", study.test_bed)
    assert (alone.tuning, tuned.tuning) == ("split statistics", "validation set")
    assert np.array_equal(alone.weights, again.weights)
    assert roc_auc_score(study.test_case, study.test_x @ alone.weights) > tuned.auc - 0.015 > 0.65


@pytest.mark.parametrize(
    ("p", "a", "b"), [(2.25, 3, 1), (0, 2, 1e-6), (0, 50, 40), (-0.4, 0.01, 2), (0.5, 9, 1e-9)]
)
def test_the_gig_sampler_has_scipys_distribution(p, a, b):
    _sweeps(np.eye(1, dtype="f4"), np.zeros(1, "f4"), np.zeros(1), 1.0, 0.5, 1, 7)  # Seeds numba's generator.
    logs = np.log([gig(float(p), float(a), float(b)) for _ in range(8000)])
    grid = np.linspace(-40, 15, 20_000)
    cdf = np.cumsum(
        stats.geninvgauss.pdf(np.exp(grid), p, np.sqrt(a * b), scale=np.sqrt(b / a)) * np.exp(grid)
    )
    assert stats.kstest(logs, lambda x: np.interp(x, grid, cdf / cdf[-1])).pvalue > 0.001


@pytest.mark.parametrize("starts", [[0, 2], [0, 1, 2]])
def test_s4s_sampler_gives_the_posterior_mean_that_quadrature_gives(starts):
    r, z, a, b, phi = np.array([[1, 0.6], [0.6, 1]]), np.array([4.0, 1.0]), 2.75, 2.0, 0.3
    psi = np.geomspace(1e-4, 1e4, 120)
    prior = stats.betaprime.pdf(psi / phi, a, b) * psi
    precision = r + np.eye(2) / np.stack(np.meshgrid(psi, psi, indexing="ij"), -1)[..., None]
    means = np.linalg.solve(precision, z)
    weights = (
        np.outer(prior, prior)
        * np.exp(means @ z / 2)
        / np.sqrt(np.linalg.det(precision) * np.outer(psi, psi))
    )
    state = z.astype("f4"), np.zeros(2), np.ones(2), np.full(2, phi)
    found = gibbs(r.astype("f4"), np.array(starts), *state, a, b, 100_000, 1)
    assert found == pytest.approx((means * weights[..., None]).sum((0, 1)) / weights.sum(), abs=0.03)


def test_ldpreds_sampler_gives_the_posterior_mean_that_enumeration_gives():
    r, z, means, weights = np.array([[1, 0.6], [0.6, 1]]), np.array([3.0, 2.0]), [], []
    for causal in ([0, 0], [0, 1], [1, 0], [1, 1]):
        covariance = r + r @ np.diag(causal) @ r * 4
        weights.append(stats.multivariate_normal.pdf(z, cov=covariance) * (0.1 / 0.9) ** sum(causal))
        means.append(4 * np.diag(causal) @ r @ np.linalg.solve(covariance, z))
    found = _sweeps(r.astype("f4"), z.astype("f4"), np.zeros(2), 4.0, 0.1, 200_000, 1)
    assert found == pytest.approx(np.average(means, 0, weights), abs=0.02)


def test_s4_groups_neighbours_and_drops_proxies_and_contradictions():
    r = np.eye(5, dtype="f4")
    r[0, 1:4] = r[1:4, 0] = 0.9, 0.4, 0.8
    r[2, 3] = r[3, 2] = 0.32
    assert list(select(r, np.array([9, 8, 5, -3, 2.0]), np.zeros(5), np.arange(5))) == [0, -1, 0, -1, 1]


def in_other_formats(table):
    p, ratio = 2 * stats.norm.sf(abs(table.BETA / table.SE)), np.exp(table.BETA)
    ssf = {"CHR": "chromosome", "POS": "base_pair_location", "A1": "effect_allele", "A2": "other_allele"}
    yield table.rename(columns=ssf | {"BETA": "beta", "SE": "standard_error", "SNP": "rsid", "N": "n"}), "\t"
    plink = {"#CHROM": 1, "POS": table.POS, "ID": ".", "REF": "G", "ALT": "A", "A1": "G", "TEST": "ADD"}
    plink = pd.DataFrame(plink | {"OBS_CT": 2000, "OR": 1 / ratio, "LOG(OR)_SE": table.SE})
    yield pd.concat([plink.assign(TEST="PC1", OR=9), plink]), "\t"
    yield table.drop(columns=["CHR", "POS", "SE", "BETA"]).assign(OR=ratio, P=p, A1="a", A2="g"), ";"
    yield table.assign(A1="T", A2="C", CHR="chr1")[::-1], " "
    yield table.drop(columns=["A1", "A2", "AF1"]).assign(Allele1="G", Allele2="A", AF_Allele2=table.AF1), "\t"
    yield table.assign(POS=table.POS + 20_000), ","


def test_every_format_strand_and_build_gives_the_same_score(study, built, tmp_path):
    fixed = "--ld-panel", study.bed, "--fraction", 1, "--h2", 0.1
    expected = built("ldpred", "--sumstats", study.gwas, *fixed).weights
    for table, sep in in_other_formats(study.statistics):
        found = built("ldpred", "--sumstats", saved(table, tmp_path / "other.txt", sep), *fixed)
        assert found.weights == pytest.approx(expected, abs=1e-6)


def test_a_large_file_is_read_in_pieces_with_its_row_numbers(study, monkeypatch):
    whole = sumstats.read_statistics(study.gwas, Progress())
    monkeypatch.setattr(sumstats, "_WHOLE_BYTES", 0)
    monkeypatch.setattr(sumstats, "_PIECE_BYTES", 3000)
    pieces = sumstats.read_statistics(study.gwas, Progress())
    assert np.array_equal(pieces.beta, whole.beta) and list(pieces.lines) == list(range(2, 202))


def test_rows_that_do_not_fit_are_left_out_and_reported(study, built, tmp_path):
    table = study.statistics.assign(INFO=0.9)
    for row, (column, value) in enumerate(
        [("A2", "C"), ("INFO", 0.2), ("SE", None), ("N", 300), ("AF1", 0.95)]
    ):
        table.loc[row, column] = value
    table.loc[5, ["SNP", "POS"]] = "other", 77
    path = saved(pd.concat([table, table[9:10]]), tmp_path / "gwas.tsv")
    found = built("ldpred", "--sumstats", path, "--ld-panel", study.bed, "--left-out", tmp_path / "left.csv")
    counts = {name: count for name, count in found.json["matching"]["gwas.tsv"].items() if count}
    faults = "mismatch", "low_quality", "no_effect", "few_people", "frequency", "absent", "repeated"
    assert counts == {"used": 194} | dict.fromkeys(faults, 1)
    assert not found.weights[:6].any() and list(pd.read_csv(tmp_path / "left.csv").Row) == [
        2,
        3,
        4,
        5,
        6,
        7,
        202,
    ]


def test_on_mixed_strands_frequency_turns_an_at_snp_or_it_is_left_out(study, built, tmp_path):
    bed = write_plink(tmp_path / "panel.bed", study.x, study.case, allele_2=["T", "G"] * 100)
    table = study.statistics.assign(A1="T", A2=["A", "C"] * 100)
    fixed = "--ld-panel", bed, "--fraction", 1, "--h2", 1e-5
    weights = built("ldpred", "--sumstats", saved(table, tmp_path / "gwas.tsv"), *fixed).weights
    doubtful = (table.A2 == "A") & (table.AF1 >= 0.4)
    assert doubtful.any() and list(weights == 0) == list(doubtful)
    assert (weights * table.BETA >= 0)[abs(table.BETA / table.SE) > 0.1].all()


def test_meta_analysis_pools_by_inverse_variance_and_looks_again_near_a_signal(study, built, tmp_path):
    # The second signal is 0.4 Mb from the first, and the third, as strong, is 3 Mb away.
    r = np.corrcoef(study.x.T)
    z, paths = r[:, [10, 30, 160]] @ [9, 4.9, 4.9], []
    for name, se in (("one", 0.05 / 3), ("two", 0.05 / 4)):
        table = study.statistics.assign(BETA=z * 0.01 + (0.016 if name == "one" else -0.009), SE=se, N=1000)
        paths.append(saved(table, tmp_path / name))
    weights = built("stepwise", "--sumstats", *paths, "--ld-panel", study.bed, "--p-threshold", 5e-8).weights
    assert list(np.flatnonzero(weights)) == [10, 30] and weights[[10, 30]] == pytest.approx(
        [0.09, 0.049], abs=0.003
    )


def test_missing_inputs_are_named(study, cli, tmp_path):
    for words, message in (
        (["lasso", "--sumstats", study.gwas], "--genotypes"),
        (["s4", "--sumstats", study.gwas], "--ld-panel"),
        (["s4", "--sumstats", study.gwas, study.gwas, "--ld-panel", study.bed], "twice"),
        (["s4", "--sumstats", study.bed.with_suffix(".fam"), "--ld-panel", study.bed], "effect_allele"),
    ):
        ran = cli("prs", "build", "--out", tmp_path / "out", "--method", *words)
        assert ran.code == 2 and message in ran.err


def test_ldpred_inf_equals_its_closed_form(study, built, tmp_path):
    """Vilhjálmsson et al. 2015: standardised effects are (R + M / (N h²) I)⁻¹ times the marginal ones."""
    (tmp_path / "blocks.bed").write_text("chr\tstart\tstop\nchr1\t1\t9000000\n")
    found = built(
        "ldpred",
        *("--sumstats", study.gwas, "--ld-panel", study.bed, "--blocks", tmp_path / "blocks.bed"),
        *("--fraction", 1, "--h2", 0.1),
    )
    beta, se = study.statistics.BETA.to_numpy(), study.statistics.SE.to_numpy()
    scale = np.sqrt(2000 * se**2 + beta**2)
    expected = np.linalg.solve(np.corrcoef(study.x.T) + 200 / (2000 * 0.1) * np.eye(200), beta / scale)
    assert found.weights == pytest.approx(expected * scale, abs=1e-5)
