"""Self-checks, each against an answer that can be worked out by hand."""

from __future__ import annotations

import numpy as np

from embryogui.analysis.contract import Check
from embryogui.progress import Progress
from embryogui_plugins.prs.building.association import NullModel
from embryogui_plugins.prs.building.methods.descent import Regression
from embryogui_plugins.prs.building.methods.ldpred import infinitesimal
from embryogui_plugins.prs.building.methods.stepwise import select
from embryogui_plugins.prs.building.validating import measures


def checks() -> list[Check]:
    # 60 of 100 carriers of an allele are cases, and 40 of 100 others.
    carrier, case = np.repeat([1, 1, 0, 0], [60, 40, 40, 60]), np.repeat([True, False] * 2, [60, 40, 40, 60])
    nothing, se = np.empty((0, 200)), np.array([12.5**-0.5], np.float32)
    null = NullModel.fit(case, nothing, np.ones(200, bool))
    regression = Regression(
        (100 * carrier[None]).astype(np.uint8), se, np.ones(1, np.float32), null, Progress()
    )
    # This λ pulls as hard as five cases, so the fit is that of 55 and 45.
    lasso = regression.fit(5 * se.astype(float), np.zeros(1), tolerance=1e-5).theta[0, 0] * se[0]
    (ratio,) = measures.odds_ratios(case, carrier[None].astype(float), nothing)
    r = np.array([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]], np.float32)
    z = np.array([8.0, 4, 6])
    chosen = select(r, z, np.full(3, 3.0), [], Progress())
    return [
        Check("Lasso of one SNP", "2 log(55/45)", 0.40134, float(lasso), 1e-4),
        Check("Odds ratio", "a two-by-two table: 60² / 40²", 2.25, ratio.value if ratio else "none", 1e-6),
        Check("AUC with ties", "the same table", 0.6, measures.auc(case, carrier.astype(float)).value, 1e-9),
        Check("Stepwise selection", "the second SNP only tags the first", "[0, 2]", str(chosen)),
        Check(
            "LDpred, infinitesimal",
            "(2 × 8 - 0.5 × 4) / 3.75",
            3.73333,
            float(infinitesimal(r, z, 1)[0]),
            1e-4,
        ),
    ]
