"""CPU time of ``embryogui.statistics`` beside scikit-learn, for the work that training a model repeats.

python benchmarks/statistics_speed.py
"""

import time
import timeit

import numpy as np

from embryogui.statistics import auc, fit_logistic, roc


def milliseconds(work):
    return 1000 * min(timeit.repeat(work, number=20, repeat=5, timer=time.process_time)) / 20


def compare(rows, terms):
    random = np.random.default_rng(1)
    x = np.column_stack([np.ones(rows), random.normal(size=(rows, terms))])
    logits = x @ np.linspace(-0.4, 0.4, terms + 1)
    y, weights = 1.0 * (random.logistic(size=rows) < logits), 1.0 * random.poisson(1, rows)
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", fit_intercept=False, tol=1e-8)
    pairs = {
        "Logistic fit": (lambda: fit_logistic(x, y, weights), lambda: theirs.fit(x, y, weights)),
        "AUC": (lambda: auc(logits, y, weights), lambda: roc_auc_score(y, logits, sample_weight=weights)),
        "ROC curve": (lambda: roc(logits, y), lambda: roc_curve(y, logits)),
    }
    assert np.allclose(fit_logistic(x, y, weights).beta, theirs.fit(x, y, weights).coef_[0], atol=1e-5)
    for name, (ours, peer) in pairs.items():
        print(
            f"{name}, {rows:,} × {terms}: {milliseconds(ours):.2f} ms, scikit-learn {milliseconds(peer):.2f} ms"
        )


start = time.process_time()
from sklearn.linear_model import LogisticRegression  # noqa: E402
from sklearn.metrics import roc_auc_score, roc_curve  # noqa: E402

print(f"Importing scikit-learn: {time.process_time() - start:.2f} s")
compare(612, 3)
compare(15_000, 21)
