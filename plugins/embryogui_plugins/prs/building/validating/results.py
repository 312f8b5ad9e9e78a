"""What validating gives."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.values import Value
from embryogui_plugins.prs.building.validating.measures import Band, Estimate, Heterogeneity

NOT_STATED = "Not stated"
# From this share of the spread between ancestries being real, their odds ratios are not pooled.
_MOST_POOLED_I2 = 0.5


class Group(Value):
    """Ratios are per SD of the score among controls of the same ancestry. ``mean`` and ``sd`` are of the
    group's own controls' sums."""

    name: str
    cases: int
    controls: int
    auc: Estimate
    odds_ratio: Estimate | None
    hazard_ratio: Estimate | None = None
    percentiles: Sequence[Band] = ()
    mean: float
    sd: float


class Performance(Value):
    """``covered`` is the share of the score's variance that was read. ``p_against_best`` compares AUCs.

    Each of the ``histotypes`` has those cases against all controls. ``trained_here``: it may have been built on them.
    """

    name: str
    variants: int | None
    covered: float | None
    overall: Group
    p_against_best: float | None
    roc: Sequence[tuple[float, float]]
    ancestries: Sequence[Group]
    heterogeneity: Heterogeneity | None
    carriers: Sequence[Group]
    histotypes: Sequence[Group]
    trained_here: bool

    @property
    def differs_by_ancestry(self) -> bool:
        """Whether one odds ratio for everyone would mislead."""
        return self.heterogeneity is not None and self.heterogeneity.i2 >= _MOST_POOLED_I2


class Validation(Value):
    """``ancestry`` is everyone's, where they have one and the same. ``only_carriers``: there were too few others."""

    source: str
    ancestry: str
    only_carriers: bool
    scores: Sequence[Performance]
    cautions: Sequence[str]
    notes: Sequence[str]
