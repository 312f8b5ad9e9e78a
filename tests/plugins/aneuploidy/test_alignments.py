import subprocess
import sys

import numpy as np
import pytest

from embryogui.analysis.contract import CaseView
from embryogui.case import DataFile
from embryogui.depth.files import alignments, gc_content, runs
from embryogui.depth.simulation import Biopsy, Change, simulate_run
from embryogui.formats import Fasta, open_fasta
from embryogui.progress import Progress

from . import cases


def test_counts_are_those_written_and_those_pysam_reads(bam, tmp_path):
    pysam = pytest.importorskip("pysam")
    run = simulate_run([Biopsy("E", reads=30_000)], 1, width=alignments.WIDTH)
    path = bam(tmp_path / "E.bam", run, 0, spoilt=500)
    counts, (duplicates,) = alignments.count_alignments([("E", path)], "GRCh37")
    assert np.array_equal(counts.reads, run.reads)
    assert duplicates == pytest.approx(500 / (run.reads.sum() + 500))
    strong, bases = np.zeros((2, len(run.chrom)))
    with pysam.AlignmentFile(str(path)) as file:
        for read in file:
            if not read.flag and read.mapping_quality >= 20:
                place = (
                    np.searchsorted(run.chrom, read.reference_id + 1)
                    + read.reference_start // alignments.WIDTH
                )
                strong[place] += read.query_sequence.count("G") + read.query_sequence.count("C")
                bases[place] += read.query_length
    assert np.allclose(counts.gc[bases > 0], strong[bases > 0] / bases[bases > 0])


def test_one_bam_is_called_with_gc_from_its_reads(cli, bam, tmp_path):
    run = simulate_run([Biopsy("E", True, [Change("19", 3)], 250_000)], 2, "GRCh38")
    found = cli("aneuploidy", "--alignments", bam(tmp_path / "E7.bam", run, 0), "--json").json["samples"][
        "E7"
    ]
    assert (found["description"], found["quality"]["gc"]) == ("Trisomy 19", "the reads")


def test_a_bam_of_one_locus_is_not_assessed_and_a_cut_one_is_refused(cli, bam, tmp_path):
    run = simulate_run([Biopsy("E")], 2)
    run = run.replace(reads=np.where((run.chrom == 20) & (run.start < 4e6), 3000, 0)[None])
    path = bam(tmp_path / "E.bam", run, 0)
    found = cli("aneuploidy", "--alignments", path, "--json").json["samples"]["E"]
    assert (found["status"], found["assessed"], found["events"]) == ("no_result", False, [])
    path.write_bytes(path.read_bytes()[:90_000])
    ran = cli("aneuploidy", "--alignments", path)
    assert ran.code == 2 and "cut short" in ran.err


def test_cram_counts_as_its_bam(tmp_path):
    pysam = pytest.importorskip("pysam")
    (tmp_path / "ref.fa").write_text(">chr1\n" + "ACGT" * 60_000 + "\n")
    header, options = (
        {"SQ": [{"SN": "chr1", "LN": 240_000}]},
        {"reference_filename": str(tmp_path / "ref.fa")},
    )
    with pysam.AlignmentFile(str(tmp_path / "E.cram"), "wc", header=header, **options) as file:
        for at in (0, 40, 100_000):
            line = f"r\t0\tchr1\t{at + 1}\t60\t8M\t*\t0\t0\tACGTACGT\t*"
            file.write(pysam.AlignedSegment.fromstring(line, file.header))
    counts, _ = alignments.count_alignments([("E", tmp_path / "E.cram")], "GRCh37", fasta=tmp_path / "ref.fa")
    assert counts.reads[0, :3].tolist() == [2, 1, 0] and counts.gc[0] == 0.5


def test_gc_from_a_fasta(tmp_path):
    names = ["1", "2", "3"]
    (tmp_path / "ref.fa").write_text("".join(f">chr{name} x\nGGca\nATAT\r\nNNNC\n" for name in names))
    run = simulate_run([Biopsy("E")], 1).replace(chrom=[2, 2, 2], start=[0, 4, 8], end=[4, 8, 12])
    found = gc_content.with_fasta_gc(run, open_fasta(tmp_path / "ref.fa"), Progress())
    assert found.gc.tolist() == pytest.approx([0.75, 0, np.nan], nan_ok=True)


def test_tables_need_no_pysam(tmp_path):
    simulate_run([Biopsy("E", changes=[Change("21", 3)])], 1).write(tmp_path / "t.tsv")
    code = "import sys; sys.modules['pysam'] = None; from embryogui.cli import main; main(sys.argv[1:])"
    words = [sys.executable, "-c", code, "aneuploidy", "--counts", tmp_path / "t.tsv"]
    assert "Trisomy 21" in subprocess.run(words, capture_output=True, text=True, check=True).stdout


def test_the_laboratorys_genome_is_used_only_for_a_table_with_no_gc(tmp_path, monkeypatch):
    monkeypatch.setattr(Fasta, "require_whole", lambda *_: None)
    monkeypatch.setattr(
        runs, "with_fasta_gc", lambda counts, *_: counts.replace(gc=run.gc, gc_source="the FASTA")
    )
    (fasta := tmp_path / "ref.fa").write_text(">1\nACGT\n")
    genome = DataFile(path=str(fasta), kind="fasta", build="GRCh37", sha256="0")
    run = cases.run_of(Biopsy("E1.1"))
    used = []
    for gc in (run.gc, np.full(len(run.gc), np.nan)):
        case = cases.with_counts(cases.new_case(E1=1), tmp_path / "run.tsv", run.replace(gc=gc))
        inputs = cases.ANALYSIS.gather(CaseView(case, references=[genome]))
        used.append(cases.ANALYSIS.used_reference(inputs, cases.ANALYSIS.run(inputs, Progress())))
    assert used == [False, True]
