"""Reference cases for the self-check."""

from __future__ import annotations

import math

from embryogui.analysis.contract import Check
from embryogui.case import Family, Person
from embryogui_plugins.pedigree.method.fitting import fit
from embryogui_plugins.pedigree.method.graph import kinship
from embryogui_plugins.pedigree.method.relatives import posteriors
from embryogui_plugins.pedigree.method.simulation import STUDY, paper_model, simulate
from embryogui_plugins.pedigree.model import Assumptions


def _family(parents: dict[str, str], **facts: dict[str, object]) -> Family:
    """People by letter; ``parents`` gives a child's father and mother."""
    letters = sorted({*parents, *"".join(parents.values())})
    links = {child: {"father": pair[0], "mother": pair[1]} for child, pair in parents.items()}
    return Family(
        people=tuple(
            Person.model_validate({"id": i, **links.get(i, {}), **facts.get(i, {})}) for i in letters
        )
    )


def checks() -> list[Check]:
    cousins = _family({"c": "ab", "d": "ab", "g": "ce", "h": "fd", "i": "gh"})
    exact = Assumptions(allele_frequency=1e-9, missed_carrier_rate=0, false_carrier_rate=0)
    trio = _family({"c": "ab"}, a={"carrier": False}, b={"carrier": True}, c={"affected": False, "age": 50})
    survival = math.exp(-1.4)
    return [
        Check(
            "Inbreeding of first cousins' child",
            "Wright's 1/16",
            1 / 16,
            2 * kinship(cousins)[-1, -1] - 1,
            1e-12,
        ),
        Check(
            "Chance that a carrier's child, well at 50, has the variant",
            "Bayes' rule: S/(1 + S)",
            survival / (1 + survival),
            posteriors(trio, paper_model(-0.6, exact))[0]["c"][2],
            1e-6,
        ),
        Check(
            "Parent-of-origin effect in 1,000 families",
            "Simulated truth, within three standard errors",
            -1.2,
            fit(simulate(1000, -1.2, seed=0).families("S2"), STUDY).model.beta,
            0.3,
        ),
    ]
