"""Variants given by name, against the parent's own record or reads."""

import re
from dataclasses import replace

import pytest

from embryogui.formats import Source, agreed_bases
from embryogui.genome import Region
from embryogui.progress import Progress

HBB_C20 = 5_248_232


@pytest.fixture(scope="module")
def family(study, tmp_path_factory):
    """A simulated family with no proband, moved so that the father's variant is HBB c.20A>T."""
    folder = tmp_path_factory.mktemp("hbb")
    made = study(seed=2, regions=(Region("11", 4_250_000, 6_250_000),), child=None, embryos=8, depth=8)
    sites = made.family.genotypes
    own = sites.position == made.family.variants[0].position
    made.set_direct_reads("father", 13, 23)
    shift = HBB_C20 - made.family.variants[0].position
    made.family = replace(made.family, genotypes=replace(sites, locus=sites.locus + shift))
    made.keep_sites(own | (abs(sites.position + shift - HBB_C20) > 50))
    made.family.write_vcf(folder / "family.txt")
    made.family.write_sheet(folder / "samples.csv")
    truth = {name: "affected" if has else "unaffected" for name, has in made.truth().items()}
    return (folder / "family.txt").read_text(), folder / "samples.csv", truth


@pytest.fixture
def run(cli, family, tmp_path):
    """Runs that family, in which the variant's record may be spelt as another variant."""
    text, sheet, truth = family

    def run(name, record="5248232 T A", *options):
        position, ref, alt = record.split()
        spelt, count = re.subn(rf"\t{HBB_C20}\t\.\t\w\t\w\t", f"\t{position}\t.\t{ref}\t{alt}\t", text)
        assert count == 1
        (tmp_path / "f.vcf").write_text(spelt)
        files = "--genotypes", tmp_path / "f.vcf", "--samples", sheet, "--build", "GRCh37"
        return cli(
            "linkage", *files, "--inheritance", "AD", "--variant", f"father={name}", "--json", *options
        )

    run.truth = truth
    return run


def statuses(found):
    return {name: embryo["status"] for name, embryo in found["embryos"].items()}


def notes(found):
    return {note["name"]: note["text"] for note in found["notes"]}


@pytest.mark.parametrize(
    ("name", "record", "note"),
    [
        ("NM_000518.5:c.20A>T", "5248232 T A", "name_placed"),
        ("HBB c.20del", "5248231 CT C", "name_placed"),
        ("HBB c.20dupA", "5248231 C CT", "name_placed"),
        ("HBB c.20_21insC", "5248231 C CG", "name_placed"),
        ("HBB c.19_20delinsT", "5248232 TC A", "name_placed"),
        ("chr11:g.5248233_5248235delCTT", "5248231 ATCT A", "name_placed"),
        ("chr11:g.5248233_5248235del", "5248231 ATCT A", "record_overlaps"),
    ],
)
def test_the_parents_record_is_found(run, name, record, note):
    found = run(name, record).json
    assert statuses(found) == run.truth
    assert note in notes(found)
    assert "23 of 36 reads" in notes(found)["name_placed"]


@pytest.mark.parametrize(
    ("name", "record", "note"),
    [
        ("chr11:g.5248240_5248242del", "5248231 ATCT A", "record_not_taken"),
        ("HBB c.17_19del", "5248231 ATCT A", "record_not_taken"),
        ("HBB c.19_20del", "5248231 CT C", "variant_unseen"),
        ("HBB c.20del", "5248232 T A", "variant_unseen"),
    ],
)
def test_a_nearby_record_is_not_taken_for_it(run, name, record, note):
    found = run(name, record).json
    assert set(statuses(found).values()) == {"inconclusive"}
    assert note in notes(found)


@pytest.mark.parametrize(("bases", "expected"), [("ATCTCTCTCTCG", True), ("ATCGGGGGGTCG", False)])
def test_the_reference_genome_tells_the_ends_of_a_repeat(run, tmp_path, bases, expected):
    (tmp_path / "genome.fa").write_text(f">11\n{'N' * 5248230}{bases}\n")
    found = run("chr11:g.5248240_5248241del", "5248231 ATC A", "--reference", tmp_path / "genome.fa").json
    assert (statuses(found) == run.truth) == expected


def test_another_insertion_at_its_place_rules_it_out(run):
    assert "rules out the variant" in run("HBB c.20_21insC", "5248231 C CT").err


def test_other_bases_than_the_genomes_are_refused(run):
    assert "other bases than the genome has" in run("HBB c.20delC", "5248231 CT C").err


def test_aligned_reads_give_the_bases_on_which_they_agree(tmp_path):
    pysam = pytest.importorskip("pysam")
    reads = [f"r\t0\tchr11\t101\t60\t6M\t*\t0\t0\t{bases}\tIIIIII\n" for bases in ["ACGTAC", "ACCTAC"] * 3]
    (tmp_path / "r.sam").write_text("@SQ\tSN:chr11\tLN:135006516\n" + "".join(reads))
    pysam.sort("-o", str(tmp_path / "r.bam"), str(tmp_path / "r.sam"))
    pysam.index(str(tmp_path / "r.bam"))
    source = Source(tmp_path / "r.bam", "alignments", "r")
    assert agreed_bases([source], Region("11", 100, 107), None, Progress()) == "NACNTACN"


@pytest.mark.twin("test_the_parents_record_is_found")
def test_the_real_family_by_name_is_as_by_position(cli, shared):
    def called(*variants):
        folder = shared / "linkage" / "real-family"
        files = "--genotypes", folder / "family.vcf.gz", "--samples", folder / "samples.csv"
        return cli(
            "linkage", *files, "--inheritance", "AR", "--gene", "MMACHC", "--json", "--variant", *variants
        ).json

    by_name = called("father=c.394C>T", "mother=MMACHC c.609G>A")
    assert by_name["embryos"] == called("father=1:45974001:C:T", "mother=1:45974647:G:A")["embryos"]
    assert by_name["embryos"]["CM1"]["status"] == "carrier"


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("m.3243A>G", (), "Mitochondrial"),
        ("Y:2655000", (), "Y-linked"),
        ("11:5248232", ("--gene", "MT-ND4"), "Mitochondrial"),
        ("11:5248232", ("--inheritance", "YL"), "Y-linked"),
    ],
)
def test_mitochondrial_and_y_linked_conditions_are_refused(run, name, options, words):
    assert f"{words} conditions cannot be tested" in run(name, "5248232 T A", *options).err


@pytest.mark.parametrize(
    ("name", "asked"),
    [("HBB c.20A>T", False), ("HBB c.17A>T", True), ("HBB exon 3 del", True), ("NM_000518.5:c.17A>T", False)],
)
def test_an_assumed_transcript_that_the_parent_does_not_bear_out_is_confirmed(run, name, asked):
    said = notes(run(name).json).get("transcript_unconfirmed", "")
    assert ("placed on NM_000518.5" in said) == asked
