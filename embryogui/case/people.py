"""The people of a family, as one graph."""

from __future__ import annotations

import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from embryogui.values import Value, new_id

Sex = Literal["male", "female", "unknown"]


class Person(Value):
    """``father`` and ``mother`` are the ids of the genetic parents. Ages are in years."""

    id: str = Field(default_factory=new_id)
    name: str = ""
    sex: Sex = "unknown"
    father: str | None = None
    mother: str | None = None
    identifier: str = ""
    birth_date: datetime.date | None = None
    affected: bool | None = None
    donor: bool = False

    @property
    def label(self) -> str:
        return self.name or self.identifier or "Unnamed"


class Partnership(Value):
    """Two people who are or were a couple, with or without children."""

    first: str
    second: str


class Family(Value):
    people: tuple[Person, ...] = ()
    partnerships: tuple[Partnership, ...] = ()

    @model_validator(mode="after")
    def _links_lead_somewhere(self) -> Self:
        known = {person.id for person in self.people}
        if len(known) < len(self.people):
            raise ValueError("Two people of the family have the same id.")
        for person in self.people:
            if {person.father, person.mother} - known - {None}:
                raise ValueError(f"A parent of {person.label} is not in the family.")
        return self

    def person(self, person_id: str) -> Person:
        for person in self.people:
            if person.id == person_id:
                return person
        raise KeyError(person_id)

    def with_person(self, person: Person) -> Family:
        """The family with this person added, or replacing the one with the same id."""
        return self.replace(people=tuple(({p.id: p for p in self.people} | {person.id: person}).values()))
