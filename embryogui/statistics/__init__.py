"""Logistic fits, the AUC and its interval."""

from embryogui.statistics.logistic import Fit, Floats, by_cluster, clustered_covariance, expit, fit_logistic
from embryogui.statistics.ranking import Z95, Estimate, auc, auc_interval, roc

__all__ = [
    "Z95",
    "Estimate",
    "Fit",
    "Floats",
    "auc",
    "auc_interval",
    "by_cluster",
    "clustered_covariance",
    "expit",
    "fit_logistic",
    "roc",
]
