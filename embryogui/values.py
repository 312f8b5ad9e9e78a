"""The base of every stored value: immutable, validated, and written as JSON."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    ValidationError,
    WrapSerializer,
)


def _unless_fingerprinting(value: Any, write: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
    return None if info.context == "fingerprint" else write(value)


# Marks a field that cannot change a result, as ``Annotated[str, ONLY_SHOWN]``: editing it leaves results up to date.
ONLY_SHOWN = WrapSerializer(_unless_fingerprinting)


class Value(BaseModel):
    # Validators are built on first use, so that a command pays only for the values it touches.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="constants")

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**(dict(self) | changes))


V = TypeVar("V", bound=Value)
_PLAIN = {str, int, float, bool, type(None)}


def values_in(holder: object, kind: type[V]) -> Iterator[V]:
    """Every value of this kind inside another, however deep."""
    if isinstance(holder, kind):
        yield holder
        return
    for item in _parts(holder):
        # Most parts are plain, and passing them by here makes the walk quick.
        if type(item) not in _PLAIN:
            yield from values_in(item, kind)


def _parts(holder: object) -> Iterable[object]:
    if isinstance(holder, tuple | list):
        return holder
    if isinstance(holder, dict):
        return holder.values()
    return dict(holder).values() if isinstance(holder, BaseModel) else ()


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def explain(error: ValidationError) -> str:
    """A validation error in a user's words."""
    return " ".join(
        problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "value_error"
        else f"{' '.join(str(part) for part in problem['loc']).replace('_', ' ')}: {problem['msg']}."
        for problem in error.errors()[:3]
    )
