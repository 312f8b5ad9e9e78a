"""Covariates, folds, and each SNP's own association with case status."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embryogui.progress import Progress
from embryogui.statistics import auc, expit, fit_logistic
from embryogui_plugins.prs.building.files.cohort import UNIT, Cohort, Index, Singles
from embryogui_plugins.prs.scores.score import Floats

Flags = NDArray[np.bool_]


def basis(covariates: Floats) -> Floats:
    """Orthonormal rows that span a constant and the covariates [covariate, person]. Repeats drop out."""
    centred = covariates - covariates.mean(axis=1, keepdims=True)
    scaled = centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-12)
    _, sizes, rows = np.linalg.svd(np.vstack([np.ones(covariates.shape[1]), scaled]), full_matrices=False)
    return np.asarray(rows[sizes > 1e-6 * sizes[0]])


def adjusted_aucs(scores: NDArray[Any], case: Flags, covariates: Floats) -> Floats:
    """The AUC of each row of scores, less the part of it that the covariates explain."""
    if len(covariates):
        span, size = basis(covariates), np.abs(scores).max(axis=1, keepdims=True)
        scores = scores - scores @ span.T @ span
        scores *= np.abs(scores).max(axis=1, keepdims=True) > 1e-5 * size
    return np.array([auc(row, 1.0 * case) for row in scores])


def make_folds(case: Flags, count: int, seed: int) -> list[Flags]:
    """Who is trained on in each fold. Every fold holds out the same share of the cases."""
    order = np.lexsort((np.random.default_rng(seed).random(len(case)), case))
    fold = np.argsort(order) % count
    return [fold != each for each in range(count)]


@dataclass(frozen=True)
class NullModel:
    """The covariates alone, fitted to the ``trained`` people. Everyone else has no ``weight``.

    The rows of ``design`` are orthonormal under ``weight``, which is p(1 - p).
    """

    case: Flags
    trained: Flags
    eta: Singles
    weight: Singles
    design: Singles

    @classmethod
    def fit(cls, case: Flags, covariates: Floats, trained: Flags) -> NullModel:
        design = basis(covariates) * np.sqrt(len(case))
        eta = (fit_logistic(design[:, trained].T, case[trained], firth=False).beta @ design).clip(-15, 15)
        weight = expit(eta) * expit(-eta) * trained
        sizes, turns = np.linalg.eigh((design * weight) @ design.T)
        kept = sizes > 1e-7 * sizes[-1]
        design = (turns[:, kept] / np.sqrt(sizes[kept])).T @ design
        return cls(
            case, trained, eta.astype(np.float32), weight.astype(np.float32), design.astype(np.float32)
        )


def score_tests(
    cohort: Cohort, snps: Index, models: Sequence[NullModel], progress: Progress
) -> tuple[Singles, Singles]:
    """z and SE [model, SNP], in one pass. With U = x'(y - p) and I its variance, z = U/√I and SE = 1/√I.

    A SNP that hardly varies among a model's people has z = 0 and an infinite SE.
    """
    rows = [
        np.vstack([(each.case - expit(each.eta)) * each.trained, each.design * each.weight])
        for each in models
    ]
    against, weights = np.vstack(rows).astype(np.float32), np.stack([each.weight for each in models])
    starts = np.cumsum([0, *map(len, rows)])
    z, se = np.zeros((2, len(models), len(snps)), np.float32)
    for part, codes in cohort.chunks(snps):
        progress.step(part.start / len(snps), "Testing each SNP")
        x = codes.astype(np.float32)
        x -= x.mean(axis=1, keepdims=True)
        products, squares = x @ against.T / UNIT, np.square(x, out=x) @ weights.T / UNIT**2
        for number in range(len(models)):
            own = products[:, starts[number] : starts[number + 1]]
            information = squares[:, number] - np.square(own[:, 1:]).sum(axis=1)
            varies = information > 1e-3 * squares[:, number] + 1e-3
            se[number, part] = np.where(varies, np.maximum(information, 1e-9) ** -0.5, np.inf)
            z[number, part] = own[:, 0] * np.where(varies, se[number, part], 0)
    return z, se
