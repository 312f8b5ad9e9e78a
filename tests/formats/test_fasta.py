import gzip

import numpy as np
import pytest

from embryogui.errors import InputError
from embryogui.formats import fasta, open_fasta
from embryogui.genome import LENGTHS

RNG = np.random.default_rng(0)
GENOME = {
    chrom: "".join(RNG.choice(list("ACGTacgtN"), size))
    for chrom, size in (("1", 150_001), ("scaffold", 50), ("2", 70_020), ("X", 7))
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(fasta, "_PIECE", 9973)


def text(width=60, end="\n", names=None):
    lines = []
    for chrom, bases in GENOME.items():
        lines.append(f">{(names or {}).get(chrom, chrom)} a description")
        lines += [bases[at : at + width] for at in range(0, len(bases), width)]
    return (end.join(lines) + end).encode()


def assert_reads_right(path):
    found = open_fasta(path)
    assert found.lengths == {"1": 150_001, "2": 70_020, "X": 7}
    for chrom in found.lengths:
        bases = GENOME[chrom].upper()
        positions = RNG.integers(1, len(bases) + 1, 50)
        assert found.bases(chrom, positions).tobytes().decode() == "".join(bases[at - 1] for at in positions)
        assert found.sequence(chrom, -1, len(bases) + 2) == f"NN{bases}NN"
        assert b"".join(part for name, _, part in found.stretches() if name == chrom).decode() == bases
    assert found.sequence("3", 1, 3) == "NNN"


@pytest.mark.parametrize(
    "content",
    [
        text(),
        text(70, "\r\n"),
        text(70, "\r"),
        text(10**6).rstrip(),
        b"\xef\xbb\xbf\n" + text().replace(b"A\n", b"A \n\n"),
        text(names={"1": "chr1", "2": "Chr2", "X": "chrX", "scaffold": "chr1_KI270706v1_random"}),
        text(names={"1": "NC_000001.11", "2": "NC_000002.12", "X": "NC_000023.11"}),
        gzip.compress(text()),
    ],
    ids=["plain", "windows", "old mac", "one line", "ragged", "chr", "refseq", "gzip"],
)
def test_every_way_of_writing_it_gives_the_same_bases_and_leaves_the_folder_alone(tmp_path, content):
    (path := tmp_path / "genome.fa").write_bytes(content)
    assert_reads_right(path)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("packed", [False, True])
def test_samtools_index_spares_the_scan(tmp_path, monkeypatch, packed):
    pysam = pytest.importorskip("pysam")
    (path := tmp_path / "genome.fa").write_bytes(text())
    if packed:
        pysam.tabix_compress(str(path), str(path := tmp_path / "genome.fa.gz"))
    pysam.faidx(str(path))
    monkeypatch.delattr(fasta, "_scan")
    assert_reads_right(path)


@pytest.mark.parametrize(
    "index", ["1\t150001\t17\t70\t71\n", "1\t150001\t3\t60\t61\n", "1\t60\t17\t60\t61\n", "1\t?"]
)
def test_another_files_index_is_not_believed(tmp_path, index):
    (path := tmp_path / "genome.fa").write_bytes(text())
    (tmp_path / "genome.fa.fai").write_text(index)
    assert_reads_right(path)


def test_the_wrong_build_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "genome.fa").write_bytes(text())
    monkeypatch.setitem(LENGTHS["GRCh38"], "1", 150_001)
    assert open_fasta(path, "GRCh38").build == "GRCh38"
    with pytest.raises(InputError, match="is on the genome build GRCh38"):
        open_fasta(path, "GRCh37")
    with pytest.raises(InputError, match="chromosome 2 is missing or has another length"):
        open_fasta(path).require_whole("GRCh38")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not a FASTA"),
        (b"@read\nACGT\n", "not a FASTA"),
        (b">gene\nACGT\n", "no human chromosome"),
        (b">1\nAC\n>chr1\nAC\n", "twice"),
        (gzip.compress(text())[:-500], "cut short"),
        (b">read\nA\n" * 100_001, "100,000 sequences"),
    ],
    ids=range(6),
)
def test_what_is_no_genome_is_refused(tmp_path, content, words):
    (path := tmp_path / "genome.fa").write_bytes(content)
    with pytest.raises(InputError, match=words):
        open_fasta(path)
