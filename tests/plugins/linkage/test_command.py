"""The command, on simulated files of each kind and on the reference data."""

import gzip
import json
import re

import numpy as np
import pytest

from embryogui.formats.family import Source, read_genotypes
from embryogui.formats.inspection import inspect
from embryogui.genome.builds import Region
from embryogui.inheritance.chains import Member
from embryogui.inheritance.checks import check_family
from embryogui.inheritance.composition import SPERM
from embryogui.inheritance.model import Inheritance, marker_sites

REAL = ("--inheritance", "AR", "--variant", "father=1:45974001:C:T", "--variant", "mother=chr1:45974647:G:A")


def linkage(cli, files, sheet, *words):
    return cli("linkage", "--genotypes", *files, "--samples", sheet, "--json", *words)


def rewrite(lines, form, folder):
    """The joint VCF as calls alone, likelihoods alone, or a file for each sample."""
    head, body = (
        [line for line in lines if line[0] == "#"],
        [line.split("\t") for line in lines if line[0] != "#"],
    )
    names, files = head[-1].split("\t")[9:], {}

    def likelihoods(cell):
        ref, alt = map(int, cell.split(":")[1].split(","))
        return ",".join(
            str(x - min(30 * alt, 3 * (ref + alt), 30 * ref)) for x in (30 * alt, 3 * (ref + alt), 30 * ref)
        )

    if form in ("GT", "PL"):
        spell = likelihoods if form == "PL" else lambda cell: cell[:3]
        files["family"] = head + ["\t".join([*row[:8], form, *map(spell, row[9:])]) for row in body]
    for column, name in enumerate(names if form.startswith("one") else (), 9):
        rows = [
            [*row[:9], row[column]]
            for row in body
            if "1" in row[column][:3] or (form == "one gVCF each" and row[column][0] == "0")
        ]
        for row in (row for row in rows if row[9].startswith("0/0")):
            row[4], row[7], row[8], row[9] = (
                "<NON_REF>",
                f"END={row[1]}",
                "GT:DP",
                f"0/0:{row[9].split(':')[2]}",
            )
        files[name] = [*head[:-1], "\t".join([*head[-1].split("\t")[:9], name]), *map("\t".join, rows)]
    for name, text in files.items():
        (folder / f"{name}.vcf").write_text("\n".join(text) + "\n")
    return [folder / f"{name}.vcf" for name in files]


@pytest.mark.parametrize("form", ["GT", "PL", "one VCF of variants each", "one gVCF each", "BAM"])
def test_each_form_of_input_gives_the_truth(study, cli, sequence, tmp_path, form):
    made = study(embryos=5, depth=4, troubles={5: "swap"})
    family, variant = made.family, made.family.variants[0]
    family.write_vcf(tmp_path / "joint.txt")
    family.write_sheet(tmp_path / "sheet.csv")
    files = (
        sequence(family, tmp_path)
        if form == "BAM"
        else rewrite((tmp_path / "joint.txt").read_text().splitlines(), form, tmp_path)
    )
    words = "--inheritance", "ad", "--variant", f"father=20:{variant.position}:{variant.ref}:{variant.alt}"
    embryos = linkage(cli, files, tmp_path / "sheet.csv", *words).json["embryos"]
    assert embryos.pop("E5")["father"]["category"] == "no_result"
    for name, embryo in embryos.items():
        assert (embryo["status"], embryo["flags"]) == ("affected" if made.truth()[name] else "unaffected", [])


def test_aligned_reads_are_counted_further_where_a_flank_is_empty(study, cli, sequence, tmp_path):
    made = study(embryos=3, regions=(Region("20", 32_000_000, 38_000_000),), spacing=6000, direct_reads=False)
    position = made.family.variants[0].position
    offsets = made.family.genotypes.position - position
    made.keep_sites((offsets < -1_800_000) | (offsets > 0))
    made.family.write_sheet(tmp_path / "sheet.csv")
    words = "--inheritance", "ad", "--variant", f"father=20:{position}"
    found = linkage(cli, sequence(made.family, tmp_path), tmp_path / "sheet.csv", *words).json
    assert found["window"][0] < position - 1_800_000
    for name, embryo in found["embryos"].items():
        assert embryo["risk"] == pytest.approx(float(made.truth()[name]), abs=0.001)


@pytest.mark.twin("plugins/linkage/test_families.py::test_recessive")
def test_the_real_family(cli, shared, tmp_path, pdf_text):
    folder = shared / "linkage/real-family"
    embryos = linkage(
        cli, [folder / "family.vcf.gz"], folder / "samples.csv", *REAL, "--report", tmp_path / "a.pdf"
    ).json["embryos"]
    first, second = embryos["CM1"], embryos["CM2"]
    assert (first["status"], first["flags"], first["mother"]["category"]) == ("carrier", [], "normal")
    assert (second["status"], second["flags"]) == ("inconclusive", ["maternal_contamination"])
    assert (second["father"]["category"], second["mother"]["p"]) == ("disease_carrying", None)
    assert all(
        words in pdf_text(tmp_path / "a.pdf")
        for words in ("CM1 Carrier", "cannot be detected", "Decision limits")
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("AD --variant father=20:{at} --build GRCh38", "GRCh37.*GRCh38"),
        ("AD --variant mother=20:{at}:{ref}:{alt}", "rules out"),
        ("AD --variant father=20:{at}:{alt}:{other}", "reference base"),
        ("AD --variant father=2:45974001", "no SNPs"),
        ("AD --variant father=21:145974001", "beyond the end"),
        ("AD --variant 20:{at}", "whose variant"),
        ("XLR --variant mother=20:{at}", "X-linked"),
        ("AD --variant father=20:{at} --window 0", "window"),
    ],
)
def test_bad_input_gets_one_message(cli, study, tmp_path, words, message):
    family = study().family
    family.write_vcf(tmp_path / "family.vcf.gz")
    family.write_sheet(tmp_path / "sheet.csv")
    (variant,) = family.variants
    other = min(set("ACGT") - {variant.ref, variant.alt})
    words = words.format(at=variant.position, ref=variant.ref, alt=variant.alt, other=other).split()
    ran = linkage(cli, [tmp_path / "family.vcf.gz"], tmp_path / "sheet.csv", "--inheritance", *words)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1) and re.search(message, ran.err)


@pytest.mark.parametrize("number", ["1", "[23]"])
@pytest.mark.twin("plugins/linkage/test_families.py::test_any_source_of_phase")
def test_the_reference_simulations_agree_with_their_truth_or_are_withheld(cli, shared, number):
    cleared = []
    for folder in sorted(shared.glob(f"linkage/simulated/*-{number}")):
        truth = json.loads((folder / "truth.json").read_text())
        found = linkage(
            cli, [folder / "family.vcf.gz"], folder / "samples.csv", *truth["arguments"].split()
        ).json["embryos"]
        for name, expected in truth["embryos"].items():
            spoiled = expected["trouble"] not in ("", "crossover")
            assert bool(found[name]["flags"]) == spoiled, (folder.name, name)
            for parent, carries in expected["carries"].items():
                category = found[name][parent]["category"]
                allowed = (
                    ["no_result"]
                    if spoiled
                    else ["disease_carrying"]
                    if carries
                    else ["normal", "normal_risk"]
                )
                assert category in allowed, (folder.name, name)
                cleared += [category == "normal"] * (not carries and not spoiled)
    assert len(cleared) > 40 and np.mean(cleared) > 0.85


def array(shared, number):
    return next(shared.glob(f"linkage/real-arrays/GSM{number}*"))


@pytest.mark.parametrize(("mother", "flags"), [(4472415, []), (4472407, ["not_this_family"])])
@pytest.mark.twin("test_simulated_arrays_with_the_true_and_a_wrong_mother")
def test_real_arrays_with_the_true_and_a_wrong_mother(cli, shared, tmp_path, mother, flags):
    files = [array(shared, number) for number in (4472397, mother, 4472424, 4472409)]
    rows = [
        f"{path.name.split('.')[0]},{role}\n"
        for path, role in zip(files, ("father", "mother", "embryo", "embryo"), strict=True)
    ]
    (tmp_path / "sheet.csv").write_text("sample,role\n" + "".join(rows))
    words = "--inheritance", "AD", "--variant", "father=11:5248232"
    assert "build" in linkage(cli, files, tmp_path / "sheet.csv", *words).err
    found = linkage(cli, files, tmp_path / "sheet.csv", *words, "--build", "GRCh37").json
    assert [embryo["flags"] for embryo in found["embryos"].values()] == [flags, ["failed_amplification"]]


@pytest.mark.twin("plugins/linkage/test_families.py::test_any_source_of_phase")
def test_real_pronuclei_phase_as_sperm(shared):
    paths = [
        array(shared, 4472397),
        array(shared, 4472415),
        *sorted(shared.glob("linkage/real-arrays/*pMII*")),
    ]
    sites = read_genotypes(
        [Source(path, "array", inspect(path).samples[0]) for path in paths], [Region("2")]
    ).sites
    members = [Member(0, "father"), Member(1, "mother"), *(Member(row, "sperm", True) for row in range(2, 7))]
    model = Inheritance(sites.sites(marker_sites(sites, members)), members, "GRCh37")
    assert [assessment.trouble for assessment in check_family(model)] == [None] * 7
    # A man's chromosome 2 is about 2 Morgans long.
    assert 4 <= sum(len(model.crossovers(number, SPERM)) for number in range(2, 7)) <= 18
    assert np.mean([np.abs(model.path(number, SPERM) - 0.5) > 0.45 for number in range(2, 7)]) > 0.8


@pytest.mark.twin("plugins/linkage/test_families.py::test_x_linked_with_the_sex_inferred")
def test_the_illumina_trios_child_is_a_sound_male(cli, shared, tmp_path):
    files = sorted(shared.glob("linkage/illumina-trio/*.gz"))
    names = [gzip.decompress(path.read_bytes()).split(b"\t")[3].decode().split(".")[0] for path in files]
    (tmp_path / "sheet.csv").write_text("sample,role\n{},father\n{},mother\n{},embryo\n".format(*names))
    words = "--inheritance", "XLR", "--variant", "mother=X:69000000", "--build", "GRCh37"
    (child,) = linkage(cli, files, tmp_path / "sheet.csv", *words).json["embryos"].values()
    assert (child["sex"], child["flags"]) == ("male", [])


@pytest.mark.twin("test_each_form_of_input_gives_the_truth")
def test_bare_calls_of_thin_amplified_parents_are_no_mismatch(shared, cli, tmp_path):
    folder = shared / "linkage/simulated/grandparent-1"
    truth = json.loads((folder / "truth.json").read_text())
    files = rewrite(
        gzip.decompress((folder / "family.vcf.gz").read_bytes()).decode().splitlines(), "GT", tmp_path
    )
    found = linkage(cli, files, folder / "samples.csv", *truth["arguments"].split()).json["embryos"]
    expected = {
        name: "affected" if each["carries"]["father"] else "unaffected"
        for name, each in truth["embryos"].items()
    }
    assert {name: each["status"] for name, each in found.items()} == expected


@pytest.mark.parametrize("wrong_mother", [False, True])
def test_simulated_arrays_with_the_true_and_a_wrong_mother(study, wrong_mother):
    made = study(spacing=2000, wrong_mother=wrong_mother, direct_reads=False)
    made.family = made.family.on_arrays(1, {})
    if wrong_mother:
        categories = {call.calls["father"].category for call in made.calls().values()}
        assert "no_result" in categories and not categories & {"normal", "normal_risk"}
    else:
        assert made.is_right()


def test_embryos_that_a_sheet_forgot_have_no_result_and_say_why(cli, study, tmp_path):
    family = study(embryos=2).family
    family.write_vcf(tmp_path / "family.vcf.gz")

    def flags(rows):
        (tmp_path / "sheet.csv").write_text(f"sample,role\nfather,father\nmother,mother\n{rows}")
        words = "--inheritance", "AD", "--variant", f"father=20:{family.variants[0].position}"
        found = linkage(cli, [tmp_path / "family.vcf.gz"], tmp_path / "sheet.csv", *words).json["embryos"]
        return {name: (each["status"], each["flags"]) for name, each in found.items()}

    assert flags("") == dict.fromkeys(("E1", "E2"), ("inconclusive", ["not_in_sheet"]))
    assert list(flags("E1,embryo")) == ["E1"]
