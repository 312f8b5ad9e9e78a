"""The settings, the cases, the results and the signed reports."""

from __future__ import annotations

import copy
import json
import re
from typing import Any

from embryogui.project.database import Database
from embryogui.project.format_2.aneuploidy import upgrade_aneuploidy, upgrade_aneuploidy_settings
from embryogui.project.format_2.cohorts import link_to_cases
from embryogui.project.format_2.linkage import upgrade_conditions, upgrade_linkage
from embryogui.project.format_2.pedigree import upgrade_pedigree
from embryogui.project.format_2.prs import upgrade_pes, upgrade_prs
from embryogui.project.format_2.references import move_references, upgrade_reference
from embryogui.project.format_2.tables import TABLES

_LOCK_REPORTS = """
CREATE TRIGGER reports_are_locked BEFORE UPDATE ON reports
    BEGIN SELECT RAISE(ABORT, 'a signed report cannot change'); END;
"""

Json = dict[str, Any]

_POLICY = {
    "carriers": "suitable",
    "x_linked_carriers": "counselling",
    "mosaics": "counselling",
    "untested_ploidy": "counselling",
}
_MOSAIC_KINDS = ("segmental", "low", "complex", "high")
_UPGRADES = {
    "linkage": upgrade_linkage,
    "aneuploidy": upgrade_aneuploidy,
    "pedigree": upgrade_pedigree,
    "prs": upgrade_prs,
    "pes": upgrade_pes,
}
_RENAMING = re.compile(r"embryos ([^›;]+) › name: ([^→;]+) → \1(?:;|$)")
_DECIDING = ("carrier", "ploidy")


def upgrade(database: Database) -> None:
    reviews = dict(database.rows("SELECT case_id, review FROM reviews"))
    database.rows(TABLES)
    link_to_cases(database)
    laboratory = _laboratory(database)
    database.rows("DROP TRIGGER reports_are_locked")
    for (case_id,) in database.rows("SELECT id FROM cases"):
        case = json.loads(database.value("SELECT body FROM case_bodies WHERE case_id = ?", case_id))
        upgrade_conditions(case)
        upgrade_aneuploidy_settings(case)
        move_references(case, laboratory)
        database.rows("UPDATE case_bodies SET body = ? WHERE case_id = ?", _text(case), case_id)
        _list_samples(database, case)
        _upgrade_records(database, case)
        _upgrade_results(database, case)
        _upgrade_issues(database, case)
        if case_id in reviews:
            cycle = _cycles_with_embryos(case)[-1:] or [""]
            database.rows("INSERT INTO reviews VALUES (?,?,?)", case_id, *cycle, reviews[case_id])
    database.rows(_LOCK_REPORTS)
    if laboratory:
        database.rows("INSERT OR REPLACE INTO settings VALUES ('clinic', ?)", _text(laboratory))


def _laboratory(database: Database) -> Json:
    """Its settings, with the policy gathered in one place; empty where it has none yet."""
    settings: Json = json.loads(database.value("SELECT value FROM settings WHERE name = 'clinic'") or "{}")
    if settings:
        policy = {name: settings.pop(name, default) for name, default in _POLICY.items()}
        mosaics = policy.pop("mosaics")
        settings["policy"] = policy | {f"{kind}_mosaics": mosaics for kind in _MOSAIC_KINDS}
    return settings


def _list_samples(database: Database, case: Json) -> None:
    files = {file["id"]: file for file in case["files"]}
    embryos = {embryo["id"] for cycle in case["cycles"] for embryo in cycle["embryos"]}
    for sample in case["samples"]:
        file = files[sample["file"]]
        name = sample["name"] if len(file["samples"]) != 1 else ""
        row = (file["sha256"] or file["path"], name, sample["subject"], sample["subject"] in embryos)
        database.rows("INSERT INTO samples VALUES (?,?,?,?,?)", case["id"], *row)


def _upgrade_results(database: Database, case: Json) -> None:
    for analysis, upgrade_one in _UPGRADES.items():
        sql = "SELECT inputs, result FROM results WHERE case_id = ? AND analysis = ?"
        for texts in database.rows(sql, case["id"], analysis):
            inputs, result = map(json.loads, texts)
            upgrade_one(inputs, result, case)
            upgrade_reference(analysis, inputs)
            sql = "UPDATE results SET inputs = ?, result = ? WHERE case_id = ? AND analysis = ?"
            database.rows(sql, _text(inputs), _text(result), case["id"], analysis)


def _upgrade_records(database: Database, case: Json) -> None:
    sql = "SELECT analysis, record FROM results WHERE case_id = ?"
    for analysis, text in database.rows(sql, case["id"]):
        record = json.loads(text)
        # "EmbryoGUI 1.0.0, linkage 1.0.0, method revision 1"
        record["plugin"] = record["software"].split(", ")[1].split(" ")[0]
        deciding = any(finding["kind"] in _DECIDING for finding in record["findings"])
        record["gives_grounds"] = not record["research"] and (
            deciding or analysis in ("linkage", "aneuploidy")
        )
        if record["gives_grounds"]:
            row = (analysis, record["plugin"], record["title"])
            database.rows("INSERT OR REPLACE INTO deciding_analyses VALUES (?,?,?)", *row)
        sql = "UPDATE results SET record = ? WHERE case_id = ? AND analysis = ?"
        database.rows(sql, _text(record), case["id"], analysis)


def _upgrade_issues(database: Database, case: Json) -> None:
    """Format 1 kept a signed report's calls, but not the case as it then was. The case as it is now stands in,
    with the names that its embryos then had."""
    tests = {each["id"]: each["name"] or each["gene"] or "PGT-M" for each in case["conditions"]} | {
        "": "chromosomes"
    }
    sql = "SELECT name FROM deciding_analyses JOIN results ON name = analysis WHERE case_id = ?"
    results = {name: "" for (name,) in database.rows(sql, case["id"])}
    for version, text in database.rows("SELECT number, issue FROM reports WHERE case_id = ?", case["id"]):
        issue, calls = json.loads(text), {}
        signed = _with_names_at_signing(database, case, version)
        embryos = {embryo["id"]: embryo["name"] for cycle in signed["cycles"] for embryo in cycle["embryos"]}
        for call, status in issue.pop("calls").items():
            embryo, test = call.split(" ")
            about = f"{embryos.get(embryo, 'A removed embryo')}, {tests.get(test, 'a removed condition')}"
            consent = ["carrier_status" if test else "ploidy"]
            calls[f"{embryo} {test or 'ploidy'}"] = {
                "about": about,
                "words": status.replace("_", " "),
                "consent": consent,
            }
        issue["issued"] = {"case": signed, "calls": calls, "results": results}
        issue |= {"number": version, **_scope(signed, {call.split(" ")[0] for call in calls})}
        sql = "UPDATE reports SET issue = ? WHERE case_id = ? AND number = ?"
        database.rows(sql, _text(issue), case["id"], version)


def _cycles_with_embryos(case: Json) -> list[str]:
    return [cycle["id"] for cycle in case["cycles"] if cycle["embryos"]]


def _scope(case: Json, called: set[str]) -> Json:
    """The cycles whose embryos a report gave calls for. Its signers saw each choice of a biopsy on its first page."""
    cycles = [cycle for cycle in case["cycles"] if any(embryo["id"] in called for embryo in cycle["embryos"])]
    chosen = [embryo for cycle in cycles for embryo in cycle["embryos"] if embryo["accepted_biopsy"]]
    return {
        "cycles": [cycle["id"] for cycle in cycles],
        "agreed": [f"{embryo['accepted_biopsy']} of {len(embryo['biopsies'])}" for embryo in chosen],
        "verdicts": dict.fromkeys(sorted(called)),
    }


def _with_names_at_signing(database: Database, case: Json, version: int) -> Json:
    """Undoes each renaming that the history has since then: “embryos E2 › name: E1 → E2”."""
    signed = copy.deepcopy(case)
    by_name = {embryo["name"]: embryo for cycle in signed["cycles"] for embryo in cycle["embryos"]}
    sql = "SELECT action, detail FROM history WHERE case_id = ? ORDER BY rowid DESC"
    for action, detail in database.rows(sql, case["id"]):
        if f"authorised version {version} of the report" in action:
            break
        renamed = [(old, by_name.pop(new, None)) for new, old in _RENAMING.findall(detail)]
        for old, embryo in renamed:
            if embryo:
                embryo["name"], by_name[old] = old, embryo
    else:
        return case
    # An embryo that came later may have taken a name that was given up, and a case cannot hold both.
    names = [embryo["name"].casefold() for cycle in signed["cycles"] for embryo in cycle["embryos"]]
    return signed if len(set(names)) == len(names) else case


def _text(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
