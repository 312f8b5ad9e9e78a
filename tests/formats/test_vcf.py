import gzip
import sys

import numpy as np
import pytest

from embryogui.errors import InputError
from embryogui.formats.dosages import VcfDosages
from embryogui.formats.family import Source, read_genotypes
from embryogui.formats.genotypes import NO_CALL, UNLISTED, Target
from embryogui.formats.inspection import inspect
from embryogui.formats.tubes import merge_rows
from embryogui.formats.vcf import text as vcf_text
from embryogui.genome.builds import Region
from embryogui.inheritance.simulation import Design, simulate_family
from embryogui.progress import Progress

HEAD = "##fileformat=VCFv4.2\n##contig=<ID=chr1,length=249250621>\n"
HEAD += "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t"


def write(path, *records, samples="a"):
    """Each record is "POS REF ALT FORMAT CELL...", with an optional END=… or FILTER after the ALT."""
    lines = []
    for record in records:
        position, ref, alt, *rest = record.split()
        info = rest.pop(0) if rest[0].startswith("END") else "."
        assessment = rest.pop(0) if rest[0] == "LowQual" else "."
        lines.append("\t".join(["chr1", position, ".", ref, alt, ".", assessment, info, *rest]) + "\n")
    path.write_text(HEAD + samples.replace(" ", "\t") + "\n" + "".join(lines))
    return path


def read(*paths, regions=None, targets=()):
    sources = [
        Source(path, summary.kind, name)
        for path in paths
        for summary in [inspect(path)]
        for name in summary.samples
    ]
    return read_genotypes(sources, regions, targets)


def same(first, second):
    return all(np.array_equal(a, b) for a, b in zip(first.arrays, second.arrays, strict=True))


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    regions = (
        Region("2", 100_000_000, 101_000_000),
        Region("20", 1_000_000, 2_000_000),
        Region("X", 5_000_000, 5_200_000),
    )
    family = simulate_family(Design(regions=regions, embryos=3), 1)
    family.write_vcf(path := tmp_path_factory.mktemp("vcf") / "family.vcf")
    return family, path


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("GT:AD 0/1:7,5", (7, 5, NO_CALL)),
        ("DP:AD:GT 12:7,5:0/1", (7, 5, NO_CALL)),
        ("GT:AD:DP ./.:2,1:3", (2, 1, NO_CALL)),
        ("GT:AD:DP 0/0:0,0:0", (0, 0, NO_CALL)),
        ("GT:DP 0/0:0", (0, 0, NO_CALL)),
        ("GT:AD:DP 0/0:0,0:14", (14, 0, NO_CALL)),
        ("GT:AD:DP:PL ./.", (0, 0, NO_CALL)),
        ("GT:AD:PL 0/1:.:150,0,210", (8, 6, NO_CALL)),
        ("GT:PL 1/1:90,9,0", (0, 3, NO_CALL)),
        ("GT:GL 0/0:0,-0.6,-6", (2, 0, NO_CALL)),
        ("GT:PL 0/0:0,160,115", (38, 0, NO_CALL)),
        ("GT:PL 1/1:115,160,0", (0, 38, NO_CALL)),
        ("GT:AD:FT 0/0:20,0:LowGQ", (0, 0, NO_CALL)),
        ("GT:FT 0/1:FAIL", (0, 0, NO_CALL)),
        ("GT:FT:AD 0/1:PASS:7,5", (7, 5, NO_CALL)),
        ("GT:AD:FT 0/1:7,5:.", (7, 5, NO_CALL)),
        ("GT:AD:FT 0/1:7,5", (7, 5, NO_CALL)),
        ("GT:RO:AO 0/1:4:9", (4, 9, NO_CALL)),
        ("GT:RD:AD 0/1:4:9", (4, 9, NO_CALL)),
        ("GT:DP:VD:AD:RD 0/1:13:9:4,9:1,3", (4, 9, NO_CALL)),
        ("GT:RO:FRO:AO:FAO 0/0:28:40:12:0", (40, 0, NO_CALL)),
        ("GT:LAA:LAD 0/1:1:4,9", (4, 9, NO_CALL)),
        ("GT:LAA:LPL 1/1:1:90,9,0", (0, 3, NO_CALL)),
        ("GT:AD:PL 1/1:0,0:90,9,0", (0, 3, NO_CALL)),
        ("GT:AD 0/1:0,0", (0, 0, 1)),
        ("GT:AD 0/1:20,0,20", (0, 0, 1)),
        ("GT |1|1", (0, 0, 2)),
        ("GT 0/1/1", (0, 0, NO_CALL)),
        ("GT 1|0", (0, 0, 1)),
        ("GT 1", (0, 0, 2)),
        ("GT 0", (0, 0, 0)),
        ("GT ./1", (0, 0, NO_CALL)),
        ("GT:AD 1/1:0,90000", (0, 30_000, NO_CALL)),
    ],
)
def test_cells_as_callers_write_them(tmp_path, cell, expected):
    sites = read(write(tmp_path / "a.vcf", f"100 A G {cell}")).sites
    assert (sites.ref_reads[0, 0], sites.alt_reads[0, 0], sites.call[0, 0]) == expected


def test_markers_are_snvs_that_passed(tmp_path):
    records = [
        "1 A G GT 0/1",
        "2 A AT GT 0/1",
        "3 A G LowQual GT 0/1",
        "4 c t,A GT:AD 0/1:5,6,1",
        "5 A <DEL> GT 0/1",
    ]
    sites = read(write(tmp_path / "a.vcf", *records)).sites
    assert sites.position.tolist() == [1, 4] and sites.alt.tobytes() == b"GT" and sites.alt_reads[0, 1] == 6


def test_every_container_gives_the_simulated_reads(simulated, tmp_path):
    pysam = pytest.importorskip("pysam")
    family, plain = simulated
    text, paths = plain.read_bytes(), [plain]
    for name, content in (
        ("gzip.vcf.gz", gzip.compress(text)),
        ("windows.vcf", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")[:-2]),
    ):
        paths.append(tmp_path / name)
        paths[-1].write_bytes(content)
    for name in ("bare", "tbi", "csi"):
        pysam.tabix_compress(str(plain), str(path := tmp_path / f"{name}.vcf.gz"))
        if name != "bare":
            pysam.tabix_index(str(path), preset="vcf", csi=name == "csi")
        paths.append(path)
    with (
        pysam.VariantFile(plain) as source,
        pysam.VariantFile(tmp_path / "f.bcf", "wb", header=source.header) as bcf,
    ):
        for record in source:
            bcf.write(record)
    regions = [Region("2", 100_300_000, 100_700_000), Region("7"), Region("X", 5_100_000, 9_000_000)]
    position, chrom = family.genotypes.position, family.genotypes.chrom
    wanted = ((chrom == 2) & (position >= 100_300_000) & (position <= 100_700_000)) | (
        (chrom == 23) & (position >= 5_100_000)
    )
    for path in [*paths, tmp_path / "f.bcf"]:
        assert same(read(path).sites, family.genotypes), path.name
        assert same(read(path, regions=regions).sites, family.genotypes.sites(wanted)), path.name
    for name in ("tbi", "csi"):
        assert sum(map(len, vcf_text.blocks(tmp_path / f"{name}.vcf.gz", regions[2:]))) < len(text) / 3
    # An index of another version of the file is not followed.
    (tmp_path / "short.vcf").write_bytes(text.replace(b"##source", b"##a=b\n##source"))
    pysam.tabix_compress(str(tmp_path / "short.vcf"), str(tmp_path / "tbi.vcf.gz"), force=True)
    assert same(read(tmp_path / "tbi.vcf.gz", regions=regions).sites, family.genotypes.sites(wanted))


@pytest.mark.twin("test_every_container_gives_the_simulated_reads")
def test_the_real_familys_reads_equal_pysams(shared):
    pysam = pytest.importorskip("pysam")
    path = shared / "linkage/real-family/family.vcf.gz"
    sites = read(path, regions=[Region("1", 45_800_000, 46_200_000)]).sites
    theirs = {r.pos: r for r in pysam.VariantFile(path).fetch("chr1", 45_799_999, 46_200_000)}
    assert len(sites) > 0.98 * len(theirs) > 300
    for site, position in enumerate(sites.position.tolist()):
        record = theirs[position]
        alt = [allele[0] for allele in record.alleles].index(chr(sites.alt[site]))
        for row, sample in enumerate(record.samples.values()):
            third = not set(sample["GT"]) <= {0, alt, None}
            void = sample["GQ"] == 0 and alt not in sample["GT"] and sample["AD"][alt] <= 0.12 * sample["DP"]
            expected = (0, 0) if third or void else (sample["AD"][0], sample["AD"][alt])
            assert (sites.ref_reads[row, site], sites.alt_reads[row, site]) == expected, position


@pytest.mark.parametrize("kind", ["plain", "gzip", "bgzip", "bgzip between blocks"])
def test_a_cut_short_file_is_refused(simulated, tmp_path, kind):
    content = simulated[1].read_bytes()
    if kind.startswith("bgzip"):
        pytest.importorskip("pysam").tabix_compress(str(simulated[1]), str(tmp_path / "whole.gz"))
        content = (tmp_path / "whole.gz").read_bytes()
    content = gzip.compress(content) if kind == "gzip" else content
    (path := tmp_path / "cut.vcf.gz").write_bytes(content[:-28] if "between" in kind else content[:-20])
    with pytest.raises(InputError, match=r"cut\.vcf\.gz.*cut short"):
        read(path)


def test_broken_records_and_missing_samples_are_named(tmp_path):
    with pytest.raises(InputError, match="position 200 does not have the 2 samples"):
        read(write(tmp_path / "a.vcf", "100 A G GT 0/1 0/0", "200 A G GT 0/1", samples="a b"))
    with pytest.raises(InputError, match="not a VCF record"):
        read(write(tmp_path / "a.vcf", "1e3 A G GT 0/1"))
    with pytest.raises(InputError, match=r"“z” is missing from a\.vcf"):
        read_genotypes([Source(tmp_path / "a.vcf", "vcf", "z")])
    with pytest.raises(InputError, match="2 samples called"):
        inspect(write(tmp_path / "a.vcf", samples="a a"))


def test_files_of_one_sample_tell_reference_from_unlisted_and_unread(tmp_path):
    variants = write(
        tmp_path / "mother.x.vcf", *(f"{n}00 A G GT:AD 0/1:9,9" for n in range(1, 12)), samples="SAMPLE"
    )
    gvcf = write(
        tmp_path / "f.vcf",
        "50 A <NON_REF> END=250 GT:DP:MIN_DP 0/0:30:22",
        "2000 C T,<NON_REF> GT:AD 0/1:8,7,0",
    )
    assert inspect(variants).samples == ("mother",)
    sites = read(variants, gvcf).sites
    assert sites.ref_reads[1].tolist() == [22, 22, *[0] * 9, 8]
    assert sites.call[0, -1] == UNLISTED and sites.call[1, 2] == NO_CALL


def test_a_variants_own_reads(tmp_path):
    records = [
        "100 ACT A,ACTCT GT:AD 0/2:10,1,8",
        "500 G A GT:AD 0/1:5,6",
        "900 T . GT:AD 0/0:20",
        "1000 CAA C GT:AD 0/1:4,4",
    ]
    path = write(tmp_path / "a.vcf", *records)
    targets = [
        ("1", 100, "A", "ACT"),
        ("1", 500, "G", "T"),
        ("1", 900, "T", "C"),
        ("1", 5000, "A", "C"),
    ]
    direct = read(path, targets=[Target(*each) for each in targets]).targets
    # A third allele's reads are reads without the variant.
    assert list(zip(direct.ref_reads[0], direct.alt_reads[0], strict=True)) == [
        (11, 8),
        (11, 0),
        (20, 0),
        (0, 0),
    ]
    with pytest.raises(InputError, match="1:1,000 CAA>C, which may be the variant"):
        read(path, targets=[Target("1", 1004, "AAA", "A")])
    with pytest.raises(InputError, match="G as the reference base"):
        read(path, targets=[Target("1", 500, "A", "G")])


def test_text_needs_no_pysam_and_the_rest_says_so(simulated, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysam", None)
    assert same(read(simulated[1]).sites, simulated[0].genotypes)
    (tmp_path / "a.cram").write_bytes(b"CRAM\x03")
    with pytest.raises(InputError, match="needs pysam"):
        inspect(tmp_path / "a.cram")


def direct(path, position, ref, alt):
    found = read(path, targets=[Target("1", position, ref, alt)]).targets
    return list(zip(found.ref_reads[:, 0], found.alt_reads[:, 0], found.call[:, 0], strict=True))


@pytest.mark.parametrize(
    ("records", "variant", "expected"),
    [
        (["9 C T GT:AD:DP ./1:.,20:40"], "C T", (20, 20, NO_CALL)),
        (["9 C T GT ./1"], "C T", (0, 3, NO_CALL)),
        (["9 C T GT:AD:DP ./.:.,0:40"], "C T", (0, 0, NO_CALL)),
        (["9 C T GT:AD 0/1:0,20"], "C T", (0, 0, 1)),
        (["9 C A,T GT 1/2"], "C T", (0, 0, 1)),
        (["9 C A,T GT:PL 1/2:900,400,400,400,0,400"], "C T", (0, 0, 1)),
        (["9 C T GT:AD:DP:GQ:PL ./.:43,0:43:0:0,0,83"], "C T", (0, 0, NO_CALL)),
        (["9 C T GT:AD:DP:GQ:PL 0/0:43,0:43:0:0,0,83"], "C T", (0, 0, NO_CALL)),
        (["7 GAC G GT:AD 0/1:20,19", "9 C T GT:AD 1/1:0,20"], "C T", (19, 20, NO_CALL)),
        (["9 CGG TGG,TGA GT:AD 1/2:0,9,8"], "C T", (0, 17, NO_CALL)),
        (["9 C T GT:AD:PS 0|1:9,9:9", "10 G A GT:AD:PS 0|1:9,9:9"], "CG TA", (9, 9, NO_CALL)),
        (["9 C T GT:AD:PS 0|1:9,9:9", "10 G A GT:AD:PS 1|0:9,9:9"], "CG TA", (18, 0, NO_CALL)),
        (["9 C T GT:AD 0/1:9,9", "10 G A GT:AD 0/0:18,0"], "CG TA", (18, 0, NO_CALL)),
        # CFTR's I507del is not F508del, which is ATCT>A here.
        (["5 TATC T GT:AD 0/1:9,9", "9 ATCT A GT:AD 0/0:18,0"], "ATCT A", (18, 0, NO_CALL)),
    ],
)
def test_the_variant_beside_other_alleles(tmp_path, records, variant, expected):
    assert direct(write(tmp_path / "a.vcf", *records), 9, *variant.split()) == [expected]


def test_a_third_allele_gives_no_data_at_a_marker_whether_joined_or_split(tmp_path):
    joined = ["9 A C,G GT:AD 1/2:0,9,9 0/2:9,0,9 0/1:9,9,0 0/2:9,0,9"]
    split = ["9 A C GT:AD 1/0:0,9 0/0:9,0 0/1:9,9 0/0:9,0", "9 A G GT:AD 0/1:0,9 0/1:9,9 0/0:9,0 0/1:9,9"]
    for records in (joined, split):
        sites = read(write(tmp_path / "a.vcf", *records, samples="a b c d")).sites
        assert sites.alt.tobytes() == b"G" and sites.simple_calls()[:, 0].tolist() == [NO_CALL, 1, NO_CALL, 1]


@pytest.mark.parametrize(
    ("declared", "cell", "expected"),
    [
        (
            'AD,Number=2,Type=Integer,Description="Variant forward, reverse reads"',
            "GT:AD:RD 0/1:3,4:5,6",
            (11, 7),
        ),
        ('AD,Number=1,Type=Integer,Description="Reads of the variant"', "GT:AD:DP 0/1:7:18", (11, 7)),
        ('RD,Number=1,Type=Integer,Description="Read depth"', "GT:AD:RD 0/1:7:18", (0, 0)),
    ],
)
def test_the_header_says_what_a_field_means(tmp_path, declared, cell, expected):
    path = write(tmp_path / "a.vcf", f"9 A G {cell}")
    path.write_text(path.read_text().replace("#CHROM", f"##FORMAT=<ID={declared}>\n#CHROM"))
    sites = read(path).sites
    assert (sites.ref_reads[0, 0], sites.alt_reads[0, 0]) == expected


def test_reference_calls_that_a_merge_filled_in_are_not_sure(tmp_path):
    records = ["1 A G GT:AD 0/1:9,9 0/1:.", "9 C T GT:AD 0/0:. 0/0:."]
    path = write(tmp_path / "a.vcf", *records, samples="sequenced array")
    assert read(path).sites.call[:, 1].tolist() == [UNLISTED, 0]


def test_phase_holds_only_within_its_set(tmp_path):
    cells = [
        "GT:PS 0|1:1",
        "GT:PS 1|0:1",
        "GT:HP 0/1:1-2,1-1",
        "GT:PS 1|0:40",
        "GT:HP 0/1:40-1,40-2",
        "GT:PS 0/1:1",
    ]
    sites = read(write(tmp_path / "a.vcf", *(f"{n} A G {cell}" for n, cell in enumerate(cells, 1)))).sites
    assert sites.phase[0].tolist() == [2, 1, 1, 1, 2, 0]
    assert sites.phase_set[0].tolist() == [1, 1, 1, 40, 40, 0]


def test_gatks_physical_phase_is_read(tmp_path):
    cells = ["0/1:0|1:1_A_G", "0/1:1|0:1_A_G", "0/1:.:.", "0/1:1|1:1_A_G"]
    records = (f"{n} A G GT:PGT:PID {cell}" for n, cell in enumerate(cells, 1))
    sites = read(write(tmp_path / "a.vcf", *records)).sites
    assert sites.phase[0].tolist() == [2, 1, 0, 0]
    assert sites.phase_set[0, 0] == sites.phase_set[0, 1] != 0


def reads_at(path, target):
    found = read(path, targets=[target]).targets
    return list(zip(found.ref_reads[:, 0].tolist(), found.alt_reads[:, 0].tolist(), strict=True))


def test_a_partly_called_replacement_clears_nobody(tmp_path):
    target = Target("1", 101, "GGA", "TTAAGG")
    alone = write(tmp_path / "a.vcf", "100 T TTTAA GT:AD 0/1:29,19")
    assert reads_at(alone, target) == [(0, 0)]
    records = [
        "99 TTGGAG T GT:AD 0/0:30,0 0/0:30,0 0/0:30,0 0/1:15,15",
        "100 T TTTAA GT:AD 0/1:15,15 0/1:15,15 0/0:30,0 0/0:15,0",
        "102 GA G GT:AD 0/1:15,15 0/0:30,0 0/0:30,0 0/0:15,0",
    ]
    whole, part, none, deleted = reads_at(write(tmp_path / "b.vcf", *records, samples="a b c d"), target)
    assert (whole, part, none, deleted) == ((15, 15), (0, 0), (30, 0), (15, 0))


def test_a_substitution_is_found_where_its_snvs_are_listed_once_for_each_allele(tmp_path):
    records = [
        "100 C A GT:AD 0/1:10,12 0/0:10,0",
        "100 C A GT:AD 0/0:10,0 0/1:10,12",
        "101 T G GT:AD 0/0:10,0 0/1:10,12",
    ]
    path = write(tmp_path / "a.vcf", *records, samples="half whole")
    assert reads_at(path, Target("1", 100, "CT", "AG")) == [(10, 0), (10, 12)]


def test_a_failed_sample_filter_is_no_dosage(tmp_path):
    path = write(tmp_path / "a.vcf", "100 A G GT:FT 1/1:PASS 1/1:LowGQ 0/0:DP", samples="a b c")
    (chunk,) = VcfDosages(path, ["a", "b", "c"]).chunks(None, Progress())
    assert np.array_equal(chunk.dose[0], [2, np.nan, np.nan], equal_nan=True)


def test_two_files_of_a_tube_do_not_share_phase(tmp_path):
    first = write(tmp_path / "a.vcf", "1 A G GT 0|1", "2 A G GT 0|1")
    second = write(tmp_path / "b.vcf", "3 A G GT 0|1")
    assert merge_rows(read(first, second).sites, [[0, 1]]).phase.tolist() == [[2, 2, 0]]


@pytest.mark.parametrize(
    ("limit", "value", "text"),
    [
        ("text.MAX_LINE_BYTES", 1000, HEAD + "a\n" + "A" * 2000),
        ("text.MAX_HEADER_BYTES", 1000, "##fileformat=VCFv4.2\n##" + "A" * 2000),
        ("text.MAX_HEADER_LINES", 10, "##fileformat=VCFv4.2" + "\n" * 20),
        ("scan.MAX_REPEATS", 50, HEAD + "a\n" + "1\t1\t.\tA\tG\t.\t.\t.\tGT\t0/1\n" * 2000),
    ],
    ids=lambda value: str(value)[:22],
)
def test_limits(tmp_path, monkeypatch, limit, value, text):
    monkeypatch.setattr(f"embryogui.formats.vcf.{limit}", value)
    (path := tmp_path / "a.vcf.gz").write_bytes(gzip.compress(text.encode()))
    with pytest.raises(InputError, match="the limit"):
        read(path)


def test_a_replacement_joined_to_a_snp_is_not_read_as_absent(tmp_path):
    path = write(tmp_path / "a.vcf", "101 GGTACA TCACT GT:AD 0/1:15,15")
    assert reads_at(path, Target("1", 101, "GGT", "TC")) in ([(0, 0)], [(15, 15)])


@pytest.mark.parametrize(
    ("records", "variant"),
    [
        (["9 ATCT A GT:AD 1/1:0,30 0/1:15,15", "11 C G,* GT:AD 2/2:0,0,30 1/2:0,15,15"], ("ATCT", "A")),
        (
            ["9 C G,* GT:AD:DP 2/2:0,0,.:30 0/2:15,0,.:30", "9 C T,* GT:AD:DP 1/1:0,30,.:30 0/1:15,15,.:30"],
            "CT",
        ),
    ],
    ids=["a SNP under the deletion", "bcftools norm --atomize"],
)
def test_a_star_that_stands_for_the_variant_is_no_third_allele(tmp_path, records, variant):
    found = direct(write(tmp_path / "a.vcf", *records, samples="a b"), 9, *variant)
    assert found == [(0, 30, NO_CALL), (15, 15, NO_CALL)]
