"""The ROC curve, the area under it, and its interval. ``y`` is 1 or 0."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from embryogui.statistics.logistic import Floats

Z95 = 1.959963984540054
# A value, and the ends of its 95% interval.
Estimate = tuple[float, float, float]


def _placements(logits: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """The weight of positive and of negative rows at each distinct prediction, and each row's place."""
    place = np.unique(logits.round(10), return_inverse=True)[1]
    good, bad = (np.bincount(place, weights * share).astype(float) for share in (y, 1 - y))
    return good, bad, place


def auc(logits: Floats, y: Floats, weights: Floats | None = None) -> float:
    """Ties count half, and rows whose prediction is NaN are left out. NaN where one outcome is absent."""
    known = ~np.isnan(logits)
    good, bad, _ = _placements(
        logits[known], y[known], np.ones(known.sum()) if weights is None else weights[known]
    )
    pairs = good.sum() * bad.sum()
    return float(good @ (bad.cumsum() - bad / 2) / pairs) if pairs else np.nan


def _influence(logits: Floats, y: Floats) -> Floats:
    """DeLong's contribution of each row to the AUC's error."""
    good, bad, place = _placements(logits, y, np.ones(len(y)))
    area = auc(logits, y)
    below, above = (bad.cumsum() - bad / 2) / bad.sum(), 1 - (good.cumsum() - good / 2) / good.sum()
    influence: Floats = np.where(
        y == 1, (below[place] - area) / good.sum(), (above[place] - area) / bad.sum()
    )
    return influence


def auc_and_error(
    logits: Floats, y: Floats, clusters: NDArray[np.intp] | None = None, minus: Floats | None = None
) -> tuple[float, float]:
    """The AUC, or its excess over that of ``minus``, and DeLong's standard error. No prediction may be NaN.

    With ``clusters``, such as patients, errors are summed within each (Obuchowski 1997).
    """
    area, influence = auc(logits, y), _influence(logits, y)
    if minus is not None:
        area, influence = area - auc(minus, y), influence - _influence(minus, y)
    if clusters is None:
        clusters = np.arange(len(y))
    for outcome in (0, 1):
        count = len(np.unique(clusters[y == outcome]))
        influence[y == outcome] *= (count / max(count - 1, 1)) ** 0.5
    return area, float(np.linalg.norm(np.bincount(clusters, influence)))


def auc_interval(
    logits: Floats, y: Floats, patients: NDArray[np.intp], minus: Floats | None = None
) -> Estimate:
    """``auc_and_error`` as a 95% interval."""
    area, error = auc_and_error(logits, y, patients, minus)
    return area, max(area - Z95 * error, 0 if minus is None else -1), min(area + Z95 * error, 1)


def roc(logits: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """False and true positive rates when everything from each cut-off up is called positive, and the cut-offs."""
    good, bad, _ = _placements(logits, y, np.ones(len(y)))
    return bad[::-1].cumsum() / bad.sum(), good[::-1].cumsum() / good.sum(), np.unique(logits.round(10))[::-1]


def roc_to_draw(logits: Floats, y: Floats) -> tuple[list[float], list[float]]:
    """The false and true positive rates at no more than 150 cut-offs, from (0, 0) to (1, 1)."""
    false, true, _ = roc(logits, y)
    shown = np.unique(np.linspace(0, len(true) - 1, 150).astype(int))
    return [0, *false[shown].round(4).tolist()], [0, *true[shown].round(4).tolist()]
