"""What the history records of an edit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from embryogui.case.case import Case

_MOST_CHANGES = 12


@dataclass(frozen=True)
class Entry:
    at: str
    who: str
    action: str
    detail: str


def changes(before: Case, after: Case) -> str:
    """The fields that differ, each with its old and its new value."""
    found = list(
        islice(_differences("", *(c.model_dump(mode="json") for c in (before, after))), _MOST_CHANGES + 1)
    )
    return "; ".join(found[:_MOST_CHANGES] + ["and more"] * (len(found) > _MOST_CHANGES))


def _differences(place: str, old: Any, new: Any) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(f"{place} {name.replace('_', ' ')}".strip(), old.get(name), new.get(name))
    elif isinstance(old, list) and isinstance(new, list) and all(isinstance(i, dict) for i in old + new):
        olds, news = ({item.get("id", i): item for i, item in enumerate(side)} for side in (old, new))
        for identity, item in (olds | news).items():
            name = item.get("name") or item.get("tube") or item.get("path") or ""
            here = f"{place.split(' › ')[-1]} {name}".strip()
            if identity in olds and identity in news:
                yield from _differences(f"{here} ›" if name else place, olds[identity], news[identity])
            else:
                yield f"{here}: {'added' if identity in news else 'removed'}"
    else:
        yield f"{place}: {_short(old)} → {_short(new)}"


def _short(value: Any) -> str:
    text = "(empty)" if value in (None, "", []) else str(value)
    return text if len(text) <= 80 else text[:79] + "…"
