"""The lasso, elastic net and MCP: the two stages, the grid of λ and κ, and its cross-validation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui_plugins.prs.building.association import NullModel, adjusted_aucs, make_folds, score_tests
from embryogui_plugins.prs.building.files.cohort import Cohort, Index, Singles
from embryogui_plugins.prs.building.files.outcomes import Study
from embryogui_plugins.prs.building.methods.descent import Fits, Regression
from embryogui_plugins.prs.building.results import Trial, Weights
from embryogui_plugins.prs.building.settings import Settings
from embryogui_plugins.prs.building.workers import side_by_side
from embryogui_plugins.prs.scores.score import Floats

WINDOW, OVERLAP = 5_500_000, 500_000
# Genotypes held at once by one fold, at a byte each.
MOST_GENOTYPES = 4_000_000_000
_KEPT_GENOTYPES = 400_000_000
_QUICK_GENOTYPES = 25_000_000


def _tenths(first: int, last: int, step: int = 1) -> list[float]:
    return [each / 10 for each in range(first, last + step, step)]


PAPER = _tenths(30, 55)
_LOWER = (_tenths(20, 29), _tenths(12, 19), _tenths(6, 11), _tenths(2, 5))
_HIGHER = (_tenths(60, 100, 5), _tenths(120, 300, 20))
KAPPAS = {"lasso": [0.0], "elastic-net": _tenths(0, -30, -1), "mcp": _tenths(0, 10)}
_MORE_RIDGE = [-4.0, -6.0, -9.0, -14.0, -20.0, -30.0, -50.0]
# Cross-validation cannot tell an edge from the best within about this much AUC, over √cases. The lower
# edges cost much more to pass, and so must be the best outright.
_NEAR = {3.0: 0.4, 2.0: 0.2}


def rare_penalty(se: Singles) -> Singles:
    """The factor on λ: √(1 + 2 SE²). It is 1.4 for eight copies of an allele and 1.005 for 800."""
    return np.asarray(np.sqrt(1 + 2 * np.square(se)), np.float32)


def windows(locus: Index) -> Iterator[slice]:
    """Of sorted loci. A window that adds no SNP to the one before it is left out."""
    start = end = 0
    while end < len(locus):
        reach = int(locus.searchsorted(locus[start] + WINDOW))
        if reach > end:
            yield slice(start, end := reach)
        start = int(locus.searchsorted(locus[start] + WINDOW - OVERLAP))


class TooLarge(InputError):
    pass


@dataclass(frozen=True)
class Training:
    """One fold's view of the cohort: all that it knows comes from its own people."""

    cohort: Cohort
    snps: Index
    null: NullModel
    z: Singles
    se: Singles

    def regression(self, chosen: Index, progress: Progress) -> Regression:
        if len(chosen) * len(self.cohort) > MOST_GENOTYPES:
            raise TooLarge(
                f"{len(chosen):,} SNPs of {len(self.cohort):,} people are too many to fit at once. "
                "Thin the SNPs, or use a method for summary statistics."
            )
        codes, se = self.cohort.read(self.snps[chosen], progress), self.se[chosen]
        return Regression(codes, se, rare_penalty(se), self.null, progress)

    def first_stage(self, lams: Sequence[float], kappas: Sequence[float], progress: Progress) -> Index:
        """The SNPs that any model selects in any window. At the paper's λ = 3 the screen is χ² ≥ 2.25."""
        lam = min(*lams, PAPER[0])
        bent = np.array(_tenths(2, 10, 2) + [min(kappas)] * (min(kappas) < 0))
        passes, selected = np.abs(self.z) > lam / 2, np.zeros(len(self.z), bool)
        for window in windows(self.cohort.variants.locus[self.snps]):
            progress.step(window.start / len(self.z))
            chosen = window.start + np.flatnonzero(passes[window])
            if np.abs(self.z[chosen]).max(initial=0) > lam:
                regression = self.regression(chosen, progress)
                lasso = regression.fit(np.array([lam, max(lams)]), np.zeros(2), tolerance=0.04)
                others = regression.fit(np.full(len(bent), lam), bent, lasso.at([0] * len(bent)), 0.15)
                selected[chosen] |= lasso.theta.any(axis=0) | others.theta.any(axis=0)
        return np.flatnonzero(selected)

    def paths(
        self,
        chosen: Index,
        lams: Sequence[float],
        kappas: Sequence[float],
        tolerance: float,
        progress: Progress,
    ) -> Iterator[Fits]:
        """Every λ at each κ in turn. The lasso comes first, and each κ starts from the one before."""
        regression, fits = self.regression(chosen, progress), None
        for number, kappa in enumerate(kappas):
            progress.step(number / len(kappas))
            yield (fits := regression.fit(np.array(lams), np.full(len(lams), kappa), fits, tolerance))


def _held_out(
    study: Study, lams: Sequence[float], kappas: Sequence[float], fold: Training, progress: Progress
) -> Floats:
    """AUC [κ, λ] among the people whom this fold has not seen."""
    split, out = 0.8 if len(kappas) == 1 else 0.3, ~fold.null.trained
    chosen = fold.first_stage(lams, kappas, progress.part(0, split))
    case, covariates = study.case[out], study.covariates[:, out]
    return np.array(
        [
            adjusted_aucs(fits.eta[:, out], case, covariates)
            for fits in fold.paths(chosen, lams, kappas, 0.02, progress.part(split, 1))
        ]
    )


def _cross_validate(
    study: Study, folds: Sequence[Training], method: str, settings: Settings, progress: Progress
) -> tuple[dict[tuple[float, float], float], list[list[float]], list[str]]:
    """The mean AUC of each λ and κ, the ranges of λ that were tried, and notes."""
    kappas, ranges = _kappas(method, settings), [[settings.penalty] if settings.penalty else PAPER]
    lower, higher = ([], []) if settings.penalty else (list(_LOWER), list(_HIGHER))
    aucs: dict[tuple[float, float], float] = {}
    wanted, done, notes = ranges[0], 0.0, []
    while True:
        # How many rounds there will be is unknown, so each takes half of what is left of the bar.
        part, done = progress.part(done, (1 + done) / 2), (1 + done) / 2
        part.step(0, f"Cross-validating λ from {wanted[0]:g} to {wanted[-1]:g}")
        try:
            mean = np.mean(side_by_side(partial(_held_out, study, wanted, kappas), folds, part), axis=0)
        except TooLarge:
            if not aucs:
                raise
            return aucs, ranges, ["A lighter penalty might do better, but selects too many SNPs to fit."]
        aucs |= {
            (lam, k): mean[row, column] for row, k in enumerate(kappas) for column, lam in enumerate(wanted)
        }
        if settings.kappa is not None:
            aucs = {pair: auc for pair, auc in aucs.items() if pair[1] == settings.kappa}
        lam, kappa = _best(aucs)
        least, most = min(aucs)[0], max(aucs)[0]
        at_least = max(auc for pair, auc in aucs.items() if pair[0] == least)
        near = _NEAR.get(least, 0) / min(study.case.sum(), (~study.case).sum()) ** 0.5
        if lower and (at_least >= aucs[lam, kappa] - near or aucs[lam, kappa] <= 0.5):
            ranges.append(wanted := lower.pop(0))
        elif higher and lam == most:
            ranges.append(wanted := higher.pop(0))
        elif kappa == kappas[-1] == KAPPAS["elastic-net"][-1] and settings.kappa is None:
            kappas, wanted = kappas + _MORE_RIDGE, next(each for each in ranges if lam in each)
        else:
            if not settings.penalty and not PAPER[0] <= lam <= PAPER[-1]:
                notes.append(f"The best λ lay outside the usual 3 to 5.5; {least:g} to {most:g} was tried.")
            return aucs, ranges, notes


def _best(aucs: dict[tuple[float, float], float]) -> tuple[float, float]:
    """Of equals, the heaviest λ and the κ nearest to the lasso."""
    return max(aucs, key=lambda pair: (aucs[pair], pair[0], -abs(pair[1])))


def _kappas(method: str, settings: Settings) -> list[float]:
    """From the lasso out to the furthest κ that is wanted."""
    if (kappa := settings.kappa) is None or method == "lasso":
        return KAPPAS[method]
    return [each for each in KAPPAS[method] if abs(each) < abs(kappa)] + [kappa]


def _in_memory(cohort: Cohort, snps: Index, progress: Progress) -> Cohort:
    """Each fold reads the genotypes again for each range of λ, so a cohort that is not large is read once."""
    if len(cohort) * len(snps) > _KEPT_GENOTYPES:
        return cohort
    codes, row_of = cohort.read(snps, progress), np.zeros(len(cohort.variants), np.intp)
    row_of[snps] = np.arange(len(snps))
    return replace(cohort, fetch=lambda rows, _: codes[row_of[rows]])


def penalised_weights(method: str, study: Study, settings: Settings, progress: Progress) -> Weights:
    snps = study.cohort.autosomal()
    cohort = _in_memory(study.cohort, snps, progress)
    # In a small study the luck of the folds moves the best λ, and more rounds cost little.
    rounds = range(min(3, max(1, _QUICK_GENOTYPES // (len(cohort) * len(snps)))))
    splits = (
        fold for each in rounds for fold in make_folds(study.case, settings.folds, settings.seed + each)
    )
    trained = [np.ones(len(cohort), bool), *splits]
    nulls = [NullModel.fit(study.case, study.covariates, each) for each in trained]
    z, se = score_tests(cohort, snps, nulls, progress.part(0, 0.1))
    whole, *folds = (Training(cohort, snps, *each) for each in zip(nulls, z, se, strict=True))
    aucs, ranges, notes = _cross_validate(study, folds, method, settings, progress.part(0.1, 0.9))
    lam, kappa = _best(aucs)
    kappas = sorted({0.0, *_kappas(method, settings), *(pair[1] for pair in aucs)}, key=abs)
    progress.step(0.85, "Fitting everyone")
    chosen = whole.first_stage(next(r for r in ranges if lam in r), kappas, progress.part(0.85, 0.95))
    *_, fits = whole.paths(chosen, [lam], kappas[: kappas.index(kappa) + 1], 0.002, progress.part(0.95, 1))
    trials = [Trial(values={"λ": pair[0], "κ": pair[1]}, merit=auc) for pair, auc in sorted(aucs.items())]
    best = trials[sorted(aucs).index((lam, kappa))]
    return Weights(snps[chosen], fits.theta[0] * whole.se[chosen], "cross-validation", trials, best, notes)
