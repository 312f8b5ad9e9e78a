"""Cycles, their embryos, and the embryos' biopsies."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from embryogui.case.people import Sex
from embryogui.case.typed_words import TypedWords
from embryogui.values import Value, new_id

Fate = Literal["stored", "transferred", "discarded", "donated"]
SampleType = Literal["trophectoderm", "blastomere", "culture_medium"]
Pronuclei = Literal["2PN", "0PN", "1PN", "2.1PN", "3PN"]
Outcome = Literal[
    "not_pregnant", "biochemical", "miscarriage", "ectopic", "termination", "ongoing", "live_birth"
]

SAMPLE_TYPES: dict[SampleType, str] = {
    "trophectoderm": "Trophectoderm",
    "blastomere": "Blastomere",
    "culture_medium": "Culture medium",
}
SAMPLE_TYPE_WORDS: dict[str, SampleType] = {
    **dict.fromkeys(("trophectoderm", "te"), "trophectoderm"),
    "blastomere": "blastomere",
    **dict.fromkeys(("culture medium", "medium", "spent medium", "spent culture medium"), "culture_medium"),
    **dict.fromkeys(("culture media", "spent media", "spent culture media", "scm", "sbm"), "culture_medium"),
}
OUTCOMES: dict[str, str] = {
    "not_pregnant": "Not pregnant",
    "biochemical": "Biochemical pregnancy",
    "miscarriage": "Miscarriage",
    "ectopic": "Ectopic pregnancy",
    "termination": "Termination",
    "ongoing": "Ongoing pregnancy",
    "live_birth": "Live birth",
}


class Biopsy(Value):
    """``received`` is the day on which its tube reached the laboratory."""

    id: str = Field(default_factory=new_id)
    tube: str = ""
    date: datetime.date | None = None
    operator: str = ""
    witness: str = ""
    sample_type: SampleType | None = None
    received: datetime.date | None = None


class Embryo(Value):
    """``sex`` is what the laboratory stated, never what an analysis inferred.

    ``resolution`` records how the laboratory settled a disagreement between biopsies, and
    ``accepted_biopsy`` is the id of the one that it stands by. ``day`` counts from fertilisation to the first biopsy,
    or else to freezing. ``outcome`` is that of its transfer.
    """

    id: str = Field(default_factory=new_id)
    name: str = Field(min_length=1)
    sex: Sex = "unknown"
    grade: str = ""
    day: int | None = Field(default=None, ge=1, le=8)
    pronuclei: Pronuclei | None = None
    biopsies: tuple[Biopsy, ...] = Field(default_factory=lambda: (Biopsy(),))
    accepted_biopsy: str | None = None
    resolution: str = ""
    storage: str = ""
    fate: Fate = "stored"
    fate_date: datetime.date | None = None
    transfer_reason: str = ""
    prenatal_confirmation: str = ""
    outcome: Outcome | None = Field(default=None, json_schema_extra={"labels": {**OUTCOMES}})
    comment: TypedWords = TypedWords()

    @model_validator(mode="after")
    def _resolution_is_recorded(self) -> Self:
        if self.accepted_biopsy and not self.resolution.strip():
            raise ValueError(f"Give the reason for accepting one biopsy of {self.name} over the other.")
        return self

    def with_new_data(self, biopsy_id: str) -> Self:
        """A choice between biopsies does not cover what came after it, so it has to be made again."""
        if self.accepted_biopsy in (None, biopsy_id):
            return self
        return self.replace(accepted_biopsy=None, resolution="")


def named(embryos: Sequence[Embryo], noun: str = "embryo") -> str:
    """“E1, E2”, but “embryo 1, embryo 2”: in a sentence, a bare number reads as a count."""
    return ", ".join(f"{noun} {each.name}" if each.name[0].isdigit() else each.name for each in embryos)


class Cycle(Value):
    """Each has a report of its own, which prints the ``comment``. ``requester`` is given where it is not the case's."""

    id: str = Field(default_factory=new_id)
    name: str = "Cycle 1"
    retrieval_date: datetime.date | None = None
    requester: str = ""
    embryos: tuple[Embryo, ...] = ()
    comment: TypedWords = TypedWords()
