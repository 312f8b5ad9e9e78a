"""What people decide about a case's results. Each decision has a name and a reason."""

from __future__ import annotations

import datetime
from typing import Self

from pydantic import Field, JsonValue, model_validator

from embryogui.case.typed_words import TypedWords
from embryogui.values import Value


class Reasoned(Value):
    """``free_of`` is that of ``TypedWords``, for the reason."""

    by: str
    reason: str
    free_of: tuple[str, ...] = ()
    on: datetime.date = Field(default_factory=datetime.date.today)

    @model_validator(mode="after")
    def _is_someones_and_has_a_reason(self) -> Self:
        if not self.by.strip():
            raise ValueError("Give the name of whoever decides this.")
        if not self.reason.strip():
            raise ValueError("Give the reason. The report prints it on its first page.")
        return self

    @property
    def typed(self) -> TypedWords:
        return TypedWords(text=self.reason, free_of=self.free_of)


class Answer(Reasoned):
    """``id`` is the doubt's, which changes with the data behind it. An ``accepted`` doubt becomes a ground; an
    overruled one leaves the call standing. ``name`` says which doubt it was, for the history."""

    id: str
    name: str
    accepted: bool


class Overruling(Reasoned):
    """A person's ``call`` in place of the program's, for one embryo and test.

    ``call`` is one of the finding's ``other_calls``, and ``description`` says which chromosomes, where that matters.
    ``original`` is the program's call in words, and ``basis`` stands for the data that the person saw.
    """

    embryo: str
    test: str
    call: str
    description: str = ""
    original: str
    basis: str

    @property
    def id(self) -> str:
        return f"{self.embryo} {self.test}"


class Departure(Reasoned):
    """The decision limits that one case sets for an analysis, in place of the laboratory's. By their fields' names."""

    limits: dict[str, JsonValue]
