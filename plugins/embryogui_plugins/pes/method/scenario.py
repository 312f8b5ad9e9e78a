"""One question put to the calculator, and what makes it impossible."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from embryogui.risk import History, Prevalence, Variance, share, within_heritability
from embryogui.values import Value

Strategy = Literal["lrp", "hre"]
Births = Literal["fixed", "binomial", "poisson"]

STRATEGIES: dict[Strategy, str] = {"lrp": "Lowest-risk prioritisation", "hre": "High-risk exclusion"}
BIRTHS: dict[Births, str] = {"fixed": "Every embryo", "binomial": "Binomial", "poisson": "Poisson"}
MAX_EMBRYOS = 100


def _count(value: int) -> int:
    if not 1 <= value <= MAX_EMBRYOS:
        raise ValueError(f"There must be from 1 to {MAX_EMBRYOS} embryos.")
    return value


def _percentile(value: float) -> float:
    if not 0.001 <= value <= 99.999:
        raise ValueError("It must lie between 0.001 and 99.999; 98 is a high risk.")
    return value


Fraction = Annotated[float, share(0, 1)]
Rate = Annotated[float, share(0.001, 1)]
Count = Annotated[int, AfterValidator(_count)]
Percentile = Annotated[float, AfterValidator(_percentile)]


class Scenario(Value):
    """``r2`` and ``h2`` are shares of the variance of liability; ``excluded_fraction`` is of the population."""

    strategy: Strategy = "lrp"
    prevalence: Prevalence
    family_history: History = ""
    h2: Variance | None = Field(default=None, validate_default=True)
    r2: Variance
    embryos: Count
    excluded_fraction: Fraction | None = Field(default=None, validate_default=True)
    birth_model: Births = "fixed"
    live_birth_rate: Rate | None = Field(default=None, validate_default=True)
    mother_percentile: Percentile | None = None
    father_percentile: Percentile | None = None

    _r2 = field_validator("r2")(within_heritability)

    @field_validator("h2", "excluded_fraction", "live_birth_rate")
    @classmethod
    def _given_where_needed(cls, value: float | None, info: ValidationInfo) -> float | None:
        needed_by = {
            "h2": "A family history" * bool(info.data.get("family_history")),
            "excluded_fraction": "High-risk exclusion" * (info.data.get("strategy") == "hre"),
            "live_birth_rate": "This model of births" * (info.data.get("birth_model", "fixed") != "fixed"),
        }[str(info.field_name)]
        if value is None and needed_by:
            raise ValueError(f"{needed_by} needs this value.")
        return value
