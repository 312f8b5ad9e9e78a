"""Whole-process times of ``prs build`` beside cv.glmnet and PRS-CS, and their growth.

python benchmarks/prs_building_speed.py WORK_FOLDER PRSCS_FOLDER PRSCS_PYTHON [lasso] [s4] [growth]

The peers are timed for their fitting alone, without their start or their reading of files. PRS-CS needs a
Python with numpy before 2.4.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from bed_reader import open_bed
from prs_building_cohorts import STUDIES, glmnet, prepared, study, timed
from sklearn.metrics import roc_auc_score

from embryogui_plugins.prs.scores.files import read_score

PRS = Path(__file__).resolve().parents[2] / "shared/data/prs"
PANEL = PRS / "genotypes/1000G_eur_chr22.bed"
SIZE = {"people": 10_000, "snps": 3300, "per_chromosome": 3300}
LASSO_STUDIES = {
    "10,000 × 3,300; 30 causal": SIZE | {"causal": 30, "h2": 0.1, "seed": 21},
    "10,000 × 3,300; 300 causal": SIZE | {"causal": 300, "h2": 0.3, "seed": 22},
    "10,000 × 3,300; 1,500 causal, little LD": SIZE
    | {"causal": 1500, "h2": 0.4, "seed": 23, "per_chromosome": 150},
    "10,000 × 30,000; 100 causal": STUDIES["10,000 × 30,000; 100 causal"],
}
PRSCS = """
import sys, time, numpy, mcmc_gtb
table = dict(numpy.load(sys.argv[1] + ".npz")); blocks = [table[f"arr_{i}"] for i in range(3)]
wall, cpu, sizes = time.perf_counter(), time.process_time(), [len(block) for block in blocks]
mcmc_gtb.mcmc(1, 0.5, 0.01, table, 455000, blocks, sizes, 1000, 500, 5, 22, sys.argv[1], *["FALSE"] * 3, 1)
print(f"PRS-CS {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU", file=sys.stderr)
"""


def show(title, *words):
    command = Path(sys.executable).with_name("embryogui"), "prs", "build", "--out", work / "score.txt", *words
    print(title, "{:.1f} s, {:.1f} s of CPU, {:.0f} MB".format(*timed(*command)), flush=True)


def lasso():
    """With each fit's AUC in 10,000 new people. Many small effects cost us most, as λ must go low."""
    for name, design in LASSO_STUDIES.items():
        folder = study(work / f"study{design['seed']}", **design)
        wall, cpu, weights = glmnet(folder)
        print(name, f"cv.glmnet {wall:.1f} s, {cpu:.1f} s of CPU")
        show(name, "--method", "lasso", "--genotypes", folder / "train.bed")
        bed, score = open_bed(folder / "test.bed"), read_score(work / "score.txt")
        x, locus = bed.read(), (bed.chromosome.astype(np.int64) << 32) + bed.bp_position
        sums = x[:, locus.searchsorted(score.locus)] @ score.weight, x @ weights
        print(
            name, "AUC {:.4f}, cv.glmnet's {:.4f}".format(*(roc_auc_score(bed.pheno == "2", s) for s in sums))
        )


def s4():
    rows = pd.read_csv(PRS / "building/ukb_height_chr22.fastGWA.gz", sep="\t").query("POS < 19912358")
    rows.to_csv(work / "three_blocks.tsv", sep="\t", index=False)
    given = "--method", "s4", "--sumstats", work / "three_blocks.tsv", "--ld-panel", PANEL
    show("S4, tuned", *given)
    show("S4, every SNP, a = 1, b = 0.5", *given, "--max-p", 1, "--a", 1, "--b", 0.5, "--phi", 1e-7)
    bed = open_bed(PANEL)
    places = pd.Index(bed.sid).get_indexer(rows.SNP)
    x = bed.read(np.s_[:, places]) * np.where(bed.allele_1[places] == rows.A1, 1, -1)
    blocks = [
        np.corrcoef(part.T) for part in np.split(x, rows.POS.searchsorted([17674295, 18296088]), axis=1)
    ]
    table = {"SNP": rows.SNP, "A1": rows.A1, "A2": rows.A2, "BP": rows.POS, "MAF": rows.AF1}
    table["BETA"] = rows.BETA / rows.SE / 455_000**0.5
    np.savez(work / "prscs.npz", *blocks, **{name: column.tolist() for name, column in table.items()})
    subprocess.run(
        [sys.argv[3], "-c", PRSCS, (work / "prscs").absolute()], cwd=sys.argv[2], stdout=subprocess.DEVNULL
    )


def growth():
    height = "--sumstats", PRS / "building/ukb_height_chr22.fastGWA.gz", "--ld-panel", PANEL
    for method in ("stepwise", "ldpred", "s4"):
        show(f"{method}, height on chromosome 22", "--method", method, *height)
    # The same chromosome ten times over.
    rows, bim = (
        pd.read_csv(height[1], sep="\t"),
        pd.read_csv(PANEL.with_suffix(".bim"), sep="\t", header=None),
    )
    tenfold = pd.concat([rows.assign(CHR=chrom, SNP=".") for chrom in range(1, 11)])
    tenfold.to_csv(work / "ten.tsv", sep="\t", index=False)
    tenfold = pd.concat([bim.replace({0: {22: chrom}}) for chrom in range(1, 11)])
    tenfold.to_csv(work / "ten.bim", sep="\t", index=False, header=False)
    (work / "ten.fam").write_bytes(PANEL.with_suffix(".fam").read_bytes())
    (work / "ten.bed").write_bytes(PANEL.read_bytes() + 9 * PANEL.read_bytes()[3:])
    show(
        "s4, ten times that", "--method", "s4", "--sumstats", work / "ten.tsv", "--ld-panel", work / "ten.bed"
    )
    for method in ("elastic-net", "mcp"):
        show(
            f"{method}, 10,000 × 3,000",
            "--method",
            method,
            "--genotypes",
            prepared(work, next(iter(STUDIES))) / "train.bed",
        )
    large = study(work / "many_people", 60_000, 3000, 30, 0.1, 8)
    show("lasso, 60,000 × 3,000", "--method", "lasso", "--genotypes", large / "train.bed")


if __name__ == "__main__":
    work = Path(sys.argv[1])
    for part in (lasso, s4, growth):
        if part.__name__ in sys.argv[4:] or not sys.argv[4:]:
            part()
