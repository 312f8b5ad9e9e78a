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


@dataclass(frozen=True)
class Prior:
    """Normal beliefs about the coefficients: each of ``rows @ beta`` is its ``mean``, with an SD of 1."""

    rows: Floats
    mean: Floats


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
    prior: Prior | None = None,
) -> Fit:
    """``x`` is [row, term]: a column of ones, and other columns of about unit SD.

    Where a column separates the outcomes, Firth's method is used. Without ``firth``, that column's coefficient and
    variance come out huge instead, and the other columns keep their plain estimates. A ``prior`` needs neither.
    """
    firth = firth and prior is None
    size = x.shape[1]
    prior = prior or Prior(np.zeros((0, size)), np.zeros(0))
    precision = prior.rows.T @ prior.rows + _RIDGE * np.eye(size)
    pull = prior.rows.T @ prior.mean

    def step_from(beta: Floats, penalised: bool) -> tuple[Floats, Floats]:
        p = expit(x @ beta + offset)
        root = x * np.sqrt(weights * p * (1 - p))[:, None]
        inverse = np.linalg.inv(root.T @ root + precision)
        residual = weights * (y - p)
        if penalised:
            residual += np.sum(root @ inverse * root, 1) * (0.5 - p)
        step = inverse @ (x.T @ residual + pull - precision @ beta)
        return step * _LONGEST_STEP / max(np.abs(step).max(), _LONGEST_STEP), inverse

    beta = np.zeros(size) if start is None else start.copy()
    for _ in range(_STEPS_UNLESS_SEPARATED if firth else _MOST_STEPS):
        step, inverse = step_from(beta, penalised=False)
        beta += step
        if np.abs(step).max() < tolerance:
            return Fit(beta, inverse, firth=False)
        if firth and np.abs(beta[1:]).max(initial=0) > _RUNAWAY:
            break
    if not firth:
        return Fit(beta, inverse, firth=False)
    beta = np.zeros(size)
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
    fit: Fit, scores: Floats, weights: Floats | float = 1.0, prior: Prior | None = None
) -> Floats:
    """The sandwich with no small-sample factor, as R's ``robcov``. ``scores`` is each cluster's sum of x(y - p).

    Under separation the residuals vanish and the sandwich with them, so the model's own variance is added.
    """
    spread = (scores.T * weights) @ scores + (prior.rows.T @ prior.rows if prior else 0)
    covariance: Floats = fit.inverse @ spread @ fit.inverse + fit.inverse * fit.firth
    return covariance
