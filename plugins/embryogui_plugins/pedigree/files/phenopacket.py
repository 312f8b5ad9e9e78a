"""The pedigree of a GA4GH Phenopacket family."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from embryogui.errors import InputError
from embryogui_plugins.pedigree.files.cohort import Cohort, Fields, assemble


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


class _Proband(_Message):
    subject: _Subject = Field(default_factory=_Subject)


class _Family(_Message):
    id: str = "1"
    proband: _Proband = Field(default_factory=_Proband)
    pedigree: _Pedigree


def read_phenopacket(text: str, name: str) -> Cohort:
    try:
        family = _Family.model_validate_json(text)
    except ValidationError:
        raise InputError(f"{name} is not a Phenopacket family with a pedigree.") from None
    people: dict[str, Fields] = {
        person.individual_id: {
            "id": person.individual_id,
            "name": person.individual_id,
            "father": None if person.paternal_id in ("", "0") else person.paternal_id,
            "mother": None if person.maternal_id in ("", "0") else person.maternal_id,
            "sex": {"MALE": "male", "FEMALE": "female"}.get(person.sex.upper(), "unknown"),
            "affected": {"AFFECTED": True, "UNAFFECTED": False}.get(person.affected_status.upper()),
            "proband": person.individual_id == family.proband.subject.id,
        }
        for person in family.pedigree.persons
    }
    return assemble(name, {family.id: people}, ["Only the Phenopacket's pedigree was read."])
