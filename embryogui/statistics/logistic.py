"""Weighted logistic regression by Newton's method, with errors clustered by patient."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

# In columns of unit SD, only separation drives a coefficient this far.
_RUNAWAY = 8.0
# It keeps a resample solvable when a rare category is absent from it, and is too small to move a result.
_RIDGE = 1e-10


@dataclass(frozen=True)
class Fit:
    """``firth`` says that the outcomes were separated, so that Firth's penalised likelihood was maximised."""

    beta: Floats
    inverse: Floats
    firth: bool


def expit(logit: Any) -> Any:
    return 1 / (1 + np.exp(-np.clip(logit, -700, 700)))


def fit_logistic(
    x: Floats,
    y: Floats,
    weights: Floats,
    offset: Floats,
    start: Floats | None = None,
    tolerance: float = 1e-9,
) -> Fit:
    """``x`` has a column of ones, and other columns of about unit SD."""
    for firth in (False, True):
        beta = np.zeros(x.shape[1]) if start is None or firth else start.copy()
        for _ in range(200 if firth else 14):
            p = expit(x @ beta + offset)
            root = x * np.sqrt(weights * p * (1 - p))[:, None]
            inverse = np.linalg.inv(root.T @ root + _RIDGE * np.eye(len(beta)))
            residual = weights * (y - p)
            if firth:
                residual += np.sum(root @ inverse * root, 1) * (0.5 - p)
            step = inverse @ (x.T @ residual - _RIDGE * beta)
            largest = np.abs(step).max()
            beta += step * min(1, 2 / max(largest, 1e-300))
            if largest < tolerance:
                return Fit(beta, inverse, firth)
            if not firth and np.abs(beta[1:]).max(initial=0) > _RUNAWAY:
                break
    return Fit(beta, inverse, True)


def by_cluster(values: Floats, clusters: NDArray[np.intp], count: int = 0) -> Floats:
    """Each column's sum in each cluster."""
    return np.column_stack([np.bincount(clusters, column, count) for column in values.T])


def clustered_covariance(
    fit: Fit, x: Floats, y: Floats, offset: Floats, clusters: NDArray[np.intp]
) -> Floats:
    """The sandwich with no small-sample factor, as R's ``robcov``.

    Under separation the residuals vanish and the sandwich with them, so the model's own variance is added.
    """
    scores = by_cluster(x * (y - expit(x @ fit.beta + offset))[:, None], clusters) @ fit.inverse
    covariance: Floats = scores.T @ scores + fit.inverse * fit.firth
    return covariance
