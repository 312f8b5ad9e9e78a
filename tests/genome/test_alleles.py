import random

import pytest

from embryogui.genome.alleles import Change, Context, Shows, footprint, read_shows, same, shows, trimmed

# CFTR's codons 505 to 510, placed at position 1.
CFTR = "AATATCATCTTTGGTGTT"
F508DEL, I507DEL = Change(8, "TCTT", "T"), Change(3, "TATC", "T")


def fetcher(genome):
    return lambda start, end: genome[start - 1 : end]


def applied(genome, change):
    return genome[: change.position - 1] + change.alt + genome[change.stop - 1 :]


def shown(haplotype, variant, genome=None):
    return shows(haplotype, variant, Context([*haplotype, variant], genome and fetcher(genome)))


def test_trimming():
    assert trimmed(Change(5, "CAGT", "CTGT")) == Change(6, "A", "T")
    assert trimmed(Change(5, "CAA", "CA")) == Change(6, "A", "")


def test_f508del_is_not_i507del_and_is_itself_when_shifted():
    assert shown([I507DEL], F508DEL, CFTR) is Shows.OTHER
    assert shown([I507DEL], F508DEL) in (Shows.OTHER, Shows.REFERENCE)
    assert shown([Change(7, "ATCT", "A")], F508DEL) is Shows.VARIANT


def test_a_far_spelling_needs_the_reference():
    left, right = Change(1, "CA", "C"), Change(8, "AA", "A")
    assert shown([left], right) is Shows.CANNOT_TELL
    assert shown([left], right, "CAAAAAAAAG") is Shows.VARIANT
    assert shown([left], right, "CAAGTCAAAG") is Shows.REFERENCE
    assert shown([Change(1, "CAA", "C")], right, "CAAAAAAAAG") is Shows.OTHER


@pytest.mark.parametrize(
    ("haplotype", "variant", "answer"),
    [
        ([(4, "ACG", "TCA")], (6, "G", "A"), Shows.VARIANT),
        ([(4, "ACG", "TCA")], (5, "C", "T"), Shows.REFERENCE),
        ([(4, "ACG", "TCA")], (6, "G", "T"), Shows.OTHER),
        ([(4, "CATTTTG", "GATTTG")], (4, "C", "G"), Shows.VARIANT),
        ([(4, "A", "T"), (5, "C", "G")], (4, "AC", "TG"), Shows.VARIANT),
        ([(4, "A", "T")], (4, "AC", "TG"), Shows.OTHER),
        ([(3, "GAC", "G")], (4, "A", "T"), Shows.OTHER),
        ([(4, "A", "AT")], (4, "A", "T"), Shows.REFERENCE),
        ([], (4, "A", "T"), Shows.REFERENCE),
    ],
)
def test_substitutions(haplotype, variant, answer):
    assert shown([Change(*each) for each in haplotype], Change(*variant)) is answer


def test_sameness_agrees_with_the_sequences_and_is_never_wrong_without_them():
    rng, equal = random.Random(1), 0
    for _ in range(8000):
        genome = "".join(rng.choices("AC", k=14))
        pair = []
        for _ in range(2):
            at = rng.randint(2, 9)
            ref = genome[at - 1 : at + rng.randint(0, 2)]
            pair.append(Change(at, ref, "".join(rng.choices("AC", k=rng.randint(1, 3)))))
        truth = applied(genome, pair[0]) == applied(genome, pair[1])
        equal += truth
        assert same(pair[:1], pair[1:], Context(pair, fetcher(genome))) is truth
        assert same(pair[:1], pair[1:], Context(pair)) in (truth, None)
    assert equal > 100


def test_reads():
    genome = "GCTAGGCTCAAAAAGTCCGATCGGATACCTGA"
    variant = Change(13, "AA", "A")
    assert footprint(variant, Context([], fetcher(genome))) == (10, 15)
    deleted, elsewhere = genome[:9] + genome[10:], genome[:24] + genome[25:]
    assert read_shows(1, deleted, [(0, 9), (2, 1), (0, 22)], variant, fetcher(genome)) is Shows.VARIANT
    assert read_shows(1, elsewhere, [(0, 24), (2, 1), (0, 7)], variant) is Shows.REFERENCE
    assert read_shows(1, genome, [(0, 32)], variant) is Shows.REFERENCE
    assert read_shows(1, genome[:14], [(0, 14)], variant) is Shows.CANNOT_TELL
