from itertools import pairwise, product

import numpy as np
import pytest

from embryogui.case import Disclosure
from embryogui.depth import Biopsy, Change
from embryogui_plugins.aneuploidy.method.origin import both_haplotypes

from . import cases


def test_the_chain_agrees_with_brute_force():
    rng = np.random.default_rng(1)
    evidence, cm = rng.normal(0, 2, 7), np.cumsum(rng.uniform(1, 20, 7))
    switch = (1 - np.exp(-0.04 * np.diff(cm))) / 2
    paths = np.array(list(product((0, 1), repeat=7)))
    priors = [
        0.5 * np.where([a != b for a, b in pairwise(path)], switch, 1 - switch).prod() for path in paths
    ]
    weights = priors * np.exp(paths @ evidence)
    chance, log_factor = both_haplotypes(evidence, cm)
    assert chance == pytest.approx(weights @ paths / weights.sum())
    assert log_factor == pytest.approx(np.log(weights.sum()))


@pytest.mark.parametrize(
    ("level", "meiotic", "words", "doubts"),
    [
        (1, True, "Trisomy 2 (maternal, meiotic)", []),
        (1, False, "Trisomy 2 (maternal, mitotic, or with no crossover)", []),
        (0.5, True, "maternal, meiotic)", ["meiotic_mosaic"]),
        (0.5, False, "maternal, mitotic, or with no crossover)", []),
    ],
)
def test_the_origin_of_a_third_copy(tmp_path, level, meiotic, words, doubts):
    father, _, first, second, _ = cases.founders()
    gained = cases.CHROM == "2"
    far_half = np.cumsum(gained) > gained.sum() / 2
    extra = np.where(far_half & meiotic, second, first)
    share = np.where(gained, (father + first + level * extra) / (2 + level), cases.alt_share("sound"))
    run = cases.run_of(Biopsy("E1.1", changes=[Change("2", 2 + level)]))
    case = cases.with_counts(cases.new_case(E1=1), tmp_path / "run.tsv", run)
    case = cases.with_vcf(case, tmp_path / "family.vcf", cases.parents() | {"E1.1": share})
    found = cases.findings(case)["E1"]
    assert found.description.endswith(words) and cases.said(found, "doubt") == doubts
    blocks = cases.ANALYSIS.report(*cases.analysed(case), Disclosure())
    (both,) = (block.data["both"] for block in blocks if getattr(block, "draw", "").endswith("haplotypes"))
    assert np.mean(both[:30]) < 0.1 and (np.mean(both[-30:]) > 0.9) == meiotic
