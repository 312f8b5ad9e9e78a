"""From probabilities to the paper's categories and an embryo's status."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

import numpy as np

from embryogui.case import Inheritance, Parent, Sex
from embryogui.case.findings import CarrierStatus
from embryogui.haplotyping.parameters import CLEARED
from embryogui.inheritance import Floats
from embryogui_plugins.linkage import parameters

Category = Literal["normal", "normal_risk", "risk", "disease_risk", "disease_carrying", "no_result"]


def category(p: float | None) -> Category:
    if p is None:
        return "no_result"
    if p < CLEARED:
        return "normal"
    if p < parameters.RISK:
        return "normal_risk"
    if p < parameters.DISEASE_RISK:
        return "risk"
    if p <= parameters.ESTABLISHED:
        return "disease_risk"
    return "disease_carrying"


def status(
    inheritance: Inheritance, categories: Mapping[Parent, Category], sex: Sex, abnormal_sex: bool = False
) -> CarrierStatus:
    """``categories`` has the parents with a variant. Only ``normal`` clears, and only ``disease_carrying``
    establishes."""
    clear = sum(each == "normal" for each in categories.values())
    present = sum(each == "disease_carrying" for each in categories.values())
    if inheritance == "XLR" and sex == "male" and not abnormal_sex:
        mothers = categories.get("mother", "normal")
        if mothers == "normal":
            return "unaffected"
        return "affected" if mothers == "disease_carrying" else "inconclusive"
    if inheritance != "AR" and clear == len(categories):
        return "unaffected"
    if (abnormal_sex and inheritance in ("XLR", "XLD")) or (inheritance == "XLR" and sex == "unknown"):
        return "inconclusive"
    if inheritance in ("AD", "XLD"):
        return "affected" if present else "inconclusive"
    # In an autosomal condition, a parent with no stated variant may still have one.
    if inheritance == "XLR":
        clear += 2 - len(categories)
    if clear == 2:
        return "unaffected"
    if clear == 1:
        return "carrier" if present else "not_affected"
    return "affected" if present == 2 else "inconclusive"


def status_of_shared(inheritance: Inheritance, joint: Floats) -> CarrierStatus | None:
    """What both sides show together of one autosomal variant, where neither shows it alone: an embryo with both of a
    heterozygous child's haplotypes, or with neither, has one copy. ``joint`` is as for ``risk``."""
    if inheritance != "AR":
        return "affected" if 1 - joint[0, 0] > parameters.ESTABLISHED else None
    if joint[1, 1] >= CLEARED:
        return None
    return "carrier" if joint[0, 1] + joint[1, 0] > parameters.ESTABLISHED else "not_affected"


def risk(
    inheritance: Inheritance, joint: Floats, male: float | None = None, abnormal_sex: bool = False
) -> float:
    """The chance of being affected. ``joint`` is [father's, mother's], with 1 for the variant.

    ``male`` is the chance of that sex, or None where the sex is uncertain. The worse case is then taken, but never
    so far as to call the embryo probably affected.
    """
    either = joint[1, 0] + joint[0, 1] + joint[1, 1]
    if abnormal_sex and inheritance in ("XLR", "XLD"):
        chance = min(either, 0.5)
    elif inheritance in ("AD", "XLD"):
        chance = either
    elif inheritance == "AR":
        chance = joint[1, 1]
    elif male is None:
        chance = min(joint[:, 1].sum(), 0.5)
    else:
        chance = male * joint[0, 1] + joint[1, 1]
    return float(np.clip(chance, 0, 1))
