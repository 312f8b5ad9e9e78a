"""A score that is held lean takes far less memory, and gives the same sums."""

import numpy as np
import pytest

from embryogui.formats import Source
from embryogui.progress import Progress
from embryogui_plugins.prs.scores.files import read_score
from embryogui_plugins.prs.scoring.lean import lean
from embryogui_plugins.prs.scoring.people import Options, score_genomes
from embryogui_plugins.prs.scoring.sums import Genome

from .files import HEAD, score_file, vcf_file

RECORDS = ["1 10 rs1 A G . . GT 0/1 1/1", "1 20 rs2 C T . . GT 0/0 0/1", "1 30 rs3 CA C . . GT 1/1 0/1"]


@pytest.mark.parametrize(
    ("rows", "build", "sums"),
    [
        (["1 10 G A 1 rs1", "1 20 G A 10 rs2"], "GRCh37", [21, 12]),
        (["1 10 G A 1 rs1", "1 30 C CA 10 rs3"], "GRCh37", [21, 12]),
        (["1 10 G A 1 rs1", "1 NA C T 10 rs2"], "GRCh37", [21, 12]),
        (["1 10 G A 1 rs1", "1 20 C T 10 rs2"], None, [21, 12]),
    ],
)
def test_the_sums_are_those_of_the_whole_score(tmp_path, rows, build, sums):
    score, vcf = read_score(score_file(tmp_path, rows, f"{HEAD} rsID")), vcf_file(tmp_path, RECORDS)
    genomes = [Genome((Source(vcf, "vcf", name),)) for name in "AB"]
    for found in score_genomes([score, lean(score, build)], genomes, Options(build), Progress()):
        assert [tally.totals[0] for tally in found] == sums


def test_a_score_of_snvs_takes_18_bytes_a_row(tmp_path):
    rows = [f"1 {at} G A 1 rs{at}" for at in range(1, 1001)]
    held = vars(lean(read_score(score_file(tmp_path, rows, f"{HEAD} rsID")), "GRCh37")).values()
    assert sum(each.strides[0] for each in held if isinstance(each, np.ndarray)) == 18
