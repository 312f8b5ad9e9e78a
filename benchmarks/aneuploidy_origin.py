"""How often a simulated trisomy's origin is told rightly. Usage: aneuploidy_origin.py [EMBRYOS] [SEED]

The noise is not the caller's model: each copy is amplified by a log-normal factor and drops out in stretches, and
some blocks are heterozygous in everyone, as where a paralogue's reads pile up.
"""

import sys
from collections import Counter

import numpy as np

from embryogui.formats import loci
from embryogui.genome import LENGTHS, MB
from embryogui_plugins.aneuploidy.method.alleles import OwnAlleles, Trio
from embryogui_plugins.aneuploidy.method.origin import with_origin_of_gains
from embryogui_plugins.aneuploidy.method.parental_copies import whole_event
from embryogui_plugins.aneuploidy.results import Karyotype, Measurement

# Informative sites in a Mb, mean depth, dropout, the share of cells with the third copy, and the mother's cells.
DESIGNS = {
    "Trisomy, 20x": (10, 20, 0.05, 1, 0),
    "Trisomy, 4x, 25% dropout": (30, 4, 0.25, 1, 0),
    "Trisomy, 2 sites a Mb": (2, 20, 0.1, 1, 0),
    "50% mosaic, 20x": (10, 20, 0.1, 0.5, 0),
    "30% mosaic, 20x": (10, 20, 0.1, 0.3, 0),
    "50% mosaic, 20x, 5% maternal cells": (10, 20, 0.1, 0.5, 0.05),
}


def own_alleles(rng, chrom, weights, per_mb, depth, dropout, maternal_cells):
    """``weights`` gives the copies of the mother's two haplotypes at each position."""
    length = LENGTHS["GRCh37"][str(chrom)]
    at = np.sort(rng.integers(1, length, per_mb * length // MB))
    copies = np.vstack([weights(at), np.ones(len(at))])
    kept = rng.random((3, length // 30_000 + 1))[:, at // 30_000] >= dropout ** np.maximum(copies, 1e-9)
    amounts = copies * kept * rng.lognormal(0, 0.45, copies.shape) + [
        [maternal_cells],
        [maternal_cells],
        [1e-9],
    ]
    share = amounts[rng.integers(2, size=len(at)), np.arange(len(at))] / amounts.sum(axis=0)
    share = np.where(rng.random(length // 200_000 + 1)[at // 200_000] < 0.01, 0.35, share)
    reads = np.minimum(rng.poisson(depth, len(at)), 20)
    own = rng.binomial(reads, 0.003 + 0.994 * share)
    return OwnAlleles(loci(chrom, at), own.astype(float), reads.astype(float)).at(reads > 0)


def division(rng, meiotic, per_mb, depth, dropout, level, maternal_cells):
    gained = int(rng.choice([2, 7, 13, 15, 16, 18, 21, 22]))
    length = LENGTHS["GRCh37"][str(gained)]
    # At least a fifth of the chromosome has both haplotypes.
    size = rng.uniform(0.2, 1) * length
    start = rng.uniform(0, length - size)

    def trisomic(at):
        both = meiotic & (at > start) & (at < start + size)
        return np.array([1 + level * ~both, level * both])

    def disomic(at):
        return np.array([np.ones(len(at)), np.zeros(len(at))])

    parts = [
        own_alleles(
            rng, chrom, trisomic if chrom == gained else disomic, per_mb, depth, dropout, maternal_cells
        )
        for chrom in sorted({1, 3, 4, 5, gained})
    ]
    sites = OwnAlleles(*map(np.concatenate, zip(*parts, strict=True)))
    trio = Trio(np.zeros(0), np.zeros(0), True, 0, 0, False, {"father": sites, "mother": sites})
    event = whole_event(gained, 2 + level, "GRCh37").replace(origin="mother", mosaic_level=level % 1 or None)
    found = with_origin_of_gains(Measurement(karyotype=Karyotype.of([event])), trio, "GRCh37")
    return found.karyotype.events[0].division


if __name__ == "__main__":
    embryos, seed = (int(word) for word in [*sys.argv[1:], *("50", "1")[len(sys.argv) - 1 :]])
    print("| Design | Meiotic: right, not told, wrong | Mitotic: right, not told, wrong |")
    print("|---|---|---|")
    for number, (name, design) in enumerate(DESIGNS.items()):
        rng, cells = np.random.default_rng([seed, number]), []
        for truth, wrong in (("meiotic", "mitotic"), ("mitotic", "meiotic")):
            tally = Counter(division(rng, truth == "meiotic", *design) for _ in range(embryos))
            cells.append(f"{tally[truth]}, {tally['']}, {tally[wrong]}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
