import json

import numpy as np
import pytest

from embryogui.depth.segments import strongest_interval
from embryogui.depth.simulation import Biopsy, Change, simulate_run
from embryogui.genome.builds import LENGTHS, MB
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.calls import call_run
from embryogui_plugins.aneuploidy.wording import words


def said(counts, **options):
    found = call_run(counts, counts.build, Limits(), **options)
    return [words(each.karyotype, counts.build) or each.messages[0].text() for each in found]


def without_gc(run):
    return run.replace(gc=run.gc * np.nan, gc_source="", mappability=np.ones(len(run.gc)))


NORMAL = "No gain or loss found"


@pytest.mark.twin("test_many_aneuploidies_at_once")
def test_the_shared_run(cli, shared):
    truth = json.loads((shared / "aneuploidy/simulated-run.truth.json").read_text())
    found = cli("aneuploidy", "--counts", shared / "aneuploidy/simulated-run.tsv", "--json").json["samples"]
    statuses = {"failed": "no_result", "whole": "aneuploid", "segment": "aneuploid"}
    for name, known in truth.items():
        assert found[name]["status"] == statuses.get(known["kind"], known["kind"])
        assert found[name]["sex"] is None
        assert len(found[name]["events"]) == bool(known["event"])
        for event in found[name]["events"]:
            assert event["chrom"] == known["event"]["chrom"]
            assert event["copy_number"] == pytest.approx(known["event"]["copy_number"], abs=0.12)
            assert [event["start"], event["end"]] == pytest.approx(
                [known["event"]["start"], known["event"]["end"]], abs=2 * MB
            )


@pytest.mark.twin("test_poorly_mapped_bins_are_not_called")
def test_poor_mapping_in_real_cells_is_not_called(cli, shared):
    found = cli("aneuploidy", "--counts", shared / "aneuploidy/real-single-cells.tsv.gz", "--json").json
    assert [each["status"] for each in found["samples"].values()] == ["euploid"] * 3


@pytest.mark.parametrize("seed", range(5))
def test_the_scan_agrees_with_brute_force(seed):
    values = np.random.default_rng(seed).normal(size=30)

    def t(span):
        inside, outside = values[span[0] : span[1]], np.delete(values, range(*span))
        return abs(inside.mean() - outside.mean()) / (1 / len(inside) + 1 / len(outside)) ** 0.5

    spans = [(a, b) for a in (0, *range(3, 28)) for b in (*range(3, 28), 30) if 3 <= b - a <= 27]
    assert t(strongest_interval(values, 3)) == pytest.approx(max(map(t, spans)))


@pytest.mark.parametrize(("sharing", "size"), [(1, 1), (2, 3), (2, 4), (3, 4), (4, 4), (7, 9)])
@pytest.mark.parametrize("change", [Change("21", 3), Change("19", 1), Change("8", 1, 0, 23 * MB)])
def test_an_abnormality_that_most_share(sharing, size, change):
    found = said(simulate_run([Biopsy(str(n), n % 2, [change] * (n < sharing)) for n in range(size)], size))
    assert all(change.chrom in each and ";" not in each and "osaic" not in each for each in found[:sharing])
    assert found[sharing:] == [NORMAL] * (size - sharing)


@pytest.mark.parametrize("others", [[], [False] * 4, [True] * 4])
@pytest.mark.parametrize(
    ("male", "change", "expected"),
    [
        (False, Change("X", 1), "Monosomy X"),
        (False, Change("X", 3), "Trisomy X"),
        (True, Change("X", 2), "Gain of X"),
        (True, Change("Y", 2), "Gain of Y"),
        (True, Change("X", 2, 0, 2 * MB), NORMAL),
    ],
)
def test_sex_chromosomes(others, male, change, expected):
    biopsies = [Biopsy("E", male, [change]), *(Biopsy("other", each) for each in others)]
    assert said(simulate_run(biopsies, 2, "GRCh38")) == [expected] + [NORMAL] * len(others)


@pytest.mark.parametrize("change", [Change("13", 0), Change("X", 0, 100 * MB, 125 * MB)])
def test_a_lone_sample_with_no_copy_of_a_region_is_not_euploid(change):
    (measured,) = call_run(simulate_run([Biopsy("E", True, [change])], 1), "GRCh37", Limits())
    assert measured.karyotype.status in ("aneuploid", "no_result")


def test_many_aneuploidies_at_once():
    changes = [Change(c, 3) for c in ("1", "7", "16", "22")] + [Change(c, 1) for c in ("2", "4", "15")]
    first = call_run(simulate_run([Biopsy("E", False, changes), Biopsy("F")], 3), "GRCh37", Limits())[0]
    assert {(e.chrom, e.copy_number) for e in first.karyotype.events} == {c[:2] for c in changes}


def test_failed_samples_say_why():
    run = simulate_run(
        [Biopsy("a", reads=0), Biopsy("b", reads=9000), Biopsy("c", roughness=0.5), Biopsy("d")], 1
    )
    assert [each[:7] for each in said(run)] == ["Too few", "Too few", "Too noi", NORMAL[:7]]


def test_an_amplicon_is_masked():
    run = simulate_run([Biopsy("E")], 5, width=100_000)
    run.reads[0, (run.chrom == 11) & (run.start == 5_200_000)] += 400_000
    (measured,) = call_run(run, "GRCh37", Limits(), amplicons=[("11", 5_248_000)])
    assert measured.karyotype.status == "euploid"
    assert measured.profile.copies[measured.profile.chrom == 11].max() < 3.5
    assert measured.quality.reads < 700_000


def test_a_lone_sample_needs_neither_gc_nor_a_panel(cli, tmp_path):
    for name, biopsies, seed in (
        ("one", [Biopsy("E", changes=[Change("22", 2.5)])], 1),
        ("normals", [Biopsy(f"N{n}", n % 2) for n in range(8)], 2),
    ):
        without_gc(simulate_run(biopsies, seed, kit=9)).write(tmp_path / f"{name}.tsv")
    for panel in ((), ("--panel", tmp_path / "normals.tsv")):
        found = cli("aneuploidy", "--counts", tmp_path / "one.tsv", "--json", *panel).json["samples"]["E"]
        assert (found["status"], [event["chrom"] for event in found["events"]]) == ("mosaic", ["22"])
        assert found["quality"]["gc"] == "the genome build"


@pytest.mark.parametrize("build", ["GRCh37", "GRCh38"])
@pytest.mark.parametrize("width", [250_000, 2 * MB, 5 * MB])
def test_other_bins_tell_their_build(cli, tmp_path, build, width):
    simulate_run([Biopsy("A", changes=[Change("18", 3)]), Biopsy("B")], 1, build, width).write(
        tmp_path / "t.csv"
    )
    found = cli("aneuploidy", "--counts", tmp_path / "t.csv", "--json").json
    assert found["build"] == build
    assert [e["end"] for e in found["samples"]["A"]["events"]] == [LENGTHS[build]["18"]]
    assert found["samples"]["B"]["status"] == "euploid"


def test_limits_decide(cli, tmp_path):
    simulate_run([Biopsy("A", changes=[Change("2", 2.35)])], 1).write(tmp_path / "t.xlsx")
    words = ("aneuploidy", "--counts", tmp_path / "t.xlsx", "--json")
    assert cli(*words).json["samples"]["A"]["status"] == "mosaic"
    assert cli(*words, "--mosaic-from", 50).json["samples"]["A"]["status"] == "euploid"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,0,1000000,5\n1,0,1000000,6", "overlap"),
        ("1,0,1000000,-0.4", "negative"),
        ("1,0,1000000,5\n1,1000000,2000000,five", "row 3"),
        ("1,9,5,5", "end after the start"),
        ("1,0,1000000,5", "genome build"),
    ],
)
def test_bad_tables(cli, tmp_path, rows, message):
    (tmp_path / "t.csv").write_text(f"chrom,start,end,E1\n{rows}\n")
    ran = cli("aneuploidy", "--counts", tmp_path / "t.csv")
    assert ran.code == 2 and message in ran.err


def test_a_mosaic_in_every_sample_is_not_passed_as_bias():
    found = said(simulate_run([Biopsy(str(n), n % 2, [Change("5", 2.5)]) for n in range(8)], 1))
    assert all("whole run is shifted on chromosome 5" in each for each in found)


@pytest.mark.parametrize("seed", [12, 17])
def test_a_run_with_no_gc_has_the_genomes_own(seed):
    run = simulate_run([Biopsy(str(n), n % 2, [Change("22", 3)] * (n < 2)) for n in range(24)], seed)
    assert said(without_gc(run)) == ["Trisomy 22"] * 2 + [NORMAL] * 22


def test_a_sample_with_no_counts_does_not_vanish(cli, tmp_path):
    (tmp_path / "t.csv").write_text("chrom,start,end,E1,E2\n1,0,1000000,5,\n")
    found = cli("aneuploidy", "--counts", tmp_path / "t.csv", "--build", "GRCh38", "--json").json
    assert found["samples"]["E2"]["status"] == "no_result"


def test_poorly_mapped_bins_are_not_called():
    run = simulate_run([Biopsy("A")], seed=1)
    poor = np.isin(np.arange(len(run.gc)), np.arange(260, 400, 2))
    run = run.replace(reads=np.where(poor, run.reads // 2, run.reads))
    assert said(run) != [NORMAL]
    assert said(run.replace(mappability=np.where(poor, 0.5, run.mappability))) == [NORMAL]
