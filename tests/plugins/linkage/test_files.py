"""Several files of one tube all count, once, and are checked against each other."""

from dataclasses import replace

import numpy as np
import pytest

from embryogui.formats.genotypes import NO_CALL, UNLISTED, Genotypes, loci
from embryogui.formats.tubes import merge_rows


class Files:
    def __init__(self, made, folder, cli):
        self.made, self.family, self.folder, self.cli = made, made.family, folder, cli
        self.at_variant = self.family.genotypes.position == self.family.variants[0].position
        self.family.write_sheet(folder / "sheet.csv")

    def vcf(self, name, sites=slice(None), genotypes=None):
        replace(self.family, genotypes=(genotypes or self.family.genotypes).sites(sites)).write_vcf(
            self.folder / name
        )
        return self.folder / name

    def arrays(self, bases):
        sites = self.family.genotypes.sites(~self.at_variant)
        lines = ["chr\tposition\t" + "\t".join(tube.name for tube in self.family.tubes)]
        for position, ref, alt, calls in zip(
            sites.position, sites.ref, sites.alt, sites.sure_calls().T, strict=True
        ):
            a, b = (chr(ref), chr(alt)) if bases else "AB"
            lines.append(
                "\t".join(["20", str(position), *([a + a, a + b, b + b, "NC"][call] for call in calls)])
            )
        (self.folder / "arrays.txt").write_text("\n".join(lines) + "\n")
        return self.folder / "arrays.txt"

    def run(self, *files):
        variant = self.family.variants[0]
        words = (
            "--inheritance",
            "AD",
            "--origin=inherited",
            "--variant",
            f"father=20:{variant.position}:{variant.ref}:{variant.alt}",
        )
        return self.cli(
            "linkage", "--genotypes", *files, "--samples", self.folder / "sheet.csv", "--json", *words
        ).json

    def is_right(self, found):
        expected = {name: "affected" if has else "unaffected" for name, has in self.made.truth().items()}
        assert {name: embryo["status"] for name, embryo in found["embryos"].items()} == expected
        return True


@pytest.fixture
def files(study, tmp_path, cli):
    return lambda **design: Files(study(**design), tmp_path, cli)


@pytest.mark.parametrize("snps", ["vcf", "bam", "array of bases", "array of A and B"])
def test_the_snps_and_the_amplicon_both_count(files, sequence, snps):
    made = files(child=False, wrong_status=True, depth=40 if "array" in snps else 2)
    others = replace(made.family, genotypes=made.family.genotypes.sites(~made.at_variant))
    if snps == "bam":
        first = list(sequence(others, made.folder))
    else:
        first = [made.vcf("snps.vcf", ~made.at_variant) if snps == "vcf" else made.arrays("bases" in snps)]
    found = made.run(*first, made.vcf("amplicon.vcf", made.at_variant))
    assert made.is_right(found) and found["embryos"]["E1"]["doubts"] == ["status_opposed"]
    assert "files_unchecked" in [note["name"] for note in found["notes"]]


def test_files_of_different_regions_give_what_one_file_would(files):
    made = files(depth=0.3, direct_reads=False)
    left = made.family.genotypes.position < 2_400_000
    found = made.run(made.vcf("left.vcf", left), made.vcf("right.vcf", ~left))
    assert found["embryos"] == made.run(made.vcf("whole.vcf"))["embryos"] and found["not_used"] == []


def test_the_same_reads_twice_count_once(files, sequence):
    made = files(depth=0.3, direct_reads=False)
    alone = made.run(made.vcf("a.vcf"))
    assert made.run(made.vcf("a.vcf"), made.vcf("b.vcf")) == alone
    assert made.run(made.vcf("a.vcf"), *sequence(made.family, made.folder)) == alone


def test_two_independent_readings_of_each_tube_agree(files):
    made = files(depth=4)
    whole, rng = made.family.genotypes, np.random.default_rng(0)
    ref, alt = (rng.binomial(reads, 0.5).astype(np.int16) for reads in whole.data[:2])
    halves = (
        replace(whole, ref_reads=ref, alt_reads=alt),
        replace(whole, ref_reads=whole.ref_reads - ref, alt_reads=whole.alt_reads - alt),
    )
    found = made.run(*(made.vcf(f"{number}.vcf", genotypes=half) for number, half in enumerate(halves)))
    # Sites that mis-map in every sample may be set aside.
    assert made.is_right(found) and {note["name"] for note in found["notes"]} - {"bad_blocks"} == {
        "gene_not_stated"
    }


def test_a_siblings_data_under_an_embryos_name_stop_it_and_name_both_files(files):
    made = files(embryos=6)
    healthy, carrier = made.made.one(False), made.made.one(True)
    rows = list(range(len(made.family.tubes)))
    rows[made.made.row(healthy)] = made.made.row(carrier)
    found = made.run(made.vcf("one.vcf"), made.vcf("two.vcf", genotypes=made.family.genotypes.samples(rows)))
    embryo = found["embryos"][healthy]
    assert (embryo["status"], embryo["flags"]) == ("inconclusive", ["files_disagree"])
    assert "one.vcf" in embryo["explanation"] and "two.vcf" in embryo["explanation"]
    assert found["embryos"][carrier]["doubts"] == ["files_suspect"]


def test_a_parents_two_files_of_different_people_stop_the_family(files):
    made = files()
    other = made.family.genotypes.samples([2, 1, 2, 3, 4, 5, 6])
    found = made.run(made.vcf("one.vcf"), made.vcf("two.vcf", genotypes=other))
    assert all(
        e["status"] == "inconclusive" and "files_disagree" in e["flags"] for e in found["embryos"].values()
    )


def test_not_listed_means_reference_only_where_that_file_has_the_data():
    sites = Genotypes.empty(2, loci([1, 1, 2, 2], [10, 20, 10, 20]))
    sites.call[0] = [1, UNLISTED, UNLISTED, UNLISTED]
    sites.alt_reads[1, 2] = 9
    merged = merge_rows(sites, [[0, 1]])
    assert merged.call[0].tolist() == [1, UNLISTED, NO_CALL, NO_CALL] and merged.alt_reads[0, 2] == 9
