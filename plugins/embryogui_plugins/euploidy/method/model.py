"""A logistic model of euploidy, as stored and exported, and its predictions."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat, ValidationError, model_validator

from embryogui.errors import InputError
from embryogui.statistics import Floats
from embryogui.tables import Limit
from embryogui.values import Value, explain
from embryogui_plugins.euploidy.method.study import Study
from embryogui_resources import resource

MODEL_LIMIT = Limit(megabytes=20, rows=1_000_000)
MAX_TERMS = 100


class Variable(Value):
    """``low`` to ``high`` is what the model's data covered.

    A ``standard`` variable is one of the paper's predictors; any other is a column called ``key``. ``levels``
    gives the code of each word, where it has words.
    """

    key: str
    label: str
    low: FiniteFloat
    high: FiniteFloat
    standard: bool = True
    levels: dict[str, float] = Field(default_factory=dict)

    def words(self, value: float) -> str:
        return next((word for word, code in self.levels.items() if code == value), f"{value:.4g}")


class Term(Value):
    """A variable's value, or its excess over ``knot``, or 1 where it equals ``level``."""

    name: str
    variable: str
    coefficient: FiniteFloat = 0.0
    knot: float | None = None
    level: float | None = None

    def of(self, values: Floats) -> Floats:
        if self.level is not None:
            return np.where(np.isnan(values), np.nan, values == self.level)
        return values if self.knot is None else np.maximum(values - self.knot, 0)


class Model(Value):
    """``covariance`` is of the intercept and then the terms; without it there are no intervals."""

    format: Literal[1] = 1
    name: str = Field(min_length=1)
    version: int = 1
    outcome: str = Field(min_length=1)
    source: str
    size: str = "Not stated"
    limits: str = ""
    variables: tuple[Variable, ...]
    intercept: FiniteFloat
    terms: tuple[Term, ...] = Field(max_length=MAX_TERMS)
    covariance: list[list[FiniteFloat]] | None = None
    study: Study | None = None

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if {term.variable for term in self.terms} != {variable.key for variable in self.variables}:
            raise ValueError("Its terms and its variables do not match.")
        size = len(self.terms) + 1
        if self.covariance is not None and [len(row) for row in self.covariance] != [size] * size:
            raise ValueError(f"Its covariance must have {size} rows and columns.")
        return self

    @property
    def title(self) -> str:
        return f"{self.name}, version {self.version}"

    @property
    def coefficients(self) -> Floats:
        return np.array([self.intercept, *(term.coefficient for term in self.terms)])

    def logits(self, values: Mapping[str, Floats], rows: int) -> tuple[Floats, Floats]:
        """Log odds and their standard errors; NaN where a value is missing."""
        x = design(self.terms, values, rows)
        variance = np.sum(x @ np.array(self.covariance) * x, 1) if self.covariance else np.full(rows, np.nan)
        return x @ self.coefficients, np.sqrt(np.maximum(variance, 0))

    def effect(self, variable: str, values: Floats) -> Floats:
        """One variable's share of the log odds."""
        return sum(
            (t.coefficient * t.of(values) for t in self.terms if t.variable == variable),
            np.zeros(len(values)),
        )


def design(terms: Sequence[Term], values: Mapping[str, Floats], rows: int) -> Floats:
    absent = np.full(rows, np.nan)
    return np.column_stack([np.ones(rows), *(term.of(values.get(term.variable, absent)) for term in terms)])


def parse_model(text: str | bytes, name: str) -> Model:
    try:
        content = json.loads(text)
        if isinstance(content, dict) and isinstance(content.get("format"), int) and content["format"] > 1:
            raise InputError(f"{name} was written by a newer EmbryoGUI. Update this one.")
        return Model.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{name} is not a euploidy model. {explain(error)}") from None
    except ValueError:
        raise InputError(f"{name} is not a euploidy model: it is not JSON.") from None


@cache
def default_model() -> Model:
    return Model.model_validate_json(resource("euploidy", "default_model.json").read_bytes())
