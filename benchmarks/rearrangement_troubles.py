"""PGT-SR with unsound samples in the family: ``rearrangement_troubles.py [FAMILIES] [SEED]``.

The families are those of ``rearrangement_accuracy.py``. One unbalanced and one balanced biopsy are half the
mother's cells, one is a stranger's, one has an ordinary trisomy, and one has uniparental disomy.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rearrangement_accuracy import draw_scenario, truth_of

from embryogui.analysis.contract import CaseView
from embryogui.progress import Progress
from embryogui_plugins.rearrangement.inputs import gather
from embryogui_plugins.rearrangement.method.pipeline import analyse
from embryogui_plugins.rearrangement.method.simulation import simulate_case

TROUBLES = {1: "contamination", 2: "contamination", 3: "swap", 4: "trisomy", 5: "disomy"}

if __name__ == "__main__":
    families, seed = (int(word) for word in [*sys.argv[1:3], *("30", "2")[len(sys.argv) - 1 :]])
    counts = Counter()
    for number in range(families):
        rng = np.random.default_rng([seed, number])
        kind = ("reciprocal", "reciprocal_small", "robertsonian")[number % 3]
        scenario = replace(draw_scenario(rng, kind), troubles=TROUBLES)
        with TemporaryDirectory() as folder:
            case = simulate_case(scenario, int(rng.integers(2**31)), Path(folder))
            (study,) = analyse(gather(CaseView(case)), Progress()).studies
        for place, (product, call) in enumerate(zip(scenario.gametes, study.calls, strict=True)):
            counts[TROUBLES.get(place, "sound"), truth_of(product), call.status] += 1
    print("| Sample | Truth | Call | Embryos |")
    for key, count in sorted(counts.items()):
        print(f"| {' | '.join(key)} | {count} |")
