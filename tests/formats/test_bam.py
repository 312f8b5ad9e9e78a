"""The BAM reader against the specification, and against pysam on seeded random files."""

import gzip
import random
import sys

import numpy as np
import pytest

from embryogui.errors import InputError
from embryogui.formats.alignments import bam
from embryogui.formats.alignments.opening import open_alignments
from embryogui.formats.alignments.pileup import pile_up
from embryogui.formats.indexes import Index
from embryogui.formats.inspection import inspect
from embryogui.genome import Region
from embryogui.progress import Progress
from formats.bams import Record, bam_bytes, bgzip, write_bam

CONTIGS = {"chr2": 300_000, "decoy": 300_000, "chr1": 300_000, "chrX": 300_000}
NAMES = {"2": "chr2", "1": "chr1", "X": "chrX"}


@pytest.fixture
def pysam():
    return pytest.importorskip("pysam")


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(bam, "_REGION_BYTES", 3000)
    monkeypatch.setattr(bam, "_FILE_BYTES", 7000)


def random_records(seed, count=1500):
    rng = random.Random(seed)
    for number in range(count):
        middle = [(rng.randint(1, 30), rng.choice("MIDNP=X")) for _ in range(rng.randint(0, 5))]
        middle += [(rng.randint(1, 40_000), "N")] * (rng.random() < 0.02)
        clips = [(4, "H"), (7, "S")][rng.randint(0, 2) :]
        cigar = [*clips, (20, "M"), *middle, (11, "M"), *reversed(clips)]
        size = sum(length for length, operation in cigar if operation in "MIS=X") * (rng.random() > 0.02)
        yield Record(
            start=rng.choice([0, 16_000, 131_000, 200_000]) + rng.randrange(1500),
            cigar="".join(f"{length}{operation}" for length, operation in cigar),
            bases="".join(rng.choices("ACGTACGTNR", k=size)),
            flag=sum(bit for bit in (4, 16, 256, 512, 1024, 2048) if rng.random() < 0.05),
            contig=rng.randrange(3),
            quality=rng.choice([0, 19, 20, 60, 255]),
            qualities=bytes(rng.choices([2, 12, 13, 40], k=size)),
            name=f"read{number}",
            tags=b"NMC\1RGZa\0" * (number % 2),
        )
    yield from [Record(-1, "", "ACGT", flag=4, contig=-1)] * (seed % 2 * 200)


def random_regions(seed):
    rng = random.Random(seed)
    for _ in range(25):
        start = rng.choice([1, 16_000, 30_000, 131_000, 200_000, 250_000]) + rng.randrange(1600)
        yield Region(rng.choice("1122X"), start, start + rng.choice([0, 50, 2000]))


def each(batches):
    return [reads.read(row) for reads in batches for row in range(len(reads.table))]


def as_ours(read):
    qualities = bytes(read.query_qualities or b"")
    bases, name = read.query_sequence or "", read.query_name.encode()
    return name, read.flag, read.reference_start, read.cigartuples or [], bases, qualities


def counts_in(path, region, fasta=None):
    with open_alignments(path, fasta) as file:
        return pile_up(file, region, Progress())


@pytest.mark.parametrize("index", ["bai", "short name", "csi", "none", "another file's", "damaged"])
@pytest.mark.parametrize("seed", range(2))
def test_records_and_pile_ups_are_pysams(pysam, tmp_path, index, seed):
    path = write_bam(tmp_path / "a.bam", random_records(seed), CONTIGS, block=(997, 20_000)[seed])
    pysam.index(str(path), str(theirs := tmp_path / "theirs.bai"))
    if index == "csi":
        pysam.index("-c", "-m", "12", str(path))
    elif index == "another file's":
        older = write_bam(tmp_path / "older.bam", random_records(seed, 1200), CONTIGS)
        pysam.index(str(older), f"{path}.bai")
    elif index != "none":
        content = theirs.read_bytes()[: 300 if index == "damaged" else None]
        (tmp_path / ("a.bai" if index == "short name" else "a.bam.bai")).write_bytes(content)

    def sound(read):
        return not read.flag & 0xF04 and read.mapping_quality >= 20

    with open_alignments(path) as file, pysam.AlignmentFile(path, index_filename=str(theirs)) as peer:
        assert each(file.all_reads(Progress())) == [as_ours(read) for read in peer.fetch(until_eof=True)]
        for region in random_regions(seed):
            where = NAMES[region.chrom], region.start - 1, region.end
            ours = [read for read in each(file.reads(region, Progress())) if not read.flag & 4]
            assert ours == [as_ours(read) for read in peer.fetch(*where) if not read.flag & 4]
            counted = np.zeros((region.end - region.start + 1, 5), int)
            for read in filter(sound, peer.fetch(*where)):
                for offset, at in aligned_pairs(read):
                    if where[1] <= at < where[2] and read.query_qualities[offset] >= 13:
                        counted[at - where[1], "ACGT".find(read.query_sequence[offset])] += 1
            assert np.array_equal(pile_up(file, region, Progress()), counted[:, :4])
        assert isinstance(file._guide, Index) == (index in ("bai", "short name", "csi"))


def aligned_pairs(read):
    """Padding takes no base of the read, as the specification says; pysam takes it for an insertion."""
    read.cigartuples = [step for step in read.cigartuples if step[0] != 6]
    return read.get_aligned_pairs(matches_only=True) if read.query_sequence else []


def test_a_cram_gives_its_bams_pile_up_and_never_looks_for_its_reference(pysam, tmp_path):
    bases = "".join(random.Random(0).choices("ACGT", k=300_000))
    (fasta := tmp_path / "genome.fa").write_text("".join(f">{name}\n{bases}\n" for name in CONTIGS))
    path = write_bam(tmp_path / "a.bam", [each for each in random_records(2) if each.bases], CONTIGS)
    pysam.view("-C", "-T", str(fasta), "-o", str(cram := tmp_path / "a.cram"), str(path), catch_stdout=False)
    pysam.index(str(cram))
    for region in (Region("1", 1, 20_000), Region("2", 131_500, 131_600)):
        assert np.array_equal(counts_in(cram, region, fasta), counts_in(path, region))
    # The CRAM's header names genome.fa, which is still there to be found.
    (part := tmp_path / "part.fa").write_text(f">chr2\n{bases}\n")
    (wrong := tmp_path / "wrong.fa").write_text(fasta.read_text().replace("A", "C"))
    for given, words in ((None, "only with the FASTA"), (part, "lacks decoy"), (wrong, "another reference")):
        with pytest.raises(InputError, match=words):
            counts_in(cram, Region("1", 1, 20_000), given)


def test_a_long_cigar_is_taken_from_its_tag(tmp_path):
    tags = b"NMC\1RGZgroup\0MLBC\3\0\0\0abc"
    long = Record(9, "1M1D" * 40_000 + "1M", "AC" * 20_000 + "G", tags=tags)
    path = write_bam(tmp_path / "a.bam", [long, Record(80_009, "1M", "T")], CONTIGS)
    assert counts_in(path, Region("2", 80_008, 80_010)).tolist() == [[0, 1, 0, 0], [0] * 4, [0, 0, 1, 1]]


@pytest.mark.parametrize(
    ("flags", "second"), [((99, 147), 5), ((65, 145), 5), ((99, 147), 0), ((163, 83), 0)]
)
def test_overlapping_mates_count_once(tmp_path, flags, second):
    mates = [
        Record(0, "10M", "A" * 10, flags[0], mate=(0, second)),
        Record(second, "10M", "A" * 10, flags[1], mate=(0, 0)),
    ]
    counts = counts_in(write_bam(tmp_path / "a.bam", mates, CONTIGS), Region("2", 1, 10 + second))
    assert counts[:, 0].tolist() == [1] * (10 + second)


def test_a_mate_elsewhere_or_unaligned_takes_nothing_away_and_absent_qualities_pass(tmp_path):
    reads = [
        Record(0, "4M", "AAAA", 65, mate=(2, 1)),
        Record(0, "4M", "AAAA", 137, mate=(0, 0)),
        Record(0, "4M", "AAAA", qualities=b"\xff" * 4),
    ]
    assert (
        counts_in(write_bam(tmp_path / "a.bam", reads, CONTIGS), Region("2", 1, 4))[:, 0].tolist() == [3] * 4
    )


def test_samples_come_from_the_read_groups(tmp_path):
    groups = "@RG\tID:1\tSM:E 1\tPL:x\n@RG\tSM:E 1\tID:2\r\n@CO\tSM:other\n"
    assert inspect(write_bam(tmp_path / "a.bam", [], CONTIGS, groups)).samples == ("E 1",)
    with pytest.raises(InputError, match="holds 2 samples"):
        inspect(write_bam(tmp_path / "a.bam", [], CONTIGS, groups + "@RG\tID:3\tSM:E2\n"))


SOUND = [Record(start, "4M", "ACGT") for start in range(900)]
WHOLE = bam_bytes(SOUND, CONTIGS)
PACKED = bgzip(WHOLE, 5000)
BROKEN = {
    "no end marker": (PACKED[:-28], "cut short"),
    "half a record": (bgzip(WHOLE[:-5]), "cut short"),
    "half a header": (bgzip(WHOLE[:30]), "cut short"),
    "a changed byte": (PACKED[:-60] + bytes([PACKED[-60] ^ 1]) + PACKED[-59:], "damaged"),
    "zeros": (bgzip(WHOLE + bytes(500)), "damaged"),
    "an unknown contig": (bgzip(bam_bytes([Record(1, "4M", "ACGT", contig=4)], CONTIGS)), "damaged"),
    "a CIGAR of another length": (bgzip(bam_bytes([Record(1, "400M", "ACGT")], CONTIGS)), "damaged"),
    "a huge header": (bgzip(b"BAM\1\xff\xff\xff\x7f"), "damaged"),
    "unsorted": (bgzip(bam_bytes(SOUND[::-1], CONTIGS)), "not sorted"),
    "unaligned": (bgzip(bam_bytes([], {})), "not aligned"),
    "plain gzip": (gzip.compress(WHOLE), "packed again"),
    "two names": (bgzip(bam_bytes([], {"2": 9, "chr2": 9})), "two names"),
    "bases left out": (bgzip(bam_bytes([Record(1, "4M", "==G=")], CONTIGS)), "in place of the bases"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_broken_files_are_refused(tmp_path, fault):
    content, words = BROKEN[fault]
    (path := tmp_path / "a.bam").write_bytes(content)
    with pytest.raises(InputError, match=words):
        counts_in(path, Region("2", 1, 1000))


def test_changed_bytes_are_read_or_refused_and_never_crash(tmp_path):
    rng, whole = random.Random(1), bam_bytes(list(random_records(0, 30)), CONTIGS)
    refused = 0
    for _ in range(300):
        content = bytearray(whole)
        for _ in range(4):
            content[rng.randrange(len(content))] = rng.choice([0, 127, 128, 255])
        (path := tmp_path / "a.bam").write_bytes(bgzip(bytes(content)))
        try:
            with open_alignments(path) as file:
                assert len(each(file.all_reads(Progress()))) <= 30
        except InputError:
            refused += 1
    assert 30 < refused < 300


def test_with_no_pysam_a_bam_is_read_and_a_cram_or_bcf_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysam", None)
    path = write_bam(tmp_path / "a.bam", SOUND, CONTIGS)
    assert inspect(path).samples == ("a",) and counts_in(path, Region("2", 9, 9)).tolist() == [[1] * 4]
    for content, words in (
        (b"CRAM\3\0", "is a CRAM file.*as a BAM"),
        (bgzip(b"BCF\2\2"), "is a BCF file.*as a VCF"),
    ):
        (path := tmp_path / "other").write_bytes(content)
        with pytest.raises(InputError, match=words):
            inspect(path)


def test_a_deep_pile_up_keeps_the_share_of_the_reads_that_start_later(tmp_path):
    reads = [Record(100, "9M", "AAAAAAAAA")] * 600 + [Record(103, "6M", "AACAAA")] * 300
    counts = counts_in(write_bam(tmp_path / "deep.bam", reads, CONTIGS), Region("2", 106, 106))
    assert counts.tolist() == [[170, 85, 0, 0]]


@pytest.mark.parametrize(("copies", "counted"), [(5, [1, 1, 0, 0]), (40, [41, 41, 0, 0])])
def test_duplicates_count_only_in_an_amplicon(tmp_path, copies, counted):
    reads = [Record(100, "3M", bases, flag) for bases in ("AAA", "ACA") for flag in [0, *[1024] * copies]]
    assert counts_in(write_bam(tmp_path / "a.bam", reads, CONTIGS), Region("2", 102, 102)).tolist() == [
        counted
    ]
