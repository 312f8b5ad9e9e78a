"""The step from format 1 to format 2. It works on plain JSON, since the classes of today will change again."""

from __future__ import annotations

import json

from embryogui.project.database import Database

_SCHEMA = """
CREATE TABLE samples (
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE,
    file TEXT NOT NULL, name TEXT NOT NULL, subject TEXT NOT NULL, of_embryo INTEGER NOT NULL
);
CREATE INDEX samples_by_case ON samples (case_id);
CREATE INDEX samples_by_file ON samples (file);
CREATE TABLE deciding_analyses (name TEXT PRIMARY KEY, plugin TEXT NOT NULL, title TEXT NOT NULL);
"""


def upgrade(database: Database) -> None:
    database.rows(_SCHEMA)
    for case_id, body in database.rows("SELECT case_id, body FROM case_bodies"):
        _list_samples(database, case_id, json.loads(body))


def _list_samples(database: Database, case_id: str, case: dict) -> None:  # type: ignore[type-arg]
    files = {file["id"]: file for file in case["files"]}
    embryos = {embryo["id"] for cycle in case["cycles"] for embryo in cycle["embryos"]}
    for sample in case["samples"]:
        file = files[sample["file"]]
        name = sample["name"] if len(file["samples"]) != 1 else ""
        row = (case_id, file["sha256"] or file["path"], name, sample["subject"], sample["subject"] in embryos)
        database.rows("INSERT INTO samples VALUES (?,?,?,?,?)", *row)
