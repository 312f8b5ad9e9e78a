"""Plain counts that show two faults which the family model would take for a few odd markers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from embryogui.case import PARENTS, Message, Tube
from embryogui.formats.strs.alleles import Repeat
from embryogui.formats.strs.parameters import NEW_ALLELE
from embryogui.haplotyping import messages, parameters


def _parents(tubes: Sequence[Tube]) -> list[int]:
    return [row for row, tube in enumerate(tubes) if tube.role in PARENTS]


def same_parents(repeats: Sequence[Repeat], tubes: Sequence[Tube]) -> bool:
    """Whether both parents' tubes hold one person's DNA. Half of the embryos would still seem to fit."""
    if len(rows := _parents(tubes)) < 2:
        return False
    typed = [repeat for repeat in repeats if repeat.observed[rows].all()]
    # Each shows, at least faintly, all that the other clearly has.
    alike = [bool((repeat.clear[rows] <= repeat.possible[rows[::-1]]).all()) for repeat in typed]
    heterozygous = sum(repeat.possible[rows[0]].sum() > 1 for repeat in typed)
    return all(alike) and heterozygous >= parameters.STRS_FOR_SAME_PARENTS


def shifted(repeats: Sequence[Repeat], tubes: Sequence[Tube]) -> Iterator[Message]:
    """A run whose sizes are a whole repeat off turns many alleles into their neighbours."""
    if len(rows := _parents(tubes)) < 2:
        return
    shifts = np.arange(-parameters.LONGEST_SHIFT, parameters.LONGEST_SHIFT + 1)
    strays = np.zeros((len(tubes), len(shifts)), int)
    for repeat in (each for each in repeats if each.observed[rows].all()):
        theirs = repeat.sizes[repeat.possible[rows].any(axis=0)]
        # [allele, shift]
        stray = (np.abs((repeat.sizes[:, None] - shifts)[..., None] - theirs) > NEW_ALLELE).all(axis=-1)
        strays += repeat.clear @ stray
    gains = strays[:, shifts == 0] - strays
    offspring = [row for row, tube in enumerate(tubes) if tube.role in ("child", "embryo")]
    for row in offspring:
        best = int(gains[row].argmax())
        if gains[row, best] >= parameters.STRAYS_FOR_SHIFT and not strays[row, best]:
            yield messages.STRS_SHIFTED(tube=tubes[row].named, bases=int(shifts[best]))
            return
