"""LDpred (Vilhjálmsson et al. 2015): posterior mean effects when a fraction of the SNPs is causal.

On the z scale z ~ N(Rθ, R), and θ is 0 or, with probability ρ, N(0, N h²/(M ρ)).
"""

from __future__ import annotations

import math

import numpy as np

from embryogui.compiled import compiled
from embryogui.progress import Progress
from embryogui_plugins.prs.building.files.cohort import Index, Singles
from embryogui_plugins.prs.building.ld import STRONG
from embryogui_plugins.prs.building.methods.summary_method import Evidence, Problem, Values
from embryogui_plugins.prs.scores.score import Floats

FRACTIONS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_ROUGH_ITERATIONS, _BATCH = 40, 20


def infinitesimal(r: Singles, z: Floats, variance: float) -> Floats:
    """(R + I/σ²)⁻¹z, by conjugate gradients."""
    from scipy.sparse.linalg import LinearOperator, cg

    matrix = LinearOperator(r.shape, lambda x: r @ x.astype(np.float32) + x / variance, dtype=float)
    return np.asarray(cg(matrix, z, rtol=1e-7, maxiter=2000)[0])


@compiled(fastmath=True)
def _sweeps(
    r: Singles, rest: Singles, theta: Floats, variance: float, fraction: float, count: int, seed: int
) -> Floats:
    """``rest`` is z - Rθ. Gives the mean over the sweeps of each SNP's conditional expectation."""
    np.random.seed(seed)
    shrink, mean = variance / (1 + variance), np.zeros(len(theta))
    odds_against = (1 - fraction) / fraction * math.sqrt(1 + variance)
    for _ in range(count):
        for snp in range(len(theta)):
            own = rest[snp] + theta[snp]
            chance = 1 / (1 + odds_against * math.exp(-min(0.5 * shrink * own * own, 500.0)))
            mean[snp] += chance * shrink * own / count
            new = shrink * own + math.sqrt(shrink) * np.random.randn() if np.random.random() < chance else 0.0
            if new != theta[snp]:
                change, row, theta[snp] = np.float32(new - theta[snp]), r[snp], new
                for other in range(len(rest)):
                    rest[other] -= change * row[other]
    return mean


class LDpred:
    fading, hedges = STRONG, 1

    def __init__(self, problem: Problem, progress: Progress) -> None:
        self._problem, settings, z = problem, problem.settings, problem.whole.z
        if not (h2 := settings.h2):
            # LDpred's own estimate, from E[χ²] = 1 + N h² ℓ/M. Where there is no excess, a little is assumed.
            blocks = problem.linkage.blocks(np.arange(len(z)), progress)
            excess = max(float(np.mean(np.square(z, dtype=float))) - 1, 0.02)
            h2 = float(
                f"{excess * len(z) / problem.size / problem.linkage.mean_ld_score(blocks, progress):.3g}"
            )
        self.grid = [
            {"ρ": each, "h²": h2} for each in ([settings.fraction] if settings.fraction else FRACTIONS)
        ]

    def wanted(self, evidence: Evidence) -> np.ndarray:
        return np.isfinite(evidence.se)

    def effects(
        self, r: Singles, rows: Index, evidence: Evidence, grid: list[Values], rough: bool, progress: Progress
    ) -> Floats:
        problem, z = self._problem, evidence.z[rows].astype(float)
        variance = grid[0]["h²"] * problem.size * evidence.share / len(evidence.z)
        theta = np.tile(smooth := infinitesimal(r, z, variance), (len(grid), 1))
        iterations = (
            min(problem.settings.iterations, _ROUGH_ITERATIONS) if rough else problem.settings.iterations
        )
        r = problem.trusted(r)
        for number, values in enumerate(grid):
            if (fraction := values["ρ"]) == 1:
                continue
            seeds = np.random.default_rng([problem.settings.seed, rows[0]]).integers(
                2**31, size=iterations // _BATCH + 1
            )
            state, rest, means = smooth.copy(), (z - r @ smooth.astype(np.float32)).astype(np.float32), []
            for seed in seeds:
                progress.check()
                means.append(_sweeps(r, rest, state, variance / fraction, fraction, _BATCH, seed))
            mean = np.mean(means[max(1, len(means) // 4) :], axis=0)
            # LD that does not fit the statistics sends the sampler off to huge, opposite effects. Such a
            # block keeps the infinitesimal answer.
            if mean @ mean < 2 * z @ z:
                theta[number] = mean
        return theta
