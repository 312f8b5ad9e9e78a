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
_LONGEST_STEP = 2.0
_STEPS_UNLESS_SEPARATED, _MOST_STEPS = 14, 100


@dataclass(frozen=True)
class Fit:
    """``firth`` says that the outcomes were separated, so that Firth's penalised likelihood was maximised."""

    beta: Floats
    inverse: Floats
    firth: bool


def expit(logit: Any) -> Any:
    """The chance for these log odds. Single precision stays single, and does not overflow."""
    return 1 / (1 + np.exp(-np.clip(logit, -80, 80)))


def fit_logistic(
    x: Floats,
    y: NDArray[Any],
    weights: Floats | float = 1.0,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
    tolerance: float = 1e-9,
    *,
    firth: bool = True,
) -> Fit:
    """``x`` is [row, term]: a column of ones, and other columns of about unit SD.

    Where a column separates the outcomes, Firth's method is used. Without ``firth``, that column's coefficient and
    variance come out huge instead, and the other columns keep their plain estimates.
    """

    def step_from(beta: Floats, penalised: bool) -> tuple[Floats, Floats]:
        p = expit(x @ beta + offset)
        root = x * np.sqrt(weights * p * (1 - p))[:, None]
        inverse = np.linalg.inv(root.T @ root + _RIDGE * np.eye(len(beta)))
        residual = weights * (y - p)
        if penalised:
            residual += np.sum(root @ inverse * root, 1) * (0.5 - p)
        step = inverse @ (x.T @ residual - _RIDGE * beta)
        return step * _LONGEST_STEP / max(np.abs(step).max(), _LONGEST_STEP), inverse

    beta = np.zeros(x.shape[1]) if start is None else start.copy()
    for _ in range(_STEPS_UNLESS_SEPARATED if firth else _MOST_STEPS):
        step, inverse = step_from(beta, penalised=False)
        beta += step
        if np.abs(step).max() < tolerance:
            return Fit(beta, inverse, firth=False)
        if firth and np.abs(beta[1:]).max(initial=0) > _RUNAWAY:
            break
    if not firth:
        return Fit(beta, inverse, firth=False)
    beta = np.zeros(x.shape[1])
    for _ in range(_MOST_STEPS):
        step, inverse = step_from(beta, penalised=True)
        beta += step
        if np.abs(step).max() < tolerance:
            break
    return Fit(beta, inverse, firth=True)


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
