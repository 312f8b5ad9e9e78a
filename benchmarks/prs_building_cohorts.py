"""Simulated case-control studies with real LD, and R's cv.glmnet on them. Used by the other prs_building scripts.

People are mosaics of the 600 haplotypes of 20:1-4 Mb in Debian's shapeit4-example. More SNPs than the panel
gives come as further, independent chromosomes.
"""

import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pysam
from bed_reader import to_bed

PANEL = "/usr/share/doc/shapeit4/examples/test/reference.vcf.gz"

# glmnet's own path runs on to penalties far below the best, which takes many times as long.
GLMNET = """
suppressMessages(library(glmnet)); stem <- commandArgs(TRUE)[1]
y <- read.table(paste0(stem, ".fam"))[[6]] - 1; n <- length(y); bed <- paste0(stem, ".bed")
bytes <- as.integer(readBin(bed, "raw", file.size(bed))[-(1:3)])
x <- sapply(0:255, function(b) c(2, NA, 1, 0)[b %/% 4^(0:3) %% 4 + 1])[, bytes + 1]; dim(x) <- c(n, length(x) / n)
set.seed(1); took <- system.time(fit <- cv.glmnet(
  x, y, family = "binomial", nfolds = 5, type.measure = "auc", nlambda = 50, lambda.min.ratio = 0.05))
writeLines(format(c(took[[3]], took[[1]] + took[[2]], coef(fit, s = "lambda.min")[-1])), paste0(stem, ".glmnet"))
"""


@cache
def haplotypes():
    rows = [
        (each.pos, each.ref, each.alts[0], [a for call in each.samples.values() for a in call["GT"]])
        for each in pysam.VariantFile(PANEL)
        if len(each.ref) == len(each.alts[0]) == 1
    ]
    rows = list({row[0]: row for row in rows}.values())
    return tuple(np.array(column) for column in zip(*rows, strict=True))


def mosaics(alleles, positions, people, rng):
    """[SNP, person]; each haplotype changes its donor about once a megabase."""
    copies = np.zeros((len(positions), people), np.int8)
    for _ in range(2):
        donors = rng.integers(alleles.shape[1], size=people)
        for snp, gap in enumerate(np.diff(positions, prepend=positions[0])):
            moved = rng.integers(people, size=rng.poisson(people * gap / 1e6))
            donors[moved] = rng.integers(alleles.shape[1], size=len(moved))
            copies[snp] += alleles[snp, donors]
    return copies


def study(folder, people, snps, causal, h2, seed, *, per_chromosome=3000, min_maf=0.01, per_allele=False):
    """Write train, test (10,000 people) and panel (500) PLINK sets. Cases are the top 35% of liability."""
    folder, rng = Path(folder), np.random.default_rng(seed)
    if (folder / "panel.fam").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    positions, ref, alt, alleles = haplotypes()
    common = np.flatnonzero(np.abs(alleles.mean(1) - 0.5) <= 0.5 - min_maf)
    size = min(snps, per_chromosome)
    picks = [np.sort(rng.choice(common, size, replace=False)) for _ in range(snps // size)]
    total = people + 10_500
    x = np.vstack([mosaics(alleles[p].astype(np.int8), positions[p], total, rng) for p in picks])
    effects = x[rng.choice(len(x), causal, replace=False)].astype(float)
    genetic = rng.normal(size=causal) @ (effects if per_allele else effects / effects.std(1, keepdims=True))
    liability = np.sqrt(h2) * genetic / genetic.std() + np.sqrt(1 - h2) * rng.normal(size=total)
    case, picked = liability > np.quantile(liability, 0.65), np.concatenate(picks)
    for name, who in ("train", np.s_[:people]), ("test", np.s_[people:-500]), ("panel", np.s_[-500:]):
        columns = {
            "iid": [f"sim{i}" for i in range(total)[who]],
            "pheno": (case[who] + 1).astype(str),
            "chromosome": np.repeat(np.arange(1, len(picks) + 1), size).astype(str),
            "sid": [f"snp{i}" for i in range(len(x))],
            "bp_position": positions[picked],
            "allele_1": alt[picked],
            "allele_2": ref[picked],
        }
        to_bed(folder / f"{name}.bed", np.asfortranarray(x[:, who].T), columns)
    gwas = ["--glm", "allow-no-covars", "no-firth", "--threads", "1", "--out", folder / "gwas"]
    subprocess.run(["plink2", "--bfile", folder / "train", *gwas], check=True, capture_output=True)
    return folder


def timed(*command):
    """Wall seconds, CPU seconds and peak megabytes of one process."""
    # A child of this large process would inherit its peak memory; one of GNU time does not.
    ran = subprocess.run(
        ["/usr/bin/time", "-f", "%e %U %S %M", *map(str, command)], capture_output=True, check=True
    )
    wall, user, system, kilobytes = map(float, ran.stderr.split()[-4:])
    return wall, user + system, kilobytes / 1024


def glmnet(folder):
    """cv.glmnet's wall and CPU seconds, without R's start or the reading of the file, and its weights."""
    if not (folder / "train.glmnet").exists():
        timed("Rscript", "-e", GLMNET, folder / "train")
    wall, cpu, *weights = np.loadtxt(folder / "train.glmnet")
    return wall, cpu, np.array(weights)


STUDIES = {
    "10,000 × 3,000; 30 causal": {"people": 10_000, "snps": 3000, "causal": 30, "h2": 0.1, "seed": 1},
    "4,000 × 3,000; 10 causal": {"people": 4000, "snps": 3000, "causal": 10, "h2": 0.1, "seed": 2},
    "4,000 × 3,000; 300 causal": {"people": 4000, "snps": 3000, "causal": 300, "h2": 0.3, "seed": 3},
    "2,000 × 1,000; 50 causal": {
        "people": 2000,
        "snps": 1000,
        "causal": 50,
        "h2": 0.2,
        "seed": 4,
        "min_maf": 0.05,
    },
    "4,000 × 3,000 with rare; 40 causal": {
        "people": 4000,
        "snps": 3000,
        "causal": 40,
        "h2": 0.2,
        "seed": 5,
        "min_maf": 0.001,
    },
    "4,000 × 4,000 in 4 regions; 100 causal": {
        "people": 4000,
        "snps": 4000,
        "causal": 100,
        "h2": 0.3,
        "seed": 6,
        "per_chromosome": 1000,
        "per_allele": True,
    },
    "10,000 × 30,000; 100 causal": {"people": 10_000, "snps": 30_000, "causal": 100, "h2": 0.2, "seed": 7},
}


def prepared(root, name):
    return study(Path(root) / f"study{STUDIES[name]['seed']}", **STUDIES[name])
