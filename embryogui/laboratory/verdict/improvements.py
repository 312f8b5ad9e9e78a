"""People's decisions that make a verdict better. Each needs the agreement of both who sign the report."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from embryogui.case.answers import Answer, Departure, Overruling
from embryogui.case.embryos import Embryo
from embryogui.values import Value


@dataclass(frozen=True)
class Improvement:
    """``id`` changes with the decision and its reason. ``words`` are for the laboratory alone."""

    id: str
    words: str


def by_overruling(overruling: Overruling, new_call: str) -> Improvement:
    words = f"{overruling.by} overruled “{overruling.original}” as “{new_call}”: {overruling.reason}"
    return Improvement(_identity(overruling), words)


def by_dismissing(answer: Answer) -> Improvement:
    return Improvement(_identity(answer), f"{answer.by} overruled the doubt “{answer.name}”: {answer.reason}")


def by_departing(departure: Departure, analysis_title: str) -> Improvement:
    words = f"{departure.by} departed from the laboratory's limits for {analysis_title}: {departure.reason}"
    return Improvement(_identity(departure), words)


def by_choosing_a_biopsy(embryo: Embryo) -> Improvement:
    """The upgrade to format 2 makes the same id, for a choice that was signed before."""
    return Improvement(
        f"{embryo.accepted_biopsy} {embryo.resolution}", f"One biopsy was chosen: {embryo.resolution}"
    )


def _identity(decision: Value) -> str:
    return hashlib.sha256(decision.model_dump_json().encode()).hexdigest()[:24]
