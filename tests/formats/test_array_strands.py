"""Arrays' strands, their rows that play no part, and their limits."""

import csv
import gzip
import io
import random

import numpy as np
import pytest

from embryogui.analysis.input_files import identify
from embryogui.errors import InputError
from embryogui.formats import Source, inspect, read_array, read_genotypes
from embryogui.formats.snp_arrays import calls, reading, text

RNG = random.Random(0)
COMPLEMENT = str.maketrans("ACGT", "TGCA")
# A probe's alleles A and B on the Top strand, whether that is the minus strand, and the copies of B.
PROBES = [(RNG.choice(["AG", "AC"]), RNG.random() < 0.5, RNG.randrange(3)) for _ in range(200)]


def spelled(strand, top, minus):
    if strand == "AB":
        return "AB"
    return top.translate(COMPLEMENT) if strand == "Plus" and minus else top


def report(path, *strands, headed=None, name="P", probes=PROBES):
    headings = [
        f"Allele{number}{each}" for each in headed or [f" - {s}" for s in strands] for number in (1, 2)
    ]
    lines = ["[Header]", "[Data]", "\t".join(["SNP Name", "Sample ID", "Chr", "Position", *headings])]
    for number, (top, minus, copies) in enumerate(probes, 1):
        alleles = [spelled(strand, top, minus)[copies > n] for strand in strands for n in (1, 0)]
        lines.append("\t".join([f"p{number}", name, "1", f"{number}000", *alleles]))
    path.write_text("\n".join(lines) + "\n")
    return Source(path, "array", name)


@pytest.fixture
def vcf(tmp_path):
    lines = ["#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT f"]
    for number, (top, minus, _) in enumerate(PROBES, 1):
        lines.append(f"1 {number}000 . {' '.join(spelled('Plus', top, minus))} . . . GT 0/1")
    (path := tmp_path / "f.vcf").write_text("\n".join(lines).replace(" ", "\t") + "\n")
    return Source(path, "vcf", "f")


@pytest.fixture
def score(cli, tmp_path):
    rows = [
        f"1\t{n}000\t{spelled('Plus', top, minus)[1]}\t{n}" for n, (top, minus, _) in enumerate(PROBES, 1)
    ]
    head = "#pgs_id=S\n#genome_build=GRCh38\nchr_name\tchr_position\teffect_allele\teffect_weight\n"
    (path := tmp_path / "score.txt").write_text(head + "\n".join(rows))
    return lambda array: cli("prs", "score", "--genotypes", array.path, "--score", path, "--json")


@pytest.mark.parametrize("strands", [("AB", "Plus"), ("Top", "Forward", "Plus", "AB")])
def test_the_plus_columns_are_summed_and_mixed_with_a_vcf(tmp_path, vcf, score, strands):
    array = report(tmp_path / "a.txt", *strands)
    assert read_genotypes([vcf, array]).sites.call[1].tolist() == [copies for *_, copies in PROBES]
    total = sum(number * copies for number, (*_, copies) in enumerate(PROBES, 1))
    assert score(array).json["scores"]["S"]["samples"]["P"]["sum"] == pytest.approx(total)


@pytest.mark.parametrize("heading", [" - Top", " - Forward", " - Design", ""])
def test_another_strand_serves_only_beside_its_like(tmp_path, vcf, score, heading):
    array, twin = (report(tmp_path / f"{name}.txt", "Top", headed=[heading], name=name) for name in "ab")
    assert score(array).code == 2 and "strand" in score(array).err
    for other in (vcf, report(tmp_path / "c.txt", "Plus"), report(tmp_path / "d.txt", "AB")):
        with pytest.raises(InputError, match="plus-strand bases"):
            read_genotypes([other, array])
    found = read_genotypes([array, twin]).sites.call
    assert np.array_equal(*found) and (found[0] == 1).tolist() == [copies == 1 for *_, copies in PROBES]


def test_a_heading_that_says_plus_is_checked_against_the_other_files(tmp_path, vcf):
    wrong = report(tmp_path / "a.txt", "Top", headed=[" - Plus"])
    for other in (vcf, report(tmp_path / "b.txt", "Plus")):
        with pytest.raises(InputError, match=r"a\.txt has the bases of the other strand"):
            read_genotypes([other, wrong])


def test_files_meet_on_the_strand_that_all_have(tmp_path):
    both, only = (
        report(tmp_path / "a.txt", "AB", "Plus"),
        report(tmp_path / "b.txt", "AB", probes=PROBES[:50]),
    )
    assert read_genotypes([both, only]).sites.call[:, :50].tolist() == [[c for *_, c in PROBES[:50]]] * 2


def test_a_row_of_gt_calls_is_no_header(tmp_path):
    (path := tmp_path / "a.txt").write_text("chr\tposition\ta\tb\tc\n1\t5\tGG\tGG\tGG\n1\t9\tGT\tGT\tGT\n")
    assert inspect(path).samples == ("a", "b", "c")
    path.write_text(
        "Name\tChr\tPosition\ta.GType\ta.Top Alleles\ta.Plus/Minus Alleles\np\t1\t5\tAB\tCA\tGT\nq\t1\t9\tBB\tCC\tGG\n"
    )
    assert read_array(path, ["a"])[0].alleles.tobytes() == b"GTGG"


@pytest.mark.parametrize("seed", range(12))
def test_any_way_of_saving_gives_what_was_written(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(text, "_PIECE", rng.choice([1000, 1 << 22]))
    monkeypatch.setattr(reading, "_KEPT_BYTES", rng.choice([0, 1 << 22]))
    separator, names = "\t;,"[seed % 3], ["Mère, 1", 'a long "name" of one', 'a long "name" of two']
    rows = [
        [
            f"p{at}",
            name,
            rng.choice(["1", "chr2"]),
            at,
            rng.choice(["AA", "ab", "NC", ""]),
            rng.uniform(-2, 2),
        ]
        for at in range(1000, 1300)
        for name in names
    ]
    if seed % 2:
        rows.sort(key=lambda row: row[1])
    stream = io.StringIO()
    quoting, end = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]), rng.choice(["\n", "\r\n", "\r"])
    writer = csv.writer(stream, delimiter=separator, quoting=quoting, lineterminator=end)
    writer.writerow(["SNP Name", "Sample ID", "Chr", "Position", "GType", "Log R Ratio"])
    for *cells, ratio in rows:
        number = rng.choice([f"{ratio:.6f}", f"{ratio:.6e}", f"{ratio}"])
        writer.writerow([*cells, number.replace(".", "," if separator == ";" else ".")])
        writer.writerows([[""] * 6] * (rng.random() < 0.01))
    encoding = ["utf-8", "utf-16", "cp1252", "utf-8-sig"][seed % 4]
    (path := tmp_path / "a.txt").write_bytes(stream.getvalue().encode(encoding))
    assert set(inspect(path).samples) == set(names)
    for name, sample in zip(names, read_array(path, names), strict=True):
        own = [row for row in rows if row[1] == name]
        assert sample.locus.tolist() == [(int(row[2][-1]) << 32) + row[3] for row in own]
        assert sample.alleles.tobytes() == b"".join(
            {"AA": b"AA", "ab": b"AB"}.get(row[4], b"\0\0") for row in own
        )
        assert sample.log_r == pytest.approx([row[5] for row in own], abs=1e-5)


def test_rows_that_play_no_part_are_listed(cli, tmp_path):
    array = report(tmp_path / "a.txt", "AB")
    assert not identify(array.path).left_out
    with array.path.open("a") as file:
        file.write("x\tP\t0\t0\tA\tA\nx\tP\tMT\t5\tA\tA\nx\tP\t1\t\tA\tA\nx\tP\t1\t1000\tA\tB\n")
    (sheet := tmp_path / "sheet.csv").write_text("sample,role\nP,father\n")
    words = "--genotypes", array.path, "--samples", sheet, "--inheritance", "AD", "--build", "GRCh37"
    assert "duplicated or badly mapped" in cli("linkage", *words, "--variant", "father=1:100500").err
    array.path.write_text(array.path.read_text().replace("\tP\t1\t", "\tP\t3\t"))
    said = " ".join(cli("linkage", *words, "--variant", "father=3:100500").out.split())
    assert "In a.txt, 3 of its 204 rows have no position" in said and "2 probes share a position" in said


HEAD = "Num SNPs\t3\nSample ID\tChr\tPosition\tGType\n"
THREE = "{0}\t1\t1\tAA\n{0}\t1\t2\tAB\n{0}\t1\t3\tBB\n"
REFUSED = {
    "no rows": "",
    "cut short in its last row": THREE.format("a") + "a\t1\t4",
    "its last sample has 1 probes": THREE.format("a") + "b\t1\t1\tAA\n",
    "nothing under “Sample ID”": THREE.format("a") + THREE.format(""),
    "most positions twice": THREE.format("a") * 2,
    "3 have no position": THREE.format("a").replace("a\t1", "a\tone"),
    "is not a whole number": THREE.format("a") + "a\t1\t4.5\tAA\n",
    "past the limits": "".join(THREE.format(number) for number in range(1001)),
    "a line of over a million": THREE.format("a") * 99 + "A" * 2_000_000,
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_would_lose_rows_is_refused(tmp_path, words):
    (path := tmp_path / "a.txt").write_text(HEAD + REFUSED[words])
    with pytest.raises(InputError, match=words):
        inspect(path)


def test_a_packed_file_past_the_limits_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_CALLS", calls.MAX_CALLS // 100_000)
    monkeypatch.delattr(reading, "_read")
    (path := tmp_path / "a.txt.gz").write_bytes(gzip.compress((HEAD + THREE.format("a") * 400).encode()))
    with pytest.raises(InputError, match="past the limits"):
        inspect(path)
