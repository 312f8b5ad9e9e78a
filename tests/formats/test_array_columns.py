"""Array exports whose headings are not the usual ones."""

import re

import numpy as np
import pytest

from embryogui.analysis.input_files import identify, record_files
from embryogui.analysis.registry import Registry
from embryogui.case import Case
from embryogui.formats import Source, read_array, read_genotypes
from embryogui.formats.inspection import inspect
from embryogui.formats.snp_arrays.samples import Strand
from embryogui.progress import Progress
from embryogui.tables import UnclearColumns

CALLS = np.random.default_rng(0).choice(["AA", "AG", "GG", "CT"], (300, 2)).tolist()
POSITIONS = [1000 * (number + 1) for number in range(300)]


def export(folder, headings, cells):
    rows = [["7", *map(str, cells(at, calls))] for at, calls in zip(POSITIONS, CALLS, strict=True)]
    (path := folder / "array.tsv").write_text("".join("\t".join(row) + "\n" for row in [headings, *rows]))
    return path


def foreign(folder):
    return export(folder, ["Chromosom", "Lage", "Father", "E1"], lambda at, calls: [at, *calls])


def test_unknown_headings_are_asked_about_and_the_answer_stays_with_the_file(tmp_path):
    with pytest.raises(UnclearColumns, match="no positions") as asked:
        identify(foreign(tmp_path))
    assert "--column array_chrom=" in asked.value.on_command_line
    file = identify(foreign(tmp_path), stated={"array_chrom": "Chromosom", "array_position": "Lage"})
    assert file.samples == ("Father", "E1")
    assert read_genotypes([Source.of(file, "E1")]).sites.position.tolist() == POSITIONS


def test_positions_of_two_builds_are_a_question_whose_answer_gives_the_build(tmp_path):
    headings = ["Chr", "Position (GRCh37)", "Position (GRCh38)", "E1"]
    path = export(tmp_path, headings, lambda at, calls: [at, at + 5, calls[0]])
    with pytest.raises(UnclearColumns, match="differ"):
        identify(path)
    for heading, build, first in ((headings[1], "GRCh37", 1000), (headings[2], "GRCh38", 1005)):
        file = identify(path, stated={"array_position": heading})
        assert (file.build, read_genotypes([Source.of(file, "E1")]).sites.position[0]) == (build, first)


def test_positions_in_another_unit_are_a_question(tmp_path):
    path = export(tmp_path, ["Chr", "Position (kb)", "E1"], lambda at, calls: [at // 1000, calls[0]])
    with pytest.raises(UnclearColumns, match="brackets"):
        identify(path)


@pytest.mark.parametrize(
    ("headings", "strand"),
    [
        (["Genotype (Forward)"], Strand.FORWARD),
        (["Call [fwd]"], Strand.FORWARD),
        (["Genotype - Design"], Strand.DESIGN),
        (["Allele1 (Top)", "Allele2 (Top)"], Strand.TOP),
        (["Genotype (Plus)"], Strand.PLUS),
    ],
)
def test_a_strand_that_a_heading_names_is_believed_however_it_is_written(tmp_path, headings, strand):
    path = export(
        tmp_path, ["Chr", "Position", *headings], lambda at, c: [at, *(c[0] if headings[1:] else c[:1])]
    )
    assert read_array(path, ["array"])[0].strand is strand


def test_the_window_asks_once_for_files_with_the_same_headings(workstation, tmp_path):
    (second := tmp_path / "second.tsv").write_text(foreign(tmp_path).read_text().replace("AA", "GG"))
    tab = workstation.start(Case.for_couple("A-1"), ["aneuploidy"]).tab("PGT-A")
    workstation.choose(foreign(tmp_path), second)
    workstation.click("Add files…", tab)
    for role, heading in (("array_chrom", "Chromosom"), ("array_position", "Lage")):
        workstation.pick(workstation.dialog.choices[role], heading)
    workstation.click("Use these columns")
    assert "Confirm the samples" in workstation.dialog.windowTitle()


@pytest.mark.parametrize(
    "headings",
    [["Genotype (Father)", "Genotype (E1)"], ["Genotype", "Log R Ratio (log10)"]],
)
def test_brackets_after_a_call_or_an_intensity_are_a_question(tmp_path, headings):
    with pytest.raises(UnclearColumns, match=re.escape(headings[1])):
        identify(export(tmp_path, ["Chr", "Position", *headings], lambda at, calls: [at, *calls]))


def test_a_failed_sample_stays_a_sample_and_the_probes_alleles_are_none(tmp_path):
    headings = ["Chr (hg38)", "Position", "Alleles", "E1", "E2"]
    file = identify(export(tmp_path, headings, lambda at, calls: [at, "A/G", calls[0], "NC"]))
    assert (file.samples, file.build) == (("E1", "E2"), "GRCh38")


def test_samples_under_an_unknown_heading_are_a_question(tmp_path):
    headings = ["Chr", "Position", "Tube", "Genotype"]
    path = export(
        tmp_path, headings, lambda at, calls: [at % 150_000 + 1, f"E{1 + (at > 150_000)}", calls[0]]
    )
    with pytest.raises(UnclearColumns, match="twice") as asked:
        identify(path)
    assert asked.value.asked == "array_sample"
    assert identify(path, stated={"array_sample": "Tube"}).samples == ("E1", "E2")


def test_alleles_under_unknown_headings_are_a_question(tmp_path):
    path = export(
        tmp_path, ["Chr", "Position", "Sample", "A1", "A2"], lambda at, calls: [at, "E1", *calls[0]]
    )
    with pytest.raises(UnclearColumns, match="alleles"):
        identify(path)
    assert identify(path, stated={"array_allele1": "A1", "array_allele2": "A2"}).samples == ("E1",)


def test_bin_counts_with_an_empty_tube_are_no_array(tmp_path):
    headings = ["Chr", "Start", "End", "Name", "E1", "Blank"]
    path = export(tmp_path, headings, lambda at, _: [at, at + 1000, f"bin{at}", 100 + at % 37, at % 3])
    assert inspect(path) is None


def test_intensities_go_with_a_lone_column_of_calls_under_any_heading(tmp_path):
    path = export(tmp_path, ["Chr", "Position", "E1", "BAF", "LRR"], lambda at, c: [at, c[0], 0.5, 0.25])
    (sample,) = read_array(path, ["E1"])
    assert (set(sample.baf), set(sample.log_r)) == ({0.5}, {0.25})


def test_b_allele_frequencies_in_per_cent_are_shares(tmp_path):
    path = export(tmp_path, ["Chr", "Position", "Genotype", "BAF (%)"], lambda at, calls: [at, calls[0], 50])
    assert set(read_array(path, ["array"])[0].baf.tolist()) == {0.5}


def test_a_stray_table_in_a_folder_is_passed_over_unless_it_is_all_there_is(tmp_path):
    stray = foreign(tmp_path).rename(tmp_path / "stray.tsv")
    with pytest.raises(UnclearColumns):
        record_files([tmp_path], Registry({}), (), Progress())
    known = export(tmp_path, ["Chr", "Position", "E1"], lambda at, calls: [at, calls[0]])
    files, others = record_files([tmp_path], Registry({}), (), Progress())
    assert ([file.name for file in files], others) == ([known.name], [stray])
    with pytest.raises(UnclearColumns):
        record_files([known, stray], Registry({}), (), Progress())
