"""Simulated families after the paper's study, for the demo, the self-check and the benchmark."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from embryogui.analysis.contract import Library
from embryogui.case import Case, Family, Person
from embryogui_plugins.pedigree import edits
from embryogui_plugins.pedigree.chart import NAME, Settings
from embryogui_plugins.pedigree.files.cohort import Cohort
from embryogui_plugins.pedigree.library import save_cohort, save_fit
from embryogui_plugins.pedigree.method.fitting import fit
from embryogui_plugins.pedigree.method.sum_product import Floats, Ints
from embryogui_plugins.pedigree.model import Assumptions, Model

# Two founders, their two children, those children's partners, and four grandchildren.
_PARENTS = {2: (0, 1), 3: (0, 1), 6: (2, 4), 7: (2, 4), 8: (5, 3), 9: (5, 3)}
_SEXES = "MFMFFMMFMF"
# The paper's hazard for a maternal variant: 0 to age 20, then 0.02, 0.10 from 40, and 0.05 from 60.
_AGES, _HAZARDS = (20.0, 40.0, 60.0, 200.0), (0.0, 0.4, 2.4, 9.4)
# The shares of the affected and of the unaffected who are tested.
SCENARIOS = {"S0": (0.0, 0.0), "S1": (0.8, 0.1), "S2": (1.0, 1.0)}
STUDY = Assumptions(allele_frequency=0.2, missed_carrier_rate=0.001, false_carrier_rate=0.001)


def paper_model(beta: float, assumptions: Assumptions) -> Model:
    return Model(assumptions=assumptions, beta=beta, ages=_AGES, hazards=_HAZARDS, oldest=100)


@dataclass(frozen=True)
class Simulated:
    """Arrays of (families, 10). ``genotypes`` are the true ordered ones; ``lots`` decide who is tested."""

    genotypes: Ints
    times: Floats
    affected: Floats
    lots: Floats
    results: Floats

    def families(self, scenario: str) -> dict[str, Family]:
        tested = self.lots < np.where(self.affected, *SCENARIOS[scenario])
        columns = (each.tolist() for each in (self.times, self.affected, tested, self.results))
        return {
            str(number): Family(
                people=tuple(_person(place, *row) for place, row in enumerate(zip(*rows, strict=True)))
            )
            for number, rows in enumerate(zip(*columns, strict=True), 1)
        }


def _person(place: int, time: float, affected: float, tested: bool, result: float) -> Person:
    father, mother = (str(each + 1) for each in _PARENTS[place]) if place in _PARENTS else (None, None)
    return Person(
        id=str(place + 1),
        name=str(place + 1),
        sex="male" if _SEXES[place] == "M" else "female",
        father=father,
        mother=mother,
        affected=bool(affected),
        age=None if affected else time,
        onset_age=time if affected else None,
        carrier=bool(result) if tested else None,
    )


def simulate(count: int, beta: float, seed: int, assumptions: Assumptions = STUDY) -> Simulated:
    """Ages are censored uniformly between 15 and 80, and tests err at the stated rates."""
    random = np.random.default_rng(seed)
    copies = random.random((2, count, 10)) < assumptions.allele_frequency
    for child, parents in _PARENTS.items():
        for side, parent in enumerate(parents):
            copies[side, :, child] = copies[random.integers(2, size=count), np.arange(count), parent]
    genotypes = copies[0] + 2 * copies[1]
    ratios = np.array([max(assumptions.phenocopy_rate, 1e-30), np.exp(beta), 1, 1])[genotypes]
    onsets = np.interp(random.exponential(size=ratios.shape) / ratios, _HAZARDS, _AGES)
    seen = random.uniform(15, 80, onsets.shape)
    positive = np.where(genotypes > 0, 1 - assumptions.missed_carrier_rate, assumptions.false_carrier_rate)
    lots, results = random.random(onsets.shape), random.random(onsets.shape) < positive
    return Simulated(genotypes, np.minimum(onsets, seen), 1.0 * (onsets < seen), lots, 1.0 * results)


def demo_case(case: Case, library: Library) -> Case:
    """Adds a simulated cohort, the model fitted to it, and three generations around the couple."""
    families = simulate(200, -0.6, seed=1).families("S1")
    save_cohort(library, "Simulated families", Cohort(families=families, notes=("Simulated data.",)))
    name = save_fit(library, "Simulated model", fit(families, STUDY))
    condition = case.conditions[0] if case.conditions else None
    dominant = condition is None or condition.inheritance == "AD"
    side = getattr(case, condition.variants[0].parent) if condition else case.father
    if not case.family.person(side).father:
        case = edits.add_parents(case, side)
        carrier = case.family.person(side)
        case = edits.changed(case, str(carrier.father), name="Simulated grandfather", age=71, affected=False)
        history = {"age": 63, "deceased": True, "affected": dominant, "onset_age": 47 if dominant else None}
        case = edits.changed(case, str(carrier.mother), name="Simulated grandmother", **history)
    case = edits.add_sibling(case, side, "female")
    case = edits.changed(case, case.family.people[-1].id, name="Simulated aunt", age=44, affected=False)
    models = {condition.id if condition else "": name} if dominant else {}
    return case.with_settings(NAME, Settings(models=models))
