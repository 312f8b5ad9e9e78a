"""Which of the parents' haplotypes a sample holds, and the share of ALT that follows at a site.

A site is in one of 18 configurations. In the first 16, bits 0 to 3 are the alleles on the father's two
haplotypes and the mother's two. The last two are artefacts that spoil the site in every sample.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import PARENTS, Parent
from embryogui.inheritance import parameters
from embryogui.inheritance.kinship import KIN, Kin, Sharing, sharings_of
from embryogui.inheritance.noise import ALL_HETEROZYGOUS, ANY_GENOTYPE, LEVELS, SHARES, Floats, Noise

CONFIGURATIONS = 18
ALLELES = (np.arange(16)[:, None] >> np.arange(4)) & 1
FIRST_HAPLOTYPE: dict[Parent, int] = {"father": 0, "mother": 2}
_STRANGERS_ALT = np.array(parameters.STRANGERS_ALT)
BALANCED, LOST, SKEWED, GARBLED = range(4)


class Meiosis(NamedTuple):
    """A two-state chain: which of a parent's haplotypes is here. ``rate`` scales the genetic map."""

    parent: Parent
    name: str = ""
    rate: float = 1.0


class Copy(NamedTuple):
    """One copy of the chromosome: a parent's ``haplotype``, exchanged for the other where its meiosis is in
    state 1. With no parent it comes from outside the couple."""

    parent: Parent | None
    meiosis: Meiosis | None = None
    haplotype: int = 0

    @classmethod
    def through(cls, meiosis: Meiosis, haplotype: int = 0) -> Copy:
        return cls(meiosis.parent, meiosis, haplotype)


SPERM, EGG, SECOND_POLAR_BODY = Meiosis("father"), Meiosis("mother"), Meiosis("mother", "polar body")
PATERNAL, MATERNAL, OUTSIDE = Copy.through(SPERM), Copy.through(EGG), Copy(None)
FATHER_X = Copy("father")
BOTH: dict[Parent, tuple[Copy, Copy]] = {parent: (Copy(parent), Copy(parent, None, 1)) for parent in PARENTS}


@dataclass(frozen=True)
class Composition:
    """``contamination`` is the share of the DNA that is the mother's own, ``foreign`` a stranger's, and
    ``paternal`` the father's own. With ``stray_copy`` his is the first of two copies, and is amplified as unevenly.

    A ``relative_of`` a parent has a copy from outside the couple, or two. Each of their ``sharings`` may put one of
    that parent's haplotypes in the place of one.
    """

    copies: tuple[Copy, ...]
    contamination: float = 0.0
    foreign: float = 0.0
    paternal: float = 0.0
    stray_copy: bool = False
    relative_of: Parent | None = None
    sharings: tuple[Sharing, ...] = ()

    @property
    def mixture(self) -> tuple[float, float, float]:
        return self.contamination, self.foreign, self.paternal

    @property
    def meioses(self) -> tuple[Meiosis, ...]:
        return tuple(dict.fromkeys(copy.meiosis for copy in self.copies if copy.meiosis))

    @property
    def switches(self) -> tuple[Meiosis | Sharing, ...]:
        """Every two-state chain."""
        return *self.meioses, *self.sharings

    @property
    def followed(self) -> tuple[Copy, ...]:
        """The copies that have a path. With sharings it is the one haplotype that is shared, or else a half."""
        if self.sharings:
            return (Copy.through(Meiosis(self.sharings[0].parent, "shared")),)
        return tuple(copy for copy in self.copies if copy.meiosis)


class Grandparent(NamedTuple):
    """Whose parent a grandparent is, and which."""

    of: Parent
    grandmother: bool


GRANDPARENTS: dict[str, Grandparent] = {
    "paternal_grandfather": Grandparent("father", False),
    "paternal_grandmother": Grandparent("father", True),
    "maternal_grandfather": Grandparent("mother", False),
    "maternal_grandmother": Grandparent("mother", True),
}


def grandparental(parent: Parent) -> Meiosis:
    """Which haplotype came from the grandfather is the same all along; it may change, rarely, only so that
    an error in the phase cannot force the rest of the chromosome."""
    return Meiosis(parent, "grandfather", parameters.GRANDPARENT_RATE)


def expected_composition(role: str, x_chromosome: bool = False, male: bool = False) -> Composition | None:
    """A sound sample in this role; None where it says nothing of the couple's haplotypes."""
    if role in ("child", "embryo"):
        if not x_chromosome:
            return Composition((PATERNAL, MATERNAL))
        return Composition((MATERNAL,) if male else (FATHER_X, MATERNAL))
    if role in GRANDPARENTS:
        side, grandmother = GRANDPARENTS[role]
        if x_chromosome and side == "father":
            return None
        shared = Copy.through(grandparental(side), grandmother)
        return Composition(
            (shared,) if x_chromosome and not grandmother else (shared, OUTSIDE), relative_of=side
        )
    if role in KIN:
        return _of_kin(KIN[role], x_chromosome, male)
    if x_chromosome and role == "father":
        return Composition((FATHER_X,))
    if x_chromosome and role == "sperm":
        return None
    copies = {
        "father": BOTH["father"],
        "mother": BOTH["mother"],
        "sperm": (PATERNAL,),
        # The first polar body has the two chromatids that neither the egg nor the second polar body has.
        "polar_body_1": (Copy.through(EGG, 1), Copy.through(SECOND_POLAR_BODY, 1)),
        "polar_body_2": (Copy.through(SECOND_POLAR_BODY),),
    }.get(role)
    return Composition(copies) if copies else None


def _of_kin(kin: Kin, x_chromosome: bool, male: bool) -> Composition | None:
    if x_chromosome and kin.of == "father":
        return None
    other = () if x_chromosome and male else (OUTSIDE,)
    if kin.kind == "half_sibling":
        return Composition((PATERNAL if kin.of == "father" else MATERNAL, *other), relative_of=kin.of)
    return Composition((OUTSIDE, *other), relative_of=kin.of, sharings=sharings_of(kin))


@cache
def stretch_kinds(copies: int, stretches: bool) -> NDArray[np.int64]:
    """The states of amplification: balanced, each copy lost, each copy strong, and garbled."""
    each = copies if copies > 1 else 0
    return np.array([BALANCED, *[LOST] * each, *[SKEWED] * each, GARBLED] if stretches else [BALANCED])


def stretch_chances(copies: int, noise: Noise) -> Floats:
    kinds = stretch_kinds(copies, noise.length > 0)
    chances = np.array([0, noise.lost / copies, noise.skewed / copies, noise.garbled])[kinds]
    chances[0] = 1 - chances.sum()
    return chances


def haplotypes_held(composition: Composition, alike: bool = False) -> NDArray[np.int64]:
    """[state of the switches, copy]: which of the four haplotypes (0 to 3), or -1 from outside.

    With ``alike``, a copy that only looks like one counts as it.
    """
    held = []
    for states in product((0, 1), repeat=len(composition.switches)):
        state = dict(zip(composition.switches, states, strict=True))
        own = [
            FIRST_HAPLOTYPE[parent] + (haplotype ^ (state[meiosis] if meiosis else 0)) if parent else -1
            for parent, meiosis, haplotype in composition.copies
        ]
        for descent in (False, True) if alike else (True,):
            shared = [each for each in composition.sharings if state[each] and each.descent == descent]
            # A man's one X cannot be both, and is then neither.
            for each in shared if len(shared) <= len(own) else ():
                own[each.haplotype % len(own)] = FIRST_HAPLOTYPE[each.parent] + each.haplotype
        held.append(own)
    return np.array(held)


def _strangers_alt(composition: Composition) -> Floats:
    """By the couple's alleles, the chance of ALT on a copy from outside.

    Where a relative and the parent are both heterozygous, allele frequencies must not hint at the allele that
    they share: such sites come in runs, whose hints would add up to certainty, and as often for the wrong haplotype.
    """
    chances = _STRANGERS_ALT[ALLELES.sum(axis=1)]
    if composition.relative_of:
        first = FIRST_HAPLOTYPE[composition.relative_of]
        chances[ALLELES[:, first] != ALLELES[:, first + 1]] = 0.5
    return np.asarray(chances)


def _next_alt(composition: Composition, alt: Floats | float, allele: int) -> Floats:
    """The chance of ALT on a second copy from outside, given the first one's allele.

    A relative's two are so alike that a heterozygote is no likelier with both than with one. Such sites come in
    runs too, which would otherwise outweigh all that shows a shared haplotype.
    """
    if composition.sharings:
        apart = 1 / (2 * np.maximum(alt, 1 - alt))
        return np.asarray(apart * alt + (1 - apart) * allele)
    return np.asarray(
        (parameters.STRANGERS_PRIOR_ALLELES * alt + allele) / (parameters.STRANGERS_PRIOR_ALLELES + 1)
    )


@cache
def levels_of(
    composition: Composition, stretches: bool, rare: bool = False
) -> tuple[NDArray[np.int32], Floats]:
    """``columns`` [configuration, state of the switches, stretch] and ``mixing`` [column, level].

    A column is a distribution over the levels of ``noise``, as alleles from outside the couple are unknown.
    """
    count, held = len(composition.copies), haplotypes_held(composition, alike=True)
    kinds = stretch_kinds(count, stretches)
    gains = np.ones((len(kinds), count))
    if LOST in kinds:
        gains[kinds == LOST] -= np.eye(count)
        gains[kinds == SKEWED] += (parameters.SKEW - 1) * np.eye(count)
    mothers, foreign, fathers = composition.mixture
    if composition.stray_copy:
        gains *= [fathers, 1 - fathers]
        fathers = 0.0
    else:
        gains *= (1 - mothers - foreign - fathers) / count
    outside = np.flatnonzero((held < 0).any(axis=0))
    mixing = np.zeros((CONFIGURATIONS, len(held), len(kinds), LEVELS))
    for drawn in product((0, 1), repeat=len(outside) + (foreign > 0)):
        alleles = ALLELES[:, held]
        alleles[:, :, outside] = np.where(held[:, outside] < 0, drawn[: len(outside)], alleles[:, :, outside])
        chance = np.ones(16)
        alt = parameters.STRANGERS_VARIANT if rare else _strangers_alt(composition)
        for allele in drawn:
            chance = chance * (alt if allele else 1 - alt)
            alt = _next_alt(composition, alt, allele)
        added = np.full(16, foreign * sum(drawn[len(outside) :]))
        added += mothers * ALLELES[:, 2:].mean(axis=1)
        added += fathers * ALLELES[:, :2].mean(axis=1)
        share = alleles @ gains.T + added[:, None, None]
        share /= gains.sum(axis=1) + mothers + foreign + fathers
        near = np.maximum(0, 1 - np.abs(share[..., None] - SHARES) * (len(SHARES) - 1))
        mixing[:16, ..., : len(SHARES)] += chance[:, None, None, None] * near
    mixing[:16, :, kinds == GARBLED] = np.eye(LEVELS)[ANY_GENOTYPE]
    mixing[16, ..., ANY_GENOTYPE] = mixing[17, ..., ALL_HETEROZYGOUS] = 1
    flat = mixing.reshape(-1, LEVELS).round(12)
    _, first, columns = np.unique(flat @ np.sqrt(np.arange(2, LEVELS + 2) + np.pi), True, True)
    return columns.reshape(mixing.shape[:3]).astype(np.int32), flat[first]
