"""Scoring a large bgzipped VCF, side by side with plink2: ``python benchmarks/prs_scoring_speed.py FOLDER``."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from embryogui.genome.builds import LENGTHS

SITES, SAMPLES, ROWS = 6_000_000, 12, 2_000_000


def make(folder):
    """Simulated calls with GT:AD:DP:GQ, and a score on a third of the sites."""
    rng = np.random.default_rng(1)
    lengths = dict(list(LENGTHS["GRCh38"].items())[:22])
    cells = [
        [
            f"{call}:{depth - alt},{alt}:{depth}:{min(99, 3 * depth)}"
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
                f"{chrom}\t{at}\trs{chrom}{at:09}\tA\tG\t.\tPASS\t.\tGT:AD:DP:GQ\t{pool[pick]}\n"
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


def timed(title, command, runs=3):
    results = []
    for _ in range(runs):
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0, title
        results.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6))
    print(title, "wall {:.2f} s, CPU {:.2f} s, {:.2f} GB".format(*min(results)), flush=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    if not (folder / "score9.txt").exists():
        make(folder)
    vcf = folder / "cohort.vcf.gz"
    ours = [sys.executable, "-m", "embryogui", "prs", "score", "--json", "--genotypes", vcf, "--score"]
    theirs = [
        "--score",
        folder / "plink.txt",
        "1",
        "4",
        "6",
        "header",
        "no-mean-imputation",
        "cols=+scoresums",
    ]
    timed("plink2", ["plink2", "--vcf", vcf, *theirs, "--out", folder / "plink"], 2)
    timed("one score", [*ours, folder / "score.txt"])
    timed("ten scores", [*ours, *sorted(folder.glob("score?.txt"))])
    reading = "import sys; from embryogui_plugins.prs.scores.files import *; [*map(read_score, sys.argv[1:])]"
    timed("reading ten scores alone", [sys.executable, "-c", reading, *sorted(folder.glob("score?.txt"))])
