"""What the pedigree's analysis stores."""

from __future__ import annotations

from pydantic import Field

from embryogui.case import Message
from embryogui.values import Value
from embryogui_plugins.pedigree.model import Model


class Result(Value):
    """``messages`` say why there are no ``posteriors``, or no ``model``, although one was chosen."""

    model: Model | None = None
    posteriors: dict[str, tuple[float, float, float, float]] = Field(default_factory=dict)
    messages: tuple[Message, ...] = ()
