"""Pedigrees in tables: spreadsheets, and PED, FAM and LINKAGE files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from embryogui.case import MAX_AGE
from embryogui.errors import InputError
from embryogui.tables import (
    CODES,
    YEARS,
    YES_NO,
    Role,
    Stated,
    Table,
    expected,
    find_columns,
    guess_roles,
    is_missing,
    key,
    remarks_in,
    require_roles,
)
from embryogui_plugins.pedigree.files import codes
from embryogui_plugins.pedigree.files.cohort import MAX_PEOPLE, Cohort, Fields, assemble
from embryogui_plugins.pedigree.files.diagnoses import parse_diagnoses
from embryogui_plugins.pedigree.method.rules import listed

# Each role's title, and the headings that it goes by.
_ROLES = {
    "family": ("Family", "family famid familyid fam pedigree pedigreeid ped pedid kindred familyname case"),
    "id": ("Person's ID", "id iid indid individ individualid individual indiv personid person subject subjectid"
           " memberid member patientid sampleid sample name"),
    "father": ("Father's ID", "father fatherid fathid pat paternalid dad dadid sire pid"),
    "mother": ("Mother's ID", "mother motherid mothid mat maternalid mom momid mum dam mid"),
    "sex": ("Sex", "sex gender"),
    "affected": ("Affected", "affected status aff affectedstatus affection affectionstatus phenotype pheno pheno1 event"
                 " diseasestatus disease cancer"),
    "age": ("Age", "age currentage agenow lastage ageatlastfollowup ageatlastcontact"),
    "onset_age": ("Age at onset", "ageatonset onsetage onset ageofonset ageonset ageatdiagnosis diagnosisage"),
    "time": ("Age at onset or last seen", "time endage ageatonsetorcensoring ageatevent"),
    "carrier": ("Test result", "genotype test testresult carrier mgene geno carrierstatus genetictest mutation"),
    "proband": ("Proband", "proband isproband index indexcase"),
    "name": ("Name", "name fullname label"),
    "diagnoses": ("Diagnoses", "diagnoses diagnosis"),
    "notes": ("Notes", "notes note comments comment remarks"),
    "deceased": ("Deceased", "deceased dead died"),
    "twins": ("Twin set", "twins twin twinset dztwin dztwins dz fraternaltwins"),
    "identical": ("Identical twin set", "identicaltwins mztwin mztwins mz"),
    "pregnancy": ("Pregnancy or loss", "pregnancy"),
    "adoption": ("Adoption", "adoption adopted"),
    "donor": ("Gamete donor", "donor"),
    "social_1": ("First social parent", "socialparent1"),
    "social_2": ("Second social parent", "socialparent2"),
    "carried_by": ("Gestational carrier", "carriedby"),
}  # fmt: skip
_CODED = ("sex", "affected", "carrier", "proband", "deceased", "donor", "adoption", "twins", "identical")
_PER_YEAR = {"months": 12, "weeks": 365.25 / 7, "days": 365.25}
_REMARKS = {
    **dict.fromkeys(("sex", "affected", "carrier", "proband", "deceased", "donor"), CODES),
    **dict.fromkeys(("age", "onset_age", "time"), f"{YEARS}|(in )?({'|'.join(_PER_YEAR)})"),
    **dict.fromkeys(("father", "mother"), "biological|genetic"),
    "twins": "mz/dz",
    "adoption": f"in/out|{CODES}",
}
ROLES = {
    role: Role(title, headings.split(), _REMARKS.get(role, "")) for role, (title, headings) in _ROLES.items()
}
HEADINGS = ("fid", *expected(ROLES))
_MOST_COVARIATES = 40
_PREGNANCIES = ("born", "ongoing", "miscarriage", "termination", "ectopic", "stillbirth")


def guess_columns(table: Table) -> tuple[dict[str, str], dict[str, str]]:
    """For the matching step: the columns that are clear, and the doubts about others."""
    found, doubts = guess_roles(table, ROLES)
    return _with_fid(table, found, {}), doubts


def match_columns(table: Table, stated: Stated | None) -> dict[str, str]:
    return _with_fid(table, find_columns(table, ROLES, stated), stated or {})


def _with_fid(table: Table, found: dict[str, str], stated: Stated) -> dict[str, str]:
    """FID is the father in pedtools and QuickPed, and the family in PLINK."""
    role, fid = "family" if "father" in found else "father", table.find("fid")
    return {role: fid} | found if fid and fid not in found.values() and role not in stated else found


def _ids(table: Table, column: str | None) -> list[str | None]:
    """A spreadsheet turns the 3 of a column with blanks into 3.0."""
    return table.parsed(
        column, lambda text: re.sub(r"^(\d+)[.,]0$", r"\1", " ".join(normalize("NFKC", text).split()))
    )


def _ages(table: Table, column: str | None) -> list[float | None]:
    ages = table.numbers(column).tolist()
    remarks = " ".join(remarks_in(column or ""))
    per_year = next((number for unit, number in _PER_YEAR.items() if remarks in (unit, f"in {unit}")), 1)
    for row, age in enumerate(ages):
        if (age < 0 or age > MAX_AGE * per_year) and age not in (-1, -9, -99, 999):
            raise table.error(row, str(column), f"is not an age from 0 to {MAX_AGE} years")
    return [age / per_year if age >= 0 and age != 999 else None for age in ages]


def _covariates(table: Table, columns: Mapping[str, str]) -> Iterator[tuple[str, list[float | None]]]:
    """Every other column of numbers, of yes and no, or of a few words, which are compared with the first."""
    # One diagnosis for each person is also something to adjust for.
    taken = [column for column in columns.values() if key(column) != "diagnosis"]
    for column in [each for each in table.columns if each not in taken][:_MOST_COVARIATES]:
        if column.startswith("Column "):
            continue
        with suppress(InputError):
            yield column, [None if value != value else value for value in table.numbers(column).tolist()]
            continue
        with suppress(InputError):
            yield column, [None if flag is None else float(flag) for flag in table.flags(column)]
            continue
        words = table.parsed(column, str.casefold)
        if len(levels := sorted(set(filter(None, words)))) <= min(8, len(table) // 3):
            for level in levels[1:]:
                yield f"{column} = {level}", [float(word == level) if word else None for word in words]


def from_table(table: Table, columns: Mapping[str, str], ped: bool = False) -> Cohort:
    """``columns`` gives the heading for each role. ``ped`` says that the table is a PED file."""
    require_roles(table, ROLES, columns, "id", "father", "mother")
    if len(table) > MAX_PEOPLE:
        raise InputError(f"{table.name} has more than the {MAX_PEOPLE:,} people that a cohort may have.")
    table = codes.coded(table, map(columns.get, _CODED))
    ids, names = _ids(table, columns["id"]), _ids(table, columns.get("family"))
    for role, values in (("id", ids), ("family", names if any(names) else [])):
        if None in values:
            raise table.error(values.index(None), columns[role], f"needs the {ROLES[role][0].lower()}")
    spellings: dict[str, str] = {}
    homes = [spellings.setdefault(name.casefold(), name) if name else "1" for name in names]
    rows = {pair: row for row, pair in enumerate(zip(homes, ids, strict=True))}
    loosely = {(home, str(each).casefold().lstrip("0")): each for home, each in rows}

    def linked(role: str) -> list[str | None]:
        """An ID may be typed in another case, or have lost its leading zeros."""
        parents = _ids(table, columns.get(role))
        # 0 means nobody, except where IDs count from 0 and that person's own parent is left blank.
        zero_is_someone = "0" in ids and parents[ids.index("0")] is None
        nobody = (None, "-9", "-1", None if zero_is_someone else "0")
        return [
            None
            if each in nobody
            else each
            if (home, each) in rows
            else loosely.get((home, str(each).casefold().lstrip("0")), each)
            for home, each in zip(homes, parents, strict=True)
        ]

    links = {role: linked(role) for role in ("father", "mother", "carried_by", "social_1", "social_2")}
    for role in ("carried_by", "social_1", "social_2"):
        for row, each in enumerate(links[role]):
            if each and (homes[row], each) not in rows:
                raise table.error(row, columns[role], "is nobody's ID")
    fathers, mothers = (
        [rows[pair] for pair in set(zip(homes, links[role], strict=True)) if pair in rows]
        for role in ("father", "mother")
    )
    sexes = codes.sexes(table, columns.get("sex"), fathers, mothers)
    if (
        len(fathers) > 1
        and {sexes[row] for row in fathers} == {"female"}
        and {sexes[row] for row in mothers} == {"male"}
    ):
        raise InputError(f"{table.name}: every father is female and every mother male. Swap the two columns.")
    social = [
        tuple(filter(None, pair)) or None
        for pair in zip(links.pop("social_1"), links.pop("social_2"), strict=True)
    ]
    labels = [name or each for name, each in zip(table.parsed(columns.get("name"), str), ids, strict=True)]
    fields: dict[str, list[Any]] = {
        "id": ids,
        "name": labels,
        "sex": sexes,
        "social_parents": social,
        **links,
        **_facts(table, columns, ped),
    }
    notes = [*table.left_out, *([] if "social_1" in columns else _part_from_adopters(fields))]
    covariates = dict(_covariates(table, columns))
    if covariates:
        fields["covariates"] = [_stated(covariates, each) for each in zip(*covariates.values(), strict=True)]
    fields = {name: values for name, values in fields.items() if values.count(None) < len(values)}
    families: defaultdict[str, dict[str, Fields]] = defaultdict(dict)
    for row, cells in enumerate(zip(*fields.values(), strict=True)):
        person = _stated(fields, cells)
        if families[homes[row]].setdefault(person["id"], person) != person:
            remedy = "Give each person an ID of their own" + (
                "" if any(names) else ", or add a column “family”"
            )
            raise table.error(row, columns["id"], f"is also the ID of an earlier row. {remedy}")
    return assemble(table.name, families, notes)


def _part_from_adopters(fields: dict[str, list[Any]]) -> list[str]:
    """In a table with one pair of parents for each person, those of the adopted are not taken as genetic."""
    names = []
    for row, adoption in enumerate(fields["adoption"]):
        parents = tuple(filter(None, (fields["father"][row], fields["mother"][row])))
        if adoption == "in" and parents:
            fields["social_parents"][row], fields["father"][row], fields["mother"][row] = parents, None, None
            names.append(fields["name"][row])
    if not names:
        return []
    return [
        f"The parents given for {listed(names)} were taken as adoptive, not genetic. "
        "Where they are the birth parents, write “out” for the adoption."
    ]


def _stated(names: Mapping[str, Any], values: tuple[Any, ...]) -> Fields:
    return {name: value for name, value in zip(names, values, strict=True) if value is not None}


def _facts(table: Table, columns: Mapping[str, str], ped: bool) -> dict[str, list[Any]]:
    column = columns.get
    ages, onsets, times = (_ages(table, column(role)) for role in ("age", "onset_age", "time"))
    affected = codes.statuses(table, column("affected"), ped)
    if "affected" not in columns and "onset_age" in columns:
        affected = [
            True if o is not None else None if a is None else False for a, o in zip(ages, onsets, strict=True)
        ]
    if "onset_age" not in columns:
        # A single age is the age at onset of those who are affected.
        onsets = [
            t if ill else None for t, ill in zip(times if "time" in columns else ages, affected, strict=True)
        ]
    if "time" in columns:
        ages = [a if ill and a is not None else t for a, t, ill in zip(ages, times, affected, strict=True)]
    identical, fraternal = (
        [
            None if is_missing(text) or key(text) in ("0", "no", "false") else text
            for text in table.texts(column(role))
        ]
        for role in ("identical", "twins")
    )
    # One column may hold both kinds, as MZ and DZ.
    identical = [
        same or (twins if twins and re.match(r"(?i)mz|identical|monozygo", twins) else None)
        for same, twins in zip(identical, fraternal, strict=True)
    ]
    sets = [twins or (same and f"identical {same}") for same, twins in zip(identical, fraternal, strict=True)]
    # Sets are told apart by their mother too, so that a plain “yes” marks twins.
    numbers: dict[tuple[str, str], int] = {}
    return {
        "affected": affected,
        "age": ages,
        "onset_age": onsets,
        "diagnoses": [each or None for each in table.parsed(column("diagnoses"), parse_diagnoses)],
        "notes": table.parsed(column("notes"), str),
        "carrier": codes.results(table, column("carrier")),
        **{role: table.flags(column(role)) for role in ("proband", "donor")},
        "deceased": table.choices(column("deceased"), YES_NO | {"dead": True, "alive": False}),
        "twins": [
            numbers.setdefault((each, mother), len(numbers) + 1) if each else None
            for each, mother in zip(sets, table.texts(column("mother")), strict=True)
        ],
        "identical": [bool(each) or None for each in identical],
        "pregnancy": table.choices(
            column("pregnancy"), {"no": "born", "yes": "ongoing"} | {w: w for w in _PREGNANCIES}
        ),
        "adoption": table.choices(
            column("adoption"),
            {"in": "in", "out": "out"} | {word: "in" if yes else "no" for word, yes in YES_NO.items()},
        ),
    }


def _points_to_children(table: Table) -> bool:
    """Whether the fifth column names one of each parent's children, and is 0 for everyone else."""
    rows = list(zip(*list(table.cells.values())[:5], strict=True))
    parents = {(family, each): pair for family, each, *pair, _ in rows}
    pointers = [(family, each, child) for family, each, _, _, child in rows if child != "0"]
    return bool(pointers) and all(
        each in parents.get((family, child), ()) for family, each, child in pointers
    )


def _lacks_family(table: Table) -> bool:
    """Whether the columns start at the person's ID. Read as families, each would hold one person, whose own ID
    is that of nobody, or whose mother's is a code for sex."""
    first, second, _, fourth = list(table.cells.values())[:4]
    founders = any(text == "0" or is_missing(text) for text in second)
    return len(set(first)) == len(first) and (founders or set(fourth) <= {"1", "2", "M", "F"})


def from_ped(table: Table) -> Cohort:
    """A table with no header: family, ID, father, mother, sex, status, and then markers, which are not read."""
    width, roles = len(table.columns), ["family", "id", "father", "mother", "sex", "phenotype"]
    if width < 4:
        raise InputError(
            f"{table.name} is not a pedigree: it needs columns for the ID, father, mother and sex."
        )

    if width == 4 or _lacks_family(table):
        roles = roles[1:]
    elif width >= 10 and _points_to_children(table):
        # LINKAGE after makeped has three pointers to relatives before the sex, and the proband after it.
        roles[4:] = ["first child", "paternal sibling", "maternal sibling", "sex", "loop", "phenotype"]
    cells = dict(zip(roles, table.cells.values(), strict=False))
    notes = ["The columns after the status, such as marker genotypes, were not read."] * (width > len(roles))
    if any(re.fullmatch(r"-?\d+\.\d*[1-9]\d*", text) for text in cells.get("phenotype", ())):
        del cells["phenotype"]
        notes.append("The column of statuses holds measurements, so nobody's status was read.")
    if set(cells.get("phenotype", ())) == {"0", "1"}:
        notes.append("As in any PED file, a status of 1 was read as unaffected and 0 as not known.")
    columns = {"affected" if heading == "phenotype" else heading: heading for heading in cells}
    cohort = from_table(replace(table, cells=cells), columns, ped=True)
    return cohort.replace(notes=(*cohort.notes, *notes))
