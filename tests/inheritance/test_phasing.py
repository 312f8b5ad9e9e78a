"""A phased file's blocks, and its chain against brute force."""

from itertools import product

import numpy as np
import pytest

from embryogui.formats.genotypes import Genotypes, loci
from embryogui.inheritance import Chain, map_positions, parameters, phasing_of


def phased(positions, sets, phase=1, chrom=20):
    sites = Genotypes.empty(1, loci(chrom, np.array(positions)))
    sites.call[:], sites.phase[:], sites.phase_set[:] = 1, phase, sets
    return sites


def blocks(sites, first=0):
    found = phasing_of("father", sites, "GRCh37", first)
    breaks = np.flatnonzero(found.draws > 10)[1:]
    return [(each & 0xFFFFFFFF).tolist() for each in np.split(found.locus, breaks)]


@pytest.mark.parametrize("seed", range(4))
def test_the_chain_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    positions, sets = rng.integers(2000, 40_000, 7).cumsum(), [1, 1, 1, 1, 2, 2, 2]
    sites = phased(positions, sets, rng.integers(1, 3, 7))
    prior = rng.dirichlet(np.full(18, 0.1), 7).astype(np.float32)
    part = phasing_of("mother", sites, "GRCh37").part(sites.locus, [2])
    found = Chain([part], map_positions(sites.locus, "GRCh37")).solve(prior).posterior[:, 1]

    paths, chances = np.array(list(product((0, 1), repeat=7))), []
    for path in paths:
        chance = 1.0
        for site in range(1, 7):
            gap = positions[site] - positions[site - 1]
            switch = (1 + (gap / 10_000) ** 2) / 3000 if sets[site] == sets[site - 1] else 0.5
            chance *= switch if path[site] != path[site - 1] else 1 - switch
        for site in (0, 1, 3, 4, 5, 6):
            fits = (np.arange(16) >> (2 + path[site]) & 1) == (sites.phase[0, site] == 1)
            flip = parameters.FLIPPED_SITES
            chance *= prior[site] @ [*np.where(fits, 1 - flip, flip), 0.5, 0.5]
        chances.append(chance)
    assert found == pytest.approx(np.array(chances) @ paths / sum(chances), rel=0.01)


def test_a_name_that_comes_again_is_another_block():
    far = phased([1000, 9000, 500_000, 510_000, 900_000, 909_000], [1, 1, 2, 2, 1, 1])
    assert blocks(far) == [[1000, 9000], [500_000, 510_000], [900_000, 909_000]]
    assert blocks(phased([1000, 9000, 9500, 15_000], 1, chrom=np.array([1, 1, 2, 2]))) == [
        [1000, 9000],
        [9500, 15_000],
    ]


def test_of_blocks_inside_each_other_the_largest_or_the_variants_is_followed():
    sites = phased([1000, 3000, 5000, 6000, 9000, 12_000], [1, 1, 2, 1, 2, 1])
    assert blocks(sites) == [[1000, 3000, 6000, 12_000]]
    assert blocks(sites, sites.locus[2]) == [[1000, 3000], [5000, 9000], [12_000]]


def test_a_short_read_callers_phase_is_not_followed():
    assert phasing_of("father", phased([100, 150, 9000, 9100], [100, 100, 9000, 9000]), "GRCh37") is None
    unnamed = phased([100, 150, 5000, 7000, 9000, 9100], 0, [1, 2, 0, 0, 1, 1])
    assert phasing_of("father", unnamed, "GRCh37") is None
