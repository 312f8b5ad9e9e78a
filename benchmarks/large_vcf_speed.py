"""A large bgzipped VCF: scoring beside plink2, and linkage with no index beside bgzip.

python benchmarks/large_vcf_speed.py FOLDER [one] [ten] [linkage]
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from embryogui.genome.builds import LENGTHS

SITES, SAMPLES, ROWS = 6_000_000, 12, 2_000_000


def likelihoods(ref, alt):
    phred = 30 * alt, 3 * (ref + alt), 30 * ref
    return ",".join(str(each - min(phred)) for each in phred)


def make(folder):
    """Simulated calls with GT:AD:DP:GQ:PL, and a score on a third of the sites."""
    rng = np.random.default_rng(1)
    lengths = dict(list(LENGTHS["GRCh38"].items())[:22])
    cells = [
        [
            f"{call}:{depth - alt},{alt}:{depth}:{min(99, 3 * depth)}:{likelihoods(depth - alt, alt)}"
            for depth in rng.poisson(30, 256).tolist()
            for alt in [rng.binomial(depth, share)]
        ]
        for call, share in (("0/0", 0.002), ("0/1", 0.5), ("1/1", 0.998))
    ]
    cells = np.array(cells, object)
    with (folder / "cohort.vcf.gz").open("wb") as out, (folder / "score.txt").open("w") as score:
        bgzip = subprocess.Popen(["bgzip", "-l2"], stdin=subprocess.PIPE, stdout=out, text=True)
        head = ["##fileformat=VCFv4.2", *(f"##contig=<ID={c},length={n}>" for c, n in lengths.items())]
        head.append('##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">')
        names = "\t".join(f"S{n}" for n in range(SAMPLES))
        print(
            *head,
            f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{names}",
            sep="\n",
            file=bgzip.stdin,
        )
        score.write("#pgs_id=BIG\n#genome_build=GRCh38\n")
        score.write("rsID\tchr_name\tchr_position\teffect_allele\tother_allele\teffect_weight\n")
        for chrom, length in lengths.items():
            count = SITES * length // sum(lengths.values())
            positions = np.sort(rng.choice(length, count, replace=False) + 1).tolist()
            pool = cells[
                rng.binomial(2, rng.beta(0.6, 1.4, (50_000, 1)), (50_000, SAMPLES)),
                rng.integers(256, size=(50_000, SAMPLES)),
            ]
            pool = ["\t".join(row) for row in pool.tolist()]
            picks = rng.integers(50_000, size=count).tolist()
            bgzip.stdin.writelines(
                f"{chrom}\t{at}\trs{chrom}{at:09}\tA\tG\t.\tPASS\t.\tGT:AD:DP:GQ:PL\t{pool[pick]}\n"
                for at, pick in zip(positions, picks, strict=True)
            )
            chosen = positions[:: SITES // ROWS]
            score.writelines(
                f"rs{chrom}{at:09}\t{chrom}\t{at}\t{'GA'[at % 2]}\t{'AG'[at % 2]}\t{weight:.6e}\n"
                for at, weight in zip(chosen, rng.normal(0, 1e-3, len(chosen)).tolist(), strict=True)
            )
        bgzip.communicate()
    text = (folder / "score.txt").read_text()
    (folder / "plink.txt").write_text(text.split("\n", 2)[2])
    for number in range(10):
        (folder / f"score{number}.txt").write_text(text.replace("BIG", f"BIG{number}", 1))


def side_by_side(commands, runs):
    """Each command's best wall time, by title. They take turns, so that other work slows them alike."""
    results = {title: [] for title in commands}
    for _ in range(runs):
        for title, command in commands.items():
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0, title
            wall = time.perf_counter() - start
            results[title].append((wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6))
    for title, own in results.items():
        walls = " ".join(f"{each[0]:.2f}" for each in own)
        print(
            title, "wall {:.2f} s, CPU {:.2f} s, {:.2f} GB".format(*min(own)), f"(runs: {walls})", flush=True
        )
    return {title: min(own)[0] for title, own in results.items()}


def scoring_command(folder, *scores):
    command = [sys.executable, "-m", "embryogui", "prs", "score", "--json"]
    return [*command, "--genotypes", folder / "cohort.vcf.gz", "--score", *scores]


def one_score(folder):
    plink2 = [
        "plink2",
        "--vcf",
        folder / "cohort.vcf.gz",
        "--out",
        folder / "plink",
        "--score",
        folder / "plink.txt",
    ]
    plink2 += ["1", "4", "6", "header", "no-mean-imputation", "cols=+scoresums"]
    best = side_by_side({"plink2": plink2, "one score": scoring_command(folder, folder / "score.txt")}, 5)
    print(f"{best['one score'] / best['plink2']:.2f} of plink2's time")


def ten_scores(folder):
    scores = sorted(folder.glob("score?.txt"))
    reading = "import sys; from embryogui_plugins.prs.scores.files import *; [*map(read_score, sys.argv[1:])]"
    alone = [sys.executable, "-c", reading, *scores]
    side_by_side({"ten scores": scoring_command(folder, *scores), "reading ten scores alone": alone}, 2)


def linkage(folder):
    """The same file with and without an index. Its samples are unrelated, which changes neither's reading."""
    vcf, indexed = folder / "cohort.vcf.gz", folder / "indexed.vcf.gz"
    if not indexed.exists():
        os.link(vcf, indexed)
        subprocess.run(["tabix", "-p", "vcf", indexed], check=True)
    roles = ["father,", "mother,", "child,yes", *["embryo,"] * (SAMPLES - 3)]
    rows = [f"S{number},{role}" for number, role in enumerate(roles)]
    (folder / "sheet.csv").write_text("\n".join(["sample,role,paternal_variant", *rows]))
    command = [sys.executable, "-m", "embryogui", "linkage", "--json", "--samples", folder / "sheet.csv"]
    command += ["--inheritance", "AD", "--variant", "father=7:117559590", "--genotypes"]
    commands = {"index": [*command, indexed], "no index": [*command, vcf], "bgzip -d": ["bgzip", "-dc", vcf]}
    best = side_by_side(commands, 3)
    print(
        f"No index adds {(best['no index'] - best['index']) / best['bgzip -d']:.2f} times the time of inflating"
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    if not (folder / "score9.txt").exists():
        make(folder)
    parts = {"one": one_score, "ten": ten_scores, "linkage": linkage}
    for name in sys.argv[2:] or parts:
        parts[name](folder)
