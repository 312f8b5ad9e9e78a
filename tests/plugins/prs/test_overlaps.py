"""Sums where records overlap, repeat or lie side by side. None is a copy that could not be read."""

import math

import pytest

from embryogui.formats import Source
from embryogui.formats.vcf import text as vcf_text
from embryogui.progress import Progress
from embryogui_plugins.prs.scores.files import read_score
from embryogui_plugins.prs.scoring.people import Options, score_genomes
from embryogui_plugins.prs.scoring.sums import Genome

from .files import HEAD, score_file, vcf_file


@pytest.fixture
def copies(tmp_path):
    """Each sample's copies of one row's effect allele. Each further argument is one file's records."""

    def run(row, *files, absent="missing"):
        head = HEAD if len(row.split()) == 3 else HEAD.replace("effect_weight", "ref_allele effect_weight")
        score = read_score(score_file(tmp_path, [f"1 {row} 1"], head=head))
        genomes = []
        for number, records in enumerate(files):
            (folder := tmp_path / str(number)).mkdir(exist_ok=True)
            cells = [record.split(maxsplit=3) for record in records]
            names = "ABCDE"[: len(records[0].split()) - 4]
            lines = [f"1 {at} . {ref} {alt} . . {rest}" for at, ref, alt, rest in cells]
            path = vcf_file(folder, lines, " ".join(names))
            genomes += [Genome((Source(path, "vcf", name),), keep=True) for name in names]
        (tallies,) = score_genomes([score], genomes, Options(absent=absent), Progress())
        return [None if math.isnan(tally.doses[0]) else tally.doses[0] for tally in tallies]

    return run


@pytest.mark.parametrize(
    "records",
    [
        ["50 GC G,GCC GT 0/0 0/1 2/2 1/2"],
        ["50 G GC GT 0/0 0/0 1/1 0/1", "50 GC G GT 0/0 0/1 0/0 1/0"],
        ["49 CC C GT 0/0 0/1 0/0 1/0", "49 C CC GT 0/0 0/0 1/1 0/1"],
    ],
)
def test_an_insertion_is_not_taken_for_the_deletion(copies, records):
    short = records[0].split()[1][0]
    long = short + "C"
    assert copies(f"50 {short} {long} {long}", records) == [0, 1, 0, 1]
    assert copies(f"50 {long} {short} {long}", records) == [2, 1, 0, 0]
    assert copies(f"50 {long} {short} {short}", records) == [0, 0, 2, 1]
    assert copies(f"50 {long} {short}", records) == [None] * 4


def test_an_insertion_alone_says_nothing_of_a_stated_deletion(copies):
    assert copies("50 G GC GC", ["50 G GC GT 0/0 1/1"]) == [None, None]


def test_an_insertion_in_one_file_and_a_deletion_in_another_are_ambiguous(copies):
    assert copies("50 GC G", ["50 G GC GT 0/1 1/1"], ["50 GC G GT 0/1 1/1"]) == [None] * 4


@pytest.mark.parametrize("block_bytes", [None, 16])
@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("0/1 0/0 1/0 0/0", "0/0 0/1 0/1 1/1", [1, 1, 2, 2]),
        ("1/0 0/0", "0/1 0/0", [2, 0]),
        ("0/1 1/1", "0/1 1/1", [1, 2]),
        ("./. 0/1", "1/1 ./.", [2, 1]),
        ("0/1 0/0", "0/1 1/1", [None, 2]),
    ],
)
def test_records_of_one_allele_add_up_unless_they_repeat(
    copies, monkeypatch, block_bytes, first, second, expected
):
    if block_bytes:
        monkeypatch.setattr(vcf_text, "_BLOCK_BYTES", block_bytes)
    assert copies("50 A G", [f"50 G A GT {first}", f"50 G A GT {second}"]) == expected


@pytest.mark.parametrize("row", ["50 TA GC", "50 GC TA"])
def test_a_substitution_is_not_made_of_parts_that_are_phased_apart(copies, row):
    records = [
        "50 G T GT:PS 0|1:50 0|1:50 0|1:50 0/1:. 0|1:.",
        "51 C A GT:PS 0|1:50 1|0:50 1|0:51 0/1:. 0|1:.",
    ]
    assert copies(row, records) == [1, 0, 1, 1, 1]


def test_parts_in_one_record_need_no_phase(copies):
    assert copies("50 TA GC", ["50 GCC TAG,TCC,GAC GT 0/1 2/3 1/2"]) == [1, 0, 1]


@pytest.mark.parametrize("deletion", ["48 TAGC T", "40 TAAAAAAAAAGC T", "50 GC C"])
def test_a_deleted_base_is_no_copy(copies, deletion):
    deleted = f"{deletion} GT 0/1 0/1 1/1 0/0 1/1"
    unmarked = [deleted, "50 G A GT 0/0 1/1 0/0 0/1 0/1"]
    marked = [deleted, "50 G A,* GT 0/2 1/2 2/2 0/1 1/2"]
    for records in (unmarked, marked):
        assert copies("50 G A", records) == [1, 0, 0, 1, None]
        assert copies("50 A G", records) == [0, 1, 0, 1, None]
    assert copies("50 G A G", [deleted], absent="reference") == [1, 1, None, 2, None]


def test_a_deletion_leaves_the_bases_beside_it(copies):
    records = ["48 TAG T GT 1/1 0/1", "48 T C GT 0/0 0/1", "51 C A GT 0/0 0/1"]
    assert copies("48 T C", records) == copies("51 C A", records) == [2, 1]
