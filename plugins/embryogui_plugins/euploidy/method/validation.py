"""Cross-validation and the bootstrap, always of whole patients."""

from __future__ import annotations

import numpy as np

from embryogui.progress import Progress
from embryogui.statistics import Floats, auc, auc_interval, expit, fit_logistic
from embryogui_plugins.euploidy.method.measures import observed_at
from embryogui_plugins.euploidy.method.procedure import Outcome, Procedure
from embryogui_plugins.euploidy.method.study import Calibration, Comparison

FOLDS, REPEATS = 5, 10
RESAMPLES = 500


def cross_validate(procedure: Procedure, seed: int, progress: Progress) -> tuple[float, Floats, Floats]:
    """The mean of the held-out folds' AUCs; each repeat's held-out log odds; and the same for ranking.

    A fold rich in euploids leaves a poorer training set, so pooled log odds rank worse than any one model does.
    For ranking, each fold's model therefore has its mean over the whole cohort taken off.
    """
    random, areas = np.random.default_rng(seed), []
    held_out, levels = np.full((2, REPEATS, len(procedure.y)), np.nan)
    for repeat in range(REPEATS):
        folds = random.permutation(procedure.count) % FOLDS
        for fold in range(FOLDS):
            progress.step((repeat + fold / FOLDS) / REPEATS, "Cross-validating")
            rows, logits = folds[procedure.patients] == fold, procedure.run(1.0 * (folds != fold)).logits
            held_out[repeat, rows], levels[repeat, rows] = logits[rows], np.nanmean(logits)
            areas.append(auc(logits[rows], procedure.y[rows]))
    return float(np.nanmean(areas)), held_out, held_out - levels


def _slope(logits: Floats, y: Floats) -> float:
    known = ~np.isnan(logits)
    if np.ptp(logits[known]) < 1e-9:
        return np.nan
    x = np.column_stack([np.ones(known.sum()), logits[known]])
    return float(fit_logistic(x, y[known], start=np.array([0.0, 1.0]), tolerance=1e-2).beta[1])


def bootstrap(procedure: Procedure, full: Outcome, seed: int, progress: Progress) -> Calibration:
    """Harrell's optimism: what a resample's model gains on its own resample over the original cohort."""
    random, y, ones = np.random.default_rng(seed), procedure.y, np.ones(len(procedure.y))
    low, high = np.nanquantile(expit(full.logits), [0.02, 0.98])
    grid = np.linspace(low, high, 25)
    areas, slopes, curves = [], [], []
    for resample in range(RESAMPLES):
        progress.step(resample / RESAMPLES, "Resampling patients")
        drawn = 1.0 * np.bincount(
            random.integers(procedure.count, size=procedure.count), minlength=procedure.count
        )
        logits, weights = procedure.run(drawn).logits, drawn[procedure.patients]
        areas.append(auc(logits, y, weights) - auc(logits, y))
        slopes.append(_slope(logits, y))
        curves.append(observed_at(grid, logits, y, weights) - observed_at(grid, logits, y, ones))
    apparent = observed_at(grid, full.logits, y, ones)
    return Calibration(
        predicted=grid.tolist(),
        apparent=apparent.clip(0, 1).tolist(),
        corrected=(apparent - np.nanmean(curves, 0)).clip(0, 1).tolist(),
        slope=0 if np.isnan(slopes).all() else float(np.nanmean(slopes)),
        auc=auc(full.logits, y) - float(np.nanmean(areas)),
        resamples=RESAMPLES,
    )


def compare(
    procedure: Procedure, held_out: Floats, ranking: Floats, current: Floats, title: str
) -> Comparison | None:
    """None where too few embryos have what both models need."""
    rows = ~np.isnan(held_out + current)
    y, old, new = procedure.y[rows], expit(current[rows]), expit(held_out[rows])
    if min(y.sum(), (1 - y).sum()) < 5:
        return None
    return Comparison(
        current=title,
        embryos=len(y),
        auc=(auc(current[rows], y), auc(ranking[rows], y)),
        difference=auc_interval(ranking[rows], y, procedure.patients[rows], minus=current[rows]),
        brier=(np.mean((old - y) ** 2), np.mean((new - y) ** 2)),
        mean_prediction=(old.mean(), new.mean()),
        observed=y.mean(),
    )
