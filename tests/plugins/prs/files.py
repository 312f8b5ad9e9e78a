"""Small scoring files, VCFs and PLINK files, and published figures."""

import numpy as np
from bed_reader import to_bed

HEAD = "chr_name chr_position effect_allele other_allele effect_weight"


def score_file(folder, rows, head=HEAD, name="score", top=("#genome_build=GRCh37",)):
    path = folder / f"{name}.txt"
    path.write_text("\n".join([*top, *(line.replace(" ", "\t") for line in (head, *rows))]) + "\n")
    return path


def vcf_file(folder, records, samples="A B", name="calls"):
    """A record is ``chrom position ID REF ALT FILTER INFO FORMAT calls…``."""
    lines = ["##fileformat=VCFv4.2", "##contig=<ID=1,length=249250621>"]
    lines.append('##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">')
    lines.append("\t".join(f"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {samples}".split()))
    lines += ["\t".join([*cells[:5], ".", *cells[5:]]) for cells in map(str.split, records)]
    (path := folder / f"{name}.vcf").write_text("\n".join(lines) + "\n")
    return path


def plink_file(folder, people=500, snps=2000):
    """Simulated people at independent SNPs 5 kb apart. Gives the .bed file, and the rows of its .bim file."""
    rng = np.random.default_rng(1)
    copies = rng.binomial(2, rng.uniform(0.1, 0.9, snps), (people, snps))
    properties = {
        "chromosome": ["22"] * snps,
        "sid": [f"rs{number + 1}" for number in range(snps)],
        "bp_position": 20_000_000 + 5000 * np.arange(snps),
        "allele_1": ["A"] * snps,
        "allele_2": ["G"] * snps,
    }
    to_bed(path := folder / "cohort.bed", copies.astype("i1"), properties)
    return path, [line.split() for line in path.with_suffix(".bim").read_text().splitlines()]


# Dareng et al. 2022: each model's hazard ratio for carriers, and the % risk by 80 at percentiles 1 and 99.
DARENGS_RISKS = [
    ("BRCA1", 1.27, 27.7, 63.2),
    ("BRCA1", 1.32, 25.6, 66.3),
    ("BRCA1", 1.21, 30.8, 59.0),
    ("BRCA1", 1.36, 24.2, 68.4),
    ("BRCA2", 1.48, 7.1, 36.3),
    ("BRCA2", 1.47, 7.12, 36.3),
    ("BRCA2", 1.39, 8.24, 33.0),
    ("BRCA2", 1.49, 6.92, 36.9),
]
