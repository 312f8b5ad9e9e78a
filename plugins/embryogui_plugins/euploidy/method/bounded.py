"""A logistic fit in which certain steps may not raise the log odds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from embryogui.statistics import Fit, Floats

# A rise smaller than this is rounding.
ZERO = 1e-10


def without_rising(free: Fit, steps: Floats, refit: Callable[[Floats], Fit]) -> Fit:
    """Hold the step that rises most at zero and fit again, until none rises.

    ``steps`` is [step, coefficient], and ``refit(basis)`` fits the coefficients as ``basis @ fewer``. The free fit's
    variance is kept: an effect that was held at zero is not thereby known to be zero.
    """
    beta, held = free.beta, list[Floats]()
    errors = np.sqrt(np.sum(steps @ free.inverse * steps, axis=1)) + ZERO
    while (steps @ beta).max(initial=0) > ZERO:
        rises = steps @ beta
        held.append(steps[np.argmax(np.where(rises > ZERO, rises / errors, 0))])
        basis = np.linalg.svd(np.array(held))[2][len(held) :].T
        beta = basis @ refit(basis).beta
        beta[np.abs(beta) < ZERO] = 0
    return replace(free, beta=beta)
