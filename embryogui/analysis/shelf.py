"""A project's named models of one kind, and the one rule for a name that is taken."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from embryogui.analysis.contract import Document, Library
from embryogui.errors import InputError


@dataclass(frozen=True)
class Packed:
    """A model as the library keeps it."""

    key: str
    content: bytes
    summary: dict[str, Any] = field(default_factory=dict)


# Packs a model under its own name for 1, and under its second, third, ... name for 2, 3, ...
Numbered = Callable[[int], Packed]


def numbered_name(name: str, number: int) -> str:
    return name if number == 1 else f"{name} ({number})"


def _checksum(documents: Mapping[str, Document], key: str) -> str:
    return documents[key].sha256 if key in documents else ""


@dataclass(frozen=True)
class Shelf:
    """A key keeps its model until the user says otherwise: ``add`` never overwrites, and only ``replace`` does.

    ``reserved`` keys are never written, such as those of the models that ship. Safe on a worker.
    """

    library: Library
    collection: str
    reserved: Collection[str] = ()

    def documents(self) -> dict[str, Document]:
        return {document.key: document for document in self.library.documents(self.collection)}

    def would_overwrite(self, packed: Packed) -> bool:
        """Whether its key has another model."""
        kept = self.documents().get(packed.key)
        return kept is not None and kept.sha256 != hashlib.sha256(packed.content).hexdigest()

    def add(self, numbered: Numbered) -> str:
        """Keep a model under its first free name, and give that key. One that is there already is kept once."""
        number = 1
        packed = numbered(number)
        with self.library.together():
            while packed.key in self.reserved or self.would_overwrite(packed):
                number += 1
                packed = numbered(number)
            if packed.key not in self.documents():
                self.library.put(self.collection, packed.key, packed.content, packed.summary)
        return packed.key

    def replace(self, packed: Packed, seen: Mapping[str, Document] | None = None) -> str:
        """For the user's own edit of a model, or their answer. Results that used the old one go out of date.

        ``seen`` are the ``documents`` on which an edit was made: it is refused if someone else's came first.
        """
        if packed.key in self.reserved:
            raise InputError(f"“{packed.key}” cannot be replaced. Choose another name.")
        with self.library.together():
            if seen is not None and _checksum(seen, packed.key) != _checksum(self.documents(), packed.key):
                raise InputError(f"“{packed.key}” has been changed meanwhile. Make your edit again.")
            self.library.put(self.collection, packed.key, packed.content, packed.summary)
        return packed.key
