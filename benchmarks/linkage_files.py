"""How well two files of one tube are told from two files of different DNA, on simulated families.

    python benchmarks/linkage_files.py [--families 20] [--seed 1] [SCENARIO...]

A second reading is a new amplification with dropout of its own, which is the hardest case of one tube.
"""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np

from embryogui.genome.builds import Region
from embryogui.inheritance.chains import Member
from embryogui.inheritance.same_tube import compare_files
from embryogui.inheritance.simulation import Design, _Simulation

SCENARIOS = {
    "2x": Design(),
    "0.1x": Design(depth=0.1),
    "long dropout": Design(stretch=(50_000, 200_000), dropout=0.25),
    "20x, 300 SNPs": Design(depth=20, spacing=8000),
    "parents amplified at 2x": Design(amplified_adults=True),
    "the same, with long dropout": Design(amplified_adults=True, stretch=(50_000, 200_000), dropout=0.25),
    "calls alone": Design(),
    "on X": Design("XLR", ("mother",), (Region("X", 68_000_000, 71_000_000),)),
}


class ReadTwice(_Simulation):
    def add(self, tube, copies, *more):
        super().add(tube, copies, *more)
        super().add(tube, copies, *more)


def one_family(name, seed):
    """(what the second file holds, whether the two were found to disagree)."""
    design = SCENARIOS[name]
    family = ReadTwice(replace(design, embryos=6), np.random.default_rng(seed), None).family()
    if name == "calls alone":
        family.genotypes.call[:] = family.genotypes.simple_calls()
        family.genotypes.ref_reads[:] = family.genotypes.alt_reads[:] = 0
    members = [Member(row, tube.role, tube.amplified) for row, tube in enumerate(family.tubes)]
    first, second = members[::2], members[1::2]

    def compared(seconds):
        tubes = [[a, replace(a, row=b.row)] for a, b in zip(first, seconds, strict=True)]
        return compare_files(family.genotypes, tubes, design.build)

    for (row, _), agree in compared(second).items():
        yield "embryo" if members[row].role == "embryo" else "person", agree is False
    at = np.abs(family.genotypes.position - family.variants[0].position) < 500_000
    for (row, other), agree in compared([*second[:3], *second[4:], second[3]]).items():
        if members[row].role == "embryo" and (family.dosage[row, at] != family.dosage[other, at]).any():
            yield "sibling", agree is False
    for other, kind in ((second[1], "stranger"), (second[2], "child")):
        tube = [first[0], replace(first[0], row=other.row)]
        yield kind, compare_files(family.genotypes, [tube], design.build)[0, other.row] is False


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--families", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(
        "| Scenario | Same embryo | Same person | Sibling embryo | Father and a stranger | Father and child |"
    )
    print("|---|---|---|---|---|---|")
    for name in options.scenarios:
        seeds = range(1000 * options.seed, 1000 * options.seed + options.families)
        counts = Counter(found for seed in seeds for found in one_family(name, seed))
        kinds = ("embryo", "person", "sibling", "stranger", "child")
        cells = [f"{counts[kind, True]} of {counts[kind, True] + counts[kind, False]}" for kind in kinds]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
