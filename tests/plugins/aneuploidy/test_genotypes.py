import numpy as np
import pytest

from embryogui.case.conditions import CHROMOSOMES
from embryogui.depth.simulation import Biopsy, Change, simulate_run
from embryogui.genome.builds import LENGTHS

# Each embryo's copies, where not one from the father (P) and one from the mother (M). S is a stranger's,
# and m and n are the two of the mother's own cells.
EMBRYOS = {
    "normal": {},
    "trisomy": {"16": "PMM"},
    "monosomy": {"7": "M"},
    "disomy": {"15": "MM"},
    "digynic": {"all": "PMM"},
    "diandric": {"all": "PPM"},
    "haploid": {"all": "M"},
    "contaminated": {"all": "PMPMmn"},
    "stranger": {"all": "SM"},
}


@pytest.fixture(scope="module")
def family():
    """Chromosomes, positions, and each sample's [copies of ALT, copies]."""
    rng, lengths = np.random.default_rng(1), LENGTHS["GRCh37"]
    places = [(c, at) for c in CHROMOSOMES[:22] for at in range(50_000, lengths[c], 110_000)]
    chrom, size = np.array([c for c, _ in places]), len(places)
    founders = rng.random((5, size)) < rng.uniform(0.15, 0.85, size)

    def copy(kind):
        path = (np.cumsum(rng.random(size) < 0.0012) + rng.integers(2)) % 2
        fixed = {"m": 2, "n": 3, "S": 4}
        return founders[fixed[kind]] if kind in fixed else founders[path + 2 * (kind == "M"), np.arange(size)]

    samples = {"father": (founders[:2].sum(0), 2), "mother": (founders[2:4].sum(0), 2)}
    for name, changes in EMBRYOS.items():
        kinds = changes.get("all", "PM")
        made = {kind: copy(kind) for kind in "PM"}
        alt = sum(made[k].astype(int) if "m" in kinds and k in made else copy(k).astype(int) for k in kinds)
        copies = np.full(size, len(kinds))
        for own, kinds in changes.items():
            alt = np.where(chrom == own, sum(copy(k).astype(int) for k in kinds), alt)
            copies[chrom == own] = len(kinds)
        samples[name] = alt, copies
    return places, samples


def sheet(folder, names):
    roles = "".join(f"{name},{name if name.endswith('ther') else 'embryo'}\n" for name in names)
    (folder / "sheet.csv").write_text(f"sample,role\n{roles}")
    return "--samples", folder / "sheet.csv", "--build", "GRCh37", "--json"


def test_a_vcf_beside_depth(cli, family, tmp_path):
    (places, samples), rng, columns = family, np.random.default_rng(2), []
    for name, (alt, copies) in samples.items():
        depth, share = (
            rng.poisson(30 if name.endswith("ther") else 6, len(places)),
            alt / copies * 0.99 + 0.005,
        )
        reads = rng.binomial(depth, share if name.endswith("ther") else rng.beta(8 * share, 8 - 8 * share))
        columns.append([f"./.:{d - a},{a}" for d, a in zip(depth.tolist(), reads.tolist(), strict=True)])
    lines = [
        "##fileformat=VCFv4.2",
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t" + "\t".join(samples),
    ]
    lines += [
        "\t".join([c, str(at), ".\tA\tG\t.\t.\t.\tGT:AD", *row])
        for (c, at), *row in zip(places, *columns, strict=True)
    ]
    (tmp_path / "all.vcf").write_text("\n".join(lines) + "\n")
    (tmp_path / "locus.vcf").write_text("\n".join(lines[:60]) + "\n")
    changes = {"trisomy": [Change("16", 3)], "monosomy": [Change("7", 1)]}
    simulate_run([Biopsy(name, False, changes.get(name, ())) for name in EMBRYOS], 1).write(
        tmp_path / "t.tsv"
    )
    options = sheet(tmp_path, samples)
    found = cli("aneuploidy", "--counts", tmp_path / "t.tsv", "--genotypes", tmp_path / "all.vcf", *options)
    found = found.json["samples"]
    assert {name: found[name]["description"] for name in list(EMBRYOS)[:7]} == {
        "normal": "No gain or loss found",
        "trisomy": "Trisomy 16 (maternal, meiotic)",
        "monosomy": "Monosomy 7 (paternal)",
        "disomy": "Maternal uniparental disomy 15",
        "digynic": "Triploidy (extra maternal set)",
        "diandric": "Triploidy (extra paternal set)",
        "haploid": "Haploidy (maternal set only)",
    }
    assert found["contaminated"]["status"] == found["stranger"]["status"] == "no_result"
    assert "contamination" in found["contaminated"]["reason"]
    assert "parent" not in found["stranger"]["description"]
    locus = cli("aneuploidy", "--genotypes", tmp_path / "locus.vcf", *options).json["samples"]
    assert not any(each["assessed"] or each["events"] for each in locus.values())


def test_arrays_with_and_without_parents(cli, family, tmp_path):
    (places, samples), rng = family, np.random.default_rng(3)
    names = ["father", "mother", "normal", "trisomy", "monosomy", "disomy", "diandric"]
    columns = {
        "Name": range(len(places)),
        "Chr": [c for c, _ in places],
        "Position": [at for _, at in places],
    }
    for name in names:
        alt, copies = samples[name]
        baf = np.clip(alt / copies + rng.normal(0, 0.04, len(alt)), 0, 1)
        columns[f"{name}.GType"] = np.array(["AA", "AB", "BB"])[np.digitize(baf, [0.2, 0.8])]
        columns[f"{name}.B Allele Freq"] = baf.round(3)
        columns[f"{name}.Log R Ratio"] = (
            0.55 * np.log2(copies / np.median(copies)) + rng.normal(0, 0.2, len(alt))
        ).round(3)
    rows = [columns, *zip(*columns.values(), strict=True)]
    (tmp_path / "a.txt").write_text("\n".join("\t".join(map(str, row)) for row in rows))
    found = cli("aneuploidy", "--genotypes", tmp_path / "a.txt", *sheet(tmp_path, names)).json["samples"]
    assert [found[name]["iscn"] for name in names[2:]] == [
        "arr (1-22)x2",
        "arr (16)x3 mat",
        "arr (7)x1 pat",
        "arr upd(15)mat",
        "arr (1-22)x3 pat",
    ]
    alone = cli("aneuploidy", "--genotypes", tmp_path / "a.txt", "--build", "GRCh37", "--json").json[
        "samples"
    ]
    assert [alone[name]["iscn"] for name in names[2:5]] == ["arr (1-22)x2", "arr (16)x3", "arr (7)x1"]
    assert alone["diandric"]["status"] == "no_result"


@pytest.mark.twin("test_arrays_with_and_without_parents")
def test_real_arrays(cli, shared, tmp_path):
    roles = {
        "4472397": "father",
        "4472415": "mother",
        "4472424": "embryo",
        "4472409": "embryo",
        "4774680": "embryo",
    }
    files = [next((shared / "linkage/real-arrays").glob(f"GSM{number}*")) for number in roles]
    rows = "".join(f"{f.name.split('.')[0]},{role}\n" for f, role in zip(files, roles.values(), strict=True))
    (tmp_path / "s.csv").write_text(f"sample,role\n{rows}")
    found = cli(
        "aneuploidy", "--genotypes", *files, "--samples", tmp_path / "s.csv", "--build", "GRCh37", "--json"
    )
    biopsy, failed, pronucleus = found.json["samples"].values()
    assert (biopsy["status"], biopsy["sets"]) == ("euploid", 2), biopsy
    assert failed["status"] == "no_result" and "failed" in failed["reason"]
    assert pronucleus["description"] == "Haploidy (paternal set only)"
