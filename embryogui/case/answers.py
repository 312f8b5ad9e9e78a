"""A person's answer to a doubt."""

from __future__ import annotations

import datetime
from typing import Self

from pydantic import Field, model_validator

from embryogui.values import Value


class Answer(Value):
    """``id`` is the doubt's, which changes with the data behind it. An ``accepted`` doubt becomes a ground; an
    overruled one leaves the call standing. ``name`` says which doubt it was, for the history."""

    id: str
    name: str
    accepted: bool
    by: str
    reason: str
    on: datetime.date = Field(default_factory=datetime.date.today)

    @model_validator(mode="after")
    def _is_someones_and_has_a_reason(self) -> Self:
        if not self.by.strip():
            raise ValueError("Give the name of whoever answers this doubt.")
        if not self.reason.strip():
            raise ValueError("Give the reason. The report prints it on its first page.")
        return self
