"""How well predictions rank and match the outcomes. Rows whose prediction is NaN are left out."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.statistics import Floats, auc, auc_interval, expit, roc_to_draw
from embryogui_plugins.euploidy.method.study import Performance

_BINS = 60
_BANDWIDTH = 0.1


def performance(logits: Floats, y: Floats, patients: NDArray[np.intp], cut_off: float) -> Performance:
    called, euploid = logits.round(10) >= cut_off, y == 1
    shares = {
        "Sensitivity": called[euploid],
        "Specificity": ~called[~euploid],
        "Accuracy": called == euploid,
        "Positive predictive value": euploid[called],
        "Negative predictive value": ~euploid[~called],
    }
    return Performance(
        embryos=len(y),
        auc=auc_interval(logits, y, patients),
        rates={name: float(hits.mean()) if hits.size else None for name, hits in shares.items()},
        roc=roc_to_draw(logits, y),
    )


def observed_at(grid: Floats, logits: Floats, y: Floats, weights: Floats) -> Floats:
    """The share that is euploid at each predicted chance: the prediction plus the smoothed residual."""
    known = ~np.isnan(logits)
    p = expit(logits[known])
    bins = np.minimum(p * _BINS, _BINS - 1).astype(int)
    kernel = (
        np.exp(-0.5 * ((grid[:, None] - (np.arange(_BINS) + 0.5) / _BINS) / (_BANDWIDTH / 2)) ** 2) + 1e-200
    )
    residual, size = (np.bincount(bins, weights[known] * part, _BINS) for part in (y[known] - p, 1))
    observed: Floats = grid + kernel @ residual / (kernel @ size)
    return observed


def within_cycles(logits: Floats, y: Floats, cycles: NDArray[np.intp]) -> float | None:
    """How often a euploid embryo outranks a sibling of the same cycle that is not."""
    known = ~np.isnan(logits)
    ranks, y, cycles = np.unique(logits[known].round(10), return_inverse=True)[1], y[known], cycles[known]
    good, bad = np.bincount(cycles, y), np.bincount(cycles, 1 - y)
    if not good @ bad:
        return None
    # With cycles laid end to end, each euploid embryo also outranks all of the earlier cycles.
    wins = auc(cycles * (ranks.max() + 1.0) + ranks, y) * good.sum() * bad.sum() - good @ (bad.cumsum() - bad)
    return float(wins / (good @ bad))


def net_benefit(logits: Floats, y: Floats) -> dict[str, list[float]]:
    """The decision curve of Vickers and Elkin: euploid embryos chosen, less others at the threshold's odds."""
    known, thresholds = ~np.isnan(logits), np.arange(0.05, 0.81, 0.025)
    worth = y[known] - (1 - y[known]) * (thresholds / (1 - thresholds))[:, None]
    chosen = expit(logits[known]) >= thresholds[:, None]
    return {
        "threshold": thresholds.tolist(),
        "model": (worth * chosen).mean(1).tolist(),
        "all": worth.mean(1).tolist(),
    }
