import csv
import random
from math import sqrt

import numpy as np
import pytest
from scipy.stats import norm

from embryogui.risk import RELATIVES
from embryogui_plugins.pes.examples import checks
from embryogui_plugins.pes.method.calculator import gain_of
from embryogui_plugins.pes.method.parents import parents_for_other_disease
from embryogui_plugins.pes.method.scenario import Scenario
from embryogui_plugins.pes.method.selection import Selection
from embryogui_plugins.pes.method.simulation import Simulation


def random_scenario(chance):
    h2 = chance.choice([chance.uniform(0.01, 0.99), 0.99])
    relatives = chance.sample(RELATIVES, chance.choice([0, 0, 1, 2, 5, 9]))
    most = {name: 1 if name in RELATIVES[:6] else chance.choice([1, 3, 12]) for name in relatives}
    percentiles = [chance.choice([None, None, chance.uniform(1, 99), 0.001, 99.999]) for _ in range(2)]
    return Scenario(
        strategy=chance.choice(["lrp", "hre"]),
        prevalence=10 ** chance.uniform(-5, -0.05),
        h2=h2,
        r2=min(h2 * chance.choice([chance.random(), chance.random(), 0.001, 0.999, 1]), 0.9),
        embryos=chance.choice([1, 2, 5, 20, 100]),
        excluded_fraction=chance.choice([0.001, 0.02, chance.random(), 0.99]),
        birth_model=chance.choice(["fixed", "binomial", "poisson"]),
        live_birth_rate=chance.choice([chance.uniform(0.01, 1), 1]),
        mother_percentile=percentiles[0],
        father_percentile=percentiles[1],
        family_history=";".join(f"{name}={''.join(chance.choices('AU', k=n))}" for name, n in most.items()),
    )


@pytest.mark.twin("test_the_papers_figures_and_sheppards_formula")
def test_the_reference_scenarios(shared, cli):
    path = shared / "pes" / "scenarios.csv"
    found = cli("pes", "--scenarios", path, "--json").json["rows"]
    for row, expected in zip(found, csv.DictReader(path.read_text().splitlines()), strict=True):
        assert row["baseline_risk"] == pytest.approx(float(expected["expected_baseline_risk"]), rel=1e-5)
        assert row["risk"] == pytest.approx(float(expected["expected_risk"]), rel=1e-5)


def test_the_papers_figures_and_sheppards_formula():
    assert [check.name for check in checks() if not check.passed] == []


def test_the_whole_range_agrees_with_a_finer_rule_and_keeps_its_order():
    chance = random.Random(1)
    for scenario in (random_scenario(chance) for _ in range(250)):
        usual, finer = Selection(scenario), Selection(scenario, fine=2)
        assert usual.baseline == pytest.approx(finer.baseline, rel=1e-5), scenario
        assert usual.chosen() == pytest.approx(finer.chosen(), rel=1e-5), scenario
        lowest = usual.lowest(scenario.embryos)
        assert 0 <= lowest * (1 - 1e-5) <= usual.chosen() + 1e-12 <= usual.baseline * (1 + 1e-5) + 1e-12, (
            scenario
        )


@pytest.mark.parametrize(
    "values",
    [
        {"family_history": "mother=A;sibling=AU", "mother_percentile": 95, "father_percentile": 70},
        {
            "family_history": "father=A;paternal_grandmother=A;maternal_aunt_or_uncle=UA",
            "father_percentile": 20,
        },
        {"family_history": "mother=A;maternal_grandfather=A", "r2": 0.5},
        {"family_history": "mother=A;father=U", "r2": 0.5, "mother_percentile": 90},
        {"mother_percentile": 98, "birth_model": "poisson", "live_birth_rate": 0.3},
        {"birth_model": "binomial", "live_birth_rate": 0.48},
    ],
)
def test_combinations_agree_with_simulated_families(values):
    scenario = Scenario(**{"prevalence": 0.1, "h2": 0.5, "r2": 0.2, "embryos": 5} | values)
    exact, families = (
        Selection(scenario),
        Simulation(scenario, 1_500_000 if "grand" in scenario.family_history else 300_000),
    )
    for fraction, expected in ((None, exact.lowest(5)), (0.15, exact.excluding(5, 0.15))):
        _, risk, error = families.run(5, fraction)
        assert abs(risk - expected) < 4 * error < 0.03 * expected


@pytest.mark.parametrize("correlation", [-0.6, 0, 0.8])
def test_the_effect_on_a_second_disease_agrees_with_simulated_genes(correlation):
    r2, h2, other_h2, k, random_numbers = 0.2, 0.4, 0.6, 0.1, np.random.default_rng(1)

    def siblings(variance):
        return sqrt(variance / 2) * (
            random_numbers.normal(size=200_000) + random_numbers.normal(size=(5, 200_000))
        )

    score = siblings(r2)
    other = correlation * (score + siblings(h2 - r2)) / sqrt(h2) + siblings(1 - correlation**2)
    chosen = sqrt(other_h2) * other[score.argmin(0), np.arange(200_000)]
    simulated = norm.cdf((chosen - norm.isf(k)) / sqrt(1 - other_h2)).mean()
    scenario = Scenario(prevalence=0.05, h2=h2, r2=r2, embryos=5)
    found = Selection(scenario, parents_for_other_disease(scenario, k, other_h2, correlation))
    assert (found.baseline, found.chosen()) == pytest.approx((k, simulated), abs=0.0015)


def test_a_useless_score_or_an_empty_cut_off_gains_nothing():
    for values in ({"r2": 0}, {"excluded_fraction": 0}, {"excluded_fraction": 1}):
        gain = gain_of(
            Scenario(
                **{"strategy": "hre", "prevalence": 0.05, "r2": 0.1, "embryos": 5, "excluded_fraction": 0.1}
                | values
            )
        )
        assert (gain.risk, gain.couples) == (pytest.approx(0.05, rel=1e-6), None)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--prevalence", "5"], "--prevalence: It must be a fraction. For 5%, write 0.05"),
        (["--embryos", "0"], "--embryos: There must be from 1"),
        (["--h2", "0.05"], "--r2: A score cannot explain more"),
        (["--family-history", "mother=A"], "--h2: A family history needs"),
        (["--h2", "0.5", "--family-history", "cousin=A"], "“cousin” is not a relative"),
        (["--strategy", "hre"], "--excluded-fraction: High-risk exclusion needs"),
    ],
)
def test_impossible_input_names_its_option(cli, words, message):
    ran = cli("pes", "--prevalence", "5%", "--r2", "0,1", "--embryos", "5", *words)
    assert ran.code == 2
    assert message in ran.err
