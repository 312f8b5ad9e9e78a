"""The screening calculator's speed, and its error over the whole range of inputs against a finer rule.

With ``--r-code FOLDER``, a checkout of the paper's R code (scarmi/embryo_selection) is timed beside it.
"""

import argparse
import random
import runpy
import subprocess
import timeit
from pathlib import Path

import numpy as np

from embryogui_plugins.pes.method.calculator import gain_of
from embryogui_plugins.pes.method.scenario import Scenario
from embryogui_plugins.pes.method.selection import Selection

USUAL = {"prevalence": 0.05, "r2": 0.1, "h2": 0.4, "embryos": 5, "excluded_fraction": 0.02}
WHOLE = (
    "mother=A;father=U;sibling=AUU;maternal_grandmother=A;paternal_grandfather=U;paternal_aunt_or_uncle=AU"
)
KNOWN = {
    "nothing": ({}, "risk_reduction_lowest(.1,.05,5)", "risk_reduction_exclude(.1,.05,.02,5)"),
    "parents' scores": (
        {"mother_percentile": 98, "father_percentile": 50},
        "risk_reduction_lowest_conditional(.1,.05,5,50,98)",
        "risk_reduction_exclude_conditional(.1,.05,.02,5,50,98)",
    ),
    "parents' status": (
        {"family_history": "mother=A;father=U"},
        "risk_reduction_lowest_family_history(.1,.4,.05,5,0,1)",
        "risk_reduction_exclude_family_history(.1,.4,.05,.02,5,0,1)",
    ),
    "three generations": ({"family_history": WHOLE}, None, None),
    "those and one score": ({"family_history": WHOLE, "mother_percentile": 90}, None, None),
}


def in_r(folder, call):
    sources = "".join(f'source("{path}");' for path in sorted(folder.glob("EmbryoSelectionAnalysis_*.R")))
    script = f"{sources} spent <- system.time({call}); cat(' ', 1000 * spent[['user.self']])"
    return float(subprocess.check_output(["Rscript", "-e", script]).split()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--r-code", type=Path)
    folder = parser.parse_args().r_code
    for known, (values, *calls) in KNOWN.items():
        for strategy, call in zip(("lrp", "hre"), calls, strict=True):
            scenario = Scenario(strategy=strategy, **USUAL, **values)
            ours = 1000 * np.median(timeit.repeat(lambda s=scenario: gain_of(s), number=1, repeat=200))
            peer = f"; R {in_r(folder, call):,.0f} ms" if folder and call else ""
            print(f"{strategy}, {known} known: {ours:.2f} ms{peer}", flush=True)
    draw = runpy.run_path(str(Path(__file__).parents[1] / "tests/plugins/pes/test_risks.py"))[
        "random_scenario"
    ]
    chance = random.Random(2)
    scenarios = [draw(chance) for _ in range(3000)]
    usual, finer = np.array([[Selection(each, fine=fine).chosen() for each in scenarios] for fine in (1, 2)])
    errors = np.abs(usual / finer - 1)
    for title, among in (("of 1e-12 or more", finer >= 1e-12), ("below that", finer < 1e-12)):
        missed = (errors[among] > 1e-5).sum()
        print(f"{among.sum()} risks {title}: largest error {errors[among].max():.1e}, {missed} over 1e-5")


if __name__ == "__main__":
    main()
