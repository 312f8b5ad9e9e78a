"""A relative's tube that holds the DNA of the couple's own child or embryo.

Such DNA has one of the parent's haplotypes, as a grandparent's or an uncle's does, so the family model accepts it, and
half of the time every call is reversed. What gives it away is that its other haplotype is the other parent's.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from embryogui.case import PARENTS, Tube
from embryogui.formats import Genotypes
from embryogui.formats.genotypes import UNLISTED
from embryogui.formats.strs.alleles import Repeat
from embryogui.haplotyping import parameters
from embryogui.haplotyping.loading import Loaded
from embryogui.inheritance import GRANDPARENTS, KIN


def like_the_couples_child(loaded: Loaded) -> Iterator[Tube]:
    """Of one parent's relatives, those whose every allele that this parent lacks is the other parent's."""
    tubes = loaded.family.tubes
    rows = {tube.role: row for row, tube in enumerate(tubes) if tube.role in PARENTS}
    if len(rows) < len(PARENTS):
        return
    for row, tube in enumerate(tubes):
        if not (kin := GRANDPARENTS.get(tube.role) or KIN.get(tube.role)):
            continue
        (other,) = (rows[parent] for parent in PARENTS if parent != kin.of)
        trio = [row, rows[kin.of], other]
        counts = _in_snps(loaded.family.sites.samples(trio)), _in_strs(loaded.strs.repeats, trio)
        new, strange = np.dot((1, parameters.SNPS_IN_A_NEW_STR_ALLELE), counts)
        if new >= parameters.NEW_ALLELES_FOR_CHILD and strange <= parameters.STRANGE_IN_A_CHILD * new:
            yield tube


def _in_snps(trio: Genotypes) -> tuple[int, int]:
    """The first sample's alleles that the second lacks, and its Mendelian errors as the others' child."""
    calls = trio.sure_calls(parameters.DEPTH_FOR_DESCENT)
    # A file of variants alone leaves out the sites without ALT.
    calls[(trio.call == UNLISTED) & (trio.depth == 0)] = 0
    relative, own, other = calls[:, (calls >= 0).all(axis=0)]
    new = (own != 1) & (relative != own)
    strange = (new & (other == own)) | (np.abs(relative - other) == 2)
    return int(new.sum()), int(strange.sum())


def _in_strs(repeats: Sequence[Repeat], trio: Sequence[int]) -> tuple[int, int]:
    relative, own, other = trio
    new = strange = 0
    for repeat in repeats:
        if repeat.observed[list(trio)].all():
            lacked = repeat.clear[relative] & ~repeat.possible[own]
            new += bool(lacked.any())
            strange += bool((lacked & ~repeat.possible[other]).any())
    return new, strange
