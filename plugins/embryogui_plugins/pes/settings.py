"""What the user chooses, and the presets to choose from."""

from __future__ import annotations

import json
from functools import cache
from typing import Any, Literal

from pydantic import Field, field_validator

from embryogui.analysis.contract import Library
from embryogui.values import Value
from embryogui_plugins.pes.method.scenario import (
    BIRTHS,
    STRATEGIES,
    Births,
    Count,
    Fraction,
    History,
    Percentile,
    Prevalence,
    Rate,
    Strategy,
    Variance,
    within_heritability,
)
from embryogui_resources import resource

PRESETS = "pes.presets"


def _labels(labels: Any) -> dict[str, Any]:
    return {"labels": labels}


class Disease(Value):
    """Where only one sex can have it, ``prevalence`` is of that sex."""

    name: str = Field(min_length=1, title="Name")
    sex: Literal["any", "female", "male"] = Field(
        default="any",
        title="Affects",
        json_schema_extra=_labels({"any": "Both sexes", "female": "Females", "male": "Males"}),
    )
    prevalence: Prevalence = Field(title="Lifetime risk", description="In the population: 0.05, or 5%.")
    h2: Variance | None = Field(default=None, title="Heritability h²", description="Of liability.")
    r2: Variance = Field(title="Score's r²", description="The share of liability that the score explains.")
    source: str = Field(default="", title="Source")

    _r2 = field_validator("r2")(within_heritability)


class Other(Value):
    disease: Disease
    correlation: float = Field(default=0, ge=-1, le=1)


@cache
def shipped() -> dict[str, Any]:
    presets: dict[str, Any] = json.loads(resource("pes", "presets.json").read_text(encoding="utf-8"))
    return presets


def presets(library: Library | None = None) -> dict[str, Disease]:
    """The shipped diseases, and the project's own, which win where the names are the same."""
    own = [document.summary for document in library.documents(PRESETS)] if library else []
    return {each["name"]: Disease.model_validate(each) for each in [*shipped()["diseases"], *own]}


class Settings(Value):
    """A value left as None comes from the case. An empty ``score`` uses none of the case's scores."""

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
        if name not in shipped()["ancestry_factors"]:
            raise ValueError(f"Choose one of: {', '.join(shipped()['ancestry_factors'])}.")
        return name

    @property
    def accuracy(self) -> float:
        """What multiplies a disease's r²."""
        return float(shipped()["ancestry_factors"][self.ancestry]) * self.within_family
