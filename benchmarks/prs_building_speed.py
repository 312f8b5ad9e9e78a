"""Whole-process times of ``prs build`` beside cv.glmnet and PRS-CS, and their growth.

python benchmarks/prs_building_speed.py WORK_FOLDER PRSCS_FOLDER [lasso] [s4] [growth]

The peers are timed for their fitting alone, without their start or their reading of files.
"""

import sys
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
from bed_reader import open_bed
from prs_building_cohorts import STUDIES, glmnet, prepared, study, timed

PRS = Path(__file__).resolve().parents[2] / "shared/data/prs"
PANEL = PRS / "genotypes/1000G_eur_chr22.bed"


def show(title, *words):
    command = Path(sys.executable).with_name("embryogui"), "prs", "build", "--out", work / "score.txt", *words
    print(
        title,
        "{:.1f} s, {:.1f} s of CPU, {:.0f} MB".format(*min(timed(*command) for _ in range(2))),
        flush=True,
    )


def lasso():
    for name in (name for name in STUDIES if name.startswith("10,000")):
        folder = prepared(work, name)
        print(name, "cv.glmnet {:.1f} s, {:.1f} s of CPU".format(*glmnet(folder)[:2]))
        show(name, "--method", "lasso", "--genotypes", folder / "train.bed")


def s4():
    sys.path.append(sys.argv[2])
    import mcmc_gtb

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
    table = dict(rows.assign(BP=rows.POS, MAF=rows.AF1, BETA=rows.BETA / rows.SE / 455_000**0.5).items())
    wall, cpu, sizes = time.perf_counter(), time.process_time(), [len(block) for block in blocks]
    with redirect_stdout(StringIO()):
        options = 1000, 500, 5, 22, str(work / "prscs"), "FALSE", "FALSE", "FALSE", 1
        mcmc_gtb.mcmc(1, 0.5, 0.01, table, 455_000, blocks, sizes, *options)
    print(
        f"PRS-CS, {len(rows)} SNPs: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU"
    )


def growth():
    height = "--sumstats", PRS / "building/ukb_height_chr22.fastGWA.gz", "--ld-panel", PANEL
    for method in ("stepwise", "ldpred", "s4"):
        show(f"{method}, height on chromosome 22", "--method", method, *height)
    large = study(work / "many_people", 60_000, 3000, 30, 0.1, 8)
    show("lasso, 60,000 × 3,000", "--method", "lasso", "--genotypes", large / "train.bed")


if __name__ == "__main__":
    work = Path(sys.argv[1])
    for part in (lasso, s4, growth):
        if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
            part()
