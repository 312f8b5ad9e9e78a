"""Whether reads show a tested variant, with and without a reference genome."""

import random

import pytest

from embryogui.errors import InputError
from embryogui.formats import Target
from embryogui.formats.alignments import variant_reads
from embryogui.formats.alignments.variant_reads import target_reads
from embryogui.genome import LENGTHS
from formats.bams import Record, write_bam

RANDOM = "".join(random.Random(3).choices("ACGT", k=3000))
# CFTR's codons 505 to 510 are at 501 to 518, and twelve CA at 1001 to 1024.
GENOME = RANDOM[:500] + "AATATCATCTTTGGTGTT" + RANDOM[518:999] + "G" + "CA" * 12 + "G" + RANDOM[1025:]


def deletion(after, size):
    return Target("7", after, GENOME[after - 1 : after + size], GENOME[after - 1])


F508DEL, I507DEL = deletion(508, 3), deletion(503, 3)
OTHERS = [base for base in "ACGT" if base != GENOME[699]]
SNV = Target("7", 700, GENOME[699], OTHERS[0])


def read(after, lost=0, gained="", left=60, right=60, **more):
    """One that loses and gains these bases after a position."""
    bases = GENOME[after - left : after] + gained + GENOME[after + lost : after + lost + right]
    gaps = f"{lost}M" if lost == len(gained) else f"{lost}D" * (lost > 0) + f"{len(gained)}I" * bool(gained)
    return Record(after - left, f"{left}M{gaps}{right}M".replace("M0M", "M"), bases, **more)


@pytest.fixture(params=["no reference", "reference"])
def count(request, tmp_path):
    (fasta := tmp_path / "genome.fa").write_text(f">7\n{GENOME}\n")
    files = iter(range(99))

    def counted(target, *kinds):
        reads = [record for copies, record in kinds for _ in range(copies)]
        path = write_bam(tmp_path / f"{next(files)}.bam", reads, {"chr7": len(GENOME)})
        return target_reads(path, target, fasta if request.param == "reference" else None)

    return counted


def test_a_deletion_of_the_same_length_nearby_is_not_the_variant(count):
    assert count(F508DEL, (9, read(508, 3)), (7, read(528, 3))) == (7, 9)
    assert count(F508DEL, (9, read(508)), (7, read(528, 3))) == (16, 0)


def test_f508del_is_not_i507del(count):
    assert count(F508DEL, (9, read(508)), (7, read(503, 3))) == (9, 0)
    assert count(I507DEL, (9, read(508)), (7, read(507, 3))) == (9, 0)
    assert count(I507DEL, (9, read(508)), (7, read(506, 3))) == (9, 7)
    assert count(F508DEL, (9, read(508)), (7, read(507, 3))) == (9, 7)


@pytest.mark.parametrize("after", [1000, 1001, 1010, 1022])
def test_an_indel_is_matched_wherever_in_its_repeat_it_is_aligned(count, after):
    assert count(deletion(1004, 2), (9, read(1000)), (7, read(after, 2))) == (9, 7)
    inserted = read(after, 0, GENOME[after : after + 2])
    assert count(Target("7", 1000, "G", "GCA"), (9, read(1000)), (7, inserted)) == (9, 7)


def test_a_third_allele_is_neither_and_makes_no_homozygote(count):
    assert count(SNV, (9, read(699)), (7, read(699, 1, OTHERS[1]))) == (9, 0)
    assert count(SNV, (9, read(699, 1, OTHERS[0])), (7, read(699, 1, OTHERS[1]))) == (7, 9)
    assert count(deletion(1000, 2), (9, read(1000)), (7, read(1000, 4))) == (9, 0)
    assert count(Target("7", 1000, "G", "GCA"), (9, read(1000)), (7, read(1000, 0, "TT"))) == (9, 0)


def test_a_read_that_does_not_span_the_repeat_says_nothing(count):
    short = [(5, read(1000, right=18)), (5, read(1020, left=12))]
    assert count(deletion(1000, 2), (3, read(1000)), (4, read(1000, 2)), *short) == (3, 4)


def test_a_substitution_and_a_replacement_are_matched_as_sequences(count):
    assert count(Target("7", 513, "GG", "CA"), (9, read(512)), (7, read(512, 2, "CA"))) == (9, 7)
    assert count(Target("7", 513, "GG", "CA"), (9, read(512)), (7, read(512, 1, "C"))) == (9, 0)
    replaced = read(512, 3, "C")
    replaced.cigar = "61M2D60M"
    assert count(Target("7", 513, "GGT", "C"), (9, read(512)), (7, replaced)) == (9, 7)


def aligned(cigar, bases, after):
    """A read with these bases after a position, and 60 of the reference before them."""
    return Record(after - 60, cigar, GENOME[after - 60 : after] + bases)


def test_a_replacement_is_found_beside_a_snp_whatever_its_gaps(count):
    # GGT>TC, and a SNP three bases past it.
    target = Target("7", 513, "GGT", "TC")
    with_snp = aligned("60M2D1M1I60M", "TC" + "GT" + "A" + GENOME[518:575], 512)
    assert count(target, (9, read(512)), (7, with_snp)) == (9, 7)
    # The other copy has the SNP, and is the commoner.
    plain = aligned("60M2D1M1I60M", "TC" + GENOME[515:575], 512)
    assert count(target, (9, read(517, 1, "A")), (7, plain)) == (9, 7)


def test_reads_that_may_hold_the_variant_clear_nobody(count):
    target = Target("7", 700, GENOME[699], GENOME[699] + "GATTACAGGC")
    assert count(target, (9, read(700)), (7, read(700, 0, "GATTCCAGGC"))) == (0, 0)
    assert count(Target("7", 513, "GGT", "CAAC"), (9, read(512)), (7, read(512, 3, "CAAA"))) == (0, 0)


def test_in_one_long_run_of_a_base_only_the_gaps_tell(tmp_path):
    reads = [Record(100, "120M", "A" * 120)] * 9 + [Record(100, "60M3D57M", "A" * 117)] * 7
    path = write_bam(tmp_path / "a.bam", reads, {"7": 500})
    assert target_reads(path, Target("7", 160, "ATCT", "A")) == (9, 7)


def test_poor_bases_and_mates_that_disagree_say_nothing_and_duplicates_count(count):
    poor = read(699, 1, SNV.alt, qualities=bytes([30] * 60 + [5] + [30] * 60))
    agreeing = [(1, read(699, 1, SNV.alt, flag=flag, name="a")) for flag in (99, 147)]
    differing = [(1, read(699, 1, SNV.alt, flag=99, name="b")), (1, read(699, flag=147, name="b"))]
    assert count(SNV, (4, read(699, flag=1024)), (3, poor), *agreeing, *differing) == (4, 1)


def test_a_long_deletion_is_neither_ruled_out_by_silence_nor_made_homozygous(count):
    assert count(deletion(1500, 400), (20, read(1500))) == (0, 0)
    assert count(deletion(1500, 400), (9, read(1500)), (7, read(1500, 400))) == (9, 7)
    assert count(deletion(1500, 400), (7, read(1500, 400))) == (0, 7)


def test_a_reference_of_the_other_build_is_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(LENGTHS["GRCh38"], "7", len(GENOME))
    (fasta := tmp_path / "genome.fa").write_text(f">7\n{GENOME}\n")
    path = write_bam(tmp_path / "a.bam", [read(508)], {"7": LENGTHS["GRCh37"]["7"]})
    with pytest.raises(InputError, match=r"genome\.fa is on the genome build GRCh38"):
        target_reads(path, F508DEL, fasta)


@pytest.mark.parametrize("seed", range(40))
def test_in_random_repeats_a_gap_is_the_variant_exactly_where_it_gives_its_sequence(tmp_path, seed):
    rng = random.Random(seed)
    repeats = "".join("".join(rng.choices("ACGT", k=rng.randint(1, 3))) * rng.randint(1, 5) for _ in range(4))
    genome = RANDOM[:200] + repeats + RANDOM[200:400]
    size, inserted = rng.randint(1, 4), seed % 2

    def changed(after):
        return (
            genome[: after + size] + genome[after:] if inserted else genome[:after] + genome[after + size :]
        )

    stated = 200 + rng.randrange(len(repeats))
    alleles = genome[stated - 1], genome[stated - 1 : stated + size]
    target = Target("7", stated, *(alleles if inserted else alleles[::-1]))
    for after in range(stated - 6, stated + 7):
        gap = f"{after - 100}M{size}{'I' if inserted else 'D'}90M"
        bases = changed(after)[100 : after + 90 + size * inserted]
        reads = [Record(100, "250M", genome[100:350])] * 3 + [Record(100, gap, bases)] * 2
        without, carrying = target_reads(write_bam(tmp_path / f"{after}.bam", reads, {"7": 500}), target)
        assert carrying == 2 * (changed(after) == changed(stated)) and without >= 3


def test_a_deep_amplicon_is_not_cut_off_before_the_reads_of_its_second_allele(count, monkeypatch):
    """Reverse reads of one length start earlier where they have a deletion, so they come first in the file."""
    monkeypatch.setattr(variant_reads, "MAX_READS", 20)
    assert count(F508DEL, (30, read(508, 3, left=63)), (30, read(508))) == (10, 10)
