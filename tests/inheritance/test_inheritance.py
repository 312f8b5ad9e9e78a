from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import betabinom

from embryogui.formats.genotypes import Genotypes, loci
from embryogui.genome.builds import Region
from embryogui.inheritance.chains import Chain, Member
from embryogui.inheritance.checks import check_family
from embryogui.inheritance.composition import EGG, SPERM
from embryogui.inheritance.model import Inheritance, marker_sites
from embryogui.inheritance.phasing import phasing_of
from embryogui.inheritance.sharing import same_embryo, same_embryo_odds
from embryogui.inheritance.simulation import Design, simulate_family
from embryogui.inheritance.site_prior import plain_prior


def likelihood(noise, ref, alt, share):
    """The documented formula, written out with scipy. ``share`` may name an artefact."""
    if isinstance(share, str):
        return betabinom.pmf(alt, ref + alt, *[{"any": 0.25, "heterozygous": 3.0}[share]] * 2)

    def faithful(x):
        mean, size = x * (1 - noise.error) + (1 - x) * noise.error, 1 / noise.overdispersion - 1
        return betabinom.pmf(alt, ref + alt, mean * size, (1 - mean) * size)

    sound = (1 - noise.dropout) * faithful(share) + noise.dropout * (
        share * faithful(1) + (1 - share) * faithful(0)
    )
    return (1 - noise.false_alleles) * sound + noise.false_alleles * betabinom.pmf(alt, ref + alt, 0.7, 0.7)


def brute_force(model, reads):
    """The joint posterior of a child's and an embryo's four meioses at the middle of three sites, by summing
    over every path of the meioses and of the embryo's dropout, and over the parents' alleles."""
    father, mother, child, embryo = (part.noise for part in model.parts)
    stretches = [(1, 1), (0, 1), (1, 0), (3, 1), (1, 3), None]
    chances = np.array(
        [0, embryo.lost / 2, embryo.lost / 2, embryo.skewed / 2, embryo.skewed / 2, embryo.garbled]
    )
    chances[0] = 1 - chances.sum()
    states = list(product((0, 1), (0, 1), (0, 1), (0, 1), range(6)))
    emission, prior = np.zeros((3, len(states))), plain_prior(False)
    for site in range(3):
        table = [
            {
                share: likelihood(noise, *reads[row, site], share)
                for share in (0, 0.25, 0.5, 0.75, 1, "any", "heterozygous")
            }
            for row, noise in enumerate((father, mother, child, embryo))
        ]
        for number, (cf, cm, ef, em, stretch) in enumerate(states):
            for g in range(16):
                f, m = (g & 1, g >> 1 & 1), (g >> 2 & 1, g >> 3)
                gains = stretches[stretch]
                own = (gains[0] * f[ef] + gains[1] * m[em]) / sum(gains) if gains else "any"
                shares = sum(f) / 2, sum(m) / 2, (f[cf] + m[cm]) / 2, own
                emission[site, number] += prior[g] * np.prod(
                    [each[x] for each, x in zip(table, shares, strict=True)]
                )
            for g, kind in ((16, "any"), (17, "heterozygous")):
                emission[site, number] += prior[g] * np.prod([each[kind] for each in table])
    steps, grid = [], np.array(states)
    maps = np.diff([model.positions.maps[parent] for parent in ("father", "mother") * 2]).T
    for morgans, bases in zip(maps, np.diff(model.positions.locus), strict=True):
        r, stay = (1 - np.exp(-2 * morgans)) / 2, np.exp(-bases / embryo.length)
        changed = grid[:, None] != grid[None, :]
        steps.append(
            np.where(changed[..., :4], r, 1 - r).prod(axis=2)
            * (stay * ~changed[..., 4] + (1 - stay) * chances[grid[:, 4]])
        )
    paths = np.einsum(
        "a,ab,b,bc,c->abc", chances[grid[:, 4]] * emission[0], steps[0], emission[1], steps[1], emission[2]
    )
    return (paths.sum(axis=(0, 2)) / paths.sum()).reshape(16, 6).sum(axis=1)


@pytest.mark.parametrize("seed", range(4))
def test_a_small_familys_chain_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    sites = Genotypes.empty(4, loci(20, 1_000_000 + rng.integers(1000, [30_000, 30_000, 3_000_000]).cumsum()))
    depth = rng.integers(1, [[25], [25], [25], [6]], (4, 3))
    sites.alt_reads[:] = rng.binomial(depth, [[0.5], [0.02], [rng.choice([0.02, 0.5])], [0.3]])
    sites.ref_reads[:] = depth - sites.alt_reads
    members = [Member(0, "father"), Member(1, "mother"), Member(2, "child"), Member(3, "embryo", True)]
    model = Inheritance(sites, members, "GRCh37")
    for parent in (0, 1):
        model.update(parent)
    found = (
        Chain(model.parts[2:], model.positions)
        .solve(model.site_chances(plain=True))
        .posterior[1]
        .reshape(16, 6)
        .sum(axis=1)
    )
    assert found == pytest.approx(
        brute_force(model, np.stack([sites.ref_reads, sites.alt_reads], axis=2)), rel=2e-3
    )


def test_passing_messages_agrees_with_the_exact_chain(model_of):
    for seed in range(3):
        model, _ = model_of(simulate_family(Design(embryos=2, depth=0.3, troubles={1: "crossover"}), seed))
        model.fit()
        chain, prior = model.chain([2, 3, 4])
        exact = chain.solve(prior).posterior @ (
            chain.state_of(model.parts[2], SPERM) != chain.state_of(model.parts[3], SPERM)
        )
        child, embryo = (model.path(number, SPERM)[chain.sites] for number in (2, 3))
        assert np.abs(child * (1 - embryo) + embryo * (1 - child) - exact).mean() < 0.02


def test_noise_rates_are_recovered(model_of):
    found = []
    for dropout in (0.03, 0.3):
        model, _ = model_of(simulate_family(Design(embryos=3, depth=8, dropout=dropout), 5))
        model.fit()
        found.append(np.mean([part.noise.total_dropout for part in model.parts[3:]]))
    # Given that any DNA is left, one of two copies is lost with chance 2d / (1 + d).
    assert found == pytest.approx([0.06, 0.46], abs=0.09)


@pytest.mark.parametrize("phased", [False, True])
def test_thin_embryos_genotypes_are_imputed_along_a_chromosome(phased):
    design = Design(
        regions=(Region("21", 15_000_000, 47_000_000),),
        spacing=1500,
        depth=0.1,
        embryos=8,
        direct_reads=False,
    )
    family = simulate_family(design, 3)
    members = [Member(row, tube.role, tube.amplified) for row, tube in enumerate(family.tubes)]
    phasings = []
    if phased:
        # The child's haplotypes stand in for a phased file: like one, they switch now and then.
        for row, parent in enumerate(("father", "mother")):
            child, own, partner = family.dosage[[2, row, 1 - row]]
            family.genotypes.phase[row] = np.where((own == 1) & (partner != 1), 2 - (child - partner // 2), 0)
            own = family.genotypes.samples([row])
            phasings.append(phasing_of(parent, own.sites(own.phase[0] > 0), "GRCh37"))
        del members[2]
    markers = marker_sites(family.genotypes, members)
    model = Inheritance(family.genotypes.sites(markers), members, "GRCh37", phasings=phasings)
    model.fit()
    # Where both parents are heterozygous, one child may not show the phase; a mis-mapped site shows nothing.
    phasable = (family.dosage[:2, markers] == 1).sum(axis=0) == 1
    phasable &= (family.genotypes.simple_calls()[:3] == family.dosage[:3]).all(axis=0)[markers]
    truth = family.dosage[:, markers][:, phasable]
    embryos, expected = (
        [n for n, member in enumerate(members) if member.role == "embryo"],
        truth[:2].mean(axis=0),
    )
    found = np.array([model.dosage(number)[phasable] for number in embryos]) - expected
    true = truth[[members[number].row for number in embryos]] - expected
    assert np.corrcoef(found.ravel(), true.ravel())[0, 1] > 0.97


def test_a_references_crossover_is_not_put_on_every_embryo():
    family = simulate_family(Design(child=None, embryos=6, depth=6, troubles={1: "crossover"}), 11)
    # The embryo with the crossover is made the best sample, which the phase starts from.
    family.genotypes.ref_reads[2] *= 4
    family.genotypes.alt_reads[2] *= 4
    members = [Member(row, tube.role, tube.amplified) for row, tube in enumerate(family.tubes)]
    model = Inheritance(family.genotypes.sites(marker_sites(family.genotypes, members)), members, "GRCh37")
    model.fit()
    near = [
        any(
            abs(model.genotypes.position[each.before] - family.variants[0].position) < 200_000
            for each in model.crossovers(n, SPERM)
        )
        for n in range(2, 8)
    ]
    assert near == [True] + [False] * 5


def test_two_tubes_of_one_embryo_are_told_from_siblings():
    regions = tuple(Region(str(number), 30_000_000, 31_000_000) for number in range(1, 19))
    family = simulate_family(Design(regions=regions, spacing=3000, embryos=3, depth=6), 2)
    sites, rng = family.genotypes.samples([0, 1, 2, 3, 4, 5, 5]), np.random.default_rng(0)
    for reads in (sites.ref_reads, sites.alt_reads):
        reads[6] = rng.binomial(reads[5], 0.5)
        reads[5] -= reads[6]
    members = [
        Member(row, tube.role, tube.amplified) for row, tube in enumerate([*family.tubes, family.tubes[5]])
    ]
    model = Inheritance(sites.sites(marker_sites(sites, members)), members, "GRCh37")
    assert [assessment.trouble for assessment in check_family(model)] == [None] * 7
    assert [pair for pair, odds in same_embryo_odds(model).items() if same_embryo(odds) is not False] == [
        (5, 6)
    ]


def test_a_wrong_parent_is_named_and_a_bad_region_is_not(model_of):
    family = simulate_family(Design(embryos=4), 1)
    rng, sites = np.random.default_rng(0), family.genotypes.sites(slice(None))
    bad = rng.random(len(sites)) < 0.12
    for row in range(2, 7):
        depth = sites.depth[row, bad]
        sites.alt_reads[row, bad] = rng.binomial(depth, rng.choice([0, 0.5, 1], bad.sum()))
        sites.ref_reads[row, bad] = depth - sites.alt_reads[row, bad]
    assert {
        assessment.trouble for assessment in check_family(model_of(replace(family, genotypes=sites))[0])
    } == {None}
    assessments = check_family(model_of(simulate_family(Design(embryos=4, wrong_mother=True), 1))[0])
    assert [assessment.trouble for assessment in assessments[:2]] == [None, "not_this_family"]


def test_polar_bodies_share_their_eggs_meiosis(model_of):
    model, _ = model_of(simulate_family(Design(embryos=2, polar_bodies=True), 4))
    model.fit()
    chain, prior = model.chain([4, 5])
    from_bodies = chain.solve(prior).posterior @ chain.state_of(model.parts[4], EGG)
    assert Chain(chain.parts, model.positions).states == 4 * 6 * 2
    assert np.abs(from_bodies - model.path(3, EGG)[chain.sites]).mean() < 0.03
