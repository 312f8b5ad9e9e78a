"""A project's named models of one kind, and the one rule for a name that is taken."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from embryogui.analysis.contract import Document, Library
from embryogui.errors import InputError

# Two workers must not both find a name free.
_ADDING = threading.Lock()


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
        with _ADDING:
            number = 1
            packed = numbered(number)
            while packed.key in self.reserved or self.would_overwrite(packed):
                number += 1
                packed = numbered(number)
            if packed.key not in self.documents():
                self.library.put(self.collection, packed.key, packed.content, packed.summary)
        return packed.key

    def replace(self, packed: Packed) -> str:
        """For the user's own edit of a model, or their answer. Results that used the old one go out of date."""
        if packed.key in self.reserved:
            raise InputError(f"“{packed.key}” cannot be replaced. Choose another name.")
        with _ADDING:
            self.library.put(self.collection, packed.key, packed.content, packed.summary)
        return packed.key
