"""What a carrier's gametes can hold.

Each breakpoint has two sides: before it, towards the end of the short arm, and after it. A gamete is described by
its copies of each side, as letters: ``n`` from the normal chromosome and ``d`` from the derivative (or inverted) one.
"""

from __future__ import annotations

from collections import Counter
from itertools import combinations
from typing import NamedTuple

from embryogui.iscn import Rearrangement
from embryogui_plugins.rearrangement import parameters

Sides = tuple[str, str]
BEFORE, AFTER = 0, 1


class Product(NamedTuple):
    """``sides`` has an entry for each breakpoint. ``share`` is of the carrier's gametes."""

    segregation: str
    chromosomes: tuple[str, ...]
    sides: tuple[Sides, ...]
    share: float = 0.0

    @property
    def copies(self) -> list[tuple[int, int]]:
        return [(len(before), len(after)) for before, after in self.sides]

    @property
    def balanced(self) -> bool:
        return all(pair == (1, 1) for pair in self.copies)

    @property
    def whole_chromosomes(self) -> bool:
        """Whether an ordinary trisomy or monosomy would look the same."""
        return not self.balanced and all(before == after for before, after in self.copies)

    @property
    def name(self) -> str:
        return " + ".join(self.chromosomes) or "none of them"


def products_of(rearrangement: Rearrangement) -> list[Product]:
    if rearrangement.kind == "reciprocal":
        return _with_shares(_reciprocal(rearrangement), parameters.RECIPROCAL_SHARES)
    if rearrangement.kind == "robertsonian":
        return _with_shares(_robertsonian(rearrangement), parameters.ROBERTSONIAN_SHARES)
    return _inversion(rearrangement)


def joins_homologues(rearrangement: Rearrangement) -> bool:
    first, second = rearrangement.breakpoints
    return rearrangement.kind == "robertsonian" and first.chrom == second.chrom


def exchanged_sides(rearrangement: Rearrangement) -> tuple[int, int]:
    """Of a reciprocal translocation: the side of each breakpoint that moved to the other chromosome."""
    first, second = (BEFORE if point.band.startswith("p") else AFTER for point in rearrangement.breakpoints)
    if all(point.band in ("p10", "q10") for point in rearrangement.breakpoints):
        # In a whole-arm translocation, ISCN names the two arms that were joined.
        return 1 - first, second
    return first, second


def _with_shares(products: list[Product], shares: dict[str, float]) -> list[Product]:
    counts = Counter(product.segregation for product in products)
    shared = [each._replace(share=shares[each.segregation] / counts[each.segregation]) for each in products]
    return sorted(shared, key=lambda product: list(shares).index(product.segregation))


def _subsets(names: list[str]) -> list[tuple[str, ...]]:
    return [chosen for size in range(len(names) + 1) for chosen in combinations(names, size)]


def _letters(gamete: tuple[str, ...], normal: str, derivative: str) -> str:
    return "".join(letter for letter, name in (("n", normal), ("d", derivative)) if name in gamete)


def _reciprocal(rearrangement: Rearrangement) -> list[Product]:
    normal = [point.chrom for point in rearrangement.breakpoints]
    derivative = [f"der({chrom})" for chrom in normal]
    products = []
    for gamete in _subsets([*normal, *derivative]):
        sides = []
        for own, moved in enumerate(exchanged_sides(rearrangement)):
            centric = _letters(gamete, normal[own], derivative[own])
            exchanged = _letters(gamete, normal[own], derivative[1 - own])
            sides.append((exchanged, centric) if moved == BEFORE else (centric, exchanged))
        if len(gamete) != 2:
            segregation = "3:1" if len(gamete) in (1, 3) else "4:0"
        elif list(gamete) in (normal, derivative):
            segregation = "alternate"
        elif normal.index(gamete[0]) == derivative.index(gamete[1]):
            segregation = "adjacent_2"
        else:
            segregation = "adjacent_1"
        products.append(Product(segregation, gamete, tuple(sides)))
    return products


def _robertsonian(rearrangement: Rearrangement) -> list[Product]:
    """The short arms hold nothing that can be read, so both sides stand for the long arm."""
    normal = [point.chrom for point in rearrangement.breakpoints]
    derivative = f"der({';'.join(normal)})"
    if joins_homologues(rearrangement):
        return [
            Product("adjacent", (derivative,), (("dd", "dd"), ("dd", "dd"))),
            Product("adjacent", (), (("", ""), ("", ""))),
        ]
    products = []
    for gamete in _subsets([*normal, derivative]):
        arms = [_letters(gamete, chrom, derivative) for chrom in normal]
        if len(gamete) in (0, 3):
            segregation = "3:0"
        else:
            segregation = "alternate" if all(len(arm) == 1 for arm in arms) else "adjacent"
        products.append(Product(segregation, gamete, tuple((arm, arm) for arm in arms)))
    return products


def _inversion(rearrangement: Rearrangement) -> list[Product]:
    """A crossover inside the inversion joins one chromosome's end to the other's like end."""
    first = rearrangement.breakpoints[0]
    chrom = first.chrom
    if rearrangement.kind == "pericentric_inversion":
        share = parameters.PERICENTRIC_RECOMBINANTS
        recombinants = [
            Product("recombinant", (f"rec({chrom})dup({chrom}p)",), (("nd", "n"), ("d", "")), share / 2),
            Product("recombinant", (f"rec({chrom})dup({chrom}q)",), (("", "d"), ("n", "nd")), share / 2),
        ]
    else:
        # The recombinant has two centromeres and breaks anywhere. Only the loss of the arm's end is certain, so
        # which haplotype is left is not known.
        share = parameters.PARACENTRIC_RECOMBINANTS
        sides = (("", "?"), ("?", "?")) if first.band.startswith("p") else (("?", "?"), ("?", ""))
        recombinants = [Product("recombinant", (f"rec({chrom})",), sides, share)]
    return [
        Product("non_recombinant", (chrom,), (("n", "n"), ("n", "n")), (1 - share) / 2),
        Product("non_recombinant", (f"inv({chrom})",), (("d", "d"), ("d", "d")), (1 - share) / 2),
        *recombinants,
    ]
