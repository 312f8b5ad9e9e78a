"""The pedigree of a GA4GH Phenopacket family, and its people's diseases."""

from __future__ import annotations

import re

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from embryogui.case import MAX_AGE, Diagnosis
from embryogui.errors import InputError
from embryogui_plugins.pedigree.files.cohort import Cohort, Fields, assemble
from embryogui_plugins.pedigree.method.rules import listed

_PER_YEAR = {"Y": 1, "M": 12, "W": 365.25 / 7, "D": 365.25}


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class _Person(_Message):
    individual_id: str
    paternal_id: str = "0"
    maternal_id: str = "0"
    sex: str = ""
    affected_status: str = ""


class _Pedigree(_Message):
    persons: list[_Person]


class _Subject(_Message):
    id: str = ""


class _Term(_Message):
    id: str = ""
    label: str = ""


class _Age(_Message):
    duration: str = Field(default="", alias="iso8601duration")


class _Onset(_Message):
    age: _Age = Field(default_factory=_Age)

    @property
    def years(self) -> float | None:
        """From a duration such as P3Y6M. An onset may also be given as a range or a stage of life, which is no age."""
        parts = re.findall(r"(\d+)([YMWD])", self.age.duration.partition("T")[0])
        years = round(sum(int(count) / _PER_YEAR[unit] for count, unit in parts), 2)
        return years if parts and years <= MAX_AGE else None


class _Disease(_Message):
    term: _Term = Field(default_factory=_Term)
    excluded: bool = False
    onset: _Onset = Field(default_factory=_Onset)


class _Packet(_Message):
    subject: _Subject = Field(default_factory=_Subject)
    diseases: list[_Disease] = Field(default_factory=list)

    @property
    def diagnoses(self) -> list[Diagnosis]:
        had = (
            (each.term.label.strip() or each.term.id.strip(), each)
            for each in self.diseases
            if not each.excluded
        )
        return [Diagnosis(disease=name, age=each.onset.years) for name, each in had if name]


class _Family(_Message):
    id: str = "1"
    proband: _Packet = Field(default_factory=_Packet)
    relatives: list[_Packet] = Field(default_factory=list)
    pedigree: _Pedigree


def read_phenopacket(text: str, name: str) -> Cohort:
    try:
        family = _Family.model_validate_json(text)
    except ValidationError:
        raise InputError(f"{name} is not a Phenopacket family with a pedigree.") from None
    diagnoses = {packet.subject.id: packet.diagnoses for packet in (family.proband, *family.relatives)}
    people: dict[str, Fields] = {
        person.individual_id: {
            "id": person.individual_id,
            "name": person.individual_id,
            "father": None if person.paternal_id in ("", "0") else person.paternal_id,
            "mother": None if person.maternal_id in ("", "0") else person.maternal_id,
            "sex": {"MALE": "male", "FEMALE": "female"}.get(person.sex.upper(), "unknown"),
            "affected": {"AFFECTED": True, "UNAFFECTED": False}.get(person.affected_status.upper()),
            "proband": person.individual_id == family.proband.subject.id,
            "diagnoses": diagnoses.get(person.individual_id, ()),
        }
        for person in family.pedigree.persons
    }
    notes = ["Only the Phenopacket's pedigree and diseases were read."]
    if strays := [subject for subject, found in diagnoses.items() if found and subject not in people]:
        notes.append(f"The diseases of {listed(strays)} were not read: nobody in the pedigree has that ID.")
    return assemble(name, {family.id: people}, notes)
