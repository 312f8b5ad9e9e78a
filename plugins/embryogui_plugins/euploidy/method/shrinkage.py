"""What a new model expects before it sees a laboratory's embryos. The fewer they are, the more that counts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from embryogui.statistics import Floats, Prior
from embryogui_plugins.euploidy.method.model import Model, Term

# Each is the SD of a normal prior. How far another laboratory's true effect may lie from the base model's, as a
# share of that effect and on top of its own error: people grade differently.
BETWEEN_LABORATORIES = 0.35
# The effect of a year of the egg provider's age below the bend, in log odds. It is 0 in the default model, and
# about -0.1 from 30 to 35 in Franasiak et al. 2014.
YOUNG_AGE = 0.1
# The effect of one SD of any other predictor, in log odds. Age's is about 1, and the trophectoderm's 0.5.
OTHER_EFFECT = 0.3


def expected(base: Model, terms: Sequence[Term], shared: Sequence[str], scales: Floats) -> Prior:
    """For the intercept, which is free, and the ``terms``, each divided by its scale.

    ``shared`` are the variables that the cohort has in the same coding as ``base``.
    """
    size = len(terms) + 1
    mean, spread = np.zeros(size), OTHER_EFFECT / scales
    # Row i gives the quantity that the i-th mean and spread are about.
    about = np.eye(size)
    known = {(term.variable, term.knot): place for place, term in enumerate(base.terms, 1)}
    for place, term in enumerate(terms, 1):
        if term.variable not in shared:
            continue
        if (there := known.get((term.variable, term.knot))) is None:
            spread[place] = YOUNG_AGE
            continue
        mean[place] = base.coefficients[there]
        variance = base.covariance[there][there] if base.covariance else 0
        spread[place] = np.sqrt(variance + (BETWEEN_LABORATORIES * mean[place]) ** 2)
        # Above the bend, age's slope is the sum of its two terms.
        about[place, 1:] = [other.variable == term.variable for other in terms]
    return Prior((about / scales / spread[:, None])[1:], (mean / spread)[1:])
