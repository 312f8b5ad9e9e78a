"""One simulated family, written in every spelling and with each caller's fields, gives the same calls and sums."""

import random

import pytest

SAMPLES = ("father", "mother", "child", "E1", "E2", "E3", "E4")
# Each sample's two haplotypes: the father has 0 and 1, and the mother 2 and 3. The variant is on 0.
HAPLOTYPES = ((0, 1), (2, 3), (0, 2), (0, 3), (1, 2), (0, 2), (1, 3))
STATUSES = {"E1": "affected", "E2": "unaffected", "E3": "affected", "E4": "unaffected"}
READS = 15
LOCUS = 200_003
# From position 200,000: a run of A from 200,004 to 200,011.
AROUND = "GTCGAAAAAAAACGTGCATG"
# The variant as it is stated; its record; and the third allele on the father's other copy, in the same record.
VARIANTS = {
    "SNV": ((200_013, "G", "T"), (200_013, "G", "T", "C")),
    "SNV opposite a deletion": ((200_013, "G", "T"), (200_013, "G", "T", "*")),
    "SNV in a longer record": ((200_013, "G", "T"), (200_012, "CGT", "ATT", "CGA")),
    "deletion": ((LOCUS, "GA", "G"), (LOCUS, "GA", "G", "GAAA")),
    "shifted deletion": ((200_010, "AA", "A"), (LOCUS, "GA", "G", "GAAA")),
    "substitution": ((200_013, "GT", "AC"), (200_013, "GT", "AC", "GT")),
}


def cell(caller, pair, count):
    """FORMAT, and a sample with this pair out of ``count`` alleles; None is one that the record leaves out."""
    depths = [READS * pair.count(allele) for allele in range(count)]
    call = "/".join(str(allele or 0) for allele in sorted(pair, key=lambda allele: allele or 0))
    every, alts, depth = ",".join(map(str, depths)), ",".join(map(str, depths[1:])), 2 * READS
    own = sorted({allele for allele in pair if allele})
    local = ",".join(str(depths[allele]) for allele in (0, *own))
    halves = "/".join("." if allele is None else str(allele) for allele in pair)
    strands = f"{depths[0] // 2},{depths[0] - depths[0] // 2}"
    return {
        "GATK": ("GT:AD:DP:GQ", f"{call}:{every}:{depth}:99"),
        "no depth": ("GT:AD", f"{call}:{every}"),
        "FreeBayes": ("GT:DP:RO:AO", f"{call}:{depth}:{depths[0]}:{alts}"),
        "Ion Torrent": ("GT:RO:FRO:AO:FAO", f"{call}:9:{depths[0]}:{','.join('9' * (count - 1))}:{alts}"),
        "VarScan": ("GT:RD:AD", f"{call}:{depths[0]}:{alts}"),
        "VarDict": ("GT:DP:VD:AD:RD", f"{call}:{depth}:{depths[1]}:{every}:{strands}"),
        "local alleles": ("GT:LAA:LAD", f"{call}:{','.join(map(str, own)) or '.'}:{local}"),
        "VCF 4.4": ("GT:AD", f"/{call}:{every}"),
        "half calls": ("GT:AD:DP", f"{halves}:{every}:{depth}"),
        "zero AD": ("GT:AD", f"{call}:{every if call == '0/0' else ','.join('0' * count)}"),
        "long AD": ("GT:AD:DP", f"{call}:{every},0:{depth}"),
        "calls alone": ("GT", call),
    }[caller]


CALLERS = ("GATK", "no depth", "FreeBayes", "Ion Torrent", "VarScan", "VarDict", "local alleles", "VCF 4.4")
CALLERS += ("half calls", "zero AD", "long AD", "calls alone")


def spelled(site, layout, genome):
    """Records of (position, REF, ALTs, each haplotype's allele)."""
    position, ref, alts, alleles = site
    if layout == "padded":
        before, after = genome[position - 2], genome[position + len(ref) - 1]
        alts = [alt if alt == "*" else before + alt + after for alt in alts]
        return [(position - 1, before + ref + after, alts, alleles)]
    if layout == "parts" and all(len(alt) == len(ref) > 1 for alt in alts):
        records = []
        for offset, base in enumerate(ref):
            own = [[ref, *alts][allele][offset] for allele in alleles]
            if others := sorted(set(own) - {base}):
                records.append(
                    (position + offset, base, others, [[base, *others].index(each) for each in own])
                )
        return records
    if layout == "split":
        return [
            (position, ref, [alt], [{0: 0, number: 1}.get(allele) for allele in alleles])
            for number, alt in enumerate(alts, 1)
        ]
    return [site]


def write_family(folder, rng, variant, layout, caller):
    """The files, and the true sums of the score."""
    genome = rng.choices("ACGT", k=400_000)
    genome[199_999 : 199_999 + len(AROUND)] = AROUND
    stated, (position, ref, alt, third) = VARIANTS[variant]
    sites = [
        (position, ref, [alt], [1, 0, 0, 0]) if third == ref else (position, ref, [third, alt], [2, 1, 0, 0])
    ]
    rows, sums = [(*stated, 100.0)], [100.0 * (0 in pair) for pair in HAPLOTYPES]
    for position in range(2_500, 400_000, 5_000):
        base = genome[position - 1]
        alts = rng.sample(sorted(set("ACGT") - {base}), rng.choice((1, 1, 1, 2)))
        alleles = [rng.randint(0, len(alts)) for _ in range(4)]
        sites.append((position, base, alts, alleles))
        # Every other row counts REF, whose copies are those that no ALT takes.
        effect, weight = len(rows) % 2, rng.random()
        rows.append((position, *(base, alts[0])[:: 1 if effect else -1], weight))
        for number, pair in enumerate(HAPLOTYPES):
            sums[number] += weight * sum(alleles[each] == effect for each in pair)
    chrom, verdict = rng.choice(("7", "chr7", "NC_000007.13")), rng.choice((".", "PASS", "PASS;GENOTYPED"))
    lines = ["##fileformat=VCFv4.4", f"##contig=<ID={chrom},length=159138663>"]
    lines.append("#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT " + " ".join(SAMPLES))
    for position, ref, alts, alleles in (
        each for site in sorted(sites) for each in spelled(site, layout, genome)
    ):
        cells = [cell(caller, [alleles[each] for each in pair], len(alts) + 1) for pair in HAPLOTYPES]
        fixed = f"{chrom} {position} . {ref} {','.join(alts)} . {verdict} . {cells[0][0]} "
        lines.append(fixed + " ".join(text for _, text in cells))
    (folder / "family.vcf").write_text("\n".join(lines).replace(" ", "\t") + "\n")
    (folder / "genome.fa").write_text(">7\n" + "".join(genome) + "\n")
    sheet = ["sample,role,paternal_variant", "father,father,", "mother,mother,", "child,child,yes"]
    (folder / "sheet.csv").write_text("\n".join(sheet + [f"{name},embryo," for name in STATUSES]) + "\n")
    score = ["chr_name chr_position other_allele effect_allele effect_weight"]
    score += ["7 " + " ".join(map(str, row)) for row in rows]
    (folder / "score.txt").write_text("\n".join(score).replace(" ", "\t") + "\n")
    return sums


CASES = [(variant, layout) for variant in VARIANTS for layout in ("joined", "split", "padded", "parts")]


@pytest.mark.parametrize("seed", range(2 * len(CASES)))
def test_every_spelling_gives_the_true_calls_and_sums(cli, tmp_path, seed):
    rng = random.Random(seed)
    variant, layout = CASES[seed % len(CASES)]
    caller = CALLERS[(seed + seed // len(CALLERS)) % len(CALLERS)]
    sums = write_family(tmp_path, rng, variant, layout, caller)
    files = ["--json", "--genotypes", tmp_path / "family.vcf", "--reference", tmp_path / "genome.fa"]
    stated = "father=7:{}:{}:{}".format(*VARIANTS[variant][0])
    sheet = ["--samples", tmp_path / "sheet.csv"]
    embryos = cli("linkage", *files, *sheet, "--inheritance", "AD", "--variant", stated).json["embryos"]
    assert {name: embryo["status"] for name, embryo in embryos.items()} == STATUSES, (variant, layout, caller)
    (score,) = cli("prs", "score", *files, "--score", tmp_path / "score.txt").json["scores"].values()
    found = [score["samples"][name]["sum"] for name in SAMPLES]
    assert found == pytest.approx(sums), (variant, layout, caller)
