"""A penetrance model applied to one family: who carries the variant, and from which parent."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from embryogui.case import Family
from embryogui_plugins.pedigree.method.genotypes import Genotypes, log_history, log_ratios
from embryogui_plugins.pedigree.model import SIDES, Model


def posteriors(
    family: Family, model: Model, certain: Collection[str] = ()
) -> tuple[dict[str, tuple[float, float, float, float]], float]:
    """Each person's chances of no variant, a paternal one, a maternal one and both; and the log-likelihood.

    The proband's history counts here. Someone affected at an unknown age fell ill by their present age, if
    that is known, or else by the model's oldest. Those who are ``certain`` have the variant, with no allowance for
    a false test: under a rare allele, that allowance would outweigh the test.
    """
    people = [
        (row, p)
        for row, p in enumerate(family.people)
        if p.affected or (p.affected is False and p.age is not None)
    ]
    affected = np.array([bool(p.affected) for _, p in people], float)
    onsets = np.array([p.onset_age if p.affected else None for _, p in people], float)
    ages = np.array([model.oldest if p.age is None else p.age for _, p in people], float)
    times, linear = (
        np.where(np.isnan(onsets), ages, onsets),
        np.array([model.linear(p) for _, p in people], float),
    )
    phenocopy = model.assumptions.phenocopy_rate
    maternal, paternal = (model.cumulative(side, times) for side in SIDES)
    chances = log_history(maternal, affected, log_ratios(model.beta, linear, phenocopy))
    if model.paternal_hazards:
        # Two published curves need not be proportional: the ratio is that of their slopes at the onset.
        near = np.minimum(times, model.oldest)
        slopes = [
            model.cumulative(side, near + 0.5) - model.cumulative(side, near - 0.5) + 1e-5 for side in SIDES
        ]
        chances[1] = affected * (np.log(slopes[1] / slopes[0]) + linear) - paternal * np.exp(linear)
    cumulative = np.array([phenocopy, 1, 1])[:, None] * (np.array([maternal, paternal, maternal]) + 1e-9)
    with np.errstate(divide="ignore"):
        chances = np.where(
            np.isnan(onsets) & (affected > 0), np.log(-np.expm1(-cumulative * np.exp(linear))), chances
        )
    genotypes = Genotypes({"of this case": family}, model.assumptions)
    carriers = [row for row, person in enumerate(family.people) if person.id in certain]
    chances = np.hstack([chances, np.tile([[-np.inf], [0.0], [0.0]], len(carriers))])
    found, height = genotypes.given(np.array([row for row, _ in people] + carriers, np.intp), chances)
    return {p.id: tuple(each) for p, each in zip(family.people, found.T.tolist(), strict=True)}, height
