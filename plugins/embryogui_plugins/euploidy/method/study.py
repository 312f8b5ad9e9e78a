"""What training and validating a model found. It is kept with the model."""

from __future__ import annotations

from embryogui.statistics import Estimate
from embryogui.values import Value

# The two parts of the 3:1 split, as stored and in words.
SPLIT = {"Training": "Trial's own patients", "Validation": "Patients set aside"}


class Screened(Value):
    """One candidate, and what became of it. ``importance`` is scaled to a highest of 100."""

    label: str
    odds_ratio: float | None
    p: float
    vif: float | None
    importance: float
    fate: str


class Performance(Value):
    """``auc`` is with its 95% interval. ``rates`` are at the training patients' best cut-off."""

    embryos: int
    auc: Estimate
    rates: dict[str, float | None]
    roc: tuple[list[float], list[float]]


class PaperSteps(Value):
    """The paper's own steps, on a 3:1 split by patient."""

    baseline: list[tuple[str, str, str, str, float | None]]
    labels: list[str]
    correlations: list[list[float]]
    screened: list[Screened]
    cut_off: float
    cohorts: dict[str, Performance]


class Calibration(Value):
    predicted: list[float]
    apparent: list[float]
    corrected: list[float]
    slope: float
    auc: float
    resamples: int


class Comparison(Value):
    """The new model, on patients held out from it, against the one in use. Pairs are (current, new)."""

    current: str
    embryos: int
    auc: tuple[float, float]
    difference: Estimate
    brier: tuple[float, float]
    mean_prediction: tuple[float, float]
    observed: float


class Study(Value):
    notes: list[str]
    apparent_auc: float
    validated_auc: float
    validated_interval: tuple[float, float] | None = None
    within_cycle: float | None
    calibration: Calibration | None = None
    net_benefit: dict[str, list[float]]
    comparison: Comparison | None = None
    paper: PaperSteps | None = None
