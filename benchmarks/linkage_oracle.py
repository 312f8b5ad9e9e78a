"""How many healthy embryos with a close crossover could pass at all, on the families of ``linkage_risks.py``.

    python benchmarks/linkage_oracle.py [--families 200] [--seed 1] [--any-gene]

The oracle shares no code with the model. It is told the father's two haplotypes and which has the variant, the egg's
alleles, the sites that map badly, and the simulator's map and noise, and weighs each site's share of ALT.
"""

import argparse

import numpy as np
from linkage_accuracy import real_haplotypes, share
from linkage_risks import SITUATIONS, at_any_gene
from scipy.stats import binom, norm

from embryogui.case.risks import DEFAULT_RISK_LIMIT
from embryogui.inheritance.simulation import _Simulation

NAME = "crossover within 100 kb"
REACH = 400_000
# A copy's gain: lost, or one of seven equally likely values. The mean stretch is in bp.
GAINS = np.append(0, np.exp(0.6 * norm.ppf((np.arange(7) + 0.5) / 7)))
CHANCES = np.append(0.1, np.full(7, 0.9 / 7))
STRETCH = 22_500


class Revealing(_Simulation):
    """Keeps the copies that went into each tube."""

    def add(self, tube, copies, *rest):
        self.copies[tube.name] = copies
        super().add(tube, copies, *rest)


def emissions(fathers, egg, ref, alt, direct):
    """[haplotype, the sperm's gain, the egg's gain] at one site."""
    sperms, eggs = GAINS[:, None], GAINS[None, :]
    total = sperms + eggs
    shares = (fathers[:, None, None] * sperms + egg * eggs) / np.maximum(total, 1e-9)

    def reads(true):
        return binom.pmf(alt, ref + alt, true * 0.988 + 0.006)

    found = reads(shares)
    if direct:
        found = 0.95 * found + 0.05 * (shares * reads(1) + (1 - shares) * reads(0))
    # Where both copies are lost there are no reads.
    return (0.997 * found + 0.003 / (ref + alt + 1)) * (total > 0)


def risk(world, tube, ref, alt):
    """Each flank is followed inwards to the variant."""
    site, egg = world.site["father"], world.copies[tube.name][1]
    usable = (np.abs(world.position - world.position[site]) < REACH) & np.isnan(world.mismapped)
    usable &= (ref + alt > 0) & (world.founders[:2].any(axis=0) | (egg > 0))
    sites, prior = np.flatnonzero(usable), np.outer(CHANCES, CHANCES)
    joint = np.ones((2, *prior.shape)) / prior
    for flank in (sites[sites < site], sites[sites > site][::-1]):
        belief = np.array([prior, prior])
        for here, ahead in zip(flank, [*flank[1:], site], strict=False):
            belief *= emissions(world.founders[:2, here], egg[here], ref[here], alt[here], False)
            switch = abs(world.morgans["father"][ahead] - world.morgans["father"][here])
            belief = ((1 - switch) * belief + switch * belief[::-1]) / belief.sum()
            stay = np.exp(-abs(world.position[ahead] - world.position[here]) / STRETCH)
            step = stay * np.eye(len(GAINS)) + (1 - stay) * CHANCES
            belief = step.T @ belief @ step
        joint *= belief
    if ref[site] + alt[site]:
        joint *= emissions(world.founders[:2, site], 0, ref[site], alt[site], True)
    return joint[0].sum() / joint.sum()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--families", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--any-gene", action="store_true")
    options = parser.parse_args()
    first = options.seed * 1_000_000 + 1000 * list(SITUATIONS).index(NAME)
    risks = {False: [], True: []}
    for seed in range(first, first + options.families):
        situation = at_any_gene(SITUATIONS[NAME], seed) if options.any_gene else SITUATIONS[NAME]
        world = Revealing(situation.design, np.random.default_rng(seed), real_haplotypes())
        world.copies = {}
        world.family()
        for tube, ref, alt, _ in world.tubes:
            if tube.trouble:
                risks[tube.carries["father"]].append(risk(world, tube, ref, alt))
    for name, own in zip(("Healthy", "Affected"), risks.values(), strict=True):
        print(f"{name} passed: {share(own, lambda each: each < DEFAULT_RISK_LIMIT)}")


if __name__ == "__main__":
    main()
