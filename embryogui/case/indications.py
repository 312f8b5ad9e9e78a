"""Reasons for testing that a plugin brings, beside the core's monogenic conditions."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from pydantic import Field, JsonValue

from embryogui.case.unread import UnreadGene
from embryogui.values import Value, new_id


class UsableShare(NamedTuple):
    """The share of a couple's embryos that are expected to pass one test, and ``words`` for those that do."""

    share: float
    words: str


class StoredIndication(Value):
    """An indication as the case keeps it. Its embryos wait for the test even where the plugin is missing."""

    id: str
    kind: str
    label: str
    consent: str
    required: bool
    details: dict[str, JsonValue]
    unread: UnreadGene | None = None


class Indication(Value):
    """Subclass it. Its titled fields become the form in which a user adds one.

    Where it is ``required``, an embryo with no finding that answers it is to retest. ``consent`` is the class that
    its column needs. Each of the ``child_fields`` holds the id of one of the couple's children, whom the user picks.
    """

    kind: ClassVar[str]
    title: ClassVar[str]
    consent: ClassVar[str] = ""
    required: ClassVar[bool] = True
    child_fields: ClassVar[tuple[str, ...]] = ()

    id: str = Field(default_factory=new_id)

    @property
    def label(self) -> str:
        """The heading of its column, and its line under “Tested for”."""
        return self.title

    @property
    def usable_share(self) -> UsableShare | None:
        """For the couple's chance before a cycle."""
        return None

    @property
    def unread(self) -> UnreadGene | None:
        """A gene that no analysis of the case may read."""
        return None

    def stored(self) -> StoredIndication:
        return StoredIndication(
            id=self.id,
            kind=self.kind,
            label=self.label,
            consent=self.consent,
            required=self.required,
            details=self.model_dump(mode="json"),
            unread=self.unread,
        )
