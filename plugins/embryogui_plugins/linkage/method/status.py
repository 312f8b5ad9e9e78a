"""From probabilities to the paper's categories and an embryo's status."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from embryogui.case import Inheritance, Parent, Sex
from embryogui.case.findings import CarrierStatus

Category = Literal["normal", "normal_risk", "risk", "disease_risk", "disease_carrying", "no_result"]

CLEARED = 1e-4
ESTABLISHED = 0.9


def category(p: float | None) -> Category:
    if p is None:
        return "no_result"
    if p < 0.1:
        return "normal" if p < CLEARED else "normal_risk"
    return "risk" if p < 0.6 else "disease_risk" if p <= ESTABLISHED else "disease_carrying"


def status(
    inheritance: Inheritance, categories: Mapping[Parent, Category], sex: Sex, abnormal_sex: bool = False
) -> CarrierStatus:
    """``categories`` has the parents with a variant. Only ``normal`` clears, and only ``disease_carrying``
    establishes."""
    clear = sum(each == "normal" for each in categories.values())
    present = sum(each == "disease_carrying" for each in categories.values())
    if inheritance == "XLR" and sex == "male" and not abnormal_sex:
        mothers = categories.get("mother", "normal")
        return (
            "unaffected"
            if mothers == "normal"
            else "affected"
            if mothers == "disease_carrying"
            else "inconclusive"
        )
    if inheritance != "AR" and clear == len(categories):
        return "unaffected"
    if (abnormal_sex and inheritance in ("XLR", "XLD")) or (inheritance == "XLR" and sex == "unknown"):
        return "inconclusive"
    if inheritance in ("AD", "XLD"):
        return "affected" if present else "inconclusive"
    # In an autosomal condition, a parent with no stated variant may still have one.
    clear += 2 - len(categories) if inheritance == "XLR" else 0
    if clear:
        return "unaffected" if clear == 2 else "carrier" if present else "not_affected"
    return "affected" if present == 2 else "inconclusive"
