"""Linkage by STRs against the truth, in simulated families on real haplotypes, read from their files.

HAPLOTYPES=phased.vcf.gz python benchmarks/str_risks.py [--families 50] [--seed 1] [SITUATION...]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from linkage_accuracy import real_haplotypes, two

from embryogui.case import having
from embryogui.case.risks import DEFAULT_RISK_LIMIT
from embryogui.genome import Region
from embryogui.inheritance import Design, StrDesign, simulate_strs
from embryogui.progress import Progress
from embryogui_plugins.linkage.analysis import Linkage
from embryogui_plugins.linkage.examples import str_case

FAMILY = Design(sex_maps=True, interference=True, direct_reads=False)
RECESSIVE = {"inheritance": "AR", "carriers": ("father", "mother")}
ON_X = {"inheritance": "XLR", "carriers": ("mother",), "regions": (Region("X", 68_000_000, 71_000_000),)}
# Each has its changes to the family, to the STRs, and to the files. "Without" is a sample that is left out.
SITUATIONS = {
    "dominant, an affected child": ({}, {}, {}),
    "the mother's variant": ({"carriers": ("mother",)}, {}, {}),
    "recessive": (RECESSIVE, {}, {}),
    "X-linked recessive": (ON_X, {}, {}),
    "typed alleles": ({}, {}, {"typed": True}),
    "four-base repeats": ({}, {"unit": 4, "stutter": (0.04, 0.15)}, {}),
    "stutter of 60 to 80%": ({}, {"stutter": (0.6, 0.8)}, {}),
    "30% dropout": ({}, {"dropout": 0.3, "imbalance": 0.9, "drop_in": 0.05}, {}),
    "5% null alleles, 1% mutations": ({}, {"null": 0.05, "mutation": 0.01}, {}),
    "four STRs": ({}, {"markers": 4}, {}),
    "two embryos": ({"embryos": 2}, {}, {}),
    "a grandparent": ({"child": None, "grandparent": True}, {}, {}),
    "a half-sibling": ({"child": None, "relative": "paternal_half_sibling"}, {}, {}),
    "an aunt or uncle": ({"child": None, "relative": "paternal_aunt_or_uncle"}, {}, {}),
    "polar bodies too": ({"carriers": ("mother",), "polar_bodies": True}, {}, {}),
    "related parents": (RECESSIVE | {"related": True}, {}, {}),
    "an unsampled egg donor": ({}, {}, {"without": "mother"}),
    "the carrier unsampled": ({}, {}, {"without": "father"}),
    "with SNPs": ({}, {}, {"snps": True}),
    "crossover within 100 kb": ({"troubles": two("crossover")}, {}, {}),
    "swapped tubes": ({"troubles": two("swap")}, {}, {}),
    "trisomy": ({"troubles": two("trisomy")}, {}, {}),
    "monosomy": ({"troubles": two("monosomy")}, {}, {}),
    "maternal contamination": ({"carriers": ("mother",), "troubles": two("contamination")}, {}, {}),
    "the wrong mother": ({"carriers": ("mother",), "wrong_mother": True}, {}, {}),
}


def is_affected(design, tube):
    if design.inheritance == "XLR":
        return tube.carries["mother"] and tube.sex == "M"
    # A trisomy here has both of the carrier's haplotypes, and nothing is known of a swapped tube's embryo.
    return all(tube.carries.values()) or tube.trouble in ("trisomy", "swap")


def outcomes(situation, seed, haplotypes, folder):
    """For each embryo: whether it is affected, its call, and whether anything holds it back. Then the CPU seconds."""
    family, strs, files = SITUATIONS[situation]
    design = replace(FAMILY, **family)
    simulated = simulate_strs(design, replace(StrDesign(), **strs), seed, haplotypes)
    view = str_case(simulated, folder, files.get("typed", False), files.get("snps", False))
    case = view.case.replace(
        samples=[each for each in view.case.samples if each.name != files.get("without")]
    )
    analysis, started = Linkage(), time.process_time()
    (result,) = analysis.run(analysis.gather(replace(view, case=case)), Progress()).conditions
    seconds = time.process_time() - started
    tubes = {tube.name: tube for tube in simulated.family.tubes}
    found = []
    for call in result.embryos:
        tube = tubes[case.name_of(call.embryo)]
        if tube.trouble or not design.troubles:
            held = call.risk is None or bool(having("doubt", (*call.messages, *result.notes)))
            found.append((is_affected(design, tube), call, held))
    return found, seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("situations", nargs="*", default=list(SITUATIONS))
    parser.add_argument("--families", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    haplotypes = real_haplotypes()
    headings = [
        "Situation",
        "Rightly passed",
        "of them cleared",
        "Wrongly passed",
        "Predicted",
        "Held back",
        "Errors",
    ]
    print(f"| {' | '.join(headings)} | Predicted | CPU s |\n{'|---' * 9}|")
    for name in options.situations:
        first = options.seed * 1_000_000 + 1000 * list(SITUATIONS).index(name)
        with tempfile.TemporaryDirectory() as folder:
            runs = [outcomes(name, first + n, haplotypes, Path(folder)) for n in range(options.families)]
        found = [each for own, _ in runs for each in own]
        called = [(affected, call) for affected, call, held in found if not held]
        passed = [(affected, call) for affected, call in called if call.risk < DEFAULT_RISK_LIMIT]
        right = [call for affected, call in passed if not affected]
        ill = sum(affected for affected, _, _ in found)
        cells = [
            name,
            f"{len(right)} of {len(found) - ill}",
            str(sum(call.status != "inconclusive" for call in right)),
            f"{len(passed) - len(right)} of {ill}",
            f"{sum(call.risk for _, call in passed):.2f}",
            f"{len(found) - len(called)} of {len(found)}",
            str(sum(affected != (call.risk > 0.5) for affected, call in called)),
            f"{sum(min(call.risk, 1 - call.risk) for _, call in called):.1f}",
            f"{sorted(seconds for _, seconds in runs)[len(runs) // 2]:.2f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
