"""Risks against the paper, and reference cohorts against pgsc_calc."""

import csv
import gzip

import numpy as np
import pytest
from bed_reader import open_bed

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui_plugins.prs.risk.model import RiskModel, odds_ratio
from embryogui_plugins.prs.risk.rates import read_rates, shipped_rates
from embryogui_plugins.prs.risk.report import percentile_figures
from embryogui_plugins.prs.scores.approximation import with_approximate_reference
from embryogui_plugins.prs.scores.files import catalog_text, read_score
from embryogui_plugins.prs.scores.score import APPROXIMATE, Reference
from embryogui_plugins.prs.scores.shipped import ovarian_info, ovarian_score
from embryogui_plugins.prs.scoring.reference_cohort import read_components, with_cohort

from .files import DARENGS_RISKS, HEAD, plink_file, score_file


def risks_by_80(cli, gene, ratio, *words):
    found = cli("prs", "risk", "--json", "--gene", gene, "--ratio", ratio, "--percentile", 1, 99, *words).json
    return [100 * each["risk"]["80"] for each in found["rows"]]


def test_the_papers_16_brca_risks(cli):
    for gene, ratio, *published in DARENGS_RISKS:
        assert risks_by_80(cli, gene, ratio, "--no-mortality") == pytest.approx(published, abs=0.25)


@pytest.mark.twin("test_risks_average_to_the_incidence_and_deaths_compete")
def test_the_16_risks_with_competing_deaths(cli, shared):
    for row in csv.DictReader((shared / "prs/expected/brca_risk_by_80.csv").read_text().splitlines()):
        expected = [float(row[f"calc_p{rank}_with_mortality"]) for rank in (1, 99)]
        assert risks_by_80(cli, row["gene"], row["HR"]) == pytest.approx(expected, abs=0.4)


def test_risks_average_to_the_incidence_and_deaths_compete():
    incidence = np.full(80, 0.01)
    assert RiskModel(incidence, 1.6).curve(0, 1)[-1] == pytest.approx(1 - np.exp(-0.8), abs=1e-3)
    assert RiskModel(incidence, 1, 2 * incidence).curve(0)[-1] == pytest.approx((1 - np.exp(-2.4)) / 3)


def test_odds_ratio_against_a_simulated_middle_quintile():
    z = np.sort(np.random.default_rng(1).normal(size=500_000))
    assert odds_ratio(2, 1.5) == pytest.approx(1.5**2 / np.mean(1.5 ** z[200_000:300_000]), rel=2e-3)


def test_rates_take_their_unit_from_the_heading(tmp_path):
    (path := tmp_path / "rates.csv").write_text("Age group;Rate per 100,000\n0-39;2,5\n40-69;50\n70+;120\n")
    assert read_rates(path, "Prostate cancer").yearly()[[0, 39, 40, 79]] == pytest.approx(
        [2.5e-5, 2.5e-5, 5e-4, 1.2e-3]
    )
    path.write_text("age,rate\n0,2.5\n70,120\n")
    with pytest.raises(InputError, match="Give its unit"):
        read_rates(path, "Prostate cancer")


@pytest.mark.twin("test_adjustment_by_principal_components_recovers_a_simulated_trend")
def test_adjustment_by_principal_components_agrees_with_pgsc_calc(shared):
    folder = shared / "prs/ancestry"
    score = with_cohort(
        ovarian_score("GRCh38"), None, [folder / "aggregated_scores.txt", folder / "ref.pcs"], Progress()
    )
    (fitted,) = [each for each in score.info.references if each.slopes]
    components = read_components(folder / "target.pcs")
    lines = gzip.decompress((folder / "pgsc_calc_adjusted.txt.gz").read_bytes()).decode().splitlines()
    rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["sampleset"] == "hgdp"]
    found = [
        (float(r["SUM"]) - fitted.mean - np.dot(fitted.slopes, components[r["IID"]])) / fitted.sd
        for r in rows
    ]
    assert len(rows) > 900 and found == pytest.approx([float(row["Z_norm1"]) for row in rows], abs=0.02)


def test_a_cohort_of_genotypes_standardises_a_score(cli, tmp_path):
    bed, bim = plink_file(tmp_path)
    path = score_file(tmp_path, [f"22 {at} {a} {b} 0.1" for _, _, _, at, a, b in bim[::40]])
    found = cli("prs", "score", "--json", "--genotypes", bed, "--score", path, "--cohort", bed).json
    z = [each["z"] for each in found["scores"]["score"]["samples"].values()]
    assert (np.mean(z), np.std(z, ddof=1)) == pytest.approx((0, 1), abs=1e-9)


@pytest.mark.twin("test_an_approximate_reference_of_simulated_people")
def test_an_approximate_reference_of_real_people(cli, shared, tmp_path):
    is_near_the_cohorts_and_refused_when_dense(cli, shared / "prs/genotypes/1000G_eur_chr22.bed", tmp_path)


def test_an_approximate_reference_of_simulated_people(cli, tmp_path):
    is_near_the_cohorts_and_refused_when_dense(cli, plink_file(tmp_path, 2000, 5000)[0], tmp_path)


def is_near_the_cohorts_and_refused_when_dense(cli, bed, tmp_path):
    bim = [line.split() for line in bed.with_suffix(".bim").read_text().splitlines()]
    frequencies = np.nanmean(open_bed(bed).read(), axis=0) / 2
    weights = np.random.default_rng(1).normal(size=len(bim))
    rows = [f"22 {b[3]} {b[4]} {b[5]} {w} {p}" for b, w, p in zip(bim, weights, frequencies, strict=True)]

    def scored(rows, *words):
        path = score_file(tmp_path, rows, f"{HEAD} allelefrequency_effect")
        return cli("prs", "score", "--genotypes", bed, "--score", path, "--approximate", *words)

    z = [each["z"] for each in scored(rows[::200], "--json").json["scores"]["score"]["samples"].values()]
    assert (np.mean(z), np.std(z)) == pytest.approx((0, 1), abs=0.1)
    assert "are approximate" in " ".join(scored(rows[::200]).out.split())
    assert "too close together" in scored(rows).err
    assert "no allele frequency" in scored([row.rpartition(" ")[0] + " NA" for row in rows[::200]]).err


@pytest.mark.parametrize(
    ("head", "row", "why"),
    [
        (HEAD, "1 {at} G A 0.1", "too close together"),
        ("rsID effect_allele other_allele effect_weight", "rs{at} G A 0.1", "too few positions"),
    ],
)
def test_no_reference_is_approximated_for_variants_that_may_be_in_ld(tmp_path, head, row, why):
    """Thinned to 20 kb, height's effects on chromosome 22 have 2.2 times the SD that their frequencies give."""
    rows = [f"{row.format(at=25_000 * n)} 0.3" for n in range(1, 60)]
    with pytest.raises(InputError, match=why):
        with_approximate_reference(read_score(score_file(tmp_path, rows, f"{head} allelefrequency_effect")))


def test_a_carriers_ratio_is_headed_hazard_ratio(cli):
    assert "Hazard ratio" in cli("prs", "risk", "--gene", "BRCA1").out
    assert "Hazard ratio" not in cli("prs", "risk").out


def test_an_approximate_reference_is_still_marked_when_exported_beside_a_measured_one(tmp_path):
    references = [
        Reference(population="European", mean=0, sd=1, source="900 controls"),
        Reference(population="African", mean=1, sd=1, source=APPROXIMATE),
    ]
    score = read_score(score_file(tmp_path, ["1 10 G A 1"])).with_info(references=references)
    (path := tmp_path / "exported.txt").write_text(catalog_text(score))
    assert [each.approximate for each in read_score(path).info.references] == [False, True]


def test_the_curves_by_percentile_name_their_ancestry():
    info = ovarian_info()
    assert info.references[0].population in percentile_figures(info, shipped_rates())[0].caption


def test_adjustment_by_principal_components_recovers_a_simulated_trend(tmp_path):
    rng = np.random.default_rng(1)
    components, slopes = rng.normal(0, 20, (3000, 4)), np.array([0.05, -0.02, 0, 0.01])
    sums = 3 + components @ slopes + rng.normal(0, 0.5, 3000)
    rows = [",".join(map(str, (f"P{n}", sums[n], *components[n]))) for n in range(3000)]
    (tmp_path / "cohort.csv").write_text("\n".join(["IID,SUM,PC1,PC2,PC3,PC4", *rows]))
    score = with_cohort(ovarian_score("GRCh38"), None, [tmp_path / "cohort.csv"], Progress())
    (fitted,) = [each for each in score.info.references if each.slopes]
    assert fitted.slopes == pytest.approx(slopes, abs=0.002)
    assert (fitted.mean, fitted.sd) == pytest.approx((3, 0.5), abs=0.03)
