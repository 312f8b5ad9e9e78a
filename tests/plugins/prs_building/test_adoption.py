"""Validation by ancestry and histotype, and the figures that a score takes from it."""

import numpy as np
import pandas as pd
import pytest

from embryogui_plugins.prs.building.simulation import write_plink
from embryogui_plugins.prs.scores.files import read_score

GROUPS = {"EUR": (4000, 0.3, 1.8), "EAS": (3000, 0.5, 1.2), "AFR": (300, 0.2, 1.0)}


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """Each ancestry has its own size, allele frequency and odds ratio. The score counts 40 alleles."""
    folder, random, parts = tmp_path_factory.mktemp("cohort"), np.random.default_rng(1), []
    for ancestry, (count, frequency, ratio) in [*GROUPS.items(), ("carriers", (1500, 0.3, 1.5))]:
        copies = random.binomial(2, frequency, (count, 40))
        z = (copies.sum(axis=1) - 80 * frequency) / np.sqrt(80 * frequency * (1 - frequency))
        people = pd.DataFrame({"ancestry": ancestry, "status": random.random(count) < 1 / (1 + ratio**-z)})
        if ancestry == "carriers":
            onset, seen = 25 + random.exponential(70 / ratio**z), random.uniform(30, 80, count)
            people = people.assign(
                ancestry="EUR", gene="brca1", status=onset < seen, age=np.minimum(onset, seen)
            )
        else:
            # Mucinous cases are drawn from everyone, so the score does not predict them.
            mucinous = random.random(count) < 0.06
            people["status"] |= mucinous
            people["histotype"] = np.where(mucinous, "Mucinous", np.where(people.status, "Serous", ""))
        parts.append((copies, people))
    people = pd.concat([each for _, each in parts], ignore_index=True)
    write_plink(
        folder / "c.bed", np.vstack([each for each, _ in parts]).astype(np.int8), people.status.to_numpy()
    )
    people.assign(sample=[f"simulated{n}" for n in people.index]).to_csv(folder / "people.csv", index=False)
    rows = [f"1\t{1_000_000 + 20_000 * n}\tA\tG\t1" for n in range(40)]
    head = [
        "#trait_reported=Ovarian cancer",
        "chr_name\tchr_position\teffect_allele\tother_allele\teffect_weight",
    ]
    (folder / "s.txt").write_text("\n".join([*head, *rows]) + "\n")
    return folder


def validate(cli, cohort, *words, score="s.txt"):
    files = (
        "--genotypes",
        cohort / "c.bed",
        "--phenotypes",
        cohort / "people.csv",
        "--score",
        cohort / score,
    )
    return cli("prs", "validate", *files, *words)


def test_ancestries_that_differ_are_not_pooled_and_histotypes_have_their_own_ratios(cli, cohort):
    text = " ".join(validate(cli, cohort).out.split())
    assert "differs by ancestry" in text and "s, EAS" in text and "Odds ratio: EUR" in text
    assert "Odds ratio: Everyone" not in text
    mucinous, serous = (
        each["odds_ratio"] for each in validate(cli, cohort, "--json").json["scores"]["s"]["histotypes"]
    )
    assert mucinous["high"] < serous["low"]


def test_a_score_takes_each_ancestrys_figures_and_the_carriers_hazard_ratio(cli, cohort):
    validate(cli, cohort, "--out", cohort / "validated.txt")
    info = read_score(cohort / "validated.txt").info
    european, asian, african = info.references
    assert [each.population for each in info.references] == ["European", "East Asian", "African"]
    assert (european.odds_ratio, asian.odds_ratio) == pytest.approx((1.7, 1.2), abs=0.12)
    assert african.odds_ratio is None
    assert (asian.mean, asian.sd) == pytest.approx((39.6, 20**0.5), abs=0.4)
    assert info.hazard_ratios == {"BRCA1": pytest.approx(1.5, abs=0.12)}


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (
            lambda text: "#reference_mean=1\n#reference_sd=1\n#reference_source=9 controls of c.bed\n" + text,
            "trained on",
        ),
        (lambda text: text + "2\t5\tA\tG\t2\n", "cover under 95%"),
    ],
)
def test_nothing_is_taken_from_the_training_set_or_from_part_of_a_score(cli, cohort, change, why):
    (cohort / "other.txt").write_text(change((cohort / "s.txt").read_text()))
    notes = validate(cli, cohort, "--json", "--out", cohort / "out.txt", score="other.txt").json["notes"]
    assert why in notes[-1] and not any(
        each.odds_ratio for each in read_score(cohort / "out.txt").info.references
    )
