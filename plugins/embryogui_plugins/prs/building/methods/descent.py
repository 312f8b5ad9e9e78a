"""Penalised logistic regression by blocked coordinate descent, for many penalties at once.

Effects are on the z scale: θ = β/SE, with the SE of the SNP's own score test. The loss is the negative log
likelihood plus, for each SNP, λ|θ| - κθ²/2, which for κ > 0 stays level beyond |θ| = λ/κ.

Each block of SNPs keeps its Hessian under the null model, so a pass reads each genotype once or twice and
the descent itself never touches a person. The gradient is exact, and so the answer is too.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from embryogui.compiled import compiled
from embryogui.progress import Progress
from embryogui.statistics import expit
from embryogui_plugins.prs.building.association import NullModel
from embryogui_plugins.prs.building.files.cohort import UNIT, Bytes, Singles
from embryogui_plugins.prs.scores.score import Floats

_BLOCK = 64
_SWEEPS = 12
_MOST_PASSES = 300


@compiled(fastmath=True)
def threshold(x: float, lam: float, kappa: float) -> float:
    """0 up to λ, then (x - λ sign x)/(1 - κ), and for κ > 0 x itself beyond λ/κ."""
    if abs(x) <= lam:
        return 0.0
    if kappa * abs(x) >= lam:
        return x
    return (x - lam if x > 0 else x + lam) / (1 - kappa)


@compiled(fastmath=True)
def _descend(
    gram: Singles,
    gradient: Singles,
    theta: Singles,
    heavier: Singles,
    lams: Floats,
    kappas: Floats,
    tolerance: float,
) -> None:
    for fit in range(len(theta)):
        slope, own = gradient[fit], theta[fit]
        for _ in range(_SWEEPS):
            largest = 0.0
            for snp in range(len(own)):
                new = np.float32(threshold(own[snp] + slope[snp], lams[fit] * heavier[snp], kappas[fit]))
                if new != own[snp]:
                    change, own[snp], row = new - own[snp], new, gram[snp]
                    largest = max(largest, abs(change))
                    for other in range(len(own)):
                        slope[other] -= change * row[other]
            if largest < tolerance:
                break


# These three read genotypes as bytes. Making floats of them for BLAS would cost more than the arithmetic.


@compiled(fastmath=True)
def _products(codes: Bytes, rows: Singles) -> Singles:
    """``rows @ codes.T``: [row, SNP] from [SNP, person] and [row, person].

    Four SNPs share each reading of a row, which halves the time. The last SNP fills up the last four.
    """
    products = np.empty((len(rows), len(codes)), np.float32)
    last = len(codes) - 1
    for a in range(0, len(codes), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for row in range(len(rows)):
            sum_a = sum_b = sum_c = sum_d = np.float32(0)
            for person in range(codes.shape[1]):
                value = rows[row, person]
                sum_a += value * np.float32(codes[a, person])
                sum_b += value * np.float32(codes[b, person])
                sum_c += value * np.float32(codes[c, person])
                sum_d += value * np.float32(codes[d, person])
            products[row, a], products[row, b] = sum_a, sum_b
            products[row, c], products[row, d] = sum_c, sum_d
    return products


@compiled(fastmath=True)
def _move(
    codes: Bytes,
    change: Singles,
    shared: Singles,
    design: Singles,
    weight: Singles,
    moved: Singles,
    working: Singles,
) -> None:
    """Add ``change @ codes - shared @ design`` to each fit's ``moved``, and take it, weighted, off its ``working``."""
    step = np.empty(codes.shape[1], np.float32)
    for fit in range(len(change)):
        changed = np.flatnonzero(change[fit])
        if len(changed) == 0:
            continue
        step[:] = 0
        for snp in changed:
            size = change[fit, snp]
            for person in range(len(step)):
                step[person] += size * np.float32(codes[snp, person])
        for covariate in range(len(design)):
            size = shared[fit, covariate]
            for person in range(len(step)):
                step[person] -= size * design[covariate, person]
        for person in range(len(step)):
            moved[fit, person] += step[person]
            working[fit, person] -= step[person] * weight[person]


@compiled(fastmath=True)
def _adjust(codes: Bytes, share: Singles, design: Singles, root: Singles, out: Singles) -> None:
    """Write ``(codes - share @ design) * root`` into ``out``."""
    for snp in range(len(codes)):
        for person in range(len(root)):
            out[snp, person] = np.float32(codes[snp, person]) * root[person]
        for covariate in range(len(design)):
            size = share[snp, covariate]
            for person in range(len(root)):
                out[snp, person] -= size * design[covariate, person] * root[person]


@dataclass(frozen=True)
class Fits:
    """``theta`` is [fit, SNP], and ``eta`` [fit, person] the log odds, held-out people's too."""

    theta: Singles
    eta: Singles

    def at(self, fits: list[int]) -> Fits:
        return Fits(self.theta[fits], self.eta[fits])


class Regression:
    """``codes`` is [SNP, person]. ``heavier`` multiplies each SNP's λ."""

    def __init__(
        self, codes: Bytes, se: Singles, heavier: Singles, null: NullModel, progress: Progress
    ) -> None:
        self._codes, self._heavier, self._null, self._progress = codes, heavier, null, progress
        self._scale = se / np.float32(UNIT)
        self._blocks: list[tuple[slice, Singles, Singles]] = []
        weighted, root = null.design * null.weight, np.sqrt(null.weight)
        # The same memory serves each block: a fresh array costs more than the arithmetic on it.
        scratch = np.empty((_BLOCK, codes.shape[1]), np.float32)
        for start in range(0, len(codes), _BLOCK):
            progress.check()
            rows = slice(start, start + _BLOCK)
            # The covariates' share of each SNP, which moves with it at no penalty.
            share = _products(codes[rows], weighted).T.copy()
            x = scratch[: len(share)]
            _adjust(codes[rows], share, null.design, root, x)
            gram = x @ x.T * np.outer(self._scale[rows], self._scale[rows])
            self._blocks.append((rows, share, gram))

    def fit(self, lams: Floats, kappas: Floats, start: Fits | None = None, tolerance: float = 0.02) -> Fits:
        """One fit for each λ and κ. Each ends once a pass moves it by under ``tolerance`` for each SNP."""
        null, count = self._null, len(lams)
        theta = start.theta.copy() if start else np.zeros((count, len(self._codes)), np.float32)
        eta = start.eta.copy() if start else np.tile(null.eta, (count, 1))
        outcome, trained = null.case.astype(np.float32), null.trained.astype(np.float32)
        # Where cases are few, the likelihood bends more than the null model's, and steps must be shorter.
        stiffness = np.ones((count, 1), np.float32)
        live, p = np.arange(count), expit(eta)
        for _ in range(_MOST_PASSES):
            stiff, own = stiffness[live], theta[live]
            working = (outcome - p) * trained / stiff
            moved = np.dot(working @ null.design.T, null.design)
            working -= moved * null.weight
            shrunk = lams[live] / stiff[:, 0], kappas[live] / stiff[:, 0]
            for rows, share, gram in self._blocks:
                self._progress.check()
                codes, new = self._codes[rows], own[:, rows].copy()
                gradient = _products(codes, working) * self._scale[rows]
                _descend(gram, gradient, new, self._heavier[rows], *shrunk, tolerance / 2)
                change = (new - own[:, rows]) * self._scale[rows]
                own[:, rows] = new
                _move(codes, change, change @ share, null.design, null.weight, moved, working)
            eta[live] += moved
            before, p = p, expit(eta[live])
            size = np.square(moved) @ null.weight
            bend = (moved * (p - before)) @ trained / (size + 1e-6)
            stiffness[live, 0] = np.where(bend > 1.4 * stiff[:, 0], bend, stiff[:, 0])
            # SNPs in LD can trade weight for many passes and change nobody's score: judge by the scores.
            going = size > tolerance**2 * (1 + np.count_nonzero(own, axis=1)) / stiff[:, 0] ** 2
            theta[live] = own
            live, p = live[going], p[going]
            if not len(live):
                break
        return Fits(theta, eta)
