"""How often simulated runs are called rightly. Usage: aneuploidy_accuracy.py [SAMPLES_PER_DESIGN] [SEED]"""

import sys
from collections import Counter

import numpy as np

from embryogui.case import having
from embryogui.depth import GcSource
from embryogui.depth.simulation import Biopsy, Change, simulate_run
from embryogui.genome.bins import content_of
from embryogui.genome.builds import LENGTHS, MB
from embryogui_plugins.aneuploidy.inputs import Limits
from embryogui_plugins.aneuploidy.method.calls import call_run

KINDS = ("euploid", "whole", "segment", "mosaic", "failed")
DESIGNS = {
    "Run of 24": {},
    "Run of 24, one sex": {"male": True},
    "Run of 24, GRCh38, 500 kb bins": {"build": "GRCh38", "width": MB // 2},
    "Run of 24, 2 Mb bins": {"width": 2 * MB},
    "Run of 24, no GC": {"gc": False},
    "Run of 6, no GC": {"size": 6, "gc": False},
    "Run of 8, no GC, six share a change": {"size": 8, "gc": False, "sharing": 6},
    "Run of 4": {"size": 4},
    "Run of 2": {"size": 2},
    "Run of 4, three share a change": {"size": 4, "sharing": 3},
    "Run of 6, three share a change": {"size": 6, "sharing": 3},
    "Run of 4, all share a change": {"size": 4, "sharing": 4},
    "Single sample": {"size": 1},
    "Single sample, no GC": {"size": 1, "gc": False},
    "Single sample, no GC, panel of 8": {"size": 1, "gc": False, "panel": 8},
}


def draw(rng, kind, build):
    if kind in ("euploid", "failed"):
        return None
    chrom, way = str(rng.integers(1, 23)), rng.choice([-1, 1])
    length = LENGTHS[build][chrom] // MB
    if kind == "segment":
        size = min(int(rng.choice([10, 12, 15, 20, 30, 50])), length // 2)
        start = int(rng.choice([0, length - size, rng.integers(length - size)]))
        # Nothing can be seen in a centromere, or in an acrocentric's short arm.
        if content_of([int(chrom)], [start * MB], [(start + size) * MB], build).mappability[0] < 0.8:
            return draw(rng, kind, build)
        return Change(chrom, 2 + way, start * MB, (start + size + (start + size == length)) * MB)
    return Change(chrom, 2 + way * (rng.uniform(0.35, 0.65) if kind == "mosaic" else 1), 0, length * MB + MB)


def is_right(kind, change, karyotype):
    status = {"euploid": "euploid", "failed": "no_result", "mosaic": "mosaic"}.get(kind, "aneuploid")
    return karyotype.status == status and (
        change is None
        or any(
            event.chrom == change.chrom
            and event.gain == (change.copies > 2)
            and event.whole_chromosome == (kind != "segment")
            and min(event.end, change.end) - max(event.start, change.start) > (change.end - change.start) / 2
            for event in karyotype.events
        )
    )


def study(samples, rng, size=24, build="GRCh37", width=MB, gc=True, male=None, sharing=0, panel=0):
    tally = Counter()
    for _ in range(samples // size):
        seed = int(rng.integers(2**31))
        kinds = list(rng.choice(KINDS, size, p=[0.4, 0.2, 0.2, 0.15, 0.05]))
        changes = [draw(rng, kind, build) for kind in kinds]
        if sharing:
            kind = rng.choice(KINDS[1:4])
            kinds = [kind] * sharing + ["euploid"] * (size - sharing)
            changes = [draw(rng, kind, build)] * sharing + [None] * (size - sharing)
        biopsies = []
        for number, (kind, change) in enumerate(zip(kinds, changes, strict=True)):
            biopsy = Biopsy(f"E{number}", male or rng.random() < 0.5, [change] if change else [])
            biopsy = biopsy._replace(reads=int(rng.uniform(3.3e5, 6.7e5)), roughness=rng.uniform(0.06, 0.12))
            failure = {"reads": 8000} if rng.random() < 0.5 else {"roughness": 0.5}
            biopsies.append(biopsy._replace(**failure) if kind == "failed" else biopsy)
        runs = [simulate_run(biopsies, seed, build, width)]
        if panel:
            runs.append(
                simulate_run([Biopsy("N", n % 2) for n in range(panel)], seed + 1, build, width, seed)
            )
        runs = [run if gc else run.replace(gc=run.gc * np.nan, gc_source=GcSource.NONE) for run in runs]
        measurements = call_run(runs[0], build, Limits(), panel=runs[1] if panel else None)
        for kind, change, measured in zip(kinds, changes, measurements, strict=True):
            status = measured.karyotype.status
            tally[kind] += 1
            tally[kind, "right"] += is_right(kind, change, measured.karyotype)
            tally["refused"] += kind != "failed" and status == "no_result"
            doubted = status == "euploid" and bool(having("doubt", measured.messages))
            tally["doubted"] += kind == "euploid" and doubted
            tally["cleared"] += kind != "euploid" and status == "euploid"
            tally["cleared, no doubt"] += kind != "euploid" and status == "euploid" and not doubted
    return tally


if __name__ == "__main__":
    samples, seed = (int(word) for word in [*sys.argv[1:], *("480", "2")[len(sys.argv) - 1 :]])
    totals = {
        "refused": "Sound, refused",
        "doubted": "Euploid, with a doubt",
        "cleared": "Abnormal, called euploid",
        "cleared, no doubt": "Of those, with no doubt",
    }
    columns = ["Design", *(kind.capitalize() for kind in KINDS), *totals.values()]
    print(f"| {' | '.join(columns)} |")
    print("|---" * len(columns) + "|")
    for number, (name, design) in enumerate(DESIGNS.items()):
        tally = study(samples, np.random.default_rng([seed, number]), **design)
        cells = [f"{tally[kind, 'right']}/{tally[kind]}" if tally[kind] else "–" for kind in KINDS]
        cells += [str(tally[total]) for total in totals]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
