"""S4, “select and shrink with summary statistics”.

On the z scale θ ~ N(0, ψ), with ψ ~ Gamma(a, rate δ) and δ ~ Gamma(b, rate φ_j), where φ_j = 1.2 φ quality/SE²
shrinks rare and poorly imputed SNPs more.
"""

from __future__ import annotations

import numpy as np

from embryogui.progress import Progress
from embryogui_plugins.prs.building.files.cohort import Index, Singles
from embryogui_plugins.prs.building.files.sumstats import p_of, z_of
from embryogui_plugins.prs.building.ld import STRONG
from embryogui_plugins.prs.building.methods.s4_kernels import gibbs, select
from embryogui_plugins.prs.building.methods.summary_method import Evidence, Problem, Values
from embryogui_plugins.prs.scores.score import Floats

# Each a and b, with the φ_j of a typical SNP that are tried. The paper's pair suits many small effects,
# and the horseshoe a few large ones.
_PRIORS = {(2.75, 2.0): (0.8, 0.2, 0.04), (0.5, 0.5): (0.3, 0.07, 0.015, 0.002, 0.0001)}
_TYPICAL = (3.0, 1.0, 0.3, 0.08, 0.02, 0.005, 0.001)
_ROUGH_ITERATIONS, _BATCH = 80, 20


class S4:
    fading, hedges = STRONG, 3

    def __init__(self, problem: Problem, progress: Progress) -> None:
        self._problem, given = problem, problem.settings
        usual = float(np.median(1.2 * problem.quality / np.square(problem.whole.se, dtype=float)))
        priors = {(given.a or 2.75, given.b or 2.0): _TYPICAL} if given.a or given.b or given.phi else _PRIORS
        self.grid = [
            {"a": a, "b": b, "φ": phi}
            for (a, b), typical in priors.items()
            for phi in ([given.phi] if given.phi else [float(f"{each / usual:.2g}") for each in typical])
        ]

    def wanted(self, evidence: Evidence) -> np.ndarray:
        qualities, which = np.unique(self._problem.quality.round(3), return_inverse=True)
        limits = np.array([z_of(self._problem.settings.max_p * each) for each in qualities])
        return np.asarray(np.abs(evidence.z) > limits[which])

    def effects(
        self, r: Singles, rows: Index, evidence: Evidence, grid: list[Values], rough: bool, progress: Progress
    ) -> Floats:
        problem, z = self._problem, evidence.z[rows].astype(float)
        quality = problem.quality[rows]
        # Where p underflows, |z| ranks.
        order = np.lexsort((-np.abs(z), np.array([p_of(each) for each in z]) / quality))
        group = select(r, z, problem.linkage.cm[rows], order)
        kept = np.argsort(group, kind="stable")[np.count_nonzero(group < 0) :]
        starts = np.append(np.unique(group[kept], return_index=True)[1], len(kept))
        r, z = problem.trusted(r[np.ix_(kept, kept)]), z[kept]
        scale = 1.2 * quality[kept] / np.square(evidence.se[rows[kept]], dtype=float)
        # Trials that are averaged share the iterations.
        iterations = problem.settings.iterations
        iterations = min(iterations, _ROUGH_ITERATIONS) if rough else max(_BATCH, iterations // len(grid))
        seeds = np.random.default_rng([problem.settings.seed, rows[0]]).integers(
            2**31, size=iterations // _BATCH
        )
        theta = np.zeros((len(grid), len(rows)))
        # A chain drops a needless effect sooner than it finds a needed one, so it starts with every SNP free.
        # Each trial goes on from the one before, whose φ was larger.
        psi, state, rest = 1 + (z**2 - 9).clip(0), np.zeros(len(z)), z.astype(np.float32)
        for number, values in enumerate(grid):
            phi, means = values["φ"] * scale, []
            if number and values["a"] != grid[number - 1]["a"]:
                psi += 1
            for seed in seeds:
                progress.check()
                means.append(gibbs(r, starts, rest, state, psi, phi, values["a"], values["b"], _BATCH, seed))
            theta[number, kept] = np.mean(means[len(means) // 4 :], axis=0)
        return theta
