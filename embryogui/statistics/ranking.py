"""The ROC curve, the area under it, and its interval. Rows whose prediction is NaN are left out."""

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
    """Ties count half. NaN where one outcome is absent."""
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
    """False and true positive rates when everything from each cut-off up is called positive, and the cut-offs."""
    good, bad, _ = _placements(logits, y, np.ones(len(y)))
    return bad[::-1].cumsum() / bad.sum(), good[::-1].cumsum() / good.sum(), np.unique(logits.round(10))[::-1]
