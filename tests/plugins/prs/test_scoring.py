"""Sums against plink2 and by hand, with a test for each way in which scorers have silently gone wrong."""

import csv
import math

import numpy as np
import pandas as pd
import pytest

from embryogui.errors import InputError
from embryogui.formats.vcf import text as vcf_text
from embryogui_plugins.prs.scores import columns as score_columns
from embryogui_plugins.prs.scores.files import read_score, write_score
from embryogui_plugins.prs.scores.shipped import ovarian_score

from .files import HEAD, plink_file, score_file, vcf_file

approx = pytest.approx
WITH_FREQUENCY = f"{HEAD} allelefrequency_effect"
STANDARDISED = ("#genome_build=GRCh37", "#reference_mean=0", "#reference_sd=10")


@pytest.fixture
def score(cli):
    def run(genotypes, *scores):
        scores = cli("prs", "score", "--json", "--genotypes", genotypes, "--score", *scores).json["scores"]
        return next(iter(scores.values()))

    return run


def column(found, key="sum"):
    return [each[key] for each in found["samples"].values()]


@pytest.mark.parametrize(
    ("genotypes", "scoring", "expected", "matched"),
    [
        ("sample_OCAC_36.vcf", "OCAC_36_PRS-pop.prs", "OCAC_36_on_sample", 36),
        ("1000G_eur_chr22.bed", "PGS001229_22.txt", "PGS001229_on_1000G_eur_chr22", 371),
    ],
)
@pytest.mark.twin("test_random_files_against_brute_force_with_scores_together_and_alone")
def test_sums_equal_plink2s(score, shared, genotypes, scoring, expected, matched):
    found = score(shared / "prs/genotypes" / genotypes, shared / "prs/scores" / scoring)
    rows = list(
        csv.reader((shared / f"prs/expected/{expected}.sscore").read_text().splitlines(), delimiter="\t")
    )
    assert found["matched"] == matched
    assert column(found) == approx([float(row[3]) for row in rows[1:]], abs=2e-5)


@pytest.mark.twin("test_the_shipped_score_spreads_simulated_people_evenly_over_its_percentiles")
def test_shipped_score_puts_canrisks_samples_at_their_percentiles(score, shared):
    found = score(shared / "prs/genotypes/sample_OCAC_36.vcf", "OCAC_36")
    assert column(found, "percentile") == approx(
        [100 * float(name[1:]) for name in found["samples"]], abs=0.3
    )


@pytest.mark.twin("test_kinds_of_weight")
def test_every_shared_score_is_read_or_refused_with_its_reason(shared, tmp_path, monkeypatch):
    refused = {"PGS000957": "haplotypes.*HLA-DRB4", "complex": "diplotypes.*HLA-DR3", "bad_": "no position"}
    for path in sorted((shared / "prs/scores").iterdir()):
        monkeypatch.undo()
        if reason := next((why for start, why in refused.items() if path.name.startswith(start)), None):
            with pytest.raises(InputError, match=reason):
                read_score(path)
            continue
        first = read_score(path)
        write_score(tmp_path / "again.txt.gz", first)
        monkeypatch.setattr(score_columns, "_LARGE_BYTES", 0)
        for again in (read_score(path), read_score(tmp_path / "again.txt.gz")):
            assert np.allclose(again.values(), first.values())
            assert again.info.references == first.info.references
            for name in ("locus", "name", "effect", "other"):
                assert (getattr(again, name) == getattr(first, name)).all()


# Each: the score's rows, the records of two samples, and their sums.
TRAPS = {
    "ALT is a dot": (
        ["1 10 G A 1", "1 20 C T 10"],
        ["1 10 . A . . . GT 0/0 0/0", "1 20 . C . . . GT 0/0 0/0"],
        [20, 20],
    ),
    "effect allele is REF": (["1 10 A G 1"], ["1 10 . A G . . GT 0/0 0/1"], [2, 1]),
    "multiallelic": (["1 10 T A 1", "1 10 A G 10"], ["1 10 . A G,T . . GT 1/2 0/2"], [1, 11]),
    "split multiallelic": (
        ["1 10 T A 1", "1 10 A G 10"],
        ["1 10 . A G . . GT 0/1 0/0", "1 10 . A T . . GT 0/1 0/1"],
        [1, 11],
    ),
    "padded indel": (["1 10 C CA 1"], ["1 10 . CAA C,CA . . GT 2/2 1/2"], [2, 1]),
    "A/T is not flipped": (
        ["1 10 A T 1", "1 20 C G 10"],
        ["1 10 . T A . . GT 1/1 0/0", "1 20 . G A . . GT 0/0 0/0"],
        [2, 0],
    ),
    "other strand": (["1 10 C T 1"], ["1 10 . A G . . GT 1/1 0/1"], [2, 1]),
    "DS before GT": (
        ["1 10 G A 1", "1 20 A G 10"],
        [f"1 {at} . A G . . GT:DS 0/1:0.75 1/1:." for at in (10, 20)],
        [13.25, 2],
    ),
    "haploid X": (["X 9000000 G A 1"], ["X 9000000 . A G . . GT 1 1/1"], [1, 2]),
    "failed filter": (
        ["1 10 G A 1", "1 20 G A 10"],
        ["1 10 . A G PASS . GT 0/1 1/1", "1 20 . A G LowQual . GT 1/1 1/1"],
        [1, 2],
    ),
    "imputed": (["1 10 G A 1"], ["1 10 . A G PASS;GENOTYPED . GT:HDS 0|1:0.1,0.8 1|1:1,0.75"], [0.9, 1.75]),
    "chances": (
        ["1 10 T A 1"],
        ["1 10 . A G,T . . GT:GP 0/2:0.1,0,0,0.6,0.1,0.2 0/2:30,9,9,0,9,9"],
        [1.1, 1],
    ),
    "SNV in a longer record": (["1 11 A G 1", "1 10 T C 10"], ["1 10 . TG CA,TA . . GT 1/2 0/1"], [12, 11]),
    "SNV beside a deletion": (["1 10 G C 1"], ["1 10 . CATTTTG GATTTG . . GT 1/1 0/1"], [2, 1]),
    "untrimmed": (
        ["1 10 TA TAA 1", "1 20 CAGAG CAG 10"],
        ["1 10 . TAA TA . . GT 1/1 0/0", "1 20 . C CAG . . GT 0/1 0/1"],
        [12, 10],
    ),
    "shifted": (["1 11 AA A 1"], ["1 10 . CA CAA . . GT 1/1 0/1"], [2, 1]),
    "long alleles": (["1 10 CT CACGTACGTACT 1"], ["1 10 . CACGTACGTAC C . . GT 1/1 0/1"], [2, 1]),
    "substitution in parts": (
        ["1 10 GT AC 1"],
        ["1 10 . A G . . GT 1/1 0/1", "1 11 . C T . . GT 0/1 0/0"],
        [1, 0],
    ),
    "quality 0": (
        ["1 10 A G 1", "1 20 G A 10"],
        ["1 10 . A G . . GT:GQ 0/0:0 0/0:9", "1 20 . A G . . GT 0/1 0/1"],
        [10, 12],
    ),
    "repeated record": (["1 10 A G 1"], ["1 10 . A G . . GT 0/1 0/0"] * 2, [1, 2]),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_trap(score, tmp_path, trap):
    rows, records, sums = TRAPS[trap]
    assert column(score(vcf_file(tmp_path, records), score_file(tmp_path, rows))) == approx(sums)


@pytest.mark.parametrize(
    ("columns", "cells", "top", "sums"),
    [
        ("effect_weight", "2", "#weight_type=OR", [0, math.log(2), math.log(4)]),
        ("OR", "2", "", [0, math.log(2), math.log(4)]),
        ("effect_weight OR", "0.5 1.65", "", [0, 0.5, 1]),
        ("effect_weight is_dominant is_recessive", "3 True False", "", [0, 3, 3]),
        ("effect_weight is_dominant is_recessive", "3 False True", "", [0, 0, 3]),
        ("dosage_0_weight dosage_1_weight dosage_2_weight", "-1 5 2", "", [-1, 5, 2]),
    ],
)
def test_kinds_of_weight(score, tmp_path, columns, cells, top, sums):
    path = score_file(tmp_path, [f"rs7 G A {cells}"], f"rsID effect_allele other_allele {columns}", top=[top])
    assert column(score(vcf_file(tmp_path, ["1 10 rs7 A G . . GT 0/0 0/1 1/1"], "A B C"), path)) == approx(
        sums
    )


def test_missing_calls_are_filled_from_fixed_frequencies_and_never_from_the_batch(score, tmp_path):
    path = score_file(tmp_path, ["1 10 G A 1 0.1", "1 20 G A 5 0.5"], WITH_FREQUENCY, top=STANDARDISED)
    records = ["1 10 . A G . . GT:DP ./.:9 0/0:0 1/1:30", "1 20 . A G . . GT:DP 0/0:30 0/0:30 0/0:30"]
    found = score(vcf_file(tmp_path, records, "A B C"), path)
    assert column(found) == approx([0.2, 0.2, 2])
    assert column(found, "sd") == approx([0.18**0.5, 0.18**0.5, 0])
    assert column(found, "z") == approx([0.02, 0.02, 0.2])
    assert column(found, "covered")[0] == approx(12.5 / 12.68)


def test_no_percentile_where_too_little_is_covered(score, tmp_path):
    path = score_file(tmp_path, ["1 10 G A 1 0.5", "1 20 G A 1 0.5"], WITH_FREQUENCY, top=STANDARDISED)
    found = score(vcf_file(tmp_path, ["1 10 . A G . . GT 0/0 0/0"]), path)
    assert (column(found), column(found, "z")) == ([1, 1], [None, None])


def test_a_variant_only_vcf_raises_a_question(score, tmp_path):
    rows = ["1 1 G A 1 0.5", "1 2 C A 10 0.5", "1 3 G A 0.1 0.5"]
    path = score_file(tmp_path, rows, WITH_FREQUENCY, top=STANDARDISED)
    vcf = vcf_file(tmp_path, ["1 1 . A G . . GT 0/1"], "A")
    (unasked,) = score(vcf, path)["samples"].values()
    assert unasked["z"] is None and "variants only" in unasked["reason"]
    assert column(score(vcf, path, "--absent", "missing")) == approx([11.1])
    (tmp_path / "genome.fa").write_text(">1\nACA\n")
    (tmp_path / "genome.fa.fai").write_text("1\t3\t3\t3\t4\n")
    found = score(vcf, path, "--absent", "reference", "--reference", tmp_path / "genome.fa")
    assert (column(found), column(found, "sd"), column(found, "z")) == ([21], [0], [2.1])


def test_gvcf_blocks_are_reference_only_where_they_have_reads(score, tmp_path):
    rows = [
        "1 10 G A 1 0.5 A",
        "1 25 C T 10 0.5 C",
        "1 45 C T 100 0.1 T",
        "1 55 C T 1 0.5 T",
        "1 99 C T 1000 0.1 T",
    ]
    records = [
        "1 10 . A G,<NON_REF> . . GT:DP 0/1:30",
        "1 11 . T <NON_REF> . END=30 GT:DP:MIN_DP 0/0:30:22",
        "1 31 . T <NON_REF> . END=50 GT:DP:MIN_DP 0/0:0:0",
        "1 51 . T <NON_REF> . END=60 GT:DP:GQ 0/0:3:0",
    ]
    found = score(vcf_file(tmp_path, records, "A"), score_file(tmp_path, rows, f"{WITH_FREQUENCY} ref"))
    assert column(found) == approx([1 + 20 + 20 + 1 + 200])
    assert [found["statuses"][name] for name in ("matched", "block", "uncalled", "absent")] == [1, 1, 2, 1]


def test_a_block_does_not_say_which_allele_is_the_reference(score, tmp_path):
    records = ["1 10 . A G . . GT 0/1", "1 11 . T <*> . END=30 GT 0/0"]
    found = score(vcf_file(tmp_path, records, "A"), score_file(tmp_path, ["1 10 A G 1", "1 25 C T 10"]))
    assert found["statuses"]["homozygous"] == 1 and column(found, "sd")[0] > 5


def test_a_mans_diploid_x_counts_once_outside_the_pseudoautosomal_regions(score, tmp_path):
    vcf = vcf_file(tmp_path, [f"X {at} . A G . . GT 1/1 1/1" for at in (100_000, 9_000_000)])
    (sheet := tmp_path / "sheet.csv").write_text("sample,role\nA,father\nB,mother\n")
    path = score_file(tmp_path, ["X 100000 G A 10", "X 9000000 G A 1"])
    assert column(score(vcf, path, "--samples", sheet)) == [21, 22]


def test_a_score_with_flipped_rows_loses_its_ambiguous_ones(score, tmp_path):
    path = score_file(tmp_path, [*(f"1 {at} C T 1" for at in (1, 2, 3)), "1 9 A T 100"])
    found = score(
        vcf_file(
            tmp_path, [*(f"1 {at} . A G . . GT 0/1 1/1" for at in (1, 2, 3)), "1 9 . T A . . GT 1/1 0/0"]
        ),
        path,
    )
    assert (column(found), found["statuses"]["ambiguous"]) == ([3, 6], 1)


def test_a_build_mismatch_is_an_error(cli, tmp_path):
    path = score_file(tmp_path, ["1 10 G A 1"], top=["#genome_build=GRCh38"])
    done = cli(
        "prs", "score", "--genotypes", vcf_file(tmp_path, ["1 10 . A G . . GT 0/1 0/1"]), "--score", path
    )
    assert done.code == 2 and "GRCh38" in done.err
    bed, bim = plink_file(tmp_path, 10, 30)
    rows = [f"{name} 22 {int(at) + 777} {a} {b} 1" for _, name, _, at, a, b in bim]
    path = score_file(tmp_path, rows, f"rsID {HEAD}", top=["#genome_build=GRCh38"])
    done = cli("prs", "score", "--genotypes", bed, "--score", path)
    assert done.code == 2 and "different genome builds" in done.err


def test_random_files_against_brute_force_with_scores_together_and_alone(cli, score, tmp_path, monkeypatch):
    monkeypatch.setattr(vcf_text, "_BLOCK_BYTES", 300)
    rng = np.random.default_rng(5)
    calls, records = rng.integers(3, size=(200, 4, 2)), []
    for at, site in enumerate(calls, 1):
        splits = [("G,C", site)] if at % 2 else [("G", 1 * (site == 1)), ("C", 1 * (site == 2))]
        records += [f"1 {at} . A {alt} . . GT " + " ".join(f"{a}|{b}" for a, b in own) for alt, own in splits]
    vcf, paths, expected = vcf_file(tmp_path, records, "A B C D"), [], []
    for name in "xyz":
        sites, alleles, weights = rng.permutation(200)[:90], rng.integers(3, size=90), rng.normal(size=90)
        rows = [
            f"1 {s + 1} {'AGC'[a]} {'GAA'[a]} {w}" for s, a, w in zip(sites, alleles, weights, strict=True)
        ]
        paths.append(score_file(tmp_path, rows, name=name))
        expected.append(weights @ (calls[sites] == alleles[:, None, None]).sum(axis=2))
    together = cli("prs", "score", "--json", "--genotypes", vcf, "--score", *paths).json["scores"]
    for name, path, sums in zip("xyz", paths, expected, strict=True):
        assert column(together[name]) == approx(sums) and together[name] == score(vcf, path)


def test_odd_calls_deep_in_a_file_are_read_as_at_its_start(score, tmp_path):
    cells = {
        "0/1:9,9:18": 1,
        "1|1:0,30:30": 2,
        "0/0:30,0:30": 0,
        "0/0:0,0:0": 0.5,
        "./.:.:.": 0.5,
        "1:0,9:9": 1,
    }
    picks = np.random.default_rng(2).choice(list(cells), (600, 2))
    vcf = vcf_file(tmp_path, [f"1 {at} . A G . . GT:AD:DP {a} {b}" for at, (a, b) in enumerate(picks, 1)])
    path = score_file(tmp_path, [f"1 {at} G A {at} 0.25" for at in range(1, 601)], WITH_FREQUENCY)
    assert column(score(vcf, path)) == approx(np.arange(1, 601) @ np.vectorize(cells.get, "d")(picks))


def test_an_indel_far_along_its_repeat_is_named_until_the_reference_tells(score, tmp_path):
    records = ["1 1 . T C . . GT 0/1", "1 2 . G GA . . GT 1/1", "1 3 . A <NON_REF> . END=20 GT 0/0"]
    vcf = vcf_file(tmp_path, records, "A")
    path = score_file(tmp_path, ["1 1 C T 1 0.5", "1 9 AA A 10 0.25"], WITH_FREQUENCY)
    found = score(vcf, path, "--absent", "reference")
    assert (found["nearby_records"], found["statuses"]["ambiguous"], column(found)) == (["1:2 G>GA"], 1, [6])
    (tmp_path / "genome.fa").write_text(">1\nTGAAAAAAAC\n")
    found = score(vcf, path, "--reference", tmp_path / "genome.fa")
    assert (found["nearby_records"], column(found), column(found, "sd")) == ([], [21], [0])


def test_arrays_and_bcf(score, tmp_path):
    path = score_file(tmp_path, ["1 10 G A 1", "1 20 C T 10", "1 30 C T 100"])
    (array := tmp_path / "me.txt").write_text(
        "rsid,chromosome,position,genotype\nrs1,1,10,AG\nrs2,1,20,CC\nrs3,1,30,TT\n"
    )
    assert column(score(array, path)) == [21]
    pysam = pytest.importorskip("pysam")
    vcf = vcf_file(tmp_path, ["1 10 . A G . . GT 0/1 1/1"])
    with pysam.VariantFile(vcf) as text:
        records = list(text)
        with pysam.VariantFile(tmp_path / "calls.bcf", "wb", header=text.header) as binary:
            binary.write(records[0])
    assert column(score(tmp_path / "calls.bcf", path)) == [1, 2]


def test_the_shipped_score_spreads_simulated_people_evenly_over_its_percentiles(score, tmp_path):
    write_score(tmp_path / "shipped.txt", ovarian_score("GRCh37"))
    table, rng = pd.read_csv(tmp_path / "shipped.txt", sep="\t", comment="#"), np.random.default_rng(1)
    records = []
    for row in table.sort_values(["chr_name", "chr_position"]).itertuples():
        calls = np.array(["0/0", "0/1", "1/1"])[rng.binomial(2, row.allelefrequency_effect, 1000)]
        place = f"{row.chr_name} {row.chr_position} . {row.other_allele} {row.effect_allele}"
        records.append(f"{place} . . GT {' '.join(calls)}")
    found = score(vcf_file(tmp_path, records, " ".join(f"P{n}" for n in range(1000))), "OCAC_36")
    assert np.percentile(column(found, "percentile"), [10, 50, 90]) == approx([10, 50, 90], abs=4)
