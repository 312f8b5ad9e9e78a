"""GEDCOM 5.5 and 7 files: names, sexes, births, deaths, couples, children and adoptions."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field

from embryogui.case import MAX_AGE, Partnership
from embryogui.errors import InputError
from embryogui.tables import parse_date
from embryogui_plugins.pedigree.files.cohort import Cohort, Fields, assemble

_LINE = re.compile(r"\s*(\d+)\s+(?:(@[^@]+@)\s+)?(\w+)\s*(.*)")
_NOT_BY_BIRTH = ("adopted", "foster", "step")


@dataclass
class _Record:
    tag: str
    value: str = ""
    parts: list[_Record] = field(default_factory=list)

    def all(self, tag: str) -> list[_Record]:
        return [part for part in self.parts if part.tag == tag]

    def text(self, *path: str) -> str:
        if not path:
            return self.value
        return next((part.text(*path[1:]) for part in self.all(path[0])), "")


def _records(text: str) -> _Record:
    open_records = [_Record("")]
    for line in text.splitlines():
        if match := _LINE.match(line):
            del open_records[int(match[1]) + 1 :]
            record = _Record(match[3].upper(), (match[2] or match[4]).strip().strip("@"))
            open_records[-1].parts.append(record)
            open_records.append(record)
    return open_records[0]


def _person(record: _Record) -> Fields:
    name = " ".join(record.text("NAME").replace("/", " ").split())
    person: Fields = {
        "id": record.value,
        "name": name
        or f"{record.text('NAME', 'GIVN')} {record.text('NAME', 'SURN')}".strip()
        or record.value,
        "sex": {"M": "male", "F": "female"}.get(record.text("SEX")[:1].upper(), "unknown"),
        "deceased": any(death.value.upper() != "N" for death in record.all("DEAT") + record.all("BURI")),
    }
    dates = {}
    for event in ("BIRT", "DEAT"):
        # Only exact dates count: not “ABT 1900”, a bare year, or “69 BC”.
        if re.fullmatch(r"\d\d? [A-Za-z]+ \d{4}", spelled := record.text(event, "DATE")):
            with suppress(ValueError):
                dates[event] = parse_date(spelled, True)
    person["birth_date"] = dates.get("BIRT")
    if len(dates) == 2 and 0 <= (age := (dates["DEAT"] - dates["BIRT"]).days // 365.25) <= MAX_AGE:
        person["age"] = age
    return person


def read_gedcom(text: str, name: str) -> Cohort:
    file = _records(text)
    if not file.all("TRLR"):
        raise InputError(f"{name} is cut short: it lacks the closing line “0 TRLR”. Export it again.")
    records = {record.value: record for record in file.all("INDI")}
    people = {each: _person(record) for each, record in records.items()}
    homes: dict[str, dict[str, bool]] = {family.value: {} for family in file.all("FAM")}
    for family in file.all("FAM"):
        for child in family.all("CHIL"):
            homes[family.value][child.value] = (
                child.text("_FREL").lower() == child.text("_MREL").lower() == "adopted"
            )
    for each, record in records.items():
        adoptive = {adoption.text("FAMC") for adoption in record.all("ADOP")}
        for link in record.all("FAMC"):
            children = homes.get(link.value, {})
            raised = link.value in adoptive or link.text("PEDI").lower() in _NOT_BY_BIRTH
            children[each] = children.get(each, False) or raised
    couples, notes = [], ["GEDCOM files hold no disease status or test results."]
    for family in file.all("FAM"):
        parents = {role: family.text(tag) for role, tag in (("father", "HUSB"), ("mother", "WIFE"))}
        parents = {role: each for role, each in parents.items() if each in people}
        if len(set(parents.values())) == 2:
            couples.append(
                Partnership(
                    first=parents["father"], second=parents["mother"], separated=bool(family.all("DIV"))
                )
            )
        one_sex = [people[each]["sex"] for each in parents.values()] in (["male"] * 2, ["female"] * 2)
        for child_id, raised in homes[family.value].items():
            if (person := people.get(child_id)) is None:
                continue
            if raised or one_sex:
                person |= {"social_parents": tuple(parents.values()), "adoption": "in" if raised else "no"}
            elif any(person.get(role, each) != each for role, each in parents.items()):
                notes.append(f"{person['name']} is a child of two families; the first was taken as genetic.")
            else:
                person |= parents
    return assemble(name, {"1": people}, notes, {"1": couples})
