"""Repeats the parent-of-origin paper's simulation study: python benchmarks/pedigree_study.py [REPLICATES]"""

import sys

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

from embryogui_plugins.pedigree.method.fitting import fit
from embryogui_plugins.pedigree.method.simulation import SCENARIOS, STUDY, paper_model, simulate
from embryogui_plugins.pedigree.model import SIDES

CASES = {"A": (100, -0.6), "B": (400, -0.6), "C": (100, -1.2)}
AGES = [30, 50, 70]


def oracle(simulated):
    """A plain Cox fit, by lifelines, to the true carriers with their true parent of origin."""
    carriers = simulated.genotypes > 0
    columns = {"time": simulated.times, "event": simulated.affected, "paternal": simulated.genotypes == 1}
    cox = CoxPHFitter().fit(
        pd.DataFrame({name: 1.0 * each[carriers] for name, each in columns.items()}), "time", "event"
    )
    return cox.params_.iloc[0], *cox.confidence_intervals_.iloc[0], np.nan, 1


def estimate(simulated, scenario, beta):
    """Beta, its interval, the share of six true risks that the bands cover, and whether beta was identified."""
    if scenario == "oracle":
        return oracle(simulated)
    found, truth = fit(simulated.families(scenario), STUDY), paper_model(beta, STUDY)
    low, high = (
        limit if end is None else end for end, limit in zip(found.interval, (-np.inf, np.inf), strict=True)
    )
    if found.unidentified:
        return np.nan, low, high, np.nan, 0
    _, lower, upper = np.hstack([found.model.risk(side, AGES) for side in SIDES])
    true = np.hstack([truth.risk(side, AGES)[0] for side in SIDES])
    return found.model.beta, low, high, np.mean((lower <= true) & (true <= upper)), 1


def main(replicates):
    print(
        "| Case | Scenario | Identified | Bias (its SE) | SD | Interval covers | Bands cover |\n"
        + "|---" * 7
        + "|"
    )
    for number, (name, (count, beta)) in enumerate(CASES.items(), 1):
        for scenario in (*SCENARIOS, "oracle"):
            runs = (
                estimate(simulate(count, beta, 100_000 * number + seed), scenario, beta)
                for seed in range(replicates)
            )
            found, low, high, bands, identified = np.array(list(runs)).T
            spread, covered = np.nanstd(found, ddof=1), np.mean((low <= beta) & (beta <= high))
            bias = f"{np.nanmean(found) - beta:+.3f} ({spread / identified.sum() ** 0.5:.3f})"
            band = "" if scenario == "oracle" else f"{np.nanmean(bands):.1%}"
            print(
                f"| {name} | {scenario} | {identified.sum():.0f} | {bias} | {spread:.3f} | {covered:.1%} | {band} |",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
