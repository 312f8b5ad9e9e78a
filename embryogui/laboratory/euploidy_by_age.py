"""The published share of euploid blastocysts at each age of the egg provider."""

from __future__ import annotations

from functools import cache

from embryogui.values import Value
from embryogui_resources import resource


class EuploidyByAge(Value):
    """``rates`` go by the age in whole years. Beyond its ends, the nearest holds."""

    outcome: str
    source: str
    rates: dict[int, float]

    def at(self, age: int) -> float:
        return self.rates[min(max(age, min(self.rates)), max(self.rates))]


@cache
def published_euploidy() -> EuploidyByAge:
    return EuploidyByAge.model_validate_json(resource("euploidy_by_age.json").read_bytes())
