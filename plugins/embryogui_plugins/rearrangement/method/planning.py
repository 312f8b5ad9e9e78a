"""Before the cycle: whether a laboratory's depth and noise can see each unbalanced product."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from embryogui.case import Build
from embryogui.depth import Biopsy, CopyNumber, Correction, correct_run, simulate_run
from embryogui_plugins.rearrangement import parameters
from embryogui_plugins.rearrangement.inputs import Settings
from embryogui_plugins.rearrangement.method.breakpoints import Place
from embryogui_plugins.rearrangement.method.products import Product
from embryogui_plugins.rearrangement.method.tracks import Track

# Standard errors, and the share of embryos that are found at that distance from a balanced one. Their log odds are
# normal, with mean d²/2 and SD d.
_DISTANCES = np.linspace(0.1, 15, 150)
_FOUND = [NormalDist().cdf(d / 2 + np.log(parameters.UNBALANCED_UNDER) / d) for d in _DISTANCES]


def usual_biopsy(settings: Settings, build: Build) -> CopyNumber | None:
    """A simulated normal biopsy, for its usable bins and its noise. None if it would give no result."""
    counts = simulate_run([Biopsy("usual", reads=settings.reads, roughness=settings.noise)], 1, build)
    (sample,) = correct_run(counts, build, Correction())
    return sample if isinstance(sample, CopyNumber) and not too_noisy(sample) else None


def too_noisy(sample: CopyNumber) -> bool:
    return sample.fit.roughness(sample.bins) > Correction().max_noise


def shares_found(biopsy: CopyNumber, unbalanced: Sequence[Product], places: Sequence[Place]) -> list[float]:
    """For each product, over the places where the breakpoints may lie."""
    first, second = (
        Track(biopsy, place.region).separations([each.copies[n] for each in unbalanced], place.positions)
        for n, place in enumerate(places)
    )
    distances = np.sqrt(np.maximum(first[:, :, None] + second[:, None, :], 0))
    return list(np.interp(distances, _DISTANCES, _FOUND) @ places[1].chances @ places[0].chances)
