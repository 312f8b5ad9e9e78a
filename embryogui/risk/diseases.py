"""A common disease: how frequent and how heritable it is, and which names mean it."""

from __future__ import annotations

import json
import math
import re
from functools import cache
from statistics import NormalDist
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from embryogui.analysis.contract import Library
from embryogui.values import Value
from embryogui_resources import resource

PRESETS = "pes.presets"
MAX_SHARE = 0.99

Affects = Literal["any", "female", "male"]

_SYNONYMS = {"carcinoma": "cancer", "ca": "cancer", "ovary": "ovarian", "alzheimers": "alzheimer"}
# Words that do not make a disease another one, as "triple-negative" or "mortality" would.
_IDLE_WORDS = {
    *("of", "the", "s", "risk", "overall", "disease", "mellitus", "hereditary", "familial"),
    *("female", "invasive", "epithelial", "nonmucinous"),
}
# A citation, as in "Schizophrenia (Lencz 2021)".
_CITATION = re.compile(r"\(\w+( et al\.?)?,? \d{4}\)")


def share(low: float, high: float) -> AfterValidator:
    """Checks a fraction, which may have been typed as a percentage."""

    def check(value: float) -> float:
        if 1 < value <= 100:
            raise ValueError(f"It must be a fraction. For {value:g}%, write {value / 100:g} or {value:g}%.")
        if not low <= value <= high:
            raise ValueError(f"It must lie between {low:g} and {high:g}.")
        return value

    return AfterValidator(check)


Prevalence = Annotated[float, share(1e-6, 0.999)]
Variance = Annotated[float, share(0, MAX_SHARE)]


def within_heritability(r2: float, info: ValidationInfo) -> float:
    if (h2 := info.data.get("h2")) is not None and r2 > h2:
        raise ValueError(f"A score cannot explain more than the heritability: r² is {r2:g} and h² {h2:g}.")
    return r2


class Disease(Value):
    """Where only one sex can have it, ``prevalence`` is of that sex. ``r2`` is for a calculation with no score.

    ``rare_share`` is the share of ``h2`` that is due to rare variants in known genes.
    """

    name: str = Field(min_length=1, title="Name")
    sex: Affects = Field(
        default="any",
        title="Affects",
        json_schema_extra={"labels": {"any": "Both sexes", "female": "Females", "male": "Males"}},
    )
    prevalence: Prevalence = Field(title="Lifetime risk", description="In the population: 0.05, or 5%.")
    h2: Variance | None = Field(default=None, title="Heritability h²", description="Of liability.")
    r2: Variance = Field(title="Score's r²", description="The share of liability that the score explains.")
    source: str = Field(default="", title="Source")
    rare_share: Variance = 0

    _r2 = field_validator("r2")(within_heritability)


@cache
def _shipped() -> list[Disease]:
    return [Disease(**each) for each in json.loads(resource("diseases.json").read_text(encoding="utf-8"))]


def presets(library: Library | None = None) -> dict[str, Disease]:
    """The shipped diseases, then the project's own, which win where the names are the same."""
    own = [Disease(**document.summary) for document in library.documents(PRESETS)] if library else []
    return {each.name: each for each in [*_shipped(), *own]}


def words_of(name: str) -> set[str]:
    """The words that tell one disease from another."""
    text = re.sub(r"non\W+mucinous", "nonmucinous", _CITATION.sub("", name).casefold())
    words = re.findall(r"\w+", text)
    # Its own initials add nothing, as in "Type 2 diabetes (T2D)".
    if (
        len(words) > 2
        and "".join(word[0] for word in words[:-1]).startswith(words[-1])
        and text.endswith(")")
    ):
        words.pop()
    return {_SYNONYMS.get(word, word) for word in words} - _IDLE_WORDS


def is_of(trait: str, disease: str) -> bool:
    """Whether both name one disease. A score for a subtype says little of the disease as a whole."""
    return bool(words_of(disease)) and words_of(disease) == words_of(trait)


def mentions(text: str, disease: str) -> bool:
    """Whether a condition may be this disease, a subtype of it, or a syndrome that has it."""
    return bool(words_of(disease)) and words_of(disease) <= words_of(text)


def liability_r2(odds_ratio: float, prevalence: float) -> float:
    """The share of liability that a score explains, from its odds ratio per SD among controls.

    A score with correlation r to liability has the mean r·i and the variance 1 - r²·i(i - t) among cases, where t is
    the threshold and i the cases' mean liability; likewise among controls. Its log odds ratio is the difference of
    the means over the mean of the variances.
    """
    threshold = -NormalDist().inv_cdf(prevalence)
    density = NormalDist().pdf(threshold)
    of_cases, of_controls = density / prevalence, -density / (1 - prevalence)

    def log_odds_ratio(r: float) -> float:
        cases, controls = (1 - r * r * mean * (mean - threshold) for mean in (of_cases, of_controls))
        return r * (of_cases - of_controls) * math.sqrt(controls) / ((cases + controls) / 2)

    # Bisection, because importing scipy would delay the window.
    low, high = 0.0, math.sqrt(MAX_SHARE)
    for _ in range(40):
        middle = (low + high) / 2
        if log_odds_ratio(middle) < abs(math.log(odds_ratio)):
            low = middle
        else:
            high = middle
    return low**2
