"""The situations in which an abnormal embryo is most easily taken for euploid, on a second simulator.

Usage: aneuploidy_situations.py [RUNS] [SEED] [WORD...]     only the situations whose names hold a word

It shares nothing with ``embryogui.depth.simulation`` but the genome: reads fall in 100 kb bins with heavy-tailed
noise and autoregressive waves, an aligner loses more than the unmappable share, and blacklisted bins pile up.
"""

import sys
from collections import Counter

import numpy as np
from scipy.signal import lfilter

from embryogui.case import CHROMOSOMES, having
from embryogui.depth import Counts, GcSource
from embryogui.genome import BUILDS, CENTROMERES, LENGTHS, MB, X, Y
from embryogui.genome.bins import content_of, even_bins
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.calls import call_run


def simulate(rng, build, samples, reads=500_000, gc=False, y_rows=True):
    """A sample is its copies of X and Y, and its changes: (chromosome, start, end, copies)."""
    chrom, start, end = even_bins(build, 100_000)
    content, size = content_of(chrom, start, end, build), len(chrom)
    centred = np.nan_to_num(content.gc - 0.41)

    def waves(sd, reach_mb):
        kept = np.exp(-0.1 / reach_mb)
        return lfilter([sd * (1 - kept**2) ** 0.5], [1, -kept], rng.normal(size=size))

    kit = content.mappability ** rng.uniform(1, 2) * (end - start)
    kit *= np.exp(rng.normal(0, 0.17, size) + waves(0.025, 2) + rng.normal(0, 0.012, 25)[chrom])
    kit *= np.where(rng.random(size) < 0.1 * content.blacklisted, 5, 1)
    opens, slope, columns = np.flatnonzero(start % MB == 0), rng.normal(1, 2), []
    for x, y, changes in samples:
        copies = np.select([chrom == X, chrom == Y], [x, max(y, 0.02)], 2.0)
        for number, low, high, level in changes:
            copies[(chrom == number) & (start >= low) & (start < high)] = max(level, 0.03)
        log_bias = rng.normal(slope, 1.2) * centred - rng.uniform(0, 18) * centred**2
        log_bias += waves(rng.uniform(0.02, 0.045), 3) + rng.uniform(0.13, 0.24) * rng.standard_t(10, size)
        mean = np.add.reduceat(copies * kit * np.exp(log_bias), opens)
        columns.append(rng.poisson(mean * reads / mean.sum()))
    chrom, start, end = (
        each[: None if y_rows else (chrom[opens] < Y).sum()] for each in even_bins(build, MB)
    )
    return Counts(
        samples=tuple(map(str, range(len(samples)))),
        chrom=chrom,
        start=start,
        end=end,
        reads=np.array(columns, float)[:, : len(chrom)],
        gc=content_of(chrom, start, end, build).gc if gc else np.full(len(chrom), np.nan),
        mappability=np.ones(len(chrom)),
        build=build,
        gc_source=GcSource.TABLE if gc else GcSource.NONE,
    )


def segment(rng, build, mb, copies, terminal=False, chrom=None):
    """Anywhere on an autosome's arm that is four fifths mappable."""
    while True:
        number = chrom or int(rng.integers(1, 23))
        name = CHROMOSOMES[number - 1]
        last = max(LENGTHS[build][name] - mb * MB, 1)
        low = int(rng.choice([0, last])) if terminal else int(rng.integers(last))
        apart = not low <= CENTROMERES[build][name][0] <= low + mb * MB
        if apart and content_of([number], [low], [low + mb * MB], build).mappability[0] > 0.8:
            return number, low, low + mb * MB, copies


def whole(chrom, copies):
    return chrom, 0, 300 * MB, copies


def embryos(rng, count, *changes):
    return [(*[(2, 0), (1, 1)][rng.integers(2)], changes) for _ in range(count)]


def translocation(rng, build):
    gained, lost = segment(rng, build, 6, 3, True), segment(rng, build, 5, 1, True)
    if gained[0] == lost[0]:
        return translocation(rng, build)
    return embryos(rng, 2, gained, lost) + embryos(rng, 2, (*gained[:3], 1), (*lost[:3], 3))


def mosaic_arms(rng, build, count):
    chromosomes = rng.permutation(np.arange(1, 19))[:count].tolist()
    return embryos(rng, 1, *(segment(rng, build, 35, rng.choice([1.7, 2.3]), chrom=c) for c in chromosomes))


def one_segment(rng, build, mb):
    return embryos(rng, 1, segment(rng, build, mb, rng.choice([1, 3])))


def any_mosaic(rng, level):
    return whole(int(rng.integers(1, 23)), 2 + rng.choice([-level, level]))


# Each gives the abnormal samples, the number of euploid ones beside them, and options of the simulator.
SITUATIONS = {
    "Translocation, segments of 6 and 5 Mb": lambda r, b: (translocation(r, b), 6, {"gc": True}),
    "Both copies of 12 Mb lost": lambda r, b: (embryos(r, 1, segment(r, b, 12, 0)), 7, {}),
    "Both copies of 5 Mb lost, single sample": lambda r, b: (embryos(r, 1, segment(r, b, 5, 0)), 0, {}),
    "Trisomy 22 in all twelve": lambda r, b: (embryos(r, 12, whole(22, 3)), 0, {}),
    "A gain of 12 Mb in all six": lambda r, b: (embryos(r, 6, segment(r, b, 12, 3)), 0, {"gc": True}),
    "A 55% mosaic in all twelve": lambda r, b: (embryos(r, 12, any_mosaic(r, 0.55)), 0, {}),
    "A 50% mosaic of 30 Mb in all eight": lambda r, b: (embryos(r, 8, segment(r, b, 30, 2.5)), 0, {}),
    "Fourteen 30% mosaics of 35 Mb": lambda r, b: (mosaic_arms(r, b, 14) + mosaic_arms(r, b, 14), 6, {}),
    "45,X and 47,XXY, no rows for Y": lambda r, b: ([(1, 0, ()), (2, 1, ())], 0, {"y_rows": False}),
    "69,XXY and 69,XYY": lambda r, b: ([(4 / 3, 2 / 3, ()), (2 / 3, 4 / 3, ())], 6, {}),
    "69,XXY, single sample": lambda r, b: ([(4 / 3, 2 / 3, ())], 0, {}),
    "47,XYY, single sample": lambda r, b: ([(1, 2, ())], 0, {}),
    "Segments of 5 Mb, run of 12": lambda r, b: ([s for _ in range(6) for s in one_segment(r, b, 5)], 6, {}),
    "A segment of 5 Mb, single sample": lambda r, b: (one_segment(r, b, 5), 0, {}),
    "Euploid single sample": lambda r, b: ([], 1, {}),
    "Euploid run of 3": lambda r, b: ([], 3, {}),
    "Euploid run of 8": lambda r, b: ([], 8, {}),
    "Euploid run of 8, 150,000 reads": lambda r, b: ([], 8, {"reads": 150_000}),
    "Euploid run of 8, 3 million reads": lambda r, b: ([], 8, {"reads": 3_000_000}),
}


def study(situation, runs, rng):
    tally = Counter()
    for number in range(runs):
        build = BUILDS[number % 2]
        abnormal, euploid, options = situation(rng, build)
        counts = simulate(rng, build, abnormal + embryos(rng, euploid), **options)
        for row, measured in enumerate(call_run(counts, build, Limits())):
            outcome = measured.karyotype.status
            if outcome == "euploid" and having("doubt", measured.messages):
                outcome = "doubt"
            tally[row < len(abnormal), outcome] += 1
            tally[row < len(abnormal)] += 1
    return tally


if __name__ == "__main__":
    runs, seed = (int(word) for word in [*sys.argv[1:3], *("50", "2")[len(sys.argv) - 1 :]])
    print(
        "| Situation | Aneuploid | Mosaic | No result | Doubt | Euploid, no doubt | Euploids with no doubt |"
    )
    print("|---" * 7 + "|")
    for number, (name, situation) in enumerate(SITUATIONS.items()):
        if sys.argv[3:] and not any(word in name for word in sys.argv[3:]):
            continue
        tally = study(situation, runs, np.random.default_rng([seed, number]))
        outcomes = ("aneuploid", "mosaic", "no_result", "doubt", "euploid")
        cells = [str(tally[True, outcome]) if tally[True] else "–" for outcome in outcomes]
        cells.append(f"{tally[False, 'euploid']}/{tally[False]}" if tally[False] else "–")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
