"""Each kind of relative against brute force, and the simulator's relatives against the textbook."""

from itertools import product

import numpy as np
import pytest

from embryogui.formats.genotypes import Genotypes, loci
from embryogui.inheritance import KIN, Chain, Inheritance, Locus, Member, Site, Status, Unit, parameters
from embryogui.inheritance.noise import SHARES, observation_codes
from embryogui.inheritance.simulated_relatives import relatives_copies

SITES = 3


def small_family(role, seed):
    rng = np.random.default_rng(seed)
    places = 1_000_000 + rng.integers(1000, [30_000, 60_000, 3_000_000]).cumsum()
    sites = Genotypes.empty(3, loci(20, places))
    sites.alt_reads[:] = rng.binomial(12, rng.choice([0.02, 0.5, 0.98], (3, SITES)))
    sites.ref_reads[:] = 12 - sites.alt_reads
    members = [Member(0, "father"), Member(1, "mother"), Member(2, role, group="relative")]
    model = Inheritance(sites, members, "GRCh37")
    for parent in (0, 1):
        model.update(parent)
    return model


def emission(model, site, held):
    """``held`` has the father's haplotype (0 or 1) that each copy is or looks like, or None."""
    levels = model.parts[2].noise.likelihoods(observation_codes(model.genotypes, 2))[site]
    chances = model.site_chances(plain=True)[site]
    total = chances[16:] @ levels[-2:]
    for g in range(16):
        own = g & 1, g >> 1 & 1
        alt = 0.5 if own[0] != own[1] else parameters.STRANGERS_ALT[g.bit_count()]
        known = sum(own[each] for each in held if each is not None)
        both = min(alt, 1 - alt)
        outside = [[1], [1 - alt, alt], [1 - alt - both / 2, both, alt - both / 2]][held.count(None)]
        for extra, chance in enumerate(outside):
            total += chances[g] * chance * levels[(known + extra) * (len(SHARES) - 1) // 2]
    return total


def brute_force(model, chains, held_by):
    """By summing over every path of every two-state chain, each given as (chance of 1, rate of leaving 1, map).

    The result has each joint state's posterior at the middle site.
    """
    states = np.array(list(product((0, 1), repeat=len(chains))))
    emitted = np.array([[emission(model, site, held_by(*each)) for each in states] for site in range(SITES)])
    first, steps = np.ones(len(states)), np.ones((SITES - 1, len(states), len(states)))
    for own, (chance, rate, morgans) in zip(states.T, chains, strict=True):
        share = np.where(own, chance, 1 - chance)
        first *= share
        for step, kept in zip(steps, np.exp(-np.diff(morgans) * rate / (1 - chance)), strict=True):
            step *= kept * (own[:, None] == own) + (1 - kept) * share
    paths = np.einsum("a,ab,b,bc,c->abc", first * emitted[0], steps[0], emitted[1], steps[1], emitted[2])
    return zip(states, paths.sum(axis=(0, 2)) / paths.sum(), strict=True)


def enumerated(model, kind):
    """The chance of each set of the father's haplotypes that the relative has by descent."""
    morgans, found = model.positions.morgans, {}
    alike = [(parameters.ALIKE_SHARE, 1 / parameters.ALIKE_MORGANS, morgans)] * 2
    chains, by_descent = {
        "half_sibling": ([(0.5, 1, model.positions.maps["father"])], lambda sperm: {sperm}),
        # Each grandparent's two meioses, which give the father and his sibling the same copy or not.
        "aunt_or_uncle": (
            [(0.5, 1, morgans)] * 4 + alike,
            lambda a, b, c, d, *_: {h for h, same in enumerate((a == b, c == d)) if same},
        ),
        "cousin": ([(1 / 4, 3, morgans)] * 2 + alike, lambda *s: {h for h in (0, 1) if s[h]}),
        "relative": ([(1 / 8, 4, morgans)] * 2 + alike, lambda *s: {h for h in (0, 1) if s[h]}),
    }[kind]

    def held_by(*state):
        looks = state[-2:] if kind != "half_sibling" else (0, 0)
        return [h if h in by_descent(*state) or looks[h] else None for h in (0, 1)]

    for state, chance in brute_force(model, chains, held_by):
        key = frozenset(by_descent(*state))
        found[key] = found.get(key, 0) + chance
    return found


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["half_sibling", "aunt_or_uncle", "cousin", "relative"])
def test_each_kind_of_relative_equals_brute_force(kind, seed):
    model = small_family(f"paternal_{kind}", seed)
    # The father's two haplotypes are told apart, as a child of his would do.
    model._heard[:, :16] += np.log(np.where(np.arange(16) & 1, 0.9, 0.1))
    chain = Chain(model.parts[2:], model.positions)
    posterior = chain.solve(model.site_chances(plain=True)).posterior[1].astype(float)
    expected = enumerated(model, kind)
    for shared, chance in expected.items():
        own = [set(held[held >= 0]) == shared for held in chain.held(0)]
        assert posterior[own].sum() == pytest.approx(chance, rel=2e-3)

    healthy = Status("relative", "relative", {"father": False}, elsewhere=0.0)
    locus = Locus(Site(("father",)), [Unit(chain, posterior)], {}, [healthy])
    fits = [
        sum(p * (1 if held else 0.995) for held, p in expected.items() if variant not in held)
        for variant in (0, 1)
    ]
    assert locus.phase("father")[1] == pytest.approx(min(fits) / sum(fits), abs=0.01)


@pytest.mark.parametrize(("kind", "chance"), [("aunt_or_uncle", 1 / 2), ("cousin", 1 / 4)])
def test_simulated_relatives_share_what_their_degree_says(kind, chance):
    rng, on_x = np.random.default_rng(1), np.zeros(20_000, bool)
    copies = relatives_copies(KIN[f"paternal_{kind}"], lambda _: rng.integers(2, size=len(on_x)), on_x)
    assert [(np.array(copies) == own).any(axis=0).mean() for own in (0, 1)] == pytest.approx(
        [chance] * 2, abs=0.01
    )
