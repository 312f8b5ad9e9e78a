"""The demo's calculation, and the self-check's reference cases."""

from __future__ import annotations

from math import asin, pi

from embryogui.analysis.contract import Check
from embryogui.case import Case
from embryogui.risk import presets
from embryogui_plugins.pes.method.scenario import Scenario
from embryogui_plugins.pes.settings import Other, Settings


def with_demo(case: Case) -> Case:
    """The disease is that of the demo's polygenic score, so that the family's own scores are used."""
    disease = presets()["Ovarian cancer"]
    other = Other(disease=presets()["Breast cancer"], correlation=0.25)
    settings = Settings(disease=disease, family_history="maternal_grandmother=A", others=(other,))
    return case.with_settings("pes", settings).replace(research=(*case.research, "pes"))


def checks() -> list[Check]:
    from embryogui_plugins.pes.method.calculator import gain_of

    paper = "Lencz et al. 2021, with the decimal from its equation 20"
    examples = (("schizophrenia", 0.01, 0.08, 51.8), ("type 2 diabetes", 0.2, 0.17, 43.4))
    found = [
        Check(
            f"Relative reduction for {name} (%)",
            paper,
            stated,
            100 * gain_of(Scenario(prevalence=k, r2=r2, embryos=5)).relative,
            0.05,
        )
        for name, k, r2, stated in examples
    ]
    # At a prevalence of one half, two liabilities of correlation ρ both pass with chance 1/4 + asin(ρ)/2π.
    sibling = gain_of(
        Scenario(prevalence=0.5, h2=0.99, r2=0.1, embryos=1, family_history="sibling=A")
    ).baseline
    return [
        *found,
        Check("Risk after an affected sibling", "Sheppard's formula", 0.5 + asin(0.495) / pi, sibling, 1e-7),
    ]
