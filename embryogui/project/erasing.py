"""Erasing a case from one file, with what plugins have gathered from it. No plugin needs to be loaded.

A document that holds something of cases lists their ids in its summary, as ``from_cases``, and goes whole when one
of them is erased. If the summary also has ``by_line``, the content has one line for each of those ids, and only the
case's lines go. ``by_line`` names the summary's other lists that have an item for each line.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from itertools import compress
from typing import Any

from embryogui.case.case import Case
from embryogui.errors import InputError
from embryogui.project.database import Database
from embryogui.project.format_2.cohorts import link_to_cases
from embryogui.project.run_shares import erase_from_runs

# A shorter case ID, such as “12”, would be found in text that has nothing to do with the case.
_SHORTEST_TELLING_CODE = 4
# Larger documents are scores and reference panels. Searching them would take minutes.
_LARGEST_SEARCHED_BYTES = 20_000_000


def check_sources(database: Database, key: str, summary: Mapping[str, Any]) -> None:
    """A case may be erased while a worker is still gathering from it."""
    for case_id in filter(None, summary.get("from_cases", ())):
        if not database.value("SELECT 1 FROM cases WHERE id = ?", case_id):
            raise InputError(f"A case was erased while “{key}” was being made from it. Try again.")


def erase(database: Database, case_id: str) -> None:
    """Within a transaction, in a project or in a backup of any format."""
    code = database.value("SELECT code FROM cases WHERE id = ?", case_id)
    if code is None:
        return
    if database.value("PRAGMA user_version") == 1:
        link_to_cases(database)
    else:
        erase_from_runs(database, case_id)
    sql = "SELECT rowid, summary FROM documents WHERE instr(summary, ?)"
    for row, summary in database.rows(sql, json.dumps(case_id)):
        _erase_from_document(database, row, json.loads(summary), case_id)
    if len(code) >= _SHORTEST_TELLING_CODE:
        _erase_from_history(database, code)
    database.rows("DELETE FROM cases WHERE id = ?", case_id)


def wipe_remnants(database: Database) -> None:
    """After ``erase`` is committed. SQLite overwrites a deleted row, but not the copies of it that earlier moves
    between pages have left. Only writing every page anew removes those."""
    database.rows("VACUUM")


def _erase_from_document(database: Database, row: int, summary: dict[str, Any], case_id: str) -> None:
    kept = [source != case_id for source in summary.get("from_cases", ())]
    if all(kept):
        return
    lines = database.value("SELECT content FROM documents WHERE rowid = ?", row).split(b"\n")
    if "by_line" not in summary or len(lines) != len(kept) or not any(kept):
        database.rows("DELETE FROM documents WHERE rowid = ?", row)
        return
    content = b"\n".join(compress(lines, kept))
    shortened = {name: list(compress(summary[name], kept)) for name in ("from_cases", *summary["by_line"])}
    database.rows(
        "UPDATE documents SET sha256 = ?, summary = ?, content = ? WHERE rowid = ?",
        hashlib.sha256(content).hexdigest(),
        json.dumps(summary | shortened),
        content,
        row,
    )


def _as_a_word(text: str) -> str:
    """A pattern that finds “A-1”, but not within “A-12” or “A-1-B”."""
    return rf"(?<![\w-]){re.escape(text)}(?![\w-])"


def _erase_from_history(database: Database, code: str) -> None:
    """The project's own history quotes the names of documents, and a user may have named one after a case."""
    pattern = re.compile(_as_a_word(code), re.IGNORECASE)
    for row, action in database.rows("SELECT rowid, action FROM history WHERE case_id IS NULL"):
        if (without := pattern.sub("(an erased case)", action)) != action:
            database.rows("UPDATE history SET action = ? WHERE rowid = ?", without, row)


def documents_mentioning(database: Database, case: Case) -> list[str]:
    """The names of documents that have the case's ID, or its parents' or embryos' ids.

    Once the case is erased, these are the ones that never said that they came from it.
    """
    telling = [case.code, case.id, case.mother, case.father, *(embryo.id for embryo in case.embryos)]
    words = [word for word in telling if len(word) >= _SHORTEST_TELLING_CODE]
    found = []
    sql = "SELECT rowid, key, summary FROM documents WHERE length(content) <= ?"
    for row, key, summary in database.rows(sql, _LARGEST_SEARCHED_BYTES):
        content = database.value("SELECT content FROM documents WHERE rowid = ?", row) or b""
        text = f"{key} {summary} {content.decode(errors='replace')}"
        if any(word in text and re.search(_as_a_word(word), text) for word in words):
            found.append(key)
    return list(dict.fromkeys(found))
