"""One question put to the calculator, and what makes it impossible."""

from __future__ import annotations

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from embryogui.tables import key
from embryogui.values import Value

Strategy = Literal["lrp", "hre"]
Births = Literal["fixed", "binomial", "poisson"]

STRATEGIES: dict[Strategy, str] = {"lrp": "Lowest-risk prioritisation", "hre": "High-risk exclusion"}
BIRTHS: dict[Births, str] = {"fixed": "Every embryo", "binomial": "Binomial", "poisson": "Poisson"}
MAX_EMBRYOS = 100
MAX_SHARE = 0.99
MAX_RELATIVES = 30

SIDES = {"mother": "maternal", "father": "paternal"}
_SINGLE = ("mother", "father", *(f"{side}_grand{p}" for side in SIDES.values() for p in ("mother", "father")))
_GROUPS = ("sibling", *(f"{side}_aunt_or_uncle" for side in SIDES.values()))
RELATIVES = _SINGLE + _GROUPS
_SPELLINGS = {
    **{key(name): name for name in RELATIVES},
    **dict.fromkeys(("siblings", "sib", "sister", "brother"), "sibling"),
    **{
        side + word: f"{side}_aunt_or_uncle"
        for side in SIDES.values()
        for word in ("aunt", "aunts", "uncle", "uncles", "auntsoruncles")
    },
}


def parse_history(text: str) -> dict[str, str]:
    """``mother=A;sibling=AUU``: each letter is one relative of the embryo, affected or unaffected."""
    history = dict.fromkeys(RELATIVES, "")
    for part in filter(str.strip, re.split(r"[;,|\n]", text)):
        name, _, letters = part.replace(":", "=").partition("=")
        if (relative := _SPELLINGS.get(key(name))) is None:
            raise ValueError(f"“{name.strip()}” is not a relative. Use: {', '.join(RELATIVES)}.")
        letters = {"affected": "a", "unaffected": "u"}.get(key(letters), key(letters)).upper()
        if not letters or set(letters) - set("AU"):
            raise ValueError(f"Give {relative} as A for affected or U for unaffected, one letter a person.")
        history[relative] += letters
        if len(history[relative]) > (most := 1 if relative in _SINGLE else MAX_RELATIVES):
            raise ValueError(f"A history can have at most {most} as {relative}.")
    return {relative: letters for relative, letters in history.items() if letters}


def history_text(history: dict[str, str]) -> str:
    return ";".join(f"{relative}={history[relative]}" for relative in RELATIVES if history.get(relative))


def _share(low: float, high: float) -> AfterValidator:
    def check(value: float) -> float:
        if 1 < value <= 100:
            raise ValueError(f"It must be a fraction. For {value:g}%, write {value / 100:g} or {value:g}%.")
        if not low <= value <= high:
            raise ValueError(f"It must lie between {low:g} and {high:g}.")
        return value

    return AfterValidator(check)


def _count(value: int) -> int:
    if not 1 <= value <= MAX_EMBRYOS:
        raise ValueError(f"There must be from 1 to {MAX_EMBRYOS} embryos.")
    return value


def _percentile(value: float) -> float:
    if not 0.001 <= value <= 99.999:
        raise ValueError("It must lie between 0.001 and 99.999; 98 is a high risk.")
    return value


Prevalence = Annotated[float, _share(1e-6, 0.999)]
Variance = Annotated[float, _share(0, MAX_SHARE)]
Fraction = Annotated[float, _share(0, 1)]
Rate = Annotated[float, _share(0.001, 1)]
Count = Annotated[int, AfterValidator(_count)]
Percentile = Annotated[float, AfterValidator(_percentile)]
History = Annotated[str, AfterValidator(lambda text: history_text(parse_history(text)))]


def within_heritability(r2: float, info: ValidationInfo) -> float:
    if (h2 := info.data.get("h2")) is not None and r2 > h2:
        raise ValueError(f"A score cannot explain more than the heritability: r² is {r2:g} and h² {h2:g}.")
    return r2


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
