"""CanRisk (versions 1 to 4) and BOADICEA pedigree files."""

from __future__ import annotations

from collections import Counter

from embryogui.errors import InputError
from embryogui.tables import Table, key, parse_number, parse_table
from embryogui_plugins.pedigree.files.cohort import Cohort
from embryogui_plugins.pedigree.files.sheets import from_table

_CANCERS = {
    "breast": ("BC1", "1stBrCa", "1BrCa"),
    "second breast": ("BC2", "2ndBrCa", "2BrCa"),
    "ovarian": ("OC", "OvCa"),
    "prostate": ("PRO", "ProCa"),
    "pancreatic": ("PAN", "PanCa"),
}
_ROLES = {"family": "FamID", "name": "Name", "proband": "Target", "id": "IndivID", "father": "FathID"} | {
    "mother": "MothID",
    "sex": "Sex",
    "identical": "MZtwin",
    "deceased": "Dead",
}


def _age(text: str) -> float:
    """0 for none, and -1 for the AU of an unknown age."""
    return -1 if text.upper() == "AU" else parse_number(text)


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


def _blocks(text: str, name: str) -> list[Table]:
    """One table for each header, as a file may join several pedigrees. Other lines are blanked to keep row numbers."""
    lines = text.splitlines()
    starts = [number for number, line in enumerate(lines) if key(line).startswith("famid")]
    if not starts:
        raise InputError(f"{name} lacks the header line that starts with FamID. Export it again.")
    tables = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        body = [
            "" if line.lstrip('" ').startswith(("#", "BOADICEA")) else line for line in lines[start + 1 : end]
        ]
        table = parse_table("\n".join([lines[start].replace("#", ""), *body]), _ROLES.values(), name=name)
        tables.append(Table(name, table.cells, [line + start for line in table.lines]))
    return tables


def read_canrisk(text: str, name: str, gene: str = "") -> Cohort:
    """Affected means any of the cancers, at the earliest age. Tests are of ``gene``, or of the one most found."""
    tables = _blocks(text, name)
    tests = [_tests(table) for table in tables]
    found: Counter[str] = Counter()
    for each in tests:
        found.update({name: 1000 * results.count("P") + results.count("N") for name, results in each.items()})
    chosen = next((each for each in found if key(each) == key(gene)), "") or max(
        found, key=found.__getitem__, default=""
    )
    cells: dict[str, list[str]] = {role: [] for role in (*_ROLES, "age", "affected", "onset_age", "carrier")}
    for table, results in zip(tables, tests, strict=True):
        for role, heading in _ROLES.items():
            cells[role] += table.texts(table.require(heading))
        cells["age"] += [str(age or "") for age in table.parsed(table.require("Age"), _age)]
        for ages in zip(
            *(table.parsed(table.find(*names), _age) for names in _CANCERS.values()), strict=True
        ):
            cells["affected"].append("yes" if any(ages) else "no")
            cells["onset_age"].append(str(min((age for age in ages if age and age > 0), default="")))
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
    return cohort.replace(notes=(*cohort.notes, *notes), gene=chosen if found[chosen] else "")
