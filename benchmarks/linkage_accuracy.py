"""Linkage's accuracy on simulated families with a known truth.

    python benchmarks/linkage_accuracy.py [--families 50] [--seed 1] [SCENARIO...]

With --real-haplotypes, founders are drawn from Debian's shapeit4-example (1000 Genomes, 20:1-4 Mb),
whose reference.vcf.gz the variable HAPLOTYPES may name.
"""

import argparse
import os
import subprocess
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np

from embryogui.case.case import Case
from embryogui.case.samples import DataFile
from embryogui.genome.builds import Region
from embryogui.inheritance.simulation import Design, simulate_family
from embryogui_plugins.linkage.examples import analyse_simulated, with_family

PANEL = os.environ.get("HAPLOTYPES", "/usr/share/doc/shapeit4/examples/test/reference.vcf.gz")
BOTH, MOTHER = ("father", "mother"), ("mother",)
X = (Region("X", 68_000_000, 71_000_000),)


def two(trouble):
    return {1: trouble, 2: trouble}


SCENARIOS = {
    "proband": Design(),
    "unaffected child": Design(child=False),
    "one embryo": Design(embryos=1),
    "no direct test": Design(direct_reads=False),
    "grandparent, all 2x": Design(child=None, grandparent=True, amplified_adults=True, embryos=18),
    "grandparent, all 2x, 4 embryos": Design(child=None, grandparent=True, amplified_adults=True, embryos=4),
    "no proband": Design(child=None, carriers=MOTHER),
    "sperm": Design(child=None, sperm=7, embryos=2),
    "donor without a sample": Design(),
    "recessive": Design("AR", BOTH),
    "related parents": Design("AR", BOTH, related=True),
    "X-linked, polar bodies": Design("XLR", MOTHER, X, embryos=4, polar_bodies=True),
    "0.1x": Design(depth=0.1, direct_reads=False),
    "long dropout": Design(stretch=(50_000, 200_000), dropout=0.25),
    "crossover within 100 kb": Design(troubles=two("crossover")),
    "wrong reference": Design(child=False, wrong_status=True),
    "swap": Design(troubles=two("swap")),
    "swap, 0.1x": Design(depth=0.1, direct_reads=False, troubles=two("swap")),
    "trisomy, both haplotypes": Design(carriers=MOTHER, troubles=two("trisomy")),
    "trisomy, one twice": Design(carriers=MOTHER, troubles=two("trisomy_same")),
    "monosomy": Design(troubles=two("monosomy")),
    "uniparental disomy": Design(carriers=MOTHER, troubles=two("uniparental")),
    "contamination": Design(carriers=MOTHER, troubles=two("contamination")),
    "failed": Design(troubles=two("failed")),
    "20x, 300 SNPs": Design(depth=20, spacing=8000),
    "wrong mother": Design(wrong_mother=True),
    "crossover, all 2x": Design(amplified_adults=True, troubles=two("crossover")),
    "crossover, long dropout": Design(stretch=(50_000, 200_000), dropout=0.25, troubles=two("crossover")),
}


@cache
def real_haplotypes():
    query = ["bcftools", "query", "-i", 'TYPE="snp"', "-f", "%POS[ %GT]\n", PANEL]
    text = subprocess.run(query, capture_output=True, text=True, check=True).stdout
    table = np.array([line.replace("|", " ").split() for line in text.splitlines()], dtype=np.int32)
    table = table[np.unique(table[:, 0], return_index=True)[1]]
    return table[:, 0] - 1_000_000, table[:, 1:].T


def one_family(job):
    """Each call as (trouble, truly carries, p, category, flags, seed, doubts)."""
    name, seed, real = job
    design = SCENARIOS[name]
    family = simulate_family(design, seed, real_haplotypes() if real else None)
    listed = replace(
        family, tubes=tuple(t for t in family.tubes if "donor" not in name or t.role != "mother")
    )
    case = with_family(Case.for_couple("Simulated"), listed, DataFile(path="simulated.vcf", kind="vcf"))
    truths = {tube.name: tube for tube in family.tubes}
    (result,) = analyse_simulated(family, case).conditions
    return [
        (
            "wrong mother" if design.wrong_mother else truths[case.name_of(e.embryo)].trouble,
            truths[case.name_of(e.embryo)].carries[parent],
            call.p,
            call.category,
            [f.name for f in e.flags],
            seed,
            [m.name for m in (*e.messages, *result.notes) if m.consequence == "doubt"],
        )
        for e in result.embryos
        for parent, call in e.calls.items()
    ]


def share(calls, test):
    return f"{np.mean([test(call) for call in calls]):.1%} of {len(calls)}" if calls else "–"


def row(name, calls):
    spoiled = [call for call in calls if call[0] not in ("", "crossover")]
    sound = [call for call in calls if call not in spoiled]
    judged = [call for call in sound if call[0]] or sound
    healthy, carriers = ([call for call in judged if call[1] == truth] for truth in (False, True))
    cleared = sum(call[3] == "normal" and (call[1] or call in spoiled) for call in calls)
    cells = [
        name,
        share(healthy, lambda call: call[3] == "normal"),
        share(carriers, lambda call: call[3] == "disease_carrying"),
        str(cleared),
        str(sum(call[3] == "disease_carrying" and not call[1] for call in sound)),
        share(sound, lambda call: bool(call[4])),
        share(spoiled, lambda call: bool(call[4])),
        share(sound, lambda call: bool(call[6])),
    ]
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--families", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--real-haplotypes", action="store_true")
    parser.add_argument("--details", action="store_true", help="list the flags and the calls that fall short")
    options = parser.parse_args()
    print("| Scenario | Healthy cleared | Carriers established | Carriers or spoiled cleared ", end="")
    print(
        "| Healthy called carriers | Sound flagged | Spoiled flagged | Sound with a doubt |\n"
        + "|---" * 8
        + "|"
    )
    with ProcessPoolExecutor(options.workers) as pool:
        for name in options.scenarios:
            first = options.seed * 1_000_000 + list(SCENARIOS).index(name) * 1000
            jobs = [(name, first + number, options.real_haplotypes) for number in range(options.families)]
            calls = [call for family in pool.map(one_family, jobs) for call in family]
            print(row(name, calls), flush=True)
            if options.details:
                print("   ", dict(Counter((call[0], *call[4]) for call in calls if call[0] or call[4])))
                short = [
                    c for c in calls if c[3] not in ("no_result", "disease_carrying" if c[1] else "normal")
                ]
                print("   ", *(f"{call[5]}:{'-+'[call[1]]}{call[2]:.0e}" for call in short[:14]))


if __name__ == "__main__":
    main()
