"""What exclusion testing stores. It holds no genotype and no read."""

from __future__ import annotations

from typing import Literal

from embryogui.case import Build, Message
from embryogui.haplotyping.str_table import StrHaplotypes
from embryogui.haplotyping.tallies import Tally
from embryogui.values import Value
from embryogui_plugins.exclusion import parameters

Status = Literal["excluded", "not_excluded", "inconclusive"]


def status_of(risk: float | None) -> Status:
    if risk is not None and risk < parameters.EXCLUDED:
        return "excluded"
    if risk is not None and risk > parameters.NOT_EXCLUDED:
        return "not_excluded"
    return "inconclusive"


class Call(Value):
    """``risk`` is the chance of having the affected grandparent's haplotype, or None where the call is withheld.

    ``markers`` counts the informative SNPs with data within 1 Mb on each side. ``tubes`` are those that gave the call.
    ``key_snps`` counts those for that haplotype and for the other: far and near before the gene, near and far after.
    """

    embryo: str
    risk: float | None
    markers: tuple[int, int] = (0, 0)
    key_snps: tuple[Tally, ...] = ()
    tubes: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()

    @property
    def status(self) -> Status:
        return status_of(self.risk)


class Study(Value):
    """One gene's. ``doubt`` is the chance that the parent's two haplotypes are taken for each other.

    ``notes`` concern the whole family, and ``used`` are the ids of the tubes that played a part.
    """

    indication: str
    doubt: float | None
    markers: tuple[int, int]
    calls: tuple[Call, ...]
    notes: tuple[Message, ...]
    used: tuple[str, ...]
    strs: StrHaplotypes = StrHaplotypes()


class Result(Value):
    build: Build
    studies: tuple[Study, ...]
