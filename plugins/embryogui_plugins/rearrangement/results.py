"""What PGT-SR found."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, Self, get_args

from embryogui.arrays import Array
from embryogui.case import Build, Message, Parent
from embryogui.iscn import Rearrangement
from embryogui.values import Value

# Worst first. "balanced" is normal or carrier.
Status = Literal["unbalanced", "inconclusive", "carrier", "balanced", "normal"]
BALANCED = ("carrier", "balanced", "normal")


class Noted(Value):
    messages: tuple[Message, ...] = ()

    def noted(self, *messages: Message) -> Self:
        return self.replace(messages=(*self.messages, *messages))


class Profile(Value):
    """One chromosome's bins: their ``middle`` in Mb, and their ``copies``."""

    chrom: str
    middle: Array
    copies: Array


class Call(Noted):
    """One embryo, by the biopsy ``tube``. ``product`` names the carrier's chromosomes in an unbalanced one.

    ``disomy_untested`` are the imprinted chromosomes for which uniparental disomy has not been excluded.
    """

    embryo: str
    tube: str
    status: Status = "inconclusive"
    segregation: str | None = None
    product: tuple[str, ...] | None = None
    carrier_chance: float | None = None
    disomy_untested: tuple[str, ...] = ()
    profiles: tuple[Profile, ...] = ()

    @property
    def balanced(self) -> bool:
        return self.status in BALANCED

    def stopped(self, stop: Message) -> Self:
        return self.replace(status="inconclusive", segregation=None, carrier_chance=None).noted(stop)


def worst_status(calls: Iterable[Call]) -> Status:
    """Of one embryo, for several rearrangements."""
    return min((call.status for call in calls), key=get_args(Status).index)


class Located(Value):
    """A breakpoint's likeliest base, and its 95% interval."""

    position: int
    interval: tuple[int, int]


class Study(Noted):
    """One rearrangement. ``witnesses`` are the ids of the tubes that gave the phase.

    ``shares_found`` has, for each unbalanced product, the share of such embryos that a usual biopsy would show.
    """

    indication: str
    carrier: Parent
    rearrangement: Rearrangement
    breakpoints: tuple[Located, ...]
    shares_found: tuple[float, ...]
    calls: tuple[Call, ...] = ()
    witnesses: tuple[str, ...] = ()

    @property
    def chromosomes(self) -> list[str]:
        return list(dict.fromkeys(point.chrom for point in self.rearrangement.breakpoints))


class Result(Value):
    """``unused`` are the ids of the samples that played no part."""

    build: Build = "GRCh38"
    studies: tuple[Study, ...] = ()
    unused: tuple[str, ...] = ()
