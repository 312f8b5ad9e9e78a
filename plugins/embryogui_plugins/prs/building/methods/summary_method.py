"""What the methods for summary statistics share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from embryogui.progress import Progress
from embryogui_plugins.prs.building.files.cohort import Index, Singles
from embryogui_plugins.prs.building.ld import Linkage
from embryogui_plugins.prs.building.settings import Settings
from embryogui_plugins.prs.scores.score import Floats

Values = dict[str, float]


@dataclass(frozen=True)
class Evidence:
    """One set of statistics at the linkage's SNPs, where an effect of θ on the z scale weighs θ × ``se``.

    ``share`` is the part of the study's people that it rests on.
    """

    z: Singles
    se: Singles
    share: float = 1.0


@dataclass(frozen=True)
class Problem:
    """``size`` is the study's number of people, and ``mismatch`` that of its z-scores with the panel's LD."""

    linkage: Linkage
    whole: Evidence
    quality: Floats
    size: float
    mismatch: float
    settings: Settings

    def trusted(self, r: Singles) -> Singles:
        """(1 - s)R + sI."""
        shrunk = r * np.float32(1 - self.mismatch)
        np.fill_diagonal(shrunk, 1)
        return shrunk


class Method(Protocol):
    """``fading`` is the rate at which another panel's LD fades, and ``hedges`` how many trials may be averaged."""

    grid: list[Values]
    fading: float
    hedges: int

    def __init__(self, problem: Problem, progress: Progress) -> None: ...

    def wanted(self, evidence: Evidence) -> np.ndarray:
        """Which SNPs might get a weight."""

    def effects(
        self, r: Singles, rows: Index, evidence: Evidence, grid: list[Values], rough: bool, progress: Progress
    ) -> Floats:
        """θ [trial, SNP] in one block. ``rough`` answers serve only to compare the trials."""
