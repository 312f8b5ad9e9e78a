"""HLA matching's calls and stated risks against the truth, in simulated families on real haplotypes.

HAPLOTYPES=phased.vcf.gz python benchmarks/hla_risks.py [--families 50] [--seed 1] [SITUATION...]

The haplotypes need not be of chromosome 6. They are laid over its genetic map.
"""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np
from exclusion_risks import stretch_of
from linkage_accuracy import real_haplotypes

from embryogui.inheritance.simulation import _DELETED, _EXTRA_COPY, _Simulation
from embryogui_plugins.hla.examples import DESIGN, REGION, inputs_of, result_of, true_genes, true_match
from embryogui_plugins.hla.genes import among_the_genes, positions

GENES = positions(DESIGN.build)
_, FIRST, LAST = among_the_genes(DESIGN.build)
UNSOUND = ("swap", "contamination", "sperm", "trisomy", "monosomy", "uniparental", "failed")


def force_crossovers(simulation, meioses):
    """Among the genes. Meioses come in pairs, the father's first: the recipient's are 0 and 1."""
    usual, counter = simulation.meiosis, iter(range(1000))

    def meiosis(parent, *others, **named):
        path = usual(parent, *others, **named)
        if next(counter) in meioses:
            among = (GENES[0] < simulation.position) & (simulation.position < GENES[-1])
            morgans = simulation.morgans[parent]
            # Interference leaves no room for another.
            path[:] = path[0] ^ (morgans > simulation.rng.uniform(*morgans[among][[0, -1]]))
        return path

    simulation.meiosis = meiosis


def in_embryos(simulation):
    force_crossovers(simulation, {2 * embryo + simulation.rng.integers(2) for embryo in (1, 2)})


def in_the_recipient(simulation):
    force_crossovers(simulation, {simulation.rng.integers(2)})


def blocks(simulation):
    """Of 60 to 400 kb, around each gene."""
    return [np.abs(simulation.position - gene) < simulation.rng.integers(30_000, 200_000) for gene in GENES]


def mismapped(simulation):
    """At each gene, each haplotype gains a paralogue's reads, loses its own, reads as the reference, or is sound."""
    rng, founders = simulation.rng, simulation.founders
    for block in blocks(simulation):
        simulation.paralogue |= block & (rng.random(len(block)) < 0.3)
        for haplotype in range(4):
            own = founders[haplotype, block]
            founders[haplotype, block] = [own | _EXTRA_COPY, own * 0 + _DELETED, own * 0, own][
                rng.integers(4)
            ]


def mismapped_with_crossovers(simulation):
    mismapped(simulation)
    in_embryos(simulation)


def homozygous_father(simulation):
    among = (simulation.position > FIRST) & (simulation.position < LAST)
    simulation.founders[1, among] = simulation.founders[0, among]


def related_parents(simulation):
    simulation.founders[2] = simulation.founders[0]


def sparse(family, rng):
    return rng.random(len(family.genotypes)) < 200 / len(family.genotypes)


def one_flank(family, rng):
    return family.genotypes.position < LAST if rng.integers(2) else family.genotypes.position > FIRST


def flanks_only(family, rng):
    return (family.genotypes.position < FIRST) | (family.genotypes.position > LAST)


# Each has its changes to the design, its change to the simulation, and the sites that it keeps.
SITUATIONS = {
    "eight embryos": ({}, None, None),
    "one embryo": ({"embryos": 1}, None, None),
    "embryos at 0.3×": ({"depth": 0.3}, None, None),
    "200 SNPs in all": ({}, None, sparse),
    "no SNP among the genes": ({}, None, flanks_only),
    "one flank": ({}, None, one_flank),
    "crossovers in two embryos": ({}, in_embryos, None),
    "a crossover in the recipient": ({}, in_the_recipient, None),
    "mis-mapping at every gene": ({}, mismapped, None),
    "mis-mapping, and crossovers in two embryos": ({}, mismapped_with_crossovers, None),
    "a homozygous father": ({}, homozygous_father, None),
    "parents who share a haplotype": ({}, related_parents, None),
    "seven unsound biopsies in twelve": (
        {"embryos": 12, "troubles": dict(enumerate(UNSOUND, 1))},
        None,
        None,
    ),
}


def simulated(situation, seed, haplotypes):
    changes, change, keep = SITUATIONS[situation]
    rng = np.random.default_rng(seed)
    panel = stretch_of(haplotypes, REGION.end - REGION.start, seed)
    simulation = _Simulation(replace(DESIGN, interference=True, **changes), rng, panel)
    if change:
        change(simulation)
    family = simulation.family()
    return family.at_sites(keep(family, rng)) if keep else family


def counts_of(family):
    inputs, counts = inputs_of(family), Counter()
    troubles = {tube.name: tube.trouble for tube in family.tubes}
    for comparison in result_of(family, inputs).embryos:
        name, called = inputs.names[comparison.subject], comparison.match
        if troubles[name]:
            counts["unsound", bool(comparison.copies)] += 1
            continue
        truth = true_match(family, name)
        counts[truth == "matched", called == "matched"] += 1
        counts["predicted"] += comparison.risk if called == "matched" else 0
        counts["inconclusive"] += called == "inconclusive"
        if truth == "recombinant":
            counts["recombinant", called == truth] += 1
        for parent, copy in comparison.copies.items():
            for stated, true in zip(copy.genes, true_genes(family, name)[parent], strict=True):
                if stated is not None:
                    counts["gene", stated != true] += 1
    return counts


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("situations", nargs="*", default=list(SITUATIONS))
    parser.add_argument("--families", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    haplotypes = real_haplotypes()
    print(
        "| Situation | Matches found | False matches | Predicted | Recombinants named | Inconclusive | Wrong genes |"
    )
    print("|---" * 7 + "|")
    for name in options.situations:
        first = options.seed * 1_000_000 + 1000 * list(SITUATIONS).index(name)
        counts = Counter()
        for seed in range(first, first + options.families):
            counts.update(counts_of(simulated(name, seed, haplotypes)))

        def share(kind, counts=counts):
            return f"{counts[kind, True]} of {counts[kind, True] + counts[kind, False]:,}"

        predicted, unsure = f"{counts['predicted']:.2f}", str(counts["inconclusive"])
        cells = [name, share(True), share(False), predicted, share("recombinant"), unsure, share("gene")]
        print(f"| {' | '.join(cells)} |", flush=True)
        if counts["unsound", False]:
            print(f"Unsound biopsies with a result: {share('unsound')}")


if __name__ == "__main__":
    main()
