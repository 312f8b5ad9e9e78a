"""The SNPs on each side of a variant that can tell its carrier's two haplotypes apart."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from embryogui.case import Parent, Variant
from embryogui.formats import NO_CALL, Genotypes
from embryogui.inheritance import Member


def calls_of(parent: Parent, sites: Genotypes, members: Sequence[Member], depth: int) -> NDArray[np.int8]:
    rows = [member.row for member in members if member.role == parent]
    return sites.samples(rows).sure_calls(depth)[0] if rows else np.full(len(sites), NO_CALL, np.int8)


def informative_flanks(
    variant: Variant, span: tuple[int, int], sites: Genotypes, members: Sequence[Member]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The positions before the ``span`` and after it, at which the carrier alone is heterozygous."""
    other: Parent = "mother" if variant.parent == "father" else "father"
    own, others = (calls_of(parent, sites, members, 1) for parent in (variant.parent, other))
    at = sites.position[(own == 1) & (others != 1)]
    return at[at < span[0]], at[at > span[1]]
