"""CanRisk (versions 1 to 4) and BOADICEA pedigree files."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Sequence

from embryogui.errors import InputError
from embryogui.tables import Table, key, parse_number, rows_left_out
from embryogui_plugins.pedigree.files.cohort import Cohort
from embryogui_plugins.pedigree.files.sheets import from_table

# Each cancer, with the headings of the age at its diagnosis. Breast cancer may come twice.
_CANCERS = (
    ("Breast cancer", ("BC1", "1stBrCa", "1BrCa")),
    ("Breast cancer", ("BC2", "2ndBrCa", "2BrCa")),
    ("Ovarian cancer", ("OC", "OvCa")),
    ("Prostate cancer", ("PRO", "ProCa")),
    ("Pancreatic cancer", ("PAN", "PanCa")),
)
_ROLES = {"family": "FamID", "name": "Name", "proband": "Target", "id": "IndivID", "father": "FathID"} | {
    "mother": "MothID",
    "sex": "Sex",
    "identical": "MZtwin",
    "deceased": "Dead",
}

_PERSON = "FamID Name Target IndivID FathID MothID Sex MZtwin Dead Age Yob BC1 BC2 OC PRO PAN Ashkn"
_GENES = {
    "1": "BRCA1 BRCA2 PALB2 ATM CHEK2 RAD51D RAD51C BRIP1",
    "2": "BRCA1 BRCA2 PALB2 ATM CHEK2 BARD1 RAD51D RAD51C BRIP1",
    "3": "BRCA1 BRCA2 PALB2 ATM CHEK2 BARD1 RAD51D RAD51C BRIP1",
    "4": "BRCA1 BRCA2 PALB2 ATM CHEK2 BARD1 RAD51D RAD51C BRIP1 HOXB13",
}
# A line with fewer cells, and of no known family, is a title or a remark.
_FEWEST_CELLS = 12


def _age(text: str) -> float:
    """0 for none, and -1 for the AU of an unknown age."""
    return -1 if text.upper() == "AU" else parse_number(text)


def _diagnoses(ages: Sequence[float | None]) -> str:
    """As a table's cell has them, from the age at each of the cancers."""
    had = ((cancer, age) for (cancer, _), age in zip(_CANCERS, ages, strict=True) if age)
    return "; ".join(f"{cancer} at {age:g}" if age > 0 else cancer for cancer, age in had)


def _tests(table: Table) -> dict[str, list[str]]:
    """Each gene's results: CanRisk writes method:result, and BOADICEA a pair of columns."""
    found = {}
    for column, texts in table.cells.items():
        if ":" not in column and any(":" in text for text in texts):
            found[column] = [text.partition(":")[2].upper() for text in texts]
        elif column.endswith("r") and f"{column[:-1]}t" in table.cells:
            found[column[:-1]] = [text.upper() for text in texts]
    if both := table.find("Mutn"):
        for gene, code in (("BRCA1", "1"), ("BRCA2", "2")):
            found[gene] = [
                "P" if text in (code, "3") else "0" if text == "0" else "N" for text in table.texts(both)
            ]
    return found


def _cells(line: str) -> list[list[str]]:
    """The ways to divide a line. CanRisk takes any white space; a spreadsheet leaves its own separator."""
    ways = [next(csv.reader([line], delimiter=each)) for each in "\t,;|" if each in line]
    ways = [[cell.strip() for cell in cells] for cells in ways]
    return [*ways, line.split()]


def _known(headings: list[str]) -> int:
    return len(set(map(key, headings)) & set(map(key, _PERSON.split())))


def is_header(line: str) -> bool:
    return "target" in line.lower() and all(word in key(line) for word in ("famid", "fathid", "mztwin"))


def _fitted(line: str, width: int) -> list[str] | None:
    for cells in _cells(line):
        # A spreadsheet may add empty columns on either side.
        if len(cells) > width and not cells[0]:
            cells = cells[1:]
        if len(cells) >= width and not any(cells[width:]):
            return cells[:width]
    return None


def _blocks(text: str, name: str) -> tuple[list[Table], tuple[str, ...]]:
    """One table for each header, as a file may join several pedigrees, and what was left out.

    The format's version fixes its columns, so a pedigree may come without a header.
    """
    tables: list[Table] = []
    families, remarks = set(), []
    standard: list[str] = []

    def begin(headings: list[str]) -> None:
        if len(set(headings)) < len(headings):
            raise InputError(f"{name} has two columns of one name. Keep one of them.")
        tables.append(Table(name, {heading: [] for heading in headings}, []))

    for number, line in enumerate(text.splitlines(), 1):
        if len(line) > 10_000:
            raise InputError(f"{name}, row {number}, is too long to be a row of a pedigree.")
        start = line.lstrip('\ufeff" \t,;|')
        if not start:
            continue
        if is_header(line):
            begin(
                max(([cell.strip("#\ufeff") for cell in cells if cell] for cells in _cells(line)), key=_known)
            )
        elif (version := re.match(r"(?i)#+\s*CanRisk (\d)", start)) and version[1] in _GENES:
            standard = f"{_PERSON} {_GENES[version[1]]} ER:PR:HER2:CK14:CK56".split()
            begin(standard)
        elif not start.startswith(("##", "BOADICEA")):
            words = re.findall(r'[^\s,;|"]+', line)
            # A family may be called #12.
            comment = start[0] == "#" and not (tables and _fitted(line, len(tables[-1].cells)))
            if not words or ((comment or len(words) < _FEWEST_CELLS) and words[0] not in families):
                remarks.append((number, words))
                continue
            if not tables:
                raise InputError(f"{name} lacks the header line that starts with FamID. Export it again.")
            # CanRisk itself goes by the version, so it accepts files whose header does not fit their rows.
            if standard and not _fitted(line, len(tables[-1].cells)) and _fitted(line, len(standard)):
                begin(standard)
            table = tables[-1]
            if (cells := _fitted(line, len(table.cells))) is None:
                raise InputError(
                    f"{name}, row {number}, has {len(words)} cells where {len(table.cells)} belong. "
                    "Correct the row, or export the pedigree again."
                )
            for column, cell in zip(table.cells.values(), cells, strict=True):
                column.append(cell)
            table.lines.append(number)
            families.add(cells[0])
    return [table for table in tables if len(table)], rows_left_out(name, remarks)


def read_canrisk(text: str, name: str, gene: str = "") -> Cohort:
    """Affected means any of the cancers, at the earliest age. Tests are of ``gene``, or of the one most found."""
    tables, left_out = _blocks(text, name)
    tests = [_tests(table) for table in tables]
    found: Counter[str] = Counter()
    for each in tests:
        found.update({name: 1000 * results.count("P") + results.count("N") for name, results in each.items()})
    chosen = next((each for each in found if key(each) == key(gene)), "") or max(
        found, key=found.__getitem__, default=""
    )
    cells: dict[str, list[str]] = {
        role: [] for role in (*_ROLES, "age", "affected", "onset_age", "carrier", "diagnoses")
    }
    for table, results in zip(tables, tests, strict=True):
        for role, heading in _ROLES.items():
            cells[role] += table.texts(table.require(heading))
        cells["age"] += [str(age or "") for age in table.parsed(table.require("Age"), _age)]
        for ages in zip(*(table.parsed(table.find(*names), _age) for _, names in _CANCERS), strict=True):
            cells["affected"].append("yes" if any(ages) else "no")
            cells["onset_age"].append(str(min((age for age in ages if age and age > 0), default="")))
            cells["diagnoses"].append(_diagnoses(ages))
        cells["carrier"] += [
            {"P": "yes", "HET": "yes", "HOM": "yes", "N": "no"}.get(result, "")
            for result in results.get(chosen, [""] * len(table))
        ]
    lines = [line for table in tables for line in table.lines]
    cohort = from_table(Table(name, cells, lines), {role: role for role in cells})
    others = [each for each, score in found.items() if score >= 1000 and each != chosen]
    notes = [
        "Affected means breast, ovarian, prostate or pancreatic cancer, at the earliest age. "
        "Risk factors, years of birth and pathology were not read.",
        *[f"The test results are those of {chosen}."] * bool(found[chosen]),
        *[f"Positive results for {', '.join(others)} were not read."] * bool(others),
    ]
    return cohort.replace(notes=(*cohort.notes, *left_out, *notes), gene=chosen if found[chosen] else "")
