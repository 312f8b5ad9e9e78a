import numpy as np
import pytest

from embryogui.errors import InputError
from embryogui.formats.family import Source, read_genotypes
from embryogui.formats.genotypes import Target
from embryogui.formats.inspection import inspect
from embryogui.genome.builds import Region

pysam = pytest.importorskip("pysam")

GENOME = "".join(np.random.default_rng(0).choice(list("ACGT"), 3000))
SNPS = {500: "a", 900: "b", 1500: "ab"}
REGION = [Region("20", 1, 3000)]


def other(position):
    return "ACGT"["CGTA".index(GENOME[position - 1])]


def write(path, name, reads, fasta=None):
    header = {"SQ": [{"SN": "chr20", "LN": len(GENOME)}], "RG": [{"ID": "1", "SM": name}] if name else []}
    with pysam.AlignmentFile(path, "wc" if fasta else "wb", header=header, reference_filename=fasta) as file:
        for start, cigar, bases, extra in sorted(reads, key=lambda read: read[0]):
            read = pysam.AlignedSegment(file.header)
            read.query_name, read.reference_id, read.reference_start, read.mapping_quality = "r", 0, start, 60
            read.cigarstring, read.query_sequence, read.query_qualities = cigar, bases, [30] * len(bases)
            for field, value in extra.items():
                setattr(read, field, value)
            file.write(read)
    pysam.index(str(path))
    return Source(path, "alignments", name)


def sequenced(name, seed):
    """Reads of a heterozygote, with clips, insertions and deletions that shift the bases after them."""
    rng, changed = np.random.default_rng(seed), list(GENOME)
    for position in (position for position, who in SNPS.items() if name in who):
        changed[position - 1] = other(position)
    for start in rng.integers(0, 2800, 900).tolist():
        source = (GENOME, "".join(changed))[rng.integers(2)][start:]
        shapes = [
            ("100M", source[:100]),
            ("5S40M2I50M", f"TTTTT{source[:40]}GG{source[40:90]}"),
            ("30M3D60M", source[:30] + source[33:93]),
        ]
        yield start, *shapes[rng.integers(3)], {}


def test_snps_are_found_and_counted_as_pysam_counts_them(tmp_path):
    sources = [
        write(tmp_path / f"{name}.bam", name, list(sequenced(name, seed))) for seed, name in enumerate("ab")
    ]
    sites = read_genotypes(sources, REGION).sites
    assert sites.position.tolist() == list(SNPS)
    for row, source in enumerate(sources):
        counts = np.array(pysam.AlignmentFile(source.path).count_coverage("chr20"))
        for reads, bases in ((sites.ref_reads, sites.ref), (sites.alt_reads, sites.alt)):
            assert (
                reads[row].tolist()
                == counts[[b"ACGT".index(base) for base in bases], sites.position - 1].tolist()
            )


def test_poor_duplicate_and_overlapping_reads_do_not_count(tmp_path):
    ref, alt = GENOME[450:550], GENOME[450:499] + other(500) + GENOME[500:550]
    mates = [{"flag": flag, "next_reference_id": 0, "next_reference_start": 450} for flag in (99, 147)]
    spoiled = [{"flag": 1024}, {"flag": 256}, {"mapping_quality": 5}, {"query_qualities": [4] * 100}]
    reads = [(450, "100M", ref, {})] * 4 + [(450, "100M", alt, extra) for extra in [{}, {}, *mates, *spoiled]]
    sites = read_genotypes([write(tmp_path / "a.bam", "a", reads)], REGION).sites
    assert (sites.ref_reads.item(), sites.alt_reads.item()) == (4, 3)


def test_a_variants_own_reads_include_indels(tmp_path):
    reads = [(950, "100M", GENOME[950:1050], {})] * 6 + [
        (950, "50M3D47M", GENOME[950:1000] + GENOME[1003:1050], {})
    ] * 4
    targets = [Target("20", 1000, GENOME[999:1003], GENOME[999]), Target("20", 970, GENOME[969], other(970))]
    direct = read_genotypes([write(tmp_path / "a.bam", "a", reads)], REGION, targets).targets
    assert direct.ref_reads.tolist() == [[6, 10]] and direct.alt_reads.tolist() == [[4, 0]]


def test_a_cram_needs_its_fasta(tmp_path):
    (fasta := tmp_path / "genome.fa").write_text(f">chr20\n{GENOME}\n")
    reads = list(sequenced("a", 1))
    cram, bam = write(tmp_path / "E1.x.cram", "", reads, str(fasta)), write(tmp_path / "a.bam", "a", reads)
    assert inspect(cram.path).samples == ("E1",) and inspect(bam.path).samples == ("a",)
    assert np.array_equal(
        read_genotypes([cram], REGION, fasta=fasta).sites.depth, read_genotypes([bam], REGION).sites.depth
    )
    with pytest.raises(InputError, match="FASTA"):
        read_genotypes([cram], REGION)
    (tmp_path / "E1.x.cram.crai").unlink()
    with pytest.raises(InputError, match="no index"):
        read_genotypes([cram], REGION, fasta=fasta)
    bam.path.write_bytes(bam.path.read_bytes()[:-100])
    with pytest.raises(InputError, match="cut short"):
        inspect(bam.path)
