import gzip

import pytest

from embryogui.errors import InputError
from embryogui.formats.family import Source, read_genotypes
from embryogui.formats.inspection import inspect
from embryogui.formats.snp_arrays.reading import read_array
from embryogui.tables import write_table

PROBES = [("1", 1000), ("1", 2000), ("2", 1500), ("X", 3000), ("0", 0)]
CALLS = {"Mum": ["AA", "AB", "BB", "NC", "AA"], "E 1": ["AB", "AB", "AA", "AB", "AB"]}
EXPECTED = [[0, 1, 2, -1], [1, 1, 0, 1]]


def wide(header, spell, above="", separator="\t"):
    rows = [
        [f"p{n}", chrom, str(at), *(cell for calls in CALLS.values() for cell in spell(calls[n]))]
        for n, (chrom, at) in enumerate(PROBES)
    ]
    return above + "".join(separator.join(row) + "\n" for row in [header, *rows])


def final_report(strand, letters):
    rows = [
        f"p{n}\t{name}\t{chrom}\t{at}\t"
        + "\t".join(calls[n].replace("NC", "--").translate(str.maketrans("AB", letters)))
        for name, calls in CALLS.items()
        for n, (chrom, at) in enumerate(PROBES)
    ]
    header = f"SNP Name\tSample ID\tChr\tPosition\tAllele1 - {strand}\tAllele2 - {strand}"
    return "\n".join(["[Header]", "GSGT Version\t2.0.4", "Num Samples\t2", "[Data]", header, *rows]) + "\n"


NUMBERS = {"AA": "0", "AB": "1", "BB": "2", "NC": "-1"}
EXPORTS = {
    "final report": final_report("AB", "AB"),
    "final report in bases": final_report("Top", "AG"),
    "full data table": wide(
        ["Name", "Chr", "Position", "Mum.GType", "Mum.B Allele Freq", "E 1.GType", "E 1.B Allele Freq"],
        lambda c: [c, "0,5"],
    ),
    "axiom": wide(
        ["probeset_id", "Chr_id", "Start", "Mum.CEL_call_code", "E 1.CEL_call_code"],
        lambda c: [c.replace("NC", "NoCall")],
        "##batch=1\n",
    ),
    "axiom numbers": wide(["probeset_id", "Chr_id", "Start", "Mum.CEL", "E 1.CEL"], lambda c: [NUMBERS[c]]),
    "plain": wide(["SNP", "Chromosome", "POS", "Mum", "E 1"], lambda c: [c.lower()], "Family 12\n\n", ";"),
}


def calls_of(path):
    summary = inspect(path)
    assert summary.kind == "array"
    return summary.samples, read_genotypes(
        [Source(path, "array", name) for name in summary.samples]
    ).sites.call.tolist()


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_give_the_same_calls(tmp_path, name):
    (plain := tmp_path / "a.txt").write_text(EXPORTS[name], newline="\r\n")
    (packed := tmp_path / "a.txt.gz").write_bytes(gzip.compress(EXPORTS[name].encode()))
    assert calls_of(plain) == calls_of(packed) == (tuple(CALLS), EXPECTED)


def test_a_workbook(tmp_path):
    header, *rows = [line.split("\t") for line in EXPORTS["full data table"].splitlines()]
    write_table(tmp_path / "a.xlsx", header, rows)
    assert calls_of(tmp_path / "a.xlsx") == (tuple(CALLS), EXPECTED)


def test_a_chas_export_is_named_by_its_file_and_tells_its_build(tmp_path):
    rows = [
        f"S-{n}\t{call}\t{chrom}\t{at}\n"
        for n, ((chrom, at), call) in enumerate(zip(PROBES, CALLS["E 1"], strict=True))
    ]
    (path := tmp_path / "E1.cychp.txt").write_text(
        "# UCSC Genomic Version: hg19\nProbe Set ID\tCall Codes\tChromosome\tChromosomal Position\n"
        + "".join(rows)
    )
    assert calls_of(path) == (("E1",), EXPECTED[1:]) and inspect(path).build == "GRCh37"


def test_intensities(tmp_path):
    (path := tmp_path / "a.txt").write_text(EXPORTS["full data table"])
    assert read_array(path, ["Mum"])[0].baf.tolist() == [0.5] * 4


@pytest.mark.parametrize(
    "text", ["chrom\tstart\tend\tE1\n1\t0\t1000\t2\n1\t1000\t2000\t0\n", "sample,role\na,father\n", "hello"]
)
def test_other_tables_are_not_arrays(tmp_path, text):
    (tmp_path / "a.tsv").write_text(text)
    assert inspect(tmp_path / "a.tsv") is None


def test_problems_are_named(tmp_path):
    (path := tmp_path / "a.txt").write_text("SNP Name\tSample ID\tAllele1 - AB\tAllele2 - AB\np\ts\tA\tB\n")
    with pytest.raises(InputError, match="no positions"):
        inspect(path)
    path.write_text(EXPORTS["axiom"].replace("NoCall", "maybe"))
    with pytest.raises(InputError, match="“maybe” is not a call"):
        calls_of(path)


def test_only_calls_in_bases_mix_with_a_vcf(tmp_path):
    (vcf := tmp_path / "f.vcf").write_text(
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tf\n1\t1000\t.\tG\tA\t.\t.\t.\tGT\t0/1\n"
    )
    sources = [Source(vcf, "vcf", "f"), Source(array := tmp_path / "a.txt", "array", "Mum")]
    array.write_text(final_report("Plus", "AG"))
    assert read_genotypes(sources).sites.call.tolist() == [[1], [2]]
    array.write_text(EXPORTS["final report"])
    with pytest.raises(InputError, match="alleles A and B"):
        read_genotypes(sources)
