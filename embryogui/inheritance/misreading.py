"""Where the model is surer than it should be, as it takes sites to be independent and real alleles come in runs.

In a family in which neither parent has sure genotypes, little but allele frequencies tells a difference in the
father's copy from one in the mother's. And over a short block, a run can hide which parent's copy dropped out.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from embryogui.case.conditions import PARENTS, Parent
from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Part
from embryogui.inheritance.model import Inheritance


def chances_misread(model: Inheritance) -> list[float]:
    """For each member, the chance that the markers say nothing true of its haplotypes."""
    if model.sure_parents or model.x_chromosome:
        return [0.0] * len(model.parts)
    everyones = _with_one_parent(model)
    # A child of related parents can be homozygous throughout. Taken for dropout, that hides which haplotypes it has.
    return [
        max(everyones, parameters.MISREAD_IF_HOMOZYGOUS * (part.noise.lost > parameters.SEEMS_HOMOZYGOUS))
        for part in model.parts
    ]


def _with_one_parent(model: Inheritance) -> float:
    """It misleads where one of a parent's haplotypes is in no sample, which each further one makes half as likely."""
    if set(PARENTS) <= {member.role for member in model.members}:
        return 0.0
    heard = [
        part for number, part in enumerate(model.parts[: len(model.members)]) if number not in model.silent
    ]
    meioses = {part.meiosis_key(each) for part in heard for each in part.composition.meioses}
    most = max(sum(each.parent == parent for _, each in meioses) for parent in PARENTS)
    return parameters.MISREAD_IF_UNSEEN * 0.5 ** max(most - 1, 0)


def chance_sharing_misread(part: Part) -> float:
    """That a relative who seems to share one of a parent's haplotypes shares neither.

    What tells the two apart is homozygous sites that oppose the haplotype, and in amplified DNA those pass for
    dropout. So there, sharing neither keeps the chance that it had before any marker was read.
    """
    descents = [each.chance for each in part.composition.sharings if each.descent]
    if not descents or not part.noise.length or len(part.composition.copies) == 1:
        return 0.0
    return math.prod(1 - chance for chance in descents)


def chance_block_misread(model: Inheritance, parent: Parent, block: NDArray[np.int64]) -> float:
    """That half of the samples with this parent's meioses have lost a copy at all of these loci, and so mislead."""
    chances, observed = [], model.genotypes.observed
    for number, part in enumerate(model.parts[: len(model.members)]):
        seen = np.intersect1d(block, model.genotypes.locus[observed[part.member.row]])
        follows = any(meiosis.parent == parent for meiosis in part.composition.meioses)
        if number in model.silent or not follows or not len(seen):
            continue
        if not part.noise.length or len(part.composition.copies) == 1:
            return 0.0
        lost, lasting = part.noise.lost, np.exp(-np.diff(seen) / part.noise.length)
        chances.append(lost * float(np.prod(lasting + (1 - lasting) * lost)))
    return math.prod(sorted(chances)[len(chances) // 2 :]) if chances else 0.0
