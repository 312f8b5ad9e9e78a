"""Embryos' scores against the simulated truth, and what a case makes of them."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from embryogui.analysis.contract import CaseView
from embryogui.case.case import Case
from embryogui.case.conditions import Condition, Variant
from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Embryo
from embryogui.case.findings import CarrierFinding
from embryogui.case.people import Person
from embryogui.genome.builds import Region
from embryogui.inheritance.simulation import Design, simulate_family
from embryogui.progress import Progress
from embryogui.report.text import as_text
from embryogui_plugins.prs.analysis import PolygenicScores
from embryogui_plugins.prs.embryos.inherited import _run_variance
from embryogui_plugins.prs.examples import demo_case, reference_checks
from embryogui_plugins.prs.inputs import Settings

from .files import score_file


def test_shallow_embryos_follow_the_truth_and_unsound_ones_get_no_score(cli, tmp_path):
    regions = tuple(Region(str(chrom), 20_000_000, 28_000_000) for chrom in range(2, 8))
    design = Design(regions=regions, spacing=800, embryos=12, depth=0.3, troubles={1: "swap", 2: "failed"})
    family, rng = simulate_family(design, 7), np.random.default_rng(7)
    family.write_vcf(vcf := tmp_path / "family.vcf")
    family.write_sheet(sheet := tmp_path / "sheet.csv")
    sites, paths, truth = family.genotypes, [], []
    well_mapped = np.flatnonzero((sites.simple_calls()[:3] == family.dosage[:3]).all(axis=0))
    for number in range(12):
        rows, weights = rng.choice(well_mapped, 400, replace=False), rng.normal(size=400)
        # Every other score counts REF.
        effect, other = (sites.alt, sites.ref)[:: 1 - 2 * (number % 2)]
        lines = [
            f"{sites.chrom[r]} {sites.position[r]} {chr(effect[r])} {chr(other[r])} {w}"
            for r, w in zip(rows, weights, strict=True)
        ]
        paths.append(score_file(tmp_path, lines, name=f"s{number}"))
        truth.append(np.abs(2 * (number % 2) - family.dosage[5:, rows]) @ weights)
    scores = cli("prs", "score", "--json", "--genotypes", vcf, "--samples", sheet, "--score", *paths).json[
        "scores"
    ]
    assert [scores["s0"]["samples"][name]["sum"] for name in ("E1", "E2")] == [None, None]
    sums, sds = (
        np.array([[each["samples"][f"E{n}"][key] for n in range(3, 13)] for each in scores.values()])
        for key in ("sum", "sd")
    )
    within = [(each - each.mean(axis=1, keepdims=True)).ravel() for each in (sums, np.array(truth))]
    assert np.corrcoef(within)[0, 1] > 0.95
    assert 0.6 < np.sqrt(np.mean(((sums - truth) / sds) ** 2)) < 1.4


@pytest.mark.parametrize(
    ("source", "depth"), [("phased parents", 2), ("long reads, 100 kb", 0.5), ("child, 3 embryos", 0.5)]
)
def test_the_sd_allows_for_sites_that_mis_map(source, depth):
    benchmark = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/prs_scoring_embryos.py"))
    (truth, estimate, sd), _ = benchmark["study"](source, depth, 1, [21])
    errors = ((estimate - truth) / sd)[benchmark["SCORES"] :]
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(1, abs=0.15)


def test_dropout_in_a_lone_embryo_does_not_turn_a_block_round():
    benchmark = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/prs_scoring_embryos.py"))
    (truth, estimate, sd), _ = benchmark["study"]("long reads, 1 embryo", 2, 1, [21])
    errors = ((estimate - truth) / sd)[: benchmark["SCORES"]]
    assert np.sqrt(np.mean(errors**2)) < 1.15


def test_the_variance_of_an_unsure_crossover_equals_enumeration():
    gains, places = np.array([3.0, -1, 2, 5, 1]), np.array([0, 0.25, 0.5, 0.125, 0.125])
    outcomes = gains[::-1].cumsum()[::-1]
    assert _run_variance(places.cumsum(), gains) == pytest.approx(
        places @ outcomes**2 - (places @ outcomes) ** 2
    )


@pytest.fixture(scope="module")
def brca(tmp_path_factory):
    case = Case.for_couple("B")
    case = case.with_person(Person(name="Child", father=case.father, mother=case.mother))
    for name, sex in (("E1", "male"), ("E2", "female"), ("E3", "unknown"), ("E4", "unknown")):
        case = case.with_embryo(Embryo(name=name, sex=sex))
    variant = Variant(parent="mother", chrom="17", position=43_100_000)
    case = demo_case(case, tmp_path_factory.mktemp("brca")).with_condition(
        Condition(inheritance="AD", variants=(variant,))
    )
    statuses = zip(case.embryos, ("affected", "unaffected", "inconclusive", "inconclusive"), strict=True)
    findings = [
        CarrierFinding(
            subject=e.id, condition=case.conditions[0].id, status=status, sample_failed=e.name == "E4"
        )
        for e, status in statuses
    ]
    return CaseView(case, findings)


def test_carriers_get_their_own_curve_or_none_and_sex_stays_hidden(brca):
    analysis = PolygenicScores()
    inputs = analysis.gather(brca)
    result = analysis.run(inputs, Progress())
    father, mother, _, carrier, cleared, unresolved, failed = result.scores[0].people
    assert father.percentile is not None and father.curve is None
    assert (mother.curve.gene, carrier.curve.gene, cleared.curve.gene) == ("BRCA1", "BRCA1", "")
    assert carrier.curve.risk[-1] > 0.25 > 0.03 > cleared.curve.risk[-1]
    assert unresolved.percentile is not None and unresolved.curve is None
    assert failed.sum is None and analysis.findings(inputs, result)[-1].withheld
    blocks = analysis.report(inputs, result, Disclosure())
    text = as_text(blocks) + " ".join(block.caption for block in blocks if block.kind == "figure")
    assert text.count("if female") == 2 and "breast cancer" in text and "are research" in text


def test_ancestry_chooses_the_reference_and_its_effect_size(brca):
    case, analysis = brca.case.replace(conditions=()), PolygenicScores()
    case = case.with_settings("prs", Settings(ancestry={case.mother: "East Asian", case.father: "Other"}))
    father, mother, *_, embryo = analysis.run(analysis.gather(CaseView(case)), Progress()).scores[0].people
    assert (mother.z, mother.curve.per_sd) == (pytest.approx((mother.sum + 0.418) / 0.235), 1.17)
    assert (father.z, embryo.z) == (None, None) and embryo.sum is not None


def test_selfchecks_pass():
    assert [check.passed for check in reference_checks()] == [True] * 5
