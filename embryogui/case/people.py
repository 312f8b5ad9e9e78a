"""The people of a family, as one graph."""

from __future__ import annotations

import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, SerializationInfo, field_serializer, field_validator, model_validator

from embryogui.values import ONLY_SHOWN, Value, new_id

Sex = Literal["male", "female", "unknown"]
Pregnancy = Literal["born", "ongoing", "miscarriage", "termination", "ectopic", "stillbirth"]
Adoption = Literal["no", "in", "out"]

MAX_AGE = 125


class Diagnosis(Value):
    """A disease as the user named it, and the age in years at its diagnosis, if that is known."""

    disease: str
    age: float | None = Field(default=None, ge=0, le=MAX_AGE)

    @field_validator("disease")
    @classmethod
    def _has_a_name(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("Name the disease of each diagnosis.")
        return " ".join(text.split())

    @property
    def label(self) -> str:
        return self.disease if self.age is None else f"{self.disease} at {self.age:g}"


class Person(Value):
    """``father`` and ``mother`` are the ids of the genetic parents. Ages are in years.

    ``social_parents`` are those who raise the person, where they are not the genetic two, and ``carried_by``
    is a gestational carrier. ``age`` is the age now, at death or at last contact. Twins share a ``twins``
    number, and those of them who are ``identical`` share their genes. ``carrier`` is a test result that is
    tied to no condition, as in a cohort: a result for a case's condition lives in ``Condition.statuses``.
    ``shift`` is how far the symbol was dragged sideways, in symbol places.

    ``affected`` and ``onset_age`` speak of the condition that the pedigree follows. ``diagnoses`` are of any
    disease, and do not change those two. A disease that is not among them is not known to be absent.
    """

    id: str = Field(default_factory=new_id)
    name: str = ""
    sex: Sex = "unknown"
    father: str | None = None
    mother: str | None = None
    identifier: str = ""
    birth_date: datetime.date | None = None
    affected: bool | None = None
    donor: bool = False
    social_parents: tuple[str, ...] = Field(default=(), max_length=2)
    carried_by: str | None = None
    age: float | None = Field(default=None, ge=0, le=MAX_AGE)
    onset_age: float | None = Field(default=None, ge=0, le=MAX_AGE)
    diagnoses: tuple[Diagnosis, ...] = ()
    notes: Annotated[str, ONLY_SHOWN] = ""
    carrier: bool | None = None
    covariates: dict[str, float] = Field(default_factory=dict)
    deceased: bool = False
    proband: bool = False
    twins: int | None = None
    identical: bool = False
    pregnancy: Pregnancy = "born"
    adoption: Adoption = "no"
    shift: float = 0.0

    @field_serializer("shift")
    def _only_drawn(self, value: float, info: SerializationInfo) -> float:
        """Dragging a symbol must not put results out of date."""
        return 0.0 if info.context == "fingerprint" else value

    @property
    def links(self) -> tuple[str, ...]:
        """The ids of parents of every kind."""
        return tuple(filter(None, (self.father, self.mother, *self.social_parents, self.carried_by)))

    @property
    def label(self) -> str:
        return self.name or self.identifier or "Unnamed"

    @property
    def identified(self) -> str:
        """The name with the ID and the date of birth."""
        details = filter(None, (self.identifier, f"born {self.birth_date}" if self.birth_date else ""))
        return f"{self.label} ({text})" if (text := ", ".join(details)) else self.label


class Partnership(Value):
    """Two people who are or were a couple, with or without children."""

    first: str
    second: str
    separated: bool = False
    # Related, although the family does not show how.
    consanguineous: bool = False


class Family(Value):
    """``gestational_carrier`` is the id of whoever is to carry the case's embryos, if not the couple."""

    people: tuple[Person, ...] = ()
    partnerships: tuple[Partnership, ...] = ()
    gestational_carrier: str | None = None

    @model_validator(mode="after")
    def _links_lead_somewhere(self) -> Self:
        known = {person.id for person in self.people}
        if len(known) < len(self.people):
            raise ValueError("Two people of the family have the same id.")
        for person in self.people:
            if not known.issuperset(person.links):
                raise ValueError(f"A parent of {person.label} is not in the family.")
        if self.gestational_carrier and self.gestational_carrier not in known:
            raise ValueError("The gestational carrier is not in the family.")
        return self

    def person(self, person_id: str) -> Person:
        for person in self.people:
            if person.id == person_id:
                return person
        raise KeyError(person_id)

    def with_person(self, person: Person) -> Family:
        """The family with this person added, or replacing the one with the same id."""
        return self.replace(people=tuple(({p.id: p for p in self.people} | {person.id: person}).values()))
