import numpy as np
import pytest

from embryogui.case import CHROMOSOMES
from embryogui.genome import BUILDS, LENGTHS, chromosome_bands
from embryogui.iscn import (
    Complement,
    Imbalance,
    read_complement,
    read_karyotype,
    write_complement,
    write_karyotype,
)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("46,XX", "(X,1-22)x2"),
        ("arr(1-22)x2,(XY)x1", "(X,Y)x1,(1-22)x2"),
        ("47, XY, +21 [20]", "(X,Y)x1,(21)x3"),
        ("48,XX,+21,+21", "(X)x2,(21)x4"),
        ("45,XO", "(X)x1,(1-22)x2"),
        ("45,X (40%)", "(X)x1[0.4],(1-22)x2"),
        ("47,XXY", "(X)x2,(Y)x1,(1-22)x2"),
        ("47,XYY", "(X)x1,(Y)x2,(1-22)x2"),
        ("45,X[5]/46,XY[15]", "(X)x1,(Y)x0[0.25],(1-22)x2"),
        ("mos 47,XX,+21/48,XX,+7,+21", "(X)x2,(7)x3[?],(21)x3"),
        ("69,XXY", "(X)x2,(Y)x1,(1-22)x3"),
        ("70,XXX,+21", "(X,1-22)x3,(21)x4"),
        ("sseq (13,21)×3", "(13)x3,(21)x3"),
        ("arr (7)x1~2", "(7)x1[?]"),
        ("arr (7)x2~3[0,35] mat", "(7)x3[0.35] mat"),
        ("arr (7)x3~4", "(7)x3"),
        ("arr (X)x2,(Y)x0", "(X,1-22)x2"),
        ("46,XX,del(5)(p14)", "[GRCh38] (X)x2,5p15.33p14.1(1_28900000)x1"),
        ("46,X,del(X)(q27q28)", "[GRCh38] (X)x2,Xq27.1q28(138900001_156040895)x1,(1-22)x2"),
        (
            "arr[hg19] Xq28(152,000,000-155,000,000)x2",
            "[GRCh37] (X,Y)x1,Xq28(152000000_155000000)x2,(1-22)x2",
        ),
    ],
)
def test_results_are_read_as_iscn_means_them(text, written):
    assert write_complement(read_complement(text, "GRCh38")) == written


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("47,XX", "counts 47"),
        ("48,XX,+7[0.3]", "counts 48"),
        ("46,XX/46,XY", "two sexes"),
        ("46,XY/69,XXY", "two sets"),
        ("46,XX,r(18)(p11q23)", "ring"),
        ("47,XX,+mar", "marker"),
        ("(21)x3[20]", "count cells"),
        ("(21)x3 (120%)", "100%"),
        ("(21)x1~3", "gain and a loss"),
        ("5p15.33(1_4000000)x2", "normal number"),
        ("5p15.33(90000000_99000000)x1", "outside their bands"),
        ("9q34.3(138000000_141000000)x1", "Name the build"),
        ("del(5)(p99)", "does not exist"),
    ],
)
def test_what_is_not_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_complement(text, "GRCh38")


def random_complement(rng):
    sets = int(rng.choice([2, 2, 2, 2, 1, 3]))
    letters = str(rng.choice({1: ["X", "Y"], 2: ["XX", "XY"], 3: ["XXX", "XXY", "XYY"]}[sets]))
    imbalances = []
    for chrom in CHROMOSOMES if sets == 2 else CHROMOSOMES[:22]:
        normal = sets if chrom.isdigit() else letters.count(chrom)
        if not normal or rng.random() > (0.07 if chrom.isdigit() else 0.3):
            continue
        found = Imbalance(
            chrom=chrom,
            copies=normal + int(rng.choice([-1, 1, 2])),
            normal=normal,
            level=[None, None, 0, 0.35][rng.integers(4)],
            origin=[None, "father", "mother"][rng.integers(3)],
        )
        if rng.random() < 0.4 or (chrom == "Y" and found.copies == 0):
            build = BUILDS[rng.integers(2)]
            span = sorted(rng.integers(1, LENGTHS[build][chrom], 2).tolist())
            found = found.replace(span=tuple(span), build=build)
        elif normal == 2 and rng.random() < 0.1:
            found = found.replace(copies=2, level=None, uniparental=True)
        imbalances.append(found)
    return Complement(imbalances=tuple(imbalances), sex_chromosomes=letters, sets=sets)


def test_results_come_back_from_their_notation():
    rng = np.random.default_rng(1)
    for _ in range(500):
        complement = random_complement(rng)
        written = write_complement(complement, "seq")
        assert read_complement(written, None).replace(complete=True) == complement, written


@pytest.mark.parametrize(
    ("text", "written", "kinds"),
    [
        ("46,XX", "46,XX", []),
        ("46, xy, t(22;11)(q11.2; q23.3)mat [20]", "46,XY,t(11;22)(q23.3;q11.2)mat", ["reciprocal"]),
        ("46,XX,t(5;X)(q13;p21)", "46,X,t(X;5)(p21;q13)", ["reciprocal"]),
        ("46,Y,t(X;5)(p21;q13)", "46,Y,t(X;5)(p21;q13)", ["reciprocal"]),
        ("46,XX,t(1;3)(p10;q10)", "46,XX,t(1;3)(p10;q10)", ["reciprocal"]),
        ("45,XY,rob(14;21)", "45,XY,der(14;21)(q10;q10)", ["robertsonian"]),
        ("45,XX,t(13;14)(q10;q10)", "45,XX,der(13;14)(q10;q10)", ["robertsonian"]),
        ("45,XX,rob(13q14q)", "45,XX,der(13;14)(q10;q10)", ["robertsonian"]),
        ("45,XY,t(21q;14q)mat", "45,XY,der(14;21)(q10;q10)mat", ["robertsonian"]),
        ("45,XX,der(21q21q)", "45,XX,der(21;21)(q10;q10)", ["robertsonian"]),
        ("46,XX,inv(3)(q21p25)", "46,XX,inv(3)(p25q21)", ["pericentric_inversion"]),
        ("46,XX,inv(3)(q21q26.2)", "46,XX,inv(3)(q21q26.2)", ["paracentric_inversion"]),
        ("46,XY,inv(9)(p12q13),21ps+", "46,XY,inv(9)(p12q13),21ps+", []),
        ("46,X,Yqh-", "46,X,Yqh-", []),
    ],
)
def test_parents_karyotypes(text, written, kinds):
    karyotype = read_karyotype(text)
    assert (write_karyotype(karyotype), [each.kind for each in karyotype.rearrangements]) == (written, kinds)
    assert read_karyotype(written) == karyotype


def test_every_band_can_be_a_breakpoint_on_both_builds():
    for chrom in CHROMOSOMES[1:22]:
        for band in chromosome_bands("GRCh37")[chrom]:
            text = f"46,XX,t(1;{chrom})(p31;{band.name})"
            karyotype = read_karyotype(text)
            assert write_karyotype(karyotype) == text
            assert karyotype.rearrangements[0].breakpoints[1].span("GRCh37") == (band.start, band.end)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t(11;22)(q23;q11.2)", "must open"),
        ("46,XX,t(11;22)", "needs the band"),
        ("46,XX,t(11;22)(q2;q11)", "needs the band"),
        ("46,XX,t(11;22)(q11.2;q23)", "does not exist"),
        ("45,XX,t(11;22)(q23;q11.2)", "makes 46"),
        ("46,XX,der(13;14)(q10;q10)", "makes 45"),
        ("46,XX,t(13q;14q)", "makes 45"),
        ("46,XX,t(11q;22q)", "needs the band"),
        ("45,XX,rob(1q14q)", "does not join"),
        ("45,XX,rob(1;14)(q10;q10)", "does not join"),
        ("46,XX,der(13;21)(q10;q10),+21", "gained or lost"),
        ("46,XX,der(22)t(11;22)(q23;q11.2)", "derivative"),
        ("46,XX,ins(5;2)(p14;q22q32)", "insertion"),
        ("46,XX,t(2;7;5)(p21;q22;q23)", "three or more"),
        ("46,XX,inv(3)(q21q21.1)", "one band"),
        ("47,XXY", "sex chromosomes"),
        ("45,X/46,XX", "mosaic"),
    ],
)
def test_other_karyotypes_are_refused_by_name(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_karyotype(text)
