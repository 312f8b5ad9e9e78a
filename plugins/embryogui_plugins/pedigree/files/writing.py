"""Exporting families as PED files and spreadsheets."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from embryogui.case import Family, Person
from embryogui.saving import save_bytes
from embryogui.tables import CellValue, write_table
from embryogui_plugins.pedigree.files.diagnoses import diagnoses_text

_COLUMNS = (
    *("family", "id", "name", "father", "mother", "sex", "age", "affected", "age_at_onset", "genotype"),
    *("proband", "deceased", "twins", "identical_twins", "pregnancy", "adoption", "donor"),
    *("social_parent_1", "social_parent_2", "carried_by", "diagnoses", "notes"),
)


def _codes(family: Family) -> dict[str | None, str]:
    """IDs for the file: the names, where they are distinct and safe in a file split at spaces."""
    names = ["_".join(person.label.split()) for person in family.people]
    usable = len({name.casefold() for name in names}) == len(names) and all(
        name[0].isalnum()
        and name.lower() not in ("0", "na", "none", "unknown")
        and not set(name) & set(',;|"')
        for name in names
    )
    return {p.id: names[row] if usable else str(row + 1) for row, p in enumerate(family.people)}


def write_families(path: Path, families: Mapping[str, Family]) -> str:
    """Writes PED for ``.ped`` and ``.fam``, else a table. Returns what the file could not hold."""
    people = [
        (name, person, codes) for name, f in families.items() for codes in [_codes(f)] for person in f.people
    ]
    lost = {
        "couples without children, separations and stated consanguinity": any(
            f.partnerships for f in families.values()
        ),
        "dates of birth and patient IDs": any(p.birth_date or p.identifier for _, p, _ in people),
    }
    if path.suffix.lower() in (".ped", ".fam"):
        save_bytes(path, "".join(_ped_line(*each) for each in people).encode())
        holds = {
            "ages": ("age", "onset_age"),
            "test results": ("carrier",),
            "diagnoses and notes": ("diagnoses", "notes"),
            "covariates": ("covariates",),
            "probands and deaths": ("proband", "deceased"),
            "twins": ("twins",),
            "pregnancies and losses": ("pregnancy",),
            "adoption, donors, social parents and gestational carriers": (
                "adoption",
                "donor",
                "social_parents",
                "carried_by",
            ),
        }
        stated = {field for _, p, _ in people for field in p.model_dump(exclude_defaults=True)}
        lost |= {words: bool(stated.intersection(fields)) for words, fields in holds.items()}
    else:
        covariates = list(dict.fromkeys(name for _, person, _ in people for name in person.covariates))
        rows = ([*_row(name, p, codes), *map(p.covariates.get, covariates)] for name, p, codes in people)
        write_table(path, [*_COLUMNS, *covariates], rows)
    missing = [words for words, present in lost.items() if present]
    return f"It cannot hold: {'; '.join([*missing, 'embryos, samples and dragged positions'])}."


def _ped_line(family: str, person: Person, codes: Mapping[str | None, str]) -> str:
    sex = {"male": "1", "female": "2", "unknown": "0"}[person.sex]
    status = {True: "2", False: "1", None: "0"}[person.affected]
    links = (codes.get(each, "0") for each in (person.id, person.father, person.mother))
    return "\t".join(("_".join(family.split()), *links, sex, status)) + "\n"


def _row(family: str, p: Person, codes: Mapping[str | None, str]) -> list[CellValue]:
    yes = {True: "yes", False: "no", None: None}
    social = [codes[each] for each in p.social_parents] + [None, None]
    return [
        *(family, codes[p.id], p.label, codes.get(p.father), codes.get(p.mother), p.sex),
        *(
            p.age,
            yes[p.affected],
            p.onset_age,
            {True: "carrier", False: "non-carrier", None: None}[p.carrier],
        ),
        *(yes[p.proband], yes[p.deceased], p.twins, p.twins if p.identical else None),
        *(p.pregnancy, p.adoption, yes[p.donor], *social[:2], codes.get(p.carried_by)),
        *(diagnoses_text(p.diagnoses), p.notes),
    ]
