"""Amplification bias: what GC content, mappability and the reference samples say that a bin's depth should be."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from embryogui.depth.bins import Bins, Flags, Floats
from embryogui.depth.noise import spread
from embryogui.depth.parameters import (
    GC_CENTRE,
    GC_RANGE,
    GC_SCALE,
    HUBER_ROUNDS,
    HUBER_SDS,
    RIDGE,
)


def content_terms(bins: Bins) -> list[Floats]:
    """A cubic in GC content, and a line in mappability, of which a strict aligner loses more than its share.

    Both are held level beyond the range that has data.
    """
    gc, mappability = (
        np.clip(values, *np.quantile(values[bins.autosomal], GC_RANGE))
        for values in (bins.gc, bins.mappability)
    )
    gc = (gc - GC_CENTRE) * GC_SCALE
    return [gc, gc**2, gc**3, (mappability - 1) * GC_SCALE]


def centred(values: Any, groups: Any) -> Any:
    """Less the mean of each run of equal ``groups``, along the last axis."""
    opens = np.flatnonzero(np.diff(groups, prepend=groups[0] - 1))
    sizes = np.diff(opens, append=len(groups))
    return values - np.repeat(np.add.reduceat(values, opens, axis=-1) / sizes, sizes, axis=-1)


def fitted_bias(log_depth: Floats, terms: Sequence[Floats], groups: Any, use: Flags) -> Floats:
    """Huber regression of log depth on the terms, within groups of bins of one copy number.

    Only differences inside a group count, so a trisomy of a GC-rich chromosome cannot bend the curve.
    """
    design = np.array(terms)
    x, y = centred(design[:, use], groups[use]), centred(log_depth[use], groups[use])
    weighted, slopes = x, np.zeros(len(x))
    for _ in range(HUBER_ROUNDS):
        slopes = np.linalg.solve(weighted @ x.T + RIDGE * np.eye(len(x)), weighted @ y)
        misfit = np.abs(y - slopes @ x) + 1e-9
        weighted = x * np.minimum(1, HUBER_SDS * spread(misfit) / misfit)
    return np.asarray(slopes @ design)
