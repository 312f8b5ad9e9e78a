"""Each of these read euploid or mosaic, with no doubt, in release 1.0.0."""

import numpy as np
import pytest

from embryogui.case import Disclosure, having
from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.depth.files.counts import read_counts
from embryogui.errors import InputError
from embryogui.genome import LENGTHS, MB
from embryogui.progress import Progress
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.calls import call_run
from embryogui_plugins.aneuploidy.method.normals import make_panel

from . import cases

TRIPLOIDS = [[Change("X", 4 / 3), Change("Y", 2 / 3)], [Change("X", 2 / 3), Change("Y", 4 / 3)]]


def bare(run):
    return run.replace(gc=run.gc * np.nan, gc_source="", mappability=np.ones(len(run.gc)))


def outcomes(run, **limits):
    """Each sample's status, or ``doubt`` for a euploid one that has any."""
    return [
        "doubt"
        if each.karyotype.status == "euploid" and having("doubt", each.messages)
        else each.karyotype.status
        for each in call_run(run, run.build, Limits(**limits))
    ]


def family(tmp_path, *changes, **parents):
    biopsies = [Biopsy(f"E{n}.1", n % 2, own) for n, own in enumerate(changes, 1)]
    biopsies += [Biopsy(name, name == "father", own) for name, own in parents.items()]
    case = cases.new_case(**{f"E{n + 1}": 1 for n in range(len(changes))})
    return cases.with_counts(case, tmp_path / "run.tsv", cases.run_of(*biopsies))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("size", "change"),
    [
        (12, Change("22", 3)),
        (6, Change("3", 3, 20 * MB, 32 * MB)),
        (12, Change("9", 2.55)),
        (8, Change("2", 2.5, 10 * MB, 50 * MB)),
        (1, Change("6", 0, 100 * MB, 105 * MB)),
    ],
)
def test_what_the_whole_run_shares_is_not_bias(seed, size, change):
    run = bare(simulate_run([Biopsy(str(n), n % 2, [change]) for n in range(size)], seed))
    assert "euploid" not in outcomes(run)


def test_a_large_run_that_is_shifted_is_a_doubt_and_not_a_stop():
    run = simulate_run([Biopsy(str(n), n % 2, [Change("19", 2.4)]) for n in range(32)], 1, width=2 * MB)
    assert set(outcomes(run)) == {"doubt"}


def test_samples_that_share_a_trisomy_make_no_panel(tmp_path):
    simulate_run([Biopsy(f"N{n}", n % 2, [Change("22", 3)]) for n in range(8)], 1).write(tmp_path / "n.tsv")
    with pytest.raises(InputError, match="these files have 0"):
        make_panel([tmp_path / "n.tsv"], "GRCh37", Limits(), lambda _: None, Progress())


@pytest.mark.parametrize("seed", range(3))
def test_many_mosaic_segments_are_not_waves(seed):
    changes = [Change(str(n), 2.3 - 0.6 * (n % 2), 65 * MB, 100 * MB) for n in range(1, 15)]
    found = outcomes(cases.run_of(Biopsy("E", changes=changes), seed=seed))
    assert found == ["mosaic"] + ["euploid"] * 5


@pytest.mark.parametrize("size", [4, 12])
def test_a_loss_of_both_copies_is_one_segment_at_any_size(tmp_path, size):
    (found,) = cases.findings(family(tmp_path, [Change("4", 0, 20 * MB, (20 + size) * MB)])).values()
    assert (found.status, found.lone_segment) == ("aneuploid", False)
    assert [(e.copy_number, round((e.end - e.start) / MB)) for e in found.events] == [(0, size)]


def test_a_small_segment_is_not_lost_in_a_mosaic_chromosome():
    run = cases.run_of(Biopsy("E", changes=[Change("2", 2.45), Change("2", 0, 30 * MB, 35 * MB)]))
    assert outcomes(run)[0] == "aneuploid"


@pytest.mark.parametrize("mosaic_from", [20, 50])
@pytest.mark.parametrize("others", [0, 5])
def test_triploids_with_a_y_have_no_result(mosaic_from, others):
    run = cases.run_of(*(Biopsy(f"E{n}", True, TRIPLOIDS[n % 2]) for n in range(3)), others=others)
    assert outcomes(run, mosaic_from=mosaic_from) == ["no_result"] * 3 + ["euploid"] * others


def test_the_report_names_both_causes_and_what_cannot_be_seen(tmp_path):
    case = family(tmp_path, TRIPLOIDS[0], [])
    text = str(cases.ANALYSIS.report(*cases.analysed(case), Disclosure(parentage=False)))
    assert all(each in text for each in ("triploidy and maternal cell", "69,XXX", "trisomy diluted"))
    assert "69,XXY" not in text and "X and Y both" not in text
    assert "69,XXY" in str(cases.ANALYSIS.report(*cases.analysed(case), Disclosure()))
    assert cases.findings(case)["E1"].sex_chromosomes_abnormal


def test_a_mosaic_loss_of_x_in_a_female_is_still_a_mosaic():
    assert outcomes(cases.run_of(Biopsy("E", False, [Change("X", 1.5)])))[0] == "mosaic"


def test_a_translocations_products_are_told_and_the_parents_advised(tmp_path):
    end = LENGTHS["GRCh37"]["7"] - 6 * MB
    products = [[Change("4", 2 + way, 0, 5 * MB), Change("7", 2 - way, end)] for way in (1, -1)]
    case = family(tmp_path, *products, [])
    found = cases.findings(case)
    assert [len(cases.said(each, "doubt")) for each in found.values()] == [2, 2, 0]
    assert cases.said(found["E1"], "remark") == ["segment_in_sibling"] * 2
    assert all(cases.said(each, "confirmation") == ["recurring_ends"] for each in found.values())
    assert "4p and 7q" in found["E3"].messages[0].text()
    heading, advice = cases.ANALYSIS.report(*cases.analysed(case), Disclosure())[-4:-2]
    assert heading.clinical
    assert "karyotypes are advised" in advice.text


def test_only_a_segment_that_nothing_confirms_is_lone(tmp_path):
    one, other, third = (Change(chrom, 1, 30 * MB, 55 * MB) for chrom in ("2", "4", "8"))
    case = family(
        tmp_path,
        [Change("13", 1, 40 * MB, 65 * MB)],
        [one],
        [one],
        [other],
        [third, Change("21", 2.5)],
        [Change("21", 3)],
        mother=[other],
    )
    found = cases.findings(case)
    assert {each.status for each in found.values()} == {"aneuploid"}
    assert [each.lone_segment for each in found.values()] == [True] + [False] * 5
    assert "The mother has the loss at 4:" in found["E4"].messages[0].text()


def test_a_segment_in_two_biopsies_is_not_lone():
    case = cases.with_outside(cases.new_case(E1=2), "E1.1", "del(5)(p14)")
    assert cases.findings(case)["E1"].lone_segment
    assert not cases.findings(cases.with_outside(case, "E1.2", "del(5)(p14)"))["E1"].lone_segment


@pytest.mark.parametrize("rows", [[0], [3], [1, 2], [4, 5, 6, 7], list(range(12))])
@pytest.mark.twin("test_what_the_whole_run_shares_is_not_bias")
def test_no_real_cell_of_a_near_triploid_line_is_euploid(shared, rows):
    run = read_counts(shared / "aneuploidy/real-k562-cells.tsv.gz")
    run = run.replace(samples=[run.samples[row] for row in rows], reads=run.reads[rows])
    assert not {"euploid", "doubt"} & {*outcomes(run), *outcomes(bare(run))}


@pytest.mark.twin("plugins/aneuploidy/test_depth.py::test_a_run_with_no_gc_has_the_genomes_own")
def test_real_cells_need_no_columns_of_gc_and_mappability(shared):
    run = bare(read_counts(shared / "aneuploidy/real-single-cells.tsv.gz"))
    assert [each.karyotype.status for each in call_run(run, "GRCh37", Limits())] == ["euploid"] * 3


def test_a_segment_in_doubt_on_x_does_not_tell_the_sex(cli, tmp_path):
    cases.run_of(Biopsy("E", True, [Change("X", 2, 10 * MB, 15 * MB)])).write(tmp_path / "run.tsv")
    words = ("aneuploidy", "--counts", tmp_path / "run.tsv", "--json")
    hidden, shown = (cli(*words, *more).json["samples"]["E"] for more in ((), ("--show-sex",)))
    assert (hidden["doubts"], hidden["uncalled"], hidden["iscn"]) == (["small_segment"], [], "")
    assert [each["normal"] for each in shown["uncalled"]] == [1]


def test_both_copies_of_two_bins_lost_in_a_single_sample_is_a_doubt(monkeypatch):
    monkeypatch.setattr("embryogui.depth.simulation.FAILED_BINS", 0)
    run = simulate_run([Biopsy("E1", changes=[Change("6", 0, 100 * MB, 102 * MB)])], 1)
    assert outcomes(run) == ["doubt"]


def test_a_nearly_sure_mosaic_loss_of_y_is_a_doubt():
    """In a single sample, half of Y is at the edge of what can be seen: some other seeds show nothing."""
    assert outcomes(simulate_run([Biopsy("E1", True, [Change("Y", 0.52)])], 0)) == ["doubt"]
