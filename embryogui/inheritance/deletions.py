"""The SNPs inside a deletion as a direct test of it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from embryogui.case.conditions import PARENTS, Parent
from embryogui.case.samples import Build
from embryogui.formats.genotypes import Genotypes
from embryogui.inheritance import parameters
from embryogui.inheritance.chains import Chain
from embryogui.inheritance.model import Inheritance


def missing_copy_odds(
    around: Inheritance, inside: Genotypes, parent: Parent, build: Build
) -> dict[int, float]:
    """By member: the plain odds that a child or embryo has no copy from this parent at these sites, against one.

    The parent looks homozygous there, so whoever shows the parent's allele has the intact copy. Each sample's
    noise is that of the model ``around`` the deletion: a stretch of dropout can look like a short deletion.
    """
    model = Inheritance(inside, around.members, build, around.x_chromosome)
    for number, member in enumerate(model.members):
        if member.role in PARENTS:
            model.update(number)
    odds = {}
    for number, fitted in enumerate(around.parts[: len(around.members)]):
        copies = fitted.composition.copies
        if fitted.member.role not in ("child", "embryo") or len(copies) != 2:
            continue
        whole = replace(fitted, observations=model.parts[number].observations)
        others = tuple(copy for copy in copies if copy.parent != parent)
        short = replace(whole, composition=replace(whole.composition, copies=others))
        prior = model.site_chances(whole.observations.sites, plain=True)
        without, with_it = (Chain([part], model.positions).log_likelihood(prior) for part in (short, whole))
        most = np.log(parameters.DELETION_ODDS)
        odds[number] = float(np.exp(np.clip(without - with_it, -most, most)))
    return odds
