"""Logistic fits, the AUC and its interval."""

from embryogui.statistics.logistic import (
    Fit,
    Floats,
    Prior,
    by_cluster,
    clustered_covariance,
    expit,
    fit_logistic,
)
from embryogui.statistics.ranking import Z95, Estimate, auc, auc_and_error, auc_interval, roc, roc_to_draw

__all__ = [
    "Z95",
    "Estimate",
    "Fit",
    "Floats",
    "Prior",
    "auc",
    "auc_and_error",
    "auc_interval",
    "by_cluster",
    "clustered_covariance",
    "expit",
    "fit_logistic",
    "roc",
    "roc_to_draw",
]
