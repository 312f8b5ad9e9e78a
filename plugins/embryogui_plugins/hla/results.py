"""What HLA matching stores, and how its chances become a call."""

from __future__ import annotations

from itertools import pairwise
from typing import Literal

from pydantic import Field

from embryogui.case import Build, Message, Parent
from embryogui.haplotyping.str_table import StrHaplotypes
from embryogui.haplotyping.tallies import Tally
from embryogui.values import Value
from embryogui_plugins.hla import parameters
from embryogui_plugins.hla.genes import GENES, MATCHING

Match = Literal["matched", "half_matched", "unmatched", "recombinant", "inconclusive"]
Whose = Literal["own", "recipient", "either"]


class Copy(Value):
    """The copy from one parent. ``differs`` has, for each gene, the chance that it is not the recipient's haplotype.

    ``crossover`` says whose meiosis separates two genes, if any does. ``key_snps`` counts those for the recipient's
    haplotype and for the other, before the first gene and then after each. The parent's two haplotypes may be so
    ``alike`` that the other one could match too.
    """

    differs: tuple[float, ...]
    crossover: Whose | None = None
    key_snps: tuple[Tally, ...] = ()
    alike: bool = False

    @property
    def genes(self) -> tuple[bool | None, ...]:
        """Whether each matches, or None where that is not sure."""
        states: list[bool | None] = []
        for chance in self.differs:
            if chance < parameters.SURE:
                states.append(True)
            elif chance > 1 - parameters.SURE and not self.alike:
                states.append(False)
            else:
                states.append(None)
        return tuple(states)

    @property
    def separated(self) -> tuple[str, str] | None:
        """The nearest genes on each side of a crossover."""
        known = [(gene, state) for gene, state in zip(GENES, self.genes, strict=True) if state is not None]
        changes = ((a, b) for (a, first), (b, second) in pairwise(known) if first != second)
        return next(changes, None)

    @property
    def risk(self) -> float:
        """At most the chance of a mismatch in any of the five. One crossover always leaves it at an end."""
        five = self.differs[:MATCHING]
        return min(1.0, max(five[0] + five[-1], *five))


class Comparison(Value):
    """One embryo or sibling against the recipient. A withheld one has no ``copies``, and a stop that says why."""

    subject: str
    copies: dict[Parent, Copy] = Field(default_factory=dict)
    tubes: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()

    @property
    def risk(self) -> float | None:
        """At most the chance that it is no full match."""
        return min(1.0, sum(copy.risk for copy in self.copies.values())) if self.copies else None

    @property
    def states(self) -> list[bool | None]:
        """Of the ten."""
        return [state for copy in self.copies.values() for state in copy.genes[:MATCHING]]

    @property
    def dpb1(self) -> bool | None:
        states = {copy.genes[-1] for copy in self.copies.values()}
        if False in states:
            return False
        return True if states == {True} else None

    @property
    def match(self) -> Match:
        if self.risk is None:
            return "inconclusive"
        if self.risk < parameters.SURE:
            return "matched"
        sides = [set(copy.genes[:MATCHING]) for copy in self.copies.values()]
        if any({True, False} <= side for side in sides):
            return "recombinant"
        if None in self.states or False not in self.states:
            return "inconclusive"
        return "half_matched" if True in self.states else "unmatched"


class Result(Value):
    """``markers`` counts each parent's informative SNPs before, among and after the genes.

    ``notes`` concern the whole family, and ``used`` are the ids of the tubes that played a part.
    """

    build: Build
    markers: dict[Parent, tuple[int, int, int]]
    embryos: tuple[Comparison, ...]
    siblings: tuple[Comparison, ...] = ()
    notes: tuple[Message, ...]
    used: tuple[str, ...] = ()
    strs: StrHaplotypes = StrHaplotypes()
