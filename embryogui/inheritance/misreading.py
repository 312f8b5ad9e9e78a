"""Where the model is surer than it should be: families in which neither parent has sure genotypes.

Little but allele frequencies then tells a difference in the father's copy from one in the mother's. The model takes
those to be independent from site to site, and real alleles come in runs.
"""

from __future__ import annotations

from embryogui.case.conditions import PARENTS
from embryogui.inheritance import parameters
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
