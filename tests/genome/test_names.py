import gzip
import random
from pathlib import Path

import pytest

from embryogui.case import Condition, parse_variant
from embryogui.errors import InputError
from embryogui.genome.alleles import Change, Context
from embryogui.genome.builds import BUILDS
from embryogui.genome.edits import Edit, spell
from embryogui.genome.genes import find_gene
from embryogui.genome.hgvs import UnknownName, read_name
from embryogui.genome.naming import completed, disagreement, named_places, refuse_untestable, typed_variant
from embryogui.genome.placing import place
from embryogui.genome.transcripts import Point, find_transcript, transcript_symbols

PUBLISHED = [
    line.split() for line in Path(__file__).with_name("published-variants.txt").read_text().splitlines()[2:]
]


def label(text, build="GRCh38", *stated):
    return place(read_name(text), build, stated).edit.label


@pytest.mark.parametrize("row", PUBLISHED, ids=lambda row: row[1])
def test_names_lie_where_clinvar_has_them(row):
    _, gene, name, chrom, *genomic = row
    for build, published in zip(BUILDS, genomic, strict=True):
        assert label(f"{gene} {name}", build) == label(f"chr{chrom}:{published}", build)


def test_the_published_variants_are_on_both_strands():
    strands = [find_transcript(row[1], "GRCh38").direction for row in PUBLISHED]
    assert min(strands.count(1), strands.count(-1)) >= 15


@pytest.mark.parametrize("build", BUILDS)
def test_every_transcript_round_trips(build):
    chance = random.Random(1)
    assert len(transcript_symbols()) == 18_644
    for symbol in transcript_symbols():
        transcript = find_transcript(symbol, build)
        first, last = transcript.span
        in_exon = transcript.position(Point(chance.randint(1, transcript.exon_ends[-1])))
        for position in (in_exon, chance.randint(first - 50, last + 50)):
            name = f"{transcript.refseq}:c.{transcript.numbered(transcript.point(position))}del"
            if transcript.chrom != "Y":
                assert place(read_name(name), build).edit.first == position, name


@pytest.mark.twin("test_names_lie_where_clinvar_has_them")
def test_the_table_has_its_sources_exons(shared):
    with gzip.open(shared / "reference" / "mane-transcripts.tsv.gz", "rt") as file:
        rows = [line.rstrip("\n").split("\t") for line in file][1::7]
    for row in rows:
        for build, exons in zip(BUILDS, (row[7], row[10]), strict=True):
            own = find_transcript(row[1], build)
            edges = [own.position(Point(base)) for n in range(len(own.exons)) for base in own.exon_bases(n)]
            assert sorted(edges) == [int(edge) for edge in exons.replace("-", ",").split(",")]


@pytest.mark.parametrize(
    "text",
    [
        "HBB c.20A>T",
        "hbb: C.20a>t",
        "HBB c. 20 A > T",
        "HBB\u00a0c.20A›T",
        "NM_000518.5(HBB):c.20A>T (p.Glu7Val)",
        "HBB (NM_000518): c.20A>T; p.(Glu7Val), heterozygous",
        "HBB:NM_000518.5:exon1:c.20A→T",
        "HBB c.[20A>T];[20=]",
        "ENST00000335295.4:c.20A>T",
        "c.20A>T (NM_000518.5)",
        "NC_000011.9:g.5248232T>A",
        "NC_000011.10:g.5227002T>A",
        "Chr11(GRCh38):g.5,227,002T>A",
        "chr11:g.5227002T>A (GRCh38)",
        "HBB (c.20A>T)",
        "HBB p.Glu7Val (c.20A>T)",
        "HBB:NM_000518.5:exon1:c.20A>T:p.E7V",
        "HBB c.20A>T E7V",
        "HBB c.20A>T rs334",
        "HBB c.20A>T in exon 1",
        "HBB c.20A>T likely pathogenic",
        "HBB c.20A>T (70A>T)",
        "HBB c.20A>T/p.Glu7Val",
        "HBB c.20A>T; g.5248232T>A",
    ],
)
def test_names_are_read_as_reports_print_them(text):
    assert typed_variant("father", text, "GRCh37").label == "11:5,248,232 T>A"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HBB exons 1-2 del", "11:5,226,577-5,227,071 del"),
        ("deletion of exons 1 to 2 of HBB", "11:5,226,577-5,227,071 del"),
        ("HBB del ex2", "11:5,226,577-5,226,799 del"),
        ("HBB exon 2 duplication", "11:5,226,577"),
        ("HBB c.(92+1_93-1)_(315+1_316-1)del", "11:5,226,576-5,226,800 del"),
        ("HBB c.93-?_315+?del", "11:5,226,577-5,226,799 del"),
        ("HBB c.20_21delAGinsTT", "11:5,227,001 CT>AA"),
        ("HBB c.20del", "11:5,227,002-5,227,002 del"),
        ("HTT c.52CAG[42]", "4:3,074,877"),
    ],
)
def test_exons_and_longer_changes(text, expected):
    assert typed_variant("father", text, "GRCh38").label == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("CFTR p.Phe508del", "protein's name"),
        ("CFTR ΔF508", "protein's name"),
        ("BRCA1 185delAG", "legacy name"),
        ("HBB IVS1-110G>A", "legacy name"),
        ("NM_000492.3(CFTR):c.1521_1523delCTT", "lacks NM_000492.3: it has the version NM_000492.4"),
        ("NM_004992.4(MECP2):c.473C>T", "lacks NM_004992.4. For MECP2 it has NM_001110792.2"),
        ("RMRP c.70A>G", "no transcript of “RMRP”"),
        ("c.20A>T", "which gene"),
        ("NM_000518.5(CFTR):c.20A>T", "transcript of HBB, not of CFTR"),
        ("HBB c.2000A>T", "end at c.444"),
        ("HBB c.90+1G>A", "no intron at c.90\\+1"),
        ("HBB c.20delAG", "spans 1 base"),
        ("HBB c.20_25insT", "neighbouring"),
        ("HBB c.25_20del", "ends before"),
        ("HBB exons 2-5 del", "exons 1 to 3"),
        ("HBB exons 1, 3 del", "one range of exons"),
        ("HBB c.[20A>T];[19G>A]", "one variant"),
        ("HBB c.20A>T, c.19G>A", "more than one"),
        ("HBB c.20A>T/19G>A", "more than one"),
        ("HBB c.20A>T; 93-21G>A", "more than one"),
        ("HBB c.20A>T (p.Glu7Val), 126_129del", "more than one"),
        ("HBB c.[20A>T](;)[19G>A]", "more than one"),
        ("CFTR c.350G>A/F508del", "more than one"),
        ("m.3243A>G", "Mitochondrial"),
        ("MT-TL1 3243A>G", "Mitochondrial"),
        ("NC_012920.1:g.3243A>G", "Mitochondrial"),
        ("chrM:3243:A:G", "Mitochondrial"),
        ("SRY c.203T>C", "Y-linked"),
        ("chrY:2787000:A:G", "Y-linked"),
        ("NC_000024.10:g.2787000del", "Y-linked"),
    ],
)
def test_what_cannot_be_placed_is_said_by_name(text, words):
    with pytest.raises((InputError, ValueError), match=words):
        typed_variant("father", text, "GRCh38")


def test_only_mitochondrial_and_y_genes_are_refused():
    for gene in ("MT-ND4", "mtatp6", "DAZ1", "AZFc"):
        with pytest.raises(InputError, match="cannot be tested here"):
            refuse_untestable(gene)
    refuse_untestable(
        "SHOX " + " ".join(symbol for symbol in transcript_symbols() if symbol.startswith("MT"))
    )


def test_old_and_new_symbols_name_one_gene():
    assert label("GBA c.1226A>G") == label("GBA1 c.1226A>G")
    assert find_gene("GBA1", "GRCh38").chrom == "1"


def named(name, position, gene="MMACHC", transcript=""):
    variant = parse_variant("mother", position).replace(hgvs=name)
    return Condition(gene=gene, transcript=transcript, inheritance="AR", variants=[variant])


@pytest.mark.parametrize(
    ("condition", "agrees"),
    [
        (named("c.609G>A", "1:45974647 G>A"), True),
        (named("c.609G>A", "1:45974647"), True),
        (named("c.609G>A", "1:45974647 G>A", transcript="NM_015506.2"), True),
        (named("c.80A>T", "1:45974647 G>A"), False),
        (named("c.80A>T", "1:45974647 G>A", gene=""), False),
        (named("c.80A>T", "1:45974647 G>A", transcript="NM_015506.2"), False),
        (named("c.80A>T", "1:45974647 G>A", transcript="NM_001330540.2"), False),
        (named("c.608G>A", "1:45974647 G>A"), False),
        (named("c.609G>T", "1:45974647 G>A"), False),
        (named("c.1521_1523delCTT", "7:117199644 ATCT>A", "CFTR"), True),
        (named("c.1519_1521delATC", "7:117199644 ATCT>A", "CFTR"), False),
        (named("c.1521_1523del", "7:117199644 ATC>A", "CFTR"), False),
        (named("exons 1-2 del", "1:45965000-45973500 del"), True),
        (named("exon 4 del", "1:45965000-45973500 del"), False),
    ],
)
def test_name_and_position_must_agree(condition, agrees):
    assert bool(disagreement(condition, "GRCh37")) != agrees
    assert bool(disagreement(condition, None)) != agrees


def test_a_name_that_cannot_be_checked_is_not_taken_to_agree():
    for condition in (named("p.Trp203*", "1:45974647 G>A"), named("NM_015506.2:c.600G>A", "1:45974647 G>A")):
        assert isinstance(named_places(condition, "GRCh37")["mother"], UnknownName)


def test_names_give_the_gene_and_tell_whether_the_parents_share_a_variant():
    def both(*names):
        variants = [typed_variant(*pair, "GRCh38") for pair in zip(("father", "mother"), names, strict=True)]
        return completed(Condition(inheritance="AR", variants=variants), "GRCh38")

    same = both("CFTR c.1521_1523del", "CFTR c.1521_1523delCTT")
    assert (same.gene, same.transcript, same.shares_variant) == ("CFTR", "NM_000492.4", True)
    assert not both("CFTR c.100_101insA", "CFTR c.100_101insT").shares_variant


def applied(genome, change):
    return genome[: change.position - 1] + change.alt + genome[change.stop - 1 :]


def test_a_record_is_sure_only_if_it_makes_the_same_sequence():
    """Against brute force, in repeats, with and without the reference genome and the name's own bases."""
    chance, seen = random.Random(2), set()
    for _ in range(4000):
        genome = "".join(chance.choices("AAC", k=40))
        first, length, kind = chance.randint(15, 20), chance.randint(1, 3), chance.choice(["del", "dup"])
        bases = genome[first - 1 : first - 1 + length]
        edit = Edit("1", first, first + length - 1, kind, chance.choice(["", bases]))
        truth = applied(genome, Change(first, bases, "" if kind == "del" else 2 * bases))
        at = chance.randint(10, 22)
        anchor, inserted = genome[at - 1], "".join(chance.choices("AC", k=length))
        record = Change(at, genome[at - 1 : at + length], anchor)
        if kind == "dup":
            record = Change(at, anchor, anchor + inserted)
        fetch = chance.choice([None, lambda start, end, genome=genome: genome[start - 1 : end]])
        found = spell(edit, [record], [record], Context([record, edit.stated], fetch))
        certainty = found.certainty if found else None
        seen.add(certainty)
        if certainty == "sure":
            assert applied(genome, found.change) == truth
        if certainty == "overlapping":
            assert first - length <= record.position <= first
        if applied(genome, record) == truth:
            assert found.change == record
        assert certainty == "sure" or not fetch
    assert seen == {"sure", "overlapping", "possible", None}
