"""What the history records of an edit: a line for each value that changed, with the old and the new in full."""

from __future__ import annotations

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from embryogui.case.case import Case
from embryogui.case.grounds import VERDICT_NAMES
from embryogui.case.samples import DataFile
from embryogui.project.database import Database
from embryogui.project.settings import LaboratorySettings
from embryogui.values import Value

# What tells apart the items that have no id: variants, statuses, direct tests, partnerships and diagnoses.
_IDENTIFYING = ("subject", "embryo", "parent", "first", "second", "disease")
# Recorded only as changed.
_PICTURES = ("logo",)
_NOT_SET = object()
_SEX = re.compile(r"\bsex: (unknown|male|female)( → (unknown|male|female))?")


@dataclass(frozen=True)
class Entry:
    at: str
    who: str
    action: str
    detail: str

    def without_embryos_sex(self) -> Entry:
        lines = (
            line if line.startswith("family ›") else _SEX.sub("sex: (not shown)", line)
            for line in self.detail.split("\n")
        )
        return replace(self, detail="\n".join(lines))


def add_entry(database: Database, case_id: str | None, who: str, action: str, detail: str = "") -> None:
    now = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
    database.rows("INSERT INTO history VALUES (?,?,?,?,?)", case_id, now, who, action, detail)


def changes(before: Case, after: Case) -> str:
    if before.unread_genes or after.unread_genes:
        before, after = _without_checksums(before), _without_checksums(after)
    return "\n".join(_Comparison(_names(before, after)).lines((), before, after))


def _without_checksums(case: Case) -> Case:
    """A file's size and checksum depend on what it holds in a gene that is not to be read."""
    return case.replace(files=[file.replace(sha256="", size=0, modified_ns=0) for file in case.files])


def settings_changes(before: LaboratorySettings, after: LaboratorySettings) -> str:
    verdicts = {str(verdict): name for verdict, name in VERDICT_NAMES.items()}
    return "\n".join(_Comparison(verdicts).lines((), before, after))


def _names(*versions: Case) -> dict[str, str]:
    """The latest name of everything that has an id. Things of one kind that share a name also show their ids."""
    kinds: list[dict[str, str]] = [
        {person.id: person.label for case in versions for person in case.family.people},
        {embryo.id: embryo.name for case in versions for embryo in case.embryos},
        {cycle.id: cycle.name for case in versions for cycle in case.cycles},
        {condition.id: condition.short_name for case in versions for condition in case.conditions},
        {indication.id: indication.label for case in versions for indication in case.indications},
        {answer.id: answer.name for case in versions for answer in case.answers},
        {file.id: file.name for case in versions for file in case.files},
        {sample.id: sample.name for case in versions for sample in case.samples},
        {
            biopsy.id: f"biopsy {number} of {embryo.name}"
            for case in versions
            for embryo in case.embryos
            for number, biopsy in enumerate(embryo.biopsies, 1)
        },
    ]
    names = {}
    for kind in kinds:
        counts = Counter(kind.values())
        for identity, name in kind.items():
            names[identity] = name if counts[name] == 1 else f"{name} [{identity[:12]}]"
    return names


def _is_list_of_values(value: Any) -> bool:
    return isinstance(value, tuple | list) and all(isinstance(item, Value) for item in value)


def _title(value: Value, field: str) -> str:
    return type(value).model_fields[field].title or field.replace("_", " ")


@dataclass(frozen=True)
class _Comparison:
    """``names`` has the words that stand for ids and codes."""

    names: Mapping[str, str]

    def lines(self, place: tuple[str, ...], old: Any, new: Any) -> Iterator[str]:
        if old == new:
            return
        if isinstance(old, Value) and type(old) is type(new):
            for field in type(old).model_fields:
                was, now = getattr(old, field), getattr(new, field)
                if field not in _PICTURES:
                    yield from self.lines((*place, _title(old, field)), was, now)
                elif was != now:
                    yield f"{field}: changed"
        elif all(isinstance(side, dict) or side is _NOT_SET for side in (old, new)):
            olds: dict[str, Any] = {} if old is _NOT_SET else old
            news: dict[str, Any] = {} if new is _NOT_SET else new
            for key in olds | news:
                here = (*place, self.names.get(key, key))
                yield from self.lines(here, olds.get(key, _NOT_SET), news.get(key, _NOT_SET))
        elif _is_list_of_values(old) and _is_list_of_values(new):
            yield from self._items(place, self._by_identity(old), self._by_identity(new))
        else:
            yield f"{' › '.join(place)}: {self._words(old)} → {self._words(new)}"

    def _by_identity(self, items: Sequence[Value]) -> dict[tuple[Any, ...], Value]:
        """The key's last part counts the repeats, as an embryo may have had one test twice."""
        found: dict[tuple[Any, ...], Value] = {}
        seen: Counter[tuple[str, ...]] = Counter()
        for item in items:
            fields = dict(item)
            identity = tuple(
                fields[name] for name in (["id"] if "id" in fields else _IDENTIFYING) if name in fields
            )
            seen[identity] += 1
            found[*identity, seen[identity]] = item
        return found

    def _items(
        self, place: tuple[str, ...], old: dict[tuple[Any, ...], Value], new: dict[tuple[Any, ...], Value]
    ) -> Iterator[str]:
        def name_of(identity: tuple[Any, ...]) -> str:
            return ", ".join(map(self._words, identity[:-1]))

        for identity, item in (old | new).items():
            here = (*place, name_of(identity))
            if identity in old and identity in new:
                yield from self.lines(here, old[identity], item)
            else:
                yield f"{' › '.join(here)}: {'added' if identity in new else 'removed'} {self._words(item)}"
        orders = [[each for each in side if each in old and each in new] for side in (old, new)]
        if orders[0] != orders[1]:
            was, now = ("; ".join(map(name_of, order)) for order in orders)
            yield f"{' › '.join(place)} › order: {was} → {now}"

    def _words(self, value: Any) -> str:
        """On one line, so that each line of an entry is one change."""
        if value is _NOT_SET:
            return "(not set)"
        if isinstance(value, DataFile):
            # A table may name other couples' samples, and the case's own are recorded as they are given.
            value = value.replace(samples=())
        if isinstance(value, Value):
            fields = type(value).model_fields
            value = {
                _title(value, field): item
                for field, item in value
                if field != "id" and (item or item != fields[field].get_default(call_default_factory=True))
            }
        if isinstance(value, dict):
            return f"({'; '.join(f'{self._words(key)}: {self._words(item)}' for key, item in value.items())})"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if value in (None, "", (), []):
            return "(empty)"
        if isinstance(value, tuple | list):
            return ", ".join(map(self._words, value))
        return " ¶ ".join(self.names.get(str(value), str(value)).splitlines())
