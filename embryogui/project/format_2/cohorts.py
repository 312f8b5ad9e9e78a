"""Format 1 did not record which cases the pedigree's cohorts and fits came from. This works it out, in plain JSON.

It only adds to summaries, so a backup stays a project of format 1.
"""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any

from embryogui.project.database import Database

# Format 1 gave every gathered cohort such a name, and had no way to change it.
_GATHERED = """
SELECT rowid, summary, content FROM documents WHERE collection = 'pedigree.cohorts' AND key GLOB 'Cases with *'
"""
_FITS = "SELECT rowid, summary, content FROM documents WHERE collection = 'pedigree.fits'"


def link_to_cases(database: Database) -> None:
    """Give them ``from_cases``, as ``erasing`` describes it."""
    cohorts, fits = database.rows(_GATHERED), database.rows(_FITS)
    if not cohorts and not fits:
        return
    # A case's ID may have changed since it was gathered, but its people's ids never do.
    case_of_patient, cases_by_label = {}, defaultdict(set)
    sql = "SELECT id, code, json_extract(body, '$.patient') FROM cases JOIN case_bodies ON case_id = id"
    for case_id, code, patient in database.rows(sql):
        case_of_patient[patient] = case_id
        cases_by_label[code].add(case_id)
    for row, text, content in cohorts:
        summary, sources = json.loads(text), []
        for code, line in zip(summary["families"], content.split(b"\n"), strict=True):
            people = [person["id"] for person in json.loads(line).get("people", ())]
            source = next((case_of_patient[each] for each in people if each in case_of_patient), None)
            sources.append(source)
            if source:
                cases_by_label[code].add(source)
        if any(sources):
            _save(database, row, summary | {"from_cases": sources, "by_line": ["families"]})
    for row, text, content in fits:
        named: set[str] = set()
        for contradiction in json.loads(content).get("contradictions", ()):
            # Such as “3 (family A-1)”, or “3 (family A-1 of Cases with TTR)” in a fit of several cohorts.
            label = contradiction.partition(" (family ")[2].removesuffix(")")
            named |= cases_by_label[label.partition(" of Cases with ")[0]]
        if named:
            _save(database, row, json.loads(text) | {"from_cases": sorted(named)})


def _save(database: Database, row: int, summary: dict[str, Any]) -> None:
    database.rows("UPDATE documents SET summary = ? WHERE rowid = ?", json.dumps(summary), row)
