"""Genetic maps: HapMap II, thinned by ``scripts/make_maps.py``. X has its female rate."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, NDArray

from embryogui.case.samples import Build


@cache
def _map(chrom: str, build: Build) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    with (files("embryogui_resources") / "maps" / f"{build}.npz").open("rb") as file:
        steps = np.load(file, allow_pickle=False)[chrom]
    return np.cumsum(steps[0], dtype=float), np.cumsum(steps[1], dtype=float) / 1000


def centimorgans(chrom: str, positions: ArrayLike, build: Build) -> NDArray[np.float64]:
    """Map positions in cM. Beyond the map's ends they go on at 1 cM per Mb."""
    at, cm = _map(chrom, build)
    where = np.asarray(positions, dtype=float)
    return np.asarray(np.interp(where, at, cm) + (where - np.clip(where, at[0], at[-1])) / 1e6)
