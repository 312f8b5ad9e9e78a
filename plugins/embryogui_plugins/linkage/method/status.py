"""From probabilities to the paper's categories and an embryo's status."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from embryogui.case import Inheritance, Parent, Sex
from embryogui.case.findings import CarrierStatus
from embryogui_plugins.linkage import parameters

Category = Literal["normal", "normal_risk", "risk", "disease_risk", "disease_carrying", "no_result"]


def category(p: float | None) -> Category:
    if p is None:
        return "no_result"
    if p < parameters.CLEARED:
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
