"""The products against the textbook's counts, and the drawing against the products."""

from collections import Counter

import numpy as np
import pytest

from embryogui.case import Case
from embryogui.depth import Biopsy, Change, Correction, correct_run, shift, simulate_run
from embryogui.genome import LENGTHS, MB, Region
from embryogui.iscn import read_karyotype
from embryogui_plugins.rearrangement.diagram import chromosomes_of
from embryogui_plugins.rearrangement.inputs import Karyotype
from embryogui_plugins.rearrangement.method.products import products_of
from embryogui_plugins.rearrangement.method.tracks import Track, _covariance


def products(iscn):
    return {each.name: each for each in products_of(read_karyotype(iscn).rearrangements[0])}


def test_a_reciprocal_translocation_has_sixteen_products():
    found = products("46,XX,t(11;22)(q23.3;q11.2)")
    counts = Counter(each.segregation for each in found.values())
    assert counts == {"alternate": 2, "adjacent_1": 2, "adjacent_2": 2, "3:1": 8, "4:0": 2}
    assert sum(each.share for each in found.values()) == pytest.approx(1)
    # Emanuel syndrome: the end of 11q and the centric part of 22 are gained.
    assert found["11 + 22 + der(22)"].copies == [(1, 2), (2, 1)]
    assert found["11 + der(22)"].sides == (("n", "nd"), ("d", ""))


def test_short_arms_and_whole_arms():
    # Wolf-Hirschhorn syndrome: der(4) lacks the end of 4p.
    assert products("46,XY,t(4;8)(p16;p23)")["8 + der(4)"].copies == [(0, 1), (2, 1)]
    # ISCN: this joins 1p to 3q.
    assert products("46,XY,t(1;3)(p10;q10)")["der(1)"].copies == [(1, 0), (0, 1)]


@pytest.mark.parametrize(
    "iscn",
    [
        "46,XX,t(4;8)(p15.2;q24.13)",
        "46,XX,t(1;3)(p10;q10)",
        "46,XX,inv(3)(p25q21)",
        "46,XX,inv(3)(q13q26)",
        "46,XX,inv(3)(p25p14)",
    ],
)
def test_the_drawn_chromosomes_hold_what_the_products_do(analysed, iscn):
    _, result = analysed(Case.for_couple("C").with_indication(Karyotype(iscn=iscn)))
    (study,) = result.studies
    drawn = chromosomes_of(study, result.build)
    first, second = (each.position / MB for each in study.breakpoints)
    ends = [LENGTHS[result.build][point.chrom] / MB for point in study.rearrangement.breakpoints]
    for product in products_of(study.rearrangement):
        (a, b), (c, d) = product.copies
        middle = b * (second - first) if "inv" in iscn else b * (ends[0] - first) + c * second
        held = sum(piece.mb for name in product.chromosomes for piece in drawn[name])
        assert held == pytest.approx(a * first + middle + d * (ends[1] - second))


def test_a_steps_likelihood_is_the_multivariate_normals():
    from scipy.stats import multivariate_normal

    counts = simulate_run([Biopsy("E", changes=[Change("18", 3, 60 * MB)])], 1)
    (sample,) = correct_run(counts, "GRCh37", Correction())
    track = Track(sample, Region("18", 1, 78 * MB))
    noise = multivariate_normal(cov=_covariance(sample, len(track.copies)))
    observed, step = shift(track.copies / 2), np.where(track.start >= 60 * MB, shift(1.5), 0)
    expected = noise.logpdf(observed - step) - noise.logpdf(observed)
    assert expected > 20
    assert track.log_likelihoods([(1, 2)], [60 * MB])[0, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("parent", "iscn", "words"),
    [
        ("father", "46,XX,t(4;8)(p16;p23)", "not the father's"),
        ("mother", "46,XX,inv(9)(p12q13)", "normal variant"),
        ("mother", "46,XX,t(4;8)(p19;p23)", "does not exist"),
        ("mother", "46,XX,der(13;14)(q10;q10)", "makes 45"),
        ("mother", "46,XX,ins(5;2)(p14;q22q32)", "insertion"),
    ],
)
def test_karyotypes_that_are_refused(parent, iscn, words):
    with pytest.raises(ValueError, match=words):
        Karyotype(parent=parent, iscn=iscn)


@pytest.mark.parametrize(
    ("iscn", "visible"), [("46,XX,t(11;22)(q23.3;q11.2)", True), ("46,XX,t(9;22)(q34.3;q13.33)", False)]
)
def test_the_outlook_says_whether_every_product_can_be_seen(analysed, iscn, visible):
    _, result = analysed(Case.for_couple("C").with_indication(Karyotype(iscn=iscn)))
    assert (min(result.studies[0].shares_found) > 0.95) == visible
