"""What the user chooses, and the presets to choose from."""

from __future__ import annotations

import json
from functools import cache
from typing import Any

from pydantic import Field, field_validator

from embryogui.risk import Disease, History, presets
from embryogui.values import Value
from embryogui_plugins.pes.method.scenario import (
    BIRTHS,
    STRATEGIES,
    Births,
    Count,
    Fraction,
    Percentile,
    Rate,
    Strategy,
)
from embryogui_resources import resource

NAME = "pes"


def _labels(labels: Any) -> dict[str, Any]:
    return {"labels": labels}


class Other(Value):
    disease: Disease
    correlation: float = Field(default=0, ge=-1, le=1)


@cache
def ancestries() -> dict[str, Any]:
    """The ``factors`` that multiply r² in each ancestry, and their ``source``."""
    found: dict[str, Any] = json.loads(resource("pes", "ancestries.json").read_text(encoding="utf-8"))
    return found


class Settings(Value):
    """A value left as None comes from the case. An empty ``score`` uses none of the case's scores.

    Once saved, ``disease`` and ``family_history`` are also the core's ``Stated``, which the embryos' risks follow.
    """

    disease: Disease = Field(default_factory=lambda: presets()["Type 2 diabetes"])
    strategy: Strategy = Field(default="lrp", title="Strategy", json_schema_extra=_labels(STRATEGIES))
    embryos: Count | None = Field(default=None, title="Embryos")
    excluded_fraction: Fraction = Field(
        default=0.02, title="Top share excluded", description="Of the population's scores: 0.02, or 2%."
    )
    birth_model: Births = Field(default="binomial", title="Births", json_schema_extra=_labels(BIRTHS))
    live_birth_rate: Rate = Field(default=0.48, title="Live-birth rate", description="For each transfer.")
    mother_percentile: Percentile | None = Field(default=None, title="Mother's percentile")
    father_percentile: Percentile | None = Field(default=None, title="Father's percentile")
    within_family: Rate = Field(
        default=1.0,
        title="Within-family factor",
        description="Scores tell siblings apart less well than strangers. It multiplies r²; 1 is the best case.",
    )
    spread: Fraction = Field(
        default=0.25,
        le=0.9,
        title="Doubt in the inputs",
        description="The range varies the lifetime risk, r² and the live-birth rate by this share each way.",
    )
    ancestry: str = "United Kingdom"
    family_history: History | None = None
    score: str | None = None
    others: tuple[Other, ...] = ()
    simulate: bool = False

    @field_validator("ancestry")
    @classmethod
    def _known_ancestry(cls, name: str) -> str:
        if name not in ancestries()["factors"]:
            raise ValueError(f"Choose one of: {', '.join(ancestries()['factors'])}.")
        return name

    @property
    def accuracy(self) -> float:
        """What multiplies an r² that was measured in people of British ancestry."""
        return float(ancestries()["factors"][self.ancestry]) * self.within_family
