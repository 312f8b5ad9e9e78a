"""Each case's state as it was last worked out, so that listing them reads no case.

A row is current or absent. Triggers delete a case's rows with any change to it or to its run, and a row counts only
under its ``basis``: a checksum of the program and of all that the project's cases share.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from embryogui.project.database import Database
from embryogui.project.store import Project, search_condition

# The state of a case that has no current row.
UNCHECKED = "unchecked"

_SHARED = (
    "SELECT value FROM settings WHERE name = 'clinic'",
    "SELECT collection, key, sha256 FROM documents ORDER BY 1, 2",
    "SELECT name FROM deciding_analyses ORDER BY 1",
    "SELECT EXISTS (SELECT 1 FROM signers)",
)
_OWN_COPY = """
DROP TABLE IF EXISTS temp.worklist;
CREATE TEMP TABLE worklist AS SELECT * FROM main.worklist;
CREATE UNIQUE INDEX temp.own_by_case ON worklist (case_id, basis);
CREATE INDEX temp.own_by_state ON worklist (basis, state, since);
"""
_STATE = f"coalesce(state, '{UNCHECKED}')"
_COLUMNS = f"id, code, couple, conditions, {_STATE}, coalesce(since, opened), coalesce(detail, '')"
_EVERY_CASE = "cases LEFT JOIN worklist ON case_id = id AND basis = ?"


class Listed(NamedTuple):
    """``since`` is the date from which its age counts."""

    id: str
    code: str
    couple: str
    conditions: str
    state: str
    since: str
    detail: str


class Checked(NamedTuple):
    """``figures`` is JSON, for the indicators."""

    state: str
    since: str
    detail: str
    figures: str


class Mark(NamedTuple):
    """Taken before a case is checked. If it is the same afterwards, nothing changed in between."""

    case_id: str
    changes_of_the_case: int
    changes_of_the_project: int


class StoredStates:
    """``program`` tells apart whatever installations might give a case different states."""

    def __init__(self, project: Project, program: str) -> None:
        self._project = project
        self._program = program
        self._copied_version: int | None = None

    @property
    def _database(self) -> Database:
        """A reader of an older format gets a new one whenever the file changes."""
        return self._project.database

    @contextmanager
    def _reading(self) -> Iterator[int]:
        """Gives the basis. Where the file is read-only, a copy of the table in memory hides the file's own."""
        version = self._project.version_seen if self._project.read_only else None
        database = self._database
        with database.snapshot():
            if version != self._copied_version:
                database.rows(_OWN_COPY)
                self._copied_version = version
            shared = repr([self._program, *map(database.rows, _SHARED)])
            yield int.from_bytes(hashlib.sha256(shared.encode()).digest()[:7])

    @property
    def basis(self) -> int:
        with self._reading() as basis:
            return basis

    def counts(self, search: str = "") -> dict[str, int]:
        """By state, of the cases that match."""
        where, words = search_condition(search)
        with self._reading() as basis:
            if words:
                sql = f"SELECT {_STATE}, count(*) FROM {_EVERY_CASE} WHERE {where} GROUP BY 1"
                return dict(self._database.rows(sql, basis, *words))
            counts = dict(
                self._database.rows("SELECT state, count(*) FROM worklist WHERE basis = ? GROUP BY 1", basis)
            )
            if unchecked := self._database.value("SELECT count(*) FROM cases") - sum(counts.values()):
                counts[UNCHECKED] = unchecked
            return counts

    def newest(self, search: str = "", limit: int = -1) -> list[Listed]:
        """In any state."""
        return self._listed(f"{_EVERY_CASE} WHERE", "opened DESC, code", search, limit)

    def in_state(
        self, state: str, search: str = "", limit: int = -1, oldest_first: bool = True
    ) -> list[Listed]:
        if state == UNCHECKED:
            return self._listed(f"{_EVERY_CASE} WHERE state IS NULL AND", "opened DESC, code", search, limit)
        # SQLite reads the left table first, and a search passes over few cases that it must then look up.
        tables = "cases CROSS JOIN worklist" if search.strip() else "worklist CROSS JOIN cases"
        source = f"{tables} ON case_id = id WHERE basis = ? AND state = ? AND"
        return self._listed(source, "since" if oldest_first else "since DESC", search, limit, state)

    def _listed(self, source: str, order: str, search: str, limit: int, *values: str) -> list[Listed]:
        where, words = search_condition(search)
        sql = f"SELECT {_COLUMNS} FROM {source} {where} ORDER BY {order} LIMIT ?"
        with self._reading() as basis:
            return list(map(Listed._make, self._database.rows(sql, basis, *values, *words, limit)))

    def unchecked(self, limit: int) -> list[str]:
        """The ids of cases with no current row, those last worked on first."""
        count = self.counts().get(UNCHECKED, 0)
        sql = (
            f"SELECT id FROM {_EVERY_CASE} WHERE state IS NULL "
            "ORDER BY (SELECT max(rowid) FROM history WHERE history.case_id = id) DESC LIMIT ?"
        )
        with self._reading() as basis:
            return [case_id for (case_id,) in self._database.rows(sql, basis, limit)] if count else []

    def mark(self, case_id: str) -> Mark:
        return Mark(case_id, self._project.changes_made(case_id), self._project.changes_made(None))

    def store(self, checked_under: int, found: Sequence[tuple[Mark, Checked]]) -> None:
        """What has changed since its mark was taken stays unchecked. Nobody needs to be signed in."""
        database = self._database
        with (
            database.snapshot() if self._project.read_only else database.transaction(),
            self._reading() as basis,
        ):
            for mark, checked in found:
                if basis == checked_under and mark == self.mark(mark.case_id):
                    self._store_one(mark.case_id, basis, checked)

    def _store_one(self, case_id: str, basis: int, checked: Checked) -> None:
        """Only a difference is written, so that reading a case leaves the file as it is."""
        sql = "SELECT state, since, detail, figures FROM worklist WHERE case_id = ? AND basis = ?"
        if self._project.has_case(case_id) and checked not in self._database.rows(sql, case_id, basis):
            self._database.rows(
                "INSERT OR REPLACE INTO worklist VALUES (?,?,?,?,?,?)", case_id, basis, *checked
            )

    def prune(self) -> None:
        """Delete the rows of other bases, unless another workstation is there that may be using them."""
        project = self._project
        if not project.read_only and not project.other_computers():
            with project.together(), self._reading() as basis:
                self._database.rows("DELETE FROM worklist WHERE basis < ?1 OR basis > ?1", basis)

    def figures(self, since: str) -> tuple[list[str], bool]:
        """Those of the cases whose ``since`` is this date or later, and whether they are simulated: such cases count
        only until a real one has been analysed."""
        rows = (
            "FROM worklist WHERE basis = ? AND figures ->> 'simulated' = ? AND figures ->> 'tallies' != '[]'"
        )
        with self._reading() as basis:
            simulated = not self._database.value(f"SELECT 1 {rows} LIMIT 1", basis, False)
            found = self._database.rows(f"SELECT figures {rows} AND since >= ?", basis, simulated, since)
        return [figures for (figures,) in found], simulated
