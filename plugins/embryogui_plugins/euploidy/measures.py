"""How well predictions rank and match the outcomes. Rows whose prediction is NaN are left out."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui_plugins.euploidy.model import Z95, Floats, expit
from embryogui_plugins.euploidy.study import Estimate, Performance

_BINS = 60
_BANDWIDTH = 0.1


def _placements(logits: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """The weight of euploid and of other embryos at each distinct prediction, and each row's place."""
    place = np.unique(logits.round(10), return_inverse=True)[1]
    good, bad = (np.bincount(place, weights * share).astype(float) for share in (y, 1 - y))
    return good, bad, place


def auc(logits: Floats, y: Floats, weights: Floats | None = None) -> float:
    """Ties count half. NaN where one outcome is absent."""
    known = ~np.isnan(logits)
    good, bad, _ = _placements(
        logits[known], y[known], np.ones(known.sum()) if weights is None else weights[known]
    )
    pairs = good.sum() * bad.sum()
    return float(good @ (bad.cumsum() - bad / 2) / pairs) if pairs else np.nan


def _influence(logits: Floats, y: Floats) -> Floats:
    """DeLong's contribution of each embryo to the AUC's error."""
    good, bad, place = _placements(logits, y, np.ones(len(y)))
    area = auc(logits, y)
    below, above = (bad.cumsum() - bad / 2) / bad.sum(), 1 - (good.cumsum() - good / 2) / good.sum()
    influence: Floats = np.where(
        y == 1, (below[place] - area) / good.sum(), (above[place] - area) / bad.sum()
    )
    return influence


def auc_interval(
    logits: Floats, y: Floats, patients: NDArray[np.intp], minus: Floats | None = None
) -> Estimate:
    """The AUC, or its excess over that of ``minus``, with errors summed within patients (Obuchowski 1997)."""
    area, influence = auc(logits, y), _influence(logits, y)
    if minus is not None:
        area, influence = area - auc(minus, y), influence - _influence(minus, y)
    count = len(np.unique(patients))
    margin = (
        Z95 * float(np.linalg.norm(np.bincount(patients, influence))) * (count / max(count - 1, 1)) ** 0.5
    )
    return area, max(area - margin, 0 if minus is None else -1), min(area + margin, 1)


def roc(logits: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """False and true positive rates when everything from each cut-off up is called euploid, and the cut-offs."""
    good, bad, _ = _placements(logits, y, np.ones(len(y)))
    return bad[::-1].cumsum() / bad.sum(), good[::-1].cumsum() / good.sum(), np.unique(logits.round(10))[::-1]


def performance(logits: Floats, y: Floats, patients: NDArray[np.intp], cut_off: float) -> Performance:
    called, euploid = logits.round(10) >= cut_off, y == 1
    shares = {
        "Sensitivity": called[euploid],
        "Specificity": ~called[~euploid],
        "Accuracy": called == euploid,
        "Positive predictive value": euploid[called],
        "Negative predictive value": ~euploid[~called],
    }
    false, true, _ = roc(logits, y)
    shown = np.unique(np.linspace(0, len(true) - 1, 150).astype(int))
    return Performance(
        embryos=len(y),
        auc=auc_interval(logits, y, patients),
        rates={name: float(hits.mean()) if hits.size else None for name, hits in shares.items()},
        roc=([0, *false[shown].round(4).tolist()], [0, *true[shown].round(4).tolist()]),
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
