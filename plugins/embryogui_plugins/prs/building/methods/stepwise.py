"""Stepwise conditional and joint selection from summary statistics (Yang et al. 2012).

Given the chosen SNPs S, a SNP's conditional z is (z - r'R⁻¹z_S)/√(1 - r'R⁻¹r), and the joint effects are R⁻¹z_S.
"""

from __future__ import annotations

import numpy as np

from embryogui.progress import Progress
from embryogui_plugins.prs.building.files.cohort import Index, Singles
from embryogui_plugins.prs.building.files.sumstats import z_of
from embryogui_plugins.prs.building.ld import GENTLE
from embryogui_plugins.prs.building.methods.summary_method import Evidence, Problem, Values
from embryogui_plugins.prs.scores.score import Floats

GENOME_WIDE, REGION_P, REGION = 5e-8, 1e-5, 1_000_000
_THRESHOLDS = (GENOME_WIDE, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2)
# A SNP that the chosen ones explain to an R² over 0.9 cannot join them.
_LEAST_OWN = 0.1


def select(
    r: Singles,
    z: Floats,
    limits: Floats,
    start: list[int],
    progress: Progress,
    noise: Singles | None = None,
    kept: int = 0,
) -> list[int]:
    """Forward and backward steps until each chosen SNP, and no other, has a joint |z| over its limit.

    ``noise`` is the variance of each correlation. The first ``kept`` of ``start`` never leave.
    """
    chosen, barred = list(start), np.zeros(len(z), bool)
    while True:
        progress.check()
        rows = r[chosen].astype(float)
        inverse = np.linalg.inv(rows[:, chosen])
        theta, explained = inverse @ z[chosen], inverse @ rows
        margins = np.abs(theta) / np.sqrt(inverse.diagonal()) / limits[chosen]
        margins[:kept] = np.inf
        if chosen and margins.min() < 1:
            # It stays out, or two SNPs could take turns for ever.
            barred[chosen.pop(int(margins.argmin()))] = True
            continue
        own = 1 - np.einsum("ij,ij->j", rows, explained)
        inflation = inverse.diagonal()[:, None] + explained**2 / own.clip(1e-9)
        free = (own > _LEAST_OWN) & ~barred & (inflation.max(axis=0, initial=0) < 1 / _LEAST_OWN)
        variance = own.clip(_LEAST_OWN) * (1 if noise is None else 1 + theta**2 @ noise[chosen])
        conditional = np.abs(z - theta @ rows) / np.sqrt(variance)
        conditional *= free & (conditional >= limits)
        if not conditional.any():
            return chosen
        chosen.append(int(conditional.argmax()))


class Stepwise:
    fading, hedges = GENTLE, 1

    def __init__(self, problem: Problem, progress: Progress) -> None:
        self._problem, given = problem, problem.settings.p_threshold
        self.grid = [{"p": p} for p in ([given] if given else _THRESHOLDS)]

    def wanted(self, evidence: Evidence) -> np.ndarray:
        """A signal that another one masks may show nothing alone, so neighbours of signals stay in."""
        size, locus = np.abs(evidence.z), self._problem.linkage.locus
        return np.asarray((size > 2) | _near(locus, locus[size > z_of(REGION_P)]))

    def effects(
        self, r: Singles, rows: Index, evidence: Evidence, grid: list[Values], rough: bool, progress: Progress
    ) -> Floats:
        linkage, looser = self._problem.linkage, self._problem.settings.region_p_threshold
        z, locus, noise = evidence.z[rows].astype(float), linkage.locus[rows], None
        if not linkage.own:
            noise = linkage.fading(rows, self.fading) ** 2 / np.float32(len(linkage.panel))
            r = self._problem.trusted(r)
        theta = np.zeros((len(grid), len(z)))
        for number, values in enumerate(grid):
            limits = np.full(len(z), z_of(values["p"]))
            chosen = select(r, z, limits, [], progress, noise)
            if looser and looser > values["p"]:
                limits[_near(locus, np.sort(locus[chosen]))] = z_of(looser)
                chosen = select(r, z, limits, chosen, progress, noise, kept=len(chosen))
            theta[number, chosen] = np.linalg.solve(r[np.ix_(chosen, chosen)], z[chosen])
        return theta


def _near(locus: Index, signals: Index) -> np.ndarray:
    return np.asarray(signals.searchsorted(locus + REGION, "right") > signals.searchsorted(locus - REGION))
