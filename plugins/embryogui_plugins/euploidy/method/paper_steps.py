"""The paper's own steps and tables, on a 3:1 split that keeps each patient whole."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats
from sklearn.ensemble import GradientBoostingClassifier

from embryogui.progress import Progress
from embryogui.statistics import Floats, expit, fit_logistic, roc
from embryogui_plugins.euploidy.method.cohort import Cohort
from embryogui_plugins.euploidy.method.measures import performance
from embryogui_plugins.euploidy.method.model import Variable
from embryogui_plugins.euploidy.method.procedure import SIGNIFICANT, Outcome, Procedure
from embryogui_plugins.euploidy.method.study import PaperSteps, Screened

Mask = NDArray[np.bool_]
# Importance has settled long before this many embryos, and boosting would take minutes on more.
_BOOSTED_ROWS = 10_000


def paper_steps(
    cohort: Cohort,
    variables: Sequence[Variable],
    procedure: Procedure,
    full: Outcome,
    seed: int,
    progress: Progress,
) -> PaperSteps | None:
    """None where a cohort of the split lacks one of the outcomes."""
    in_training = np.random.default_rng(seed).permutation(procedure.count) % 4 > 0
    training, outcome, y = in_training[cohort.patients], procedure.run(1.0 * in_training), cohort.euploid
    known = ~np.isnan(outcome.logits)
    cohorts = {"Training": training & known, "Validation": ~training & known}
    if any(len(np.unique(y[rows])) < 2 for rows in cohorts.values()):
        return None
    false, true, cut_offs = roc(outcome.logits[cohorts["Training"]], y[cohorts["Training"]])
    cut_off = float(cut_offs[np.argmax(true - false)])
    frame = pd.DataFrame({variable.key: cohort.values[variable.key] for variable in variables})
    euploid = Variable(key="", label="Euploid", low=0, high=1, levels={"No": 0, "Yes": 1})
    return PaperSteps(
        baseline=[_compared(v, cohort.values.get(v.key, y), training) for v in (*variables, euploid)],
        labels=[variable.label for variable in variables],
        correlations=frame.corr().fillna(0).round(3).to_numpy().tolist(),
        screened=list(_screened(variables, procedure, full, _importance(frame, y, progress))),
        cut_off=float(expit(cut_off)),
        cohorts={
            name: performance(outcome.logits[r], y[r], cohort.patients[r], cut_off)
            for name, r in cohorts.items()
        },
    )


def _compared(variable: Variable, values: Floats, training: Mask) -> tuple[str, str, str, str, float | None]:
    """A row of the paper's Table 1: its label, both cohorts, the test and its p-value."""
    groups = [values[rows & ~np.isnan(values)] for rows in (training, ~training)]
    codes = np.unique(np.concatenate(groups))
    if min(map(len, groups)) < 2 or len(codes) < 2:
        return variable.label, "–", "–", "", None
    if not variable.levels:
        first, second = (f"{group.mean():.4g} ± {group.std(ddof=1):.3g}" for group in groups)
        return variable.label, first, second, "ANOVA", float(stats.f_oneway(*groups).pvalue)
    counts = np.array([[np.sum(group == code) for code in codes] for group in groups])
    first, second = (
        ", ".join(f"{variable.words(code)}: {n / row.sum():.0%}" for code, n in zip(codes, row, strict=True))
        for row in counts
    )
    if len(codes) > 2 and variable.standard:
        return variable.label, first, second, "Kruskal-Wallis", float(stats.kruskal(*groups).pvalue)
    chi_square = stats.chi2_contingency(counts, correction=False)
    if len(codes) == 2 and chi_square.expected_freq.min() < 5:
        return variable.label, first, second, "Fisher", float(stats.fisher_exact(counts).pvalue)
    return variable.label, first, second, "Chi-square", float(chi_square.pvalue)


def _importance(frame: pd.DataFrame, y: Floats, progress: Progress) -> Floats:
    """Each variable's gain in gradient boosting. It is shown, and selects nothing."""
    if frame.empty:
        return np.zeros(0)
    rows = np.random.default_rng(0).permutation(len(y))[:_BOOSTED_ROWS]
    # Deeper trees learn each patient by her values, and then rank noise above true predictors.
    boosted = GradientBoostingClassifier(
        n_estimators=60, max_depth=1, min_samples_leaf=10, subsample=0.7, random_state=0
    )
    x = frame.fillna(frame.median()).fillna(0).to_numpy()
    boosted.fit(x[rows], y[rows], monitor=lambda done, *_: progress.step(done / 60, "Gradient boosting"))
    gains: Floats = 100 * boosted.feature_importances_ / (boosted.feature_importances_.max() or 1)
    return gains


def _fate(name: str, p: float, procedure: Procedure, full: Outcome) -> str:
    if name in full.chosen:
        return "Kept"
    if name in procedure.variables_of(full.joint):
        return "Adds nothing to the others"
    return "Not significant" if p >= SIGNIFICANT else "Repeats another"


def _screened(
    variables: Sequence[Variable], procedure: Procedure, full: Outcome, importance: Floats
) -> Iterator[Screened]:
    """On all patients, as the model is."""
    p = procedure.screen(np.ones(procedure.count))
    for variable, gain in zip(variables, importance.tolist(), strict=True):
        first = procedure.places[variable.key][0]
        rows = procedure.known[:, first]
        slope = fit_logistic(procedure.x[rows][:, [0, first]], procedure.y[rows]).beta[1]
        yield Screened(
            label=variable.label,
            odds_ratio=None
            if procedure.terms[first - 1].level is not None
            else float(np.exp(min(slope / procedure.scale[first], 50))),
            p=p[variable.key],
            vif=full.vif.get(variable.key),
            importance=gain,
            fate=_fate(variable.key, p[variable.key], procedure, full),
        )
