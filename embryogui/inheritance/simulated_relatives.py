"""A parent's simulated relatives, made meiosis by meiosis through the pedigree between them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import Parent
from embryogui.inheritance.composition import FIRST_HAPLOTYPE
from embryogui.inheritance.kinship import Kin

Path = NDArray[np.intp]
# The founders beyond the couple's four: what each grandparent did not give the parent, and one who married in.
_GRANDMOTHERS, _GRANDFATHERS, _IN_LAW = range(4, 7)


def relatives_copies(kin: Kin, meiosis: Callable[[Parent], Path], on_x: NDArray[np.bool_]) -> list[Path]:
    """Which founder each of their two copies is, at each site. ``meiosis`` draws a man's or a woman's 0s and 1s.

    The parent's first haplotype is the grandmother's. A cousin is an aunt's child.
    """
    first = FIRST_HAPLOTYPE[kin.of]
    if kin.kind == "half_sibling":
        return [np.full(len(on_x), _IN_LAW), first + meiosis(kin.of)]
    copies = [
        np.where((meiosis("father") == meiosis("father")) | on_x, first + 1, _GRANDFATHERS),
        np.where(meiosis("mother") == meiosis("mother"), first, _GRANDMOTHERS),
    ]
    if kin.kind == "aunt_or_uncle":
        return copies
    return [np.full(len(on_x), _IN_LAW), np.where(meiosis("mother"), *copies)]
