"""The project file's format. Step n takes a file from version n - 1 to n; a released step never changes."""

from __future__ import annotations

from collections.abc import Callable

from embryogui.errors import InputError
from embryogui.project.database import APPLICATION_ID, Damaged, Database
from embryogui.project.format_2.upgrade import upgrade as to_format_2

_FIRST_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE cases (
    id TEXT PRIMARY KEY, code TEXT NOT NULL UNIQUE COLLATE NOCASE,
    couple TEXT NOT NULL, conditions TEXT NOT NULL, search TEXT NOT NULL, opened TEXT NOT NULL
);
CREATE INDEX cases_by_date ON cases (opened DESC, code);
CREATE TABLE case_bodies (case_id TEXT PRIMARY KEY REFERENCES cases ON DELETE CASCADE, body TEXT NOT NULL);
CREATE TABLE results (
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE, analysis TEXT NOT NULL,
    record TEXT NOT NULL, inputs TEXT NOT NULL, result TEXT NOT NULL, PRIMARY KEY (case_id, analysis)
);
CREATE TABLE history (
    case_id TEXT REFERENCES cases ON DELETE CASCADE,
    at TEXT NOT NULL, who TEXT NOT NULL, action TEXT NOT NULL, detail TEXT NOT NULL
);
CREATE INDEX history_by_case ON history (case_id);
CREATE TABLE reviews (case_id TEXT PRIMARY KEY REFERENCES cases ON DELETE CASCADE, review TEXT NOT NULL);
CREATE TABLE reports (
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE, version INTEGER NOT NULL,
    issue TEXT NOT NULL, pdf BLOB NOT NULL, PRIMARY KEY (case_id, version)
);
CREATE TRIGGER reports_are_locked BEFORE UPDATE ON reports
    BEGIN SELECT RAISE(ABORT, 'a signed report cannot change'); END;
CREATE TABLE documents (
    collection TEXT NOT NULL, key TEXT NOT NULL, sha256 TEXT NOT NULL, summary TEXT NOT NULL,
    content BLOB NOT NULL, PRIMARY KEY (collection, key)
);
CREATE TABLE signers (
    name TEXT PRIMARY KEY COLLATE NOCASE, title TEXT NOT NULL, salt BLOB NOT NULL, hash BLOB NOT NULL
);
"""


def _create(database: Database) -> None:
    database.rows(_FIRST_SCHEMA)


STEPS: list[Callable[[Database], None]] = [_create, to_format_2]


def check_format(database: Database) -> bool:
    """Whether the file needs migrating. A foreign file, or one from a newer version, is refused."""
    if database.value("PRAGMA application_id") != APPLICATION_ID:
        raise Damaged(database.path)
    version: int = database.value("PRAGMA user_version")
    if version > len(STEPS):
        raise InputError(
            f"{database.path.name} was saved by a newer EmbryoGUI (format {version}; this one reads up to "
            f"{len(STEPS)}). It has not been changed. Update EmbryoGUI on this computer."
        )
    return version < len(STEPS)


def migrate(database: Database) -> None:
    """All steps or none."""
    with database.transaction():
        for step in STEPS[database.value("PRAGMA user_version") :]:
            step(database)
        database.rows(f"PRAGMA user_version = {len(STEPS)}")
