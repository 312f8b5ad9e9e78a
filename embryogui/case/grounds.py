"""Verdicts, the grounds that lead to them, and the lines of policy that a laboratory may set."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["not_suitable", "pending", "review", "retest", "untested", "counselling", "suitable"]
# The verdicts that a finding or a policy may ask for. The others say how far the laboratory's work has come.
Decision = Literal["not_suitable", "retest", "counselling", "suitable"]

# Worst first.
VERDICT_NAMES: dict[Verdict, str] = {
    "not_suitable": "Not suitable",
    "pending": "No decision yet",
    "review": "To review",
    "retest": "To retest",
    "untested": "Not tested",
    "counselling": "Suitable after counselling",
    "suitable": "Suitable",
}


def severity(verdict: Verdict) -> int:
    """Higher is worse."""
    return -list(VERDICT_NAMES).index(verdict)


@dataclass(frozen=True)
class PolicyLine:
    """Something that each laboratory decides for itself. The first of the ``choices`` is the default.

    A line that plays no part without some ``consent`` names that class, and is then left out of the printed policy.
    """

    name: str
    title: str
    choices: tuple[Decision, ...]
    consent: str = ""


@dataclass(frozen=True)
class Ground:
    """One reason for a verdict, which may be left to a line of policy.

    ``consent`` is the class of consent that printing the reason needs. The ground counts with or without it.
    ``at_worst`` bounds what the policy can make of it. Its ``name``, or else its line's, finds its words on the
    patients' page.
    """

    verdict: Verdict | PolicyLine
    reason: str
    consent: str = ""
    at_worst: Decision = "not_suitable"
    name: str = ""


CARRIERS = PolicyLine(
    "carriers",
    "Carrier of a recessive condition",
    ("suitable", "counselling", "not_suitable"),
    "carrier_status",
)
X_LINKED_CARRIERS = PolicyLine(
    "x_linked_carriers",
    "Carrier of an X-linked condition",
    ("counselling", "suitable", "not_suitable"),
    "carrier_status",
)
# The groups of Viotti et al. 2021, whose ongoing pregnancy rates were 43%, 36%, 21% and 19%, against 52% for euploids.
MosaicKind = Literal["segmental", "low", "complex", "high"]
_MOSAIC_NAMES: dict[MosaicKind, str] = {
    "segmental": "Mosaic for segments only",
    "low": "Mosaic in under half of the cells",
    "complex": "Mosaic for three or more chromosomes",
    "high": "Mosaic in half of the cells or more",
}
MOSAICS = {
    kind: PolicyLine(f"{kind}_mosaics", title, ("counselling", "retest", "not_suitable"))
    for kind, title in _MOSAIC_NAMES.items()
}
LONE_SEGMENTS = PolicyLine(
    "lone_segments", "One segment gained or lost, and nothing else", ("retest", "not_suitable", "counselling")
)
UNTESTED = PolicyLine("untested_ploidy", "Chromosomes not tested", ("counselling", "suitable", "retest"))
CORE_POLICY = (CARRIERS, X_LINKED_CARRIERS, *MOSAICS.values(), LONE_SEGMENTS, UNTESTED)
