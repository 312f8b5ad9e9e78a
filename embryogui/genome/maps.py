"""Genetic maps. ``scripts/make_maps.py`` and ``scripts/make_sex_maps.py`` write them, and name their sources."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, NDArray

from embryogui.case.conditions import PARENTS, Parent
from embryogui.case.samples import Build

# bp at each end of a parent's map whose rate goes on beyond it. Men cross over most near the telomeres.
_END = 3_000_000
# cM per bp, and the least beyond a map's end, near which a study misses crossovers.
_USUAL_RATE = 1e-6


@cache
def _points(name: str, chrom: str) -> NDArray[np.float64]:
    """A row of positions, then one of thousandths of a cM for each map."""
    with (files("embryogui_resources") / "maps" / f"{name}.npz").open("rb") as file:
        return np.asarray(np.cumsum(np.load(file, allow_pickle=False)[chrom], axis=1, dtype=float))


def centimorgans(chrom: str, positions: ArrayLike, build: Build) -> NDArray[np.float64]:
    """On HapMap II, the mean of the sexes; X has its female rate. Beyond the map's ends, 1 cM per Mb."""
    at, steps = _points(build, chrom)
    where = np.asarray(positions, dtype=float)
    return np.asarray(
        np.interp(where, at, steps / 1000) + (where - np.clip(where, at[0], at[-1])) * _USUAL_RATE
    )


def parents_centimorgans(
    parent: Parent, chrom: str, positions: ArrayLike, build: Build
) -> NDArray[np.float64]:
    """On the male or the female map, which do not cover the pseudoautosomal regions."""
    at, *maps = _points(f"{build}-sexes", chrom)
    cm = maps[PARENTS.index(parent)] / 1000
    where = np.asarray(positions, dtype=float)
    first_rate = (np.interp(at[0] + _END, at, cm) - cm[0]) / _END
    last_rate = (cm[-1] - np.interp(at[-1] - _END, at, cm)) / _END
    beyond = max(first_rate, _USUAL_RATE) * np.minimum(where - at[0], 0)
    beyond += max(last_rate, _USUAL_RATE) * np.maximum(where - at[-1], 0)
    return np.asarray(np.interp(where, at, cm) + beyond)
