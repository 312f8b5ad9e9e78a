"""The six methods' AUC in 10,000 new people, with default settings, beside cv.glmnet's.

python benchmarks/prs_building_accuracy.py WORK_FOLDER [FIRST_SEED]

Each study's own people serve as the LD panel, and in the last three columns 500 others do.
"""

import sys

import numpy as np
from bed_reader import open_bed
from prs_building_cohorts import STUDIES, glmnet, prepared
from sklearn.metrics import roc_auc_score

from embryogui.progress import Progress
from embryogui_plugins.prs.building.build import build
from embryogui_plugins.prs.building.settings import FROM_GENOTYPES, FROM_STATISTICS, METHODS, Request

print("| Study | cv.glmnet |", " | ".join([*METHODS.values(), *FROM_STATISTICS.values()]), "|")
for name in list(STUDIES)[:-1]:
    STUDIES[name]["seed"] += int(sys.argv[2]) - 1 if sys.argv[2:] else 0
    folder = prepared(sys.argv[1], name)
    bed, statistics = open_bed(folder / "test.bed"), [folder / "gwas.PHENO1.glm.logistic"]
    x, locus = bed.read(), (bed.chromosome.astype(np.int64) << 32) + bed.bp_position
    sums = [x @ glmnet(folder)[2]]
    for request in (
        Request(methods=list(FROM_GENOTYPES), genotypes=folder / "train.bed"),
        Request(methods=list(FROM_STATISTICS), sumstats=statistics, ld_panel=folder / "train.bed"),
        Request(methods=list(FROM_STATISTICS), sumstats=statistics, ld_panel=folder / "panel.bed"),
    ):
        scores = [each.score for each in build(request, Progress()).built]
        sums += [x[:, locus.searchsorted(each.locus)] @ each.weight for each in scores]
    print(f"| {name} |", *(f"{roc_auc_score(bed.pheno == '2', each):.4f} |" for each in sums), flush=True)
