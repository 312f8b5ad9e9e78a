"""An embryo's chance of being affected: the lines that it is held against, and its words."""

from __future__ import annotations

import math

from embryogui.values import Value

# Shares. From the first an embryo is probably affected, and from the second it is affected.
PROBABLY_AFFECTED = 0.9
SURELY_AFFECTED = 0.999
# A share. Of the order of a laboratory's own residual risk of misdiagnosis.
DEFAULT_RISK_LIMIT = 0.01
_LONGEST_ODDS = 1_000_000


class RiskLines(Value):
    """The laboratory's ``limit`` of a low risk, and its own ``residual`` risk of misdiagnosis. Both are shares."""

    limit: float = DEFAULT_RISK_LIMIT
    residual: float | None = None


def one_in(risk: float) -> str:
    """To two figures, and never lower than the risk is.

    >>> one_in(0.00231)
    '1 in 430'
    """
    odds = 1 / max(risk, 1 / _LONGEST_ODDS)
    step = 10 ** max(math.floor(math.log10(odds)) - 1, 0)
    # The small addition keeps 1 / 0.001 from rounding down to 990.
    return f"1 in {math.floor(odds / step + 1e-9) * step:,}"


def risk_words(risk: float) -> str:
    """A percentage where “1 in N” would be too coarse."""
    return one_in(risk) if risk < 0.1 else f"{math.floor(1000 * risk) / 10:g}%"
