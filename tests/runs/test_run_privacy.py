import numpy as np
import pytest

from embryogui.analysis.input_files import record_files
from embryogui.case import Assignment, Case, assign
from embryogui.case.answers import Answer
from embryogui.depth import Biopsy, Change, simulate_run
from embryogui.errors import InputError
from embryogui.genome import LENGTHS
from embryogui.laboratory.reports.exports import export_reports
from embryogui.laboratory.runs.doubts import answer_for_run, run_questions
from embryogui.laboratory.runs.page import run_page
from embryogui.laboratory.runs.upkeep import analyse_run
from embryogui.progress import Progress
from embryogui.project import backups, runs
from embryogui.project.copying import copy_case
from embryogui.project.upkeep import erase_case

BIRCH = ("birch", "Birch", "B-200")


def write_bams(folder):
    pysam = pytest.importorskip("pysam")
    names = ("alder1", "alder2", "birch1", "birch2", "cedar1", "POS")
    changes = {"alder2": [Change("13", 3)], "POS": [Change("21", 3)]}
    counts = simulate_run([Biopsy(name, False, changes.get(name, ()), 130_000) for name in names], 5)
    header = {"SQ": [{"SN": name, "LN": length} for name, length in LENGTHS["GRCh37"].items()]}
    rng = np.random.default_rng(1)
    for name, reads in zip((*names, "NTC"), (*counts.reads, 0 * counts.reads[0]), strict=True):
        place = np.repeat(np.arange(len(reads)), reads.astype(int))
        starts = counts.start[place] + rng.random(len(place)) * (counts.end - counts.start - 4)[place]
        with pysam.AlignmentFile(str(folder / f"{name}.bam"), "wb0", header=header) as file:
            read = pysam.AlignedSegment()
            read.query_name, read.cigarstring, read.mapping_quality, read.query_sequence = (
                "r",
                "4M",
                60,
                "ACGT",
            )
            for read.reference_id, read.reference_start in zip(
                (counts.chrom[place] - 1).tolist(), starts.astype(int).tolist(), strict=True
            ):
                file.write(read)
    return sorted(folder.glob("*.bam"))


def mentions(text):
    return [word for word in BIRCH if word in text]


@pytest.mark.parametrize("kind", ["table", "bams"])
def test_nothing_of_one_couple_reaches_another_or_outlasts_erasing(lab, other_lab, kind, pdf_text):
    run = lab.add(paths=write_bams(lab.folder) if kind == "bams" else None)
    case, stored = lab.case("A-100"), lab.stored("A-100")
    assert lab.calls("A-100") == {"E1": "euploid", "E2": "aneuploid"}
    _, result = lab.workspace.load(case.id, "aneuploidy")
    assert result.embryos[0].measurements[0].quality.references == 4

    (pdf,) = export_reports(lab.workspace, [case.id], lab.folder / "out", Progress())
    assert "alder1" in pdf_text(pdf) and not mentions(pdf_text(pdf))
    copy_case(lab.project, case.id, other_lab.project)
    assert b"alder1" in other_lab.project.path.read_bytes()
    assert not mentions(other_lab.project.path.read_bytes().decode("latin-1"))
    assert len(other_lab.everything()["run_results"]) == 4
    assert other_lab.calls("A-100") == lab.calls("A-100")

    median = runs.head(lab.project.database, run.id).review.analysed.median_reads
    backup = backups.make(lab.project.database, None)
    assert mentions(backup.read_bytes().decode("latin-1"))
    assert erase_case(lab.project, lab.case("B-200").id, Progress()) == []
    for path in (lab.project.path, backup):
        assert not mentions(path.read_bytes().decode("latin-1"))
    assert len(lab.everything()["run_results"]) == 5
    assert lab.workspace.standings(case)["aneuploidy"].state == "current"
    lab.workspace.run(case.id, "aneuploidy", Progress())
    assert lab.stored("A-100") == stored

    lab.project.save_settings(lab.project.settings.replace(limits={"aneuploidy": {"segment_mb": 12}}))
    assert analyse_run(lab.workspace, run.id, Progress()) == []
    assert lab.calls("A-100") == {"E1": "euploid", "E2": "aneuploid"}
    page = run_page(lab.workspace, run.id, lab.project.settings.on_screen)
    assert {row[0] for row in page.samples.rows} == {"alder1", "alder2", "cedar1", "NTC", "POS"}
    assert not mentions(str(lab.everything()))
    assert page.head.review.analysed.median_reads == median


def test_a_copied_case_keeps_its_runs_doubt_and_is_joined_by_the_next(lab, other_lab):
    run = lab.add(paths=lab.table(blank=200_000))
    for code in ("A-100", "C-300"):
        copy_case(lab.project, lab.case(code).id, other_lab.project)
    for code in ("A-100", "C-300"):
        (doubt,) = run_questions(other_lab.project, other_lab.case(code))
        assert (doubt.message.name, doubt.answer) == ("negative_control", None)
        other_lab.workspace.run(lab.case(code).id, "aneuploidy", Progress())
        assert other_lab.stored(code) == lab.stored(code)
    answer_for_run(lab.project, run.id, Answer(id=doubt.id, name="It", accepted=True, by="A", reason="So"))
    with pytest.raises(InputError, match="different answers"):
        copy_case(lab.project, lab.case("B-200").id, other_lab.project)
    assert other_lab.project.id_of("B-200") is None


def test_the_page_tells_no_sex(lab):
    run = lab.add()
    page = run_page(lab.workspace, run.id, lab.project.settings.on_screen)
    (figure,) = page.figures
    assert [row["name"] for row in figure.data["rows"]] == [
        "alder1",
        "alder2",
        "birch1",
        "birch2",
        "cedar1",
        "POS",
    ]
    assert all(chrom < 23 for row in figure.data["rows"] for chrom, *_ in row["cells"])
    assert not any(word in str(page.samples) for word in ("male", "XY", "XX"))


def test_the_history_of_a_table_added_directly_names_only_the_cases_samples(lab):
    (file,), _ = record_files([lab.table()], lab.workspace.registry, (), Progress())
    lab.project.save_case(Case.for_couple("A-1"), "Made")
    lab.edit("A-1", lambda case: assign(case, [Assignment(file, "alder1", "embryo")]))
    history = str(lab.project.history(lab.case("A-1").id))
    assert "alder1" in history and not mentions(history)


def test_erasing_reaches_the_backups_made_before_a_run_was_put_right(lab):
    run = lab.add(lab.sheet.replace("B-200", "B-20"), analyse=False)
    backup = backups.make(lab.project.database, None)
    lab.add(paths=lab.folder / "run.tsv", replacing=run.id, analyse=False)
    assert mentions(backup.read_bytes().decode("latin-1"))
    assert erase_case(lab.project, lab.case("B-200").id, Progress()) == []
    assert not mentions(backup.read_bytes().decode("latin-1"))
