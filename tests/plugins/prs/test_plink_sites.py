"""Several variants of a PLINK set at one position. Its alleles come in any order, and on either strand."""

import numpy as np
import pytest
from bed_reader import to_bed

from .files import score_file

NONE = np.nan


@pytest.mark.parametrize(
    ("variants", "copies_of_a", "copies_of_g"),
    [
        ({"GA": [0, 1, 0], "AT": [2, 1, 0]}, [2, 0, 0], [0, 1, 0]),
        ({"AG": [2, 1, 0], "TA": [0, 1, 0]}, [2, 0, 0], [0, 1, 2]),
        ({"GA": [0, 1, 2], "CT": [0, 1, 2]}, [2, 1, 0], [0, 1, 2]),
        ({"GA": [NONE, NONE, 2], "AG": [2, 1, NONE]}, [2, 1, 0], [0, 1, 2]),
        ({"GA": [0, 1, 2], "TC": [2, 1, 2]}, [2, 1, None], [0, 1, None]),
    ],
    ids=["three alleles", "three with G commonest", "both strands", "gaps in each", "probes that differ"],
)
def test_each_allele_is_counted_once(cli, tmp_path, variants, copies_of_a, copies_of_g):
    first, second = zip(*variants, strict=True)
    listed = {"chromosome": ["1", "1"], "bp_position": [10, 10], "allele_1": first, "allele_2": second}
    to_bed(bed := tmp_path / "set.bed", np.transpose(list(variants.values())).astype(float), listed)
    for row, copies in (("1 10 A G 1", copies_of_a), ("1 10 G A 1", copies_of_g)):
        found = cli("prs", "score", "--genotypes", bed, "--score", score_file(tmp_path, [row]), "--json").json
        (score,) = found["scores"].values()
        assert [sample["sum"] for sample in score["samples"].values()] == copies


def test_each_indel_at_one_position_stands_alone(cli, tmp_path):
    listed = {
        "chromosome": ["1", "1"],
        "bp_position": [10, 10],
        "allele_1": ["A", "A"],
        "allele_2": ["AT", "ATT"],
    }
    to_bed(bed := tmp_path / "set.bed", np.array([[0, 2], [1, 2], [2, 1]], float), listed)
    score = score_file(tmp_path, ["1 10 AT A 1"])
    (found,) = cli("prs", "score", "--genotypes", bed, "--score", score, "--json").json["scores"].values()
    assert [sample["sum"] for sample in found["samples"].values()] == [2, 1, 0]


def test_alleles_called_a_and_b_are_refused(cli, tmp_path):
    listed = {"chromosome": ["1"], "bp_position": [10], "allele_1": ["B"], "allele_2": ["A"]}
    to_bed(bed := tmp_path / "set.bed", np.array([[0], [1]], float), listed)
    done = cli("prs", "score", "--genotypes", bed, "--score", score_file(tmp_path, ["1 10 A G 1"]))
    assert done.code == 2 and "A and B" in done.err
