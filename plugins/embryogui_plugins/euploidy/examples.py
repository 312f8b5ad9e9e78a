"""The demo's grades, and the self-check's reference cases."""

from __future__ import annotations

from itertools import cycle
from math import exp, log

import numpy as np

from embryogui.analysis.contract import Check
from embryogui.case import Case
from embryogui.statistics import fit_logistic
from embryogui_plugins.euploidy.entries import Typed
from embryogui_plugins.euploidy.method.model import default_model
from embryogui_plugins.euploidy.method.prediction import predict


def with_demo(case: Case) -> Case:
    for embryo, grade in zip(case.embryos, cycle(("4AA", "3BC", "4AB", "4BB", "5BA", "3BB", "5AA", "4AB"))):
        case = case.with_embryo(embryo.replace(grade=grade))
    counts = {
        "afc": "18",
        "follicles": "15",
        "oocytes": "17",
        "mii": "14",
        "pn2": "12",
        "cleaved": "11",
        "blastocysts": "8",
    }
    case = case.with_settings("euploidy", Typed(texts={case.cycles[0].id: counts}))
    return case.replace(research=(*case.research, "euploidy"))


def checks() -> list[Check]:
    values = {"female_age": np.array([40.0]), "icm": np.array([-1.0]), "te": np.array([1.0])}
    expected = 1 / (1 + exp(-(0.48134 - 5 * 0.27976 + 0.41459 - 0.71527)))
    # A two-by-two table's log odds ratio is that of its cross-product.
    x, y, counts = (
        np.array([[1.0, 0], [1, 0], [1, 1], [1, 1]]),
        np.array([1.0, 0, 1, 0]),
        np.array([30.0, 70, 55, 45]),
    )
    slope = float(fit_logistic(x, y, counts).beta[1])
    return [
        Check(
            "Chance for a 4AC embryo at age 40",
            "R's rms fit of the same data",
            expected,
            predict(default_model(), values, 1)[0].p or 0,
            1e-4,
        ),
        Check(
            "Log odds ratio of a two-by-two table", "Its cross-product", log(55 * 70 / (45 * 30)), slope, 1e-8
        ),
    ]
