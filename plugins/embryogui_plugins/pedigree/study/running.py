"""Simulating many studies, and fitting each under every scenario of testing."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui_plugins.pedigree.method.fitting import fit
from embryogui_plugins.pedigree.method.simulation import STUDY, Simulated, paper_model, simulate
from embryogui_plugins.pedigree.method.uncertainty import LARGEST_BETA
from embryogui_plugins.pedigree.model import SIDES, Model
from embryogui_plugins.pedigree.study.design import SCENARIO_NAMES, Design, Estimate, Outcome, Scenario

_BAND_AGES = (30, 50, 70)
# More than any design has replicates, so that two seeds share no study.
_STUDIES_PER_SEED = 100_000


def _oracle(simulated: Simulated, truth: Model) -> Estimate:
    """A plain Cox fit to the true carriers, with their true parent of origin."""
    import pandas as pd
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceError

    carriers, paternal = simulated.genotypes > 0, simulated.genotypes == 1
    if not (simulated.affected[paternal].any() and simulated.affected[carriers & ~paternal].any()):
        return Estimate()
    columns = {"time": simulated.times, "event": simulated.affected, "paternal": paternal.astype(float)}
    table = pd.DataFrame({name: values[carriers] for name, values in columns.items()})
    try:
        # lifelines warns of a study too small to fit, which is counted below as not identified.
        with warnings.catch_warnings(action="ignore"):
            cox = CoxPHFitter().fit(table, "time", "event")
    except ConvergenceError:
        return Estimate()
    low, high = cox.confidence_intervals_.iloc[0]
    if not -LARGEST_BETA < low < high < LARGEST_BETA:
        return Estimate()
    return Estimate(
        beta=cox.params_.iloc[0],
        covers=bool(low <= truth.beta <= high),
        p_value=cox.log_likelihood_ratio_test().p_value,
    )


def _estimate(simulated: Simulated, scenario: Scenario, truth: Model, progress: Progress) -> Estimate:
    if scenario == "oracle":
        return _oracle(simulated, truth)
    try:
        found = fit(simulated.families(scenario), truth.assumptions, progress=progress)
    except InputError:
        # Nobody in this study is affected.
        return Estimate()
    low, high = found.interval
    covers = (low is None or low <= truth.beta) and (high is None or truth.beta <= high)
    estimate = Estimate(covers=covers, p_value=found.p_value, steps=len(found.trace) - 1)
    if found.unidentified:
        return estimate
    _, lower, upper = np.hstack([found.model.risk(side, _BAND_AGES) for side in SIDES])
    true = np.hstack([truth.risk(side, _BAND_AGES)[0] for side in SIDES])
    return estimate.replace(beta=found.model.beta, bands_cover=np.mean((lower <= true) & (true <= upper)))


def _run(design: Design, progress: Progress) -> Outcome:
    truth = paper_model(design.beta, STUDY.replace(allele_frequency=design.allele_frequency))
    estimates: dict[Scenario, list[Estimate]] = {scenario: [] for scenario in SCENARIO_NAMES}
    # A fit's own steps are not shown, but each is a chance to cancel.
    silent = Progress(lambda *_: progress.check())
    onsets = 0.0
    for number in range(design.replicates):
        progress.step(number / design.replicates, f"Studies of {design.families:,} families")
        seed = _STUDIES_PER_SEED * design.seed + number
        simulated = simulate(design.families, design.beta, seed, truth.assumptions)
        onsets += simulated.affected.sum()
        for scenario, found in estimates.items():
            found.append(_estimate(simulated, scenario, truth, silent))
    kept = {scenario: tuple(found) for scenario, found in estimates.items()}
    return Outcome(design=design, onsets=onsets / design.replicates, estimates=kept)


def run_study(designs: Sequence[Design], progress: Progress) -> list[Outcome]:
    count = len(designs)
    return [_run(design, progress.part(n / count, (n + 1) / count)) for n, design in enumerate(designs)]
