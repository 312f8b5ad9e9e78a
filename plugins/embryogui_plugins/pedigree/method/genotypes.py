"""Families as arrays, and the chance of each person's genotype given tests and ages."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from embryogui.case import Family, Person
from embryogui.errors import InputError
from embryogui_plugins.pedigree.method.sum_product import Floats, JunctionTree, TooManyLoops
from embryogui_plugins.pedigree.model import Assumptions


class Genotypes:
    """``people`` lists everyone with their family's name. Identical twins share one genotype."""

    def __init__(self, families: Mapping[str, Family], assumptions: Assumptions) -> None:
        self.people = [(name, person) for name, family in families.items() for person in family.people]
        self._frequency = assumptions.allele_frequency
        owners: list[str] = []
        nodes, trios = [], []
        for name, family in families.items():
            genomes: dict[str | int, int] = {}
            place: dict[str | None, int] = {}
            for p in family.people:
                genome = p.twins if p.identical and p.twins is not None else p.id
                place[p.id] = genomes.setdefault(genome, len(owners) + len(genomes))
                nodes.append(place[p.id])
            owners += [name] * len(genomes)
            for node, person in {place[p.id]: p for p in family.people if p.father or p.mother}.items():
                # A parent who is not recorded is a founder of whom nothing is known.
                trios.append(
                    (node, place.get(person.father, len(owners)), place.get(person.mother, len(owners)))
                )
                owners += [name] * (not (person.father and person.mother))
        self._owners, self._nodes = owners, np.array(nodes, np.intp)
        try:
            self._tree = JunctionTree(len(owners), trios)
        except TooManyLoops as error:
            raise InputError(f"Family {owners[error.node]}: {error} Leave it out, or split it.") from None
        missed, false = assumptions.missed_carrier_rate, assumptions.false_carrier_rate
        results = np.array([[1 - false, *[missed] * 3], [false, *[1 - missed] * 3], [1.0] * 4]).T
        self._tests = np.ones((4, len(owners)))
        self._multiply(
            self._tests, results[:, [2 if p.carrier is None else int(p.carrier) for _, p in self.people]]
        )

    def _multiply(self, evidence: Floats, by: Floats, people: object = slice(None)) -> None:
        nodes = self._nodes[people]  # type: ignore[call-overload]
        for genotype in range(4):
            np.multiply.at(evidence[genotype], nodes, by[genotype])

    def given(self, people: object, log_chances: Floats) -> tuple[Floats, float]:
        """Everyone's posterior (4, people) and the log-likelihood, given the tests and these people's histories.

        ``log_chances`` has log P(history | no variant, paternal, maternal). Both copies count as maternal.
        """
        evidence, top = self._tests.copy(), log_chances.max(0)
        self._multiply(evidence, np.exp(log_chances - np.maximum(top, -1e300))[[0, 1, 2, 2]], people)
        found, shares = self._tree.posteriors(evidence, self._frequency)
        if np.isneginf(shares).any():
            raise Impossible(self._owners[int(np.argmin(shares))])
        return found[:, self._nodes], float(shares.sum() + top.sum())


class Impossible(InputError):
    def __init__(self, family: str) -> None:
        super().__init__(
            f"The tests and statuses of family {family} cannot all be true under this model. "
            "Check them, or give test error rates or a phenocopy rate above zero."
        )


def contradicts(person: Person, assumptions: Assumptions) -> bool:
    """Affected but tested negative, which a model with no phenocopies cannot explain."""
    return not assumptions.phenocopy_rate and bool(person.affected) and person.carrier is False


def contradictions(genotypes: Genotypes, assumptions: Assumptions) -> list[str]:
    return [
        f"{person.label} (family {name})"
        for name, person in genotypes.people
        if contradicts(person, assumptions)
    ]


def log_history(cumulative: Floats, affected: Floats, log_ratios: Floats) -> Floats:
    """log P(T, δ | X) = δ log r - Λ r, less the log λ0(T) that every genotype shares. r is the hazard ratio."""
    chances: Floats = np.where(affected > 0, log_ratios, 0.0) - cumulative * np.exp(log_ratios)
    return chances


def log_ratios(beta: float, linear: Floats, phenocopy_rate: float) -> Floats:
    """(3, people): each one's log hazard ratio with no variant, a paternal one and a maternal one."""
    return np.add.outer([np.log(phenocopy_rate) if phenocopy_rate else -np.inf, beta, 0.0], linear)
