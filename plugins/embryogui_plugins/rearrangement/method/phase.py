"""Which haplotype is the derivative's at each breakpoint, and so which balanced embryos are carriers.

The unknown of a breakpoint is its position and its phase, as one index: the reading points with haplotype 0 as the
derivative, then the same with haplotype 1. Witnesses fix the phase. Balanced embryos, being normal at both
breakpoints or derivative at both, tie one breakpoint's phase to the other's.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from embryogui.depth import Floats
from embryogui_plugins.rearrangement import parameters

# For each breakpoint, the chance of haplotype 1 at each reading point; None where it was not read.
Haplotypes = Sequence[Floats | None]


class Witness(NamedTuple):
    """A sample that is known to have the ``derivative`` at each breakpoint, or not, unless it is ``wrong``."""

    haplotypes: Haplotypes
    derivative: Sequence[bool]
    wrong: float


class Phase(NamedTuple):
    """``carrier`` has each balanced embryo's chance of being one. ``discordant`` are those whose breakpoints disagree.

    ``contradictions`` counts the breakpoints at which each witness contradicts the rest of the family.
    ``misfits`` is the expected number of samples that do not fit, also where they split evenly and none stands out.
    """

    carrier: dict[str, float]
    discordant: set[str]
    contradictions: dict[str, int]
    misfits: float


def _derivative(second: Floats | None) -> Floats:
    if second is None:
        return np.full(2 * parameters.READING_POINTS, 0.5)
    return np.concatenate([1 - second, second]) * (1 - 2 * parameters.MISREAD) + parameters.MISREAD


def _as_known(witness: Witness) -> list[Floats]:
    chances = map(_derivative, witness.haplotypes)
    return [each if has else 1 - each for each, has in zip(chances, witness.derivative, strict=True)]


def resolve(witnesses: Mapping[str, Witness], balanced: Mapping[str, Haplotypes]) -> Phase:
    likelihoods, as_carrier = {}, {}
    for name, witness in witnesses.items():
        first, second = _as_known(witness)
        likelihoods[name] = (1 - witness.wrong) * np.outer(first, second)
        likelihoods[name] += witness.wrong * np.outer(1 - first, 1 - second)
    for name, haplotypes in balanced.items():
        first, second = map(_derivative, haplotypes)
        as_carrier[name] = np.outer(first, second)
        likelihoods[name] = as_carrier[name] + np.outer(1 - first, 1 - second)
    logs = np.sum([np.log(each) for each in likelihoods.values()], axis=0)
    joint = np.exp(logs - logs.max())

    def by_the_rest(name: str) -> Floats:
        chances = joint / likelihoods[name]
        return np.asarray(chances / chances.sum())

    contradictions = {}
    for name, witness in witnesses.items():
        (first, second), rest = _as_known(witness), by_the_rest(name)
        agreement = np.array([rest.sum(axis=1) @ first, rest.sum(axis=0) @ second])
        contradictions[name] = int((agreement < parameters.CONTRADICTS_UNDER).sum())
    misfits = np.sum([each < parameters.MISFIT_UNDER for each in likelihoods.values()], axis=0)
    return Phase(
        {name: float(np.average(own / likelihoods[name], weights=joint)) for name, own in as_carrier.items()},
        {n for n in balanced if np.vdot(by_the_rest(n), likelihoods[n]) < parameters.CONTRADICTS_UNDER},
        contradictions,
        float(np.average(misfits, weights=joint)),
    )
