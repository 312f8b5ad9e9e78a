"""What building a score gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from embryogui.values import Value
from embryogui_plugins.prs.building.files.cohort import Index
from embryogui_plugins.prs.scores.score import Score

Tuning = Literal["cross-validation", "validation set", "split statistics", "given"]


class Trial(Value):
    """``merit`` is an AUC, or for split statistics the score's z in the held-out parts together."""

    values: dict[str, float]
    merit: float | None = None

    @property
    def spelled(self) -> dict[str, float]:
        """The values under names in ASCII, for files that other programs read."""
        names = {"λ": "lambda", "κ": "kappa", "ρ": "fraction", "h²": "h2", "φ": "phi"}
        return {names.get(name, name): value for name, value in self.values.items()}


class Weights(NamedTuple):
    """Per copy of the effect allele of each of a cohort's ``snps``."""

    snps: Index
    weights: NDArray[Any]
    tuning: Tuning
    trials: Sequence[Trial]
    best: Trial
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Built:
    """A method that selects no SNP has no ``score``."""

    method: str
    score: Score | None
    tuning: Tuning
    trials: Sequence[Trial]
    best: Trial
    notes: Sequence[str]
    like_chance: bool


class Matching(NamedTuple):
    """What became of each row of one file of summary statistics."""

    file: str
    lines: NDArray[Any]
    locus: Index
    fates: Index


@dataclass(frozen=True)
class Outcome:
    built: Sequence[Built]
    facts: Sequence[tuple[str, str]]
    notes: Sequence[str]
    matching: Sequence[Matching]
