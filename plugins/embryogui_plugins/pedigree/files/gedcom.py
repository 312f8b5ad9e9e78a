"""GEDCOM 5.5 and 7 files: names, sexes, births, deaths, couples, children, adoptions and notes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from embryogui.case import MAX_AGE, Partnership
from embryogui.errors import InputError
from embryogui.tables import parse_date, rows_left_out
from embryogui_plugins.pedigree.files.cohort import Cohort, Fields, assemble

_LINE = re.compile(r"\s*(\d+)\s+(?:(@[^@]+@)\s+)?(\w+)\s?(.*)")
_BY_BIRTH = ("", "birth", "natural", "biological")
_ADOPTIVE = ("adopted", "foster")
# For each parent of a family: their tag, and the tag in which many programs say how a child is related to them.
_PARENTS = {"father": ("HUSB", "_FREL"), "mother": ("WIFE", "_MREL")}


@dataclass
class _Record:
    """``value`` is its own id, or else what follows its tag. ``words`` always are the latter, as written."""

    tag: str
    value: str = ""
    words: str = ""
    parts: list[_Record] = field(default_factory=list)

    def all(self, tag: str) -> list[_Record]:
        return [part for part in self.parts if part.tag == tag]

    def text(self, *path: str) -> str:
        if not path:
            return self.value
        return next((part.text(*path[1:]) for part in self.all(path[0])), "")


def _records(text: str, name: str) -> tuple[_Record, tuple[str, ...]]:
    """The file as one record, and what was left out."""
    open_records, others = [_Record("")], []
    for number, line in enumerate(text.splitlines(), 1):
        if match := _LINE.match(line):
            del open_records[int(match[1]) + 1 :]
            record = _Record(match[3].upper(), (match[2] or match[4]).strip().strip("@"), match[4])
            open_records[-1].parts.append(record)
            open_records.append(record)
        elif line.strip():
            others.append((number, [line]))
    return open_records[0], rows_left_out(name, others)


def _notes(record: _Record, shared: Mapping[str, _Record]) -> str:
    """A note is written in place or points to a shared one. CONT starts a new line of it, and CONC goes on."""
    notes = []
    for pointer in record.all("NOTE") + record.all("SNOTE"):
        note = shared.get(pointer.value, pointer) if pointer.words.startswith("@") else pointer
        text = note.words
        for part in note.parts:
            if part.tag in ("CONT", "CONC"):
                text += f"\n{part.words}" if part.tag == "CONT" else part.words
        notes.append(text.strip())
    if cause := record.text("DEAT", "CAUS"):
        notes.append(f"Cause of death: {cause}")
    return "\n".join(filter(None, notes))


def _person(record: _Record, shared_notes: Mapping[str, _Record]) -> Fields:
    name = " ".join(record.text("NAME").replace("/", " ").split())
    person: Fields = {
        "id": record.value,
        "name": name
        or f"{record.text('NAME', 'GIVN')} {record.text('NAME', 'SURN')}".strip()
        or record.value,
        "sex": {"M": "male", "F": "female"}.get(record.text("SEX")[:1].upper(), "unknown"),
        "deceased": any(death.value.upper() != "N" for death in record.all("DEAT") + record.all("BURI")),
        "notes": _notes(record, shared_notes),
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


def _relations(child: _Record, family: _Record) -> dict[str, str]:
    """How the child is related to the family's father and mother, in lower case; empty where nothing says."""
    links = [link for link in child.all("FAMC") if link.value == family.value]
    links += [link for link in family.all("CHIL") if link.value == child.value]

    def stated(tag: str) -> str:
        return next(filter(None, (link.text(tag).lower() for link in links)), "")

    if stated("STAT") == "disproven":
        return dict.fromkeys(_PARENTS, "disproven")
    adopters = {
        event.text("FAMC", "ADOP").upper() or "BOTH"
        for event in child.all("ADOP")
        if event.text("FAMC") == family.value
    }
    born_to = child.text("BIRT", "FAMC")
    both = stated("PEDI") or ("birth" if born_to == family.value else "")
    if born_to not in ("", family.value) and not both and not adopters:
        both = "born in another family"
    one_by_one = adopters or any(stated(own) for _, own in _PARENTS.values())
    if len(adopters) == 1 and "BOTH" not in adopters and both == "adopted":
        both = ""  # It only repeats the adoption, which names its one parent.
    relations = {}
    for role, (tag, own) in _PARENTS.items():
        adopted = bool(adopters & {tag, "BOTH"})
        relations[role] = "adopted" if adopted else stated(own) or both or ("" if one_by_one else "birth")
    return relations


def _place(child: Fields, parents: dict[str, Fields], relations: dict[str, str]) -> list[str]:
    """Give the child the parents of one family, and return what the user should know."""
    parents = {role: each for role, each in parents.items() if relations[role] != "disproven"}
    genetic = {role: each for role, each in parents.items() if relations[role] in _BY_BIRTH}
    notes = [
        f"{each['name']} was not taken as a genetic parent of {child['name']}: the file says “{relations[role]}”."
        for role, each in parents.items()
        if role not in genetic and relations[role] not in (*_ADOPTIVE, "step")
    ]
    sexes = [each["sex"] for each in genetic.values()]
    if sexes in (["male"] * 2, ["female"] * 2):
        genetic = {}
    # HUSB and WIFE are places in a family, and do not tell the sex.
    links = {
        {"male": "father", "female": "mother"}.get(each["sex"], role): each["id"]
        for role, each in genetic.items()
    }
    if any(child.get(role, each) != each for role, each in links.items()):
        if len(genetic) == len(parents):
            return [f"{child['name']} is a child of two families; the first was taken as genetic."]
        links = {}
    child |= links
    if len(links) < len(parents):
        child["social_parents"] = tuple(each["id"] for each in parents.values())
        adopted = not links and any(relations[role] in _ADOPTIVE for role in parents)
        child["adoption"] = "in" if adopted else "no"
    return notes


def read_gedcom(text: str, name: str) -> Cohort:
    file, left_out = _records(text, name)
    if not file.all("TRLR"):
        raise InputError(f"{name} is cut short: it lacks the closing line “0 TRLR”. Export it again.")
    records = {record.value: record for record in file.all("INDI")}
    if len(records) < len(file.all("INDI")):
        raise InputError(f"{name} gives two people the same ID. Export it again.")
    shared_notes = {note.value: note for note in file.all("NOTE") + file.all("SNOTE")}
    people = {each: _person(record, shared_notes) for each, record in records.items()}
    families = {family.value: family for family in file.all("FAM")}
    couples, notes = [], ["GEDCOM files hold no disease status or test results.", *left_out]
    parents: dict[str, dict[str, Fields]] = {}
    for each, family in families.items():
        named = {role: family.text(tag) for role, (tag, _) in _PARENTS.items()}
        parents[each] = {role: people[parent] for role, parent in named.items() if parent in people}
        if len(parents[each]) == 2 and named["father"] != named["mother"]:
            separated = bool(family.all("DIV"))
            couples.append(Partnership(first=named["father"], second=named["mother"], separated=separated))
    # Either the family or the child may state the link.
    links = [(link.value, each) for each, family in families.items() for link in family.all("CHIL")]
    links += [(each, link.value) for each, record in records.items() for link in record.all("FAMC")]
    homes = [
        (child, family, _relations(records[child], families[family]))
        for child, family in dict.fromkeys(links)
        if child in people and family in families
    ]
    # Families of birth come first: the partner of one who adopts is a genetic parent only where nobody else is.
    homes.sort(key=lambda home: not all(word and word in _BY_BIRTH for word in home[2].values()))
    for child, home, relations in homes:
        notes += _place(people[child], parents[home], relations)
    for each, record in records.items():
        if record.all("ADOP") and "social_parents" not in people[each] and record.all("FAMC"):
            notes.append(
                f"{people[each]['name']} was adopted, but the file does not say by whom. Check the parents."
            )
    return assemble(name, {"1": people}, notes, {"1": couples})
