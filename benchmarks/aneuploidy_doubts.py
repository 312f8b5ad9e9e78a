"""How often simulated euploid samples get a doubt. Usage: aneuploidy_doubts.py [SAMPLES_PER_DESIGN]"""

import sys
from collections import Counter

import numpy as np

from embryogui.case import having
from embryogui.depth.simulation import Biopsy, simulate_run
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.calls import call_run

RUN_SIZES = (6, 24)
READS = (150_000, 500_000, 2_000_000)


def study(samples, size, reads):
    rng, tally = np.random.default_rng([size, reads]), Counter()
    for _ in range(samples // size):
        biopsies = [
            Biopsy(f"E{number}", rng.random() < 0.5, reads=reads, roughness=rng.uniform(0.06, 0.15))
            for number in range(size)
        ]
        for measured in call_run(simulate_run(biopsies, int(rng.integers(2**31))), "GRCh37", Limits()):
            tally["all"] += 1
            if measured.karyotype.status != "euploid":
                tally["other"] += 1
            elif having("doubt", measured.messages):
                tally["doubted"] += 1
    return tally


if __name__ == "__main__":
    samples = int(sys.argv[1]) if sys.argv[1:] else 480
    print("| Run of | Reads | Euploid with a doubt | Not called euploid |")
    print("|---|---|---|---|")
    for size in RUN_SIZES:
        for reads in READS:
            tally = study(samples, size, reads)
            doubted = f"{tally['doubted']}/{tally['all']} ({tally['doubted'] / tally['all']:.1%})"
            print(f"| {size} | {reads:,} | {doubted} | {tally['other']} |", flush=True)
