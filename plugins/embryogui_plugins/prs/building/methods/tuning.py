"""Choosing a summary method's values: on a validation set, by cross-validation, or by splitting the statistics."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from embryogui.progress import Progress
from embryogui_plugins.prs.building.association import Flags, adjusted_aucs
from embryogui_plugins.prs.building.files.cohort import Index, Singles
from embryogui_plugins.prs.building.files.outcomes import Study
from embryogui_plugins.prs.building.ld import standardised
from embryogui_plugins.prs.building.methods.stepwise import Stepwise
from embryogui_plugins.prs.building.methods.summary_method import Evidence, Method, Problem, Values
from embryogui_plugins.prs.building.results import Trial, Tuning, Weights
from embryogui_plugins.prs.building.workers import side_by_side
from embryogui_plugins.prs.scores.score import Floats


class Judge(Protocol):
    """Trials are fitted to each of the ``training`` sets. What ``tally`` gives adds up over the blocks."""

    tuning: Tuning
    training: Sequence[Evidence]

    def tally(self, rows: Index, theta: Floats, progress: Progress) -> Floats:
        """``theta`` is [training set, trial, SNP]."""

    def merits(self, total: Floats) -> Floats: ...


class People:
    """The mean AUC among each set's ``held_out`` people. ``sign`` is 0 for a SNP that the study lacks."""

    def __init__(
        self,
        tuning: Tuning,
        study: Study,
        training: Sequence[Evidence],
        held_out: Sequence[Flags],
        snps: Index,
        sign: Floats,
    ) -> None:
        self.tuning, self.training = tuning, training
        self._study, self._held_out, self._snps, self._sign = study, held_out, snps, sign

    def tally(self, rows: Index, theta: Floats, progress: Progress) -> Floats:
        se = np.nan_to_num([each.se[rows] for each in self.training], posinf=0)
        return self._study.cohort.sums(self._snps[rows], theta * (se * self._sign[rows])[:, None], progress)

    def merits(self, total: Floats) -> Floats:
        case, covariates = self._study.case, self._study.covariates
        pairs = zip(total, self._held_out, strict=True)
        return np.asarray(
            np.mean([adjusted_aucs(s[:, out], case[out], covariates[:, out]) for s, out in pairs], 0)
        )


class SplitStatistics:
    """Cross-validation with no people.

    Given the whole study's z, a fold's is z/√K plus noise that has the SNPs' correlations and sums to zero over
    the K folds. The other folds' z is then independent of it, as real folds' would be. A score's merit is its z
    in the held-out folds, θ'z/√(θ'Rθ).
    """

    tuning: Tuning = "split statistics"

    def __init__(self, problem: Problem, progress: Progress) -> None:
        linkage, whole, folds = problem.linkage, problem.whole, problem.settings.folds
        self.problem, self._panel = problem, linkage.panel
        if not linkage.own:
            # A fit that exploits the panel's chance correlations would look good by that same panel.
            judges = np.arange(len(linkage.panel)) % 3 == 0
            self.problem = replace(problem, linkage=replace(linkage, panel=linkage.panel.of_people(~judges)))
            self._panel = linkage.panel.of_people(judges)
        rng, parts = np.random.default_rng(problem.settings.seed), []
        # Chance correlations would join distant SNPs, so each stretch draws its own noise.
        stretch = (linkage.locus >> 32) * 100 + (linkage.cm // 20).astype(int)
        for snps in np.split(linkage.snps, np.flatnonzero(np.diff(stretch)) + 1):
            people = rng.standard_normal((folds, len(self._panel)), np.float32)
            for part in np.array_split(snps, -(-len(snps) // 500)):
                x = standardised(self._panel, part, progress)
                alone = rng.standard_normal((folds, len(x)), np.float32)
                parts.append(np.where(x.any(axis=1), people @ x.T, alone))
        noise, share = np.hstack(parts), 1 - 1 / folds
        self._held_out = whole.z / folds**0.5 + noise - noise.mean(axis=0)
        self.training: Sequence[Evidence] = [
            Evidence((whole.z * folds**0.5 - z) / (folds - 1) ** 0.5, whole.se / share**0.5, share)
            for z in self._held_out
        ]

    def tally(self, rows: Index, theta: Floats, progress: Progress) -> Floats:
        x = standardised(self._panel, self.problem.linkage.snps[rows], progress)
        spread = np.square(theta.astype(np.float32) @ x).sum(axis=2) + np.square(theta) @ ~x.any(axis=1)
        return np.stack([(theta * self._held_out[:, None, rows]).sum(axis=2), spread])

    def merits(self, total: Floats) -> Floats:
        return np.asarray((total[0] / np.sqrt(total[1].clip(1e-12))).sum(axis=0) / len(self.training) ** 0.5)


def _fitted(
    method: Method,
    problem: Problem,
    sets: Sequence[Evidence],
    grid: list[Values],
    rough: bool,
    progress: Progress,
) -> Iterator[tuple[Index, Floats]]:
    """Each block's rows and θ [set, trial, SNP]. Only one block is in memory at a time."""
    wanted = np.array([method.wanted(each) & np.isfinite(each.se) for each in sets])
    blocks = problem.linkage.blocks(np.flatnonzero(wanted.any(axis=0)), progress)

    def fit(r: Singles, rows: Index, task: tuple[int, list[Values]], own: Progress) -> Floats:
        number, trials = task
        theta, mine = np.zeros((len(trials), len(rows))), np.flatnonzero(wanted[number, rows])
        if len(mine):
            part = r if len(mine) == len(r) else r.take(mine, 0).take(mine, 1)
            theta[:, mine] = method.effects(part, rows[mine], sets[number], trials, rough, own)
        return theta

    tasks = [(number, grid) for number in range(len(sets))]
    for done, rows in enumerate(blocks):
        part = progress.part(done / len(blocks), (done + 1) / len(blocks))
        r = problem.linkage.correlations(rows, part, method.fading)
        yield rows, np.array(side_by_side(partial(fit, r, rows), tasks, part))


def tuned_weights(method: Method, problem: Problem, judge: Judge | None, progress: Progress) -> Weights:
    """With no judge, the statistics are split."""
    trials, tuning = [Trial(values=method.grid[0])], None
    if len(method.grid) > 1:
        progress.step(0, "Tuning")
        judge = judge or SplitStatistics(problem, progress)
        seen = judge.problem if isinstance(judge, SplitStatistics) else problem
        fits = _fitted(method, seen, judge.training, method.grid, True, progress.part(0, 0.7))
        total = sum(judge.tally(*each, progress) for each in fits)
        if isinstance(total, np.ndarray):
            pairs, tuning = zip(method.grid, judge.merits(total), strict=True), judge.tuning
            trials = [Trial(values=values, merit=merit) for values, merit in pairs]
    ranked, theta = sorted(trials, key=lambda trial: -(trial.merit or 0)), np.zeros(len(problem.whole.z))
    best, notes = ranked[0], []
    # Split statistics rank close trials no better than by chance, so S4 hedges among its best.
    count = method.hedges if tuning == "split statistics" else 1
    grid = [trial.values for trial in trials if trial in ranked[:count]]
    if len(grid) > 1:
        notes.append(f"The weights are the mean of the {len(grid)} best trials.")
    progress.step(0.7, "Fitting the whole study")
    for rows, found in _fitted(method, problem, [problem.whole], grid, False, progress.part(0.7, 1)):
        theta[rows] = found[0].mean(axis=0)
    rows, linkage = np.flatnonzero(theta), problem.linkage
    if isinstance(method, Stepwise) and linkage.own and 0 < len(rows) <= min(len(linkage.panel) / 5, 3000):
        # The study's own people tell even the chance correlations between blocks, so the joint fit can be exact.
        r = linkage.correlations(rows, progress).astype(float)
        if np.linalg.eigvalsh(r)[0] > 0.01:
            theta[rows] = np.linalg.solve(r, problem.whole.z[rows])
    return Weights(
        linkage.snps[rows], theta[rows] * problem.whole.se[rows], tuning or "given", trials, best, notes
    )
