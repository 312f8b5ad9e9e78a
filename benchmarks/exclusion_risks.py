"""Exclusion testing's stated risks against the truth, in simulated families on real haplotypes.

HAPLOTYPES=phased.vcf.gz python benchmarks/exclusion_risks.py [--families 50] [--seed 1] [SITUATION...]
"""

import argparse
from dataclasses import replace

import numpy as np
from linkage_accuracy import real_haplotypes, two

from embryogui.genome import Region
from embryogui.inheritance import simulate_family
from embryogui_plugins.exclusion.examples import HUNTINGTON, design_for, study_of

MOTHERS = HUNTINGTON.replace(grandparent="maternal_grandfather")
# Each has its indication, its changes to the design, and the number of SNPs to which it is thinned.
SITUATIONS = {
    "only the healthy grandparent": (HUNTINGTON, {}, None),
    "only the affected grandparent": (HUNTINGTON, {"grandparent": True, "grandmother": False}, None),
    "the mother at risk, both grandparents": (MOTHERS, {"grandparent": True}, None),
    "two embryos": (HUNTINGTON, {"embryos": 2}, None),
    "crossover within 100 kb": (HUNTINGTON, {"troubles": two("crossover")}, None),
    "100 SNPs in all": (HUNTINGTON, {}, 100),
}


def stretch_of(haplotypes, length, seed):
    """Each family gets a part of the panel of its own, laid over the gene's surroundings."""
    positions, alleles = haplotypes
    first = np.random.default_rng(seed).integers(positions[0], max(positions[-1] - length, positions[0] + 1))
    inside = (first <= positions) & (positions < first + length)
    return positions[inside] - first, alleles[:, inside]


def outcomes(situation, seed, haplotypes):
    """For each embryo: whether it has the haplotype, its status and its risk."""
    exclusion, changes, keep = SITUATIONS[situation]
    _, start, end = exclusion.gene_on("GRCh37")
    design = replace(design_for(exclusion, "GRCh37"), sex_maps=True, interference=True, **changes)
    # The simulator puts its variant near the middle of the region. It is drawn again until it lies in the gene.
    design = replace(design, regions=(Region("4", start - 1_400_000, end + 1_400_000),))
    haplotypes = stretch_of(haplotypes, end - start + 2_800_000, seed)
    family = simulate_family(design, seed, haplotypes)
    while not start <= family.variants[0].position <= end:
        seed += 1_000_000_000
        family = simulate_family(design, seed, haplotypes)
    if keep:
        sites = len(family.genotypes)
        family = family.at_sites(np.random.default_rng(seed).random(sites) < keep / sites)
    case, study = study_of(family, exclusion)
    tubes = {tube.name: tube for tube in family.tubes}
    for call in study.calls:
        tube = tubes[case.name_of(call.embryo)]
        if tube.trouble or not design.troubles:
            yield tube.carries[exclusion.parent], call.status, call.risk


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("situations", nargs="*", default=list(SITUATIONS))
    parser.add_argument("--families", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    haplotypes = real_haplotypes()
    print(
        "| Situation | Rightly excluded | Wrongly excluded | Predicted | Wrongly not excluded | Errors | Predicted |"
    )
    print("|---" * 7 + "|")
    for name in options.situations:
        first = options.seed * 1_000_000 + 1000 * list(SITUATIONS).index(name)
        found = [
            each
            for seed in range(first, first + options.families)
            for each in outcomes(name, seed, haplotypes)
        ]
        free = [status for has, status, _ in found if not has]
        having = [status for has, status, _ in found if has]
        called = [(has, risk) for has, _, risk in found if risk is not None]
        cells = [
            name,
            f"{free.count('excluded')} of {len(free)}",
            f"{having.count('excluded')} of {len(having)}",
            f"{sum(risk for _, status, risk in found if status == 'excluded'):.3f}",
            str(free.count("not_excluded")),
            str(sum(has != (risk > 0.5) for has, risk in called)),
            f"{sum(min(risk, 1 - risk) for _, risk in called):.1f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
