"""Where runs and their samples' calls are kept. Whatever writes here does so within its caller's transaction."""

from __future__ import annotations

import datetime
import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from embryogui.analysis.runs import Run
from embryogui.case.answers import Answer
from embryogui.case.messages import Message
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.project.database import Database
from embryogui.project.sample_owners import sample_key
from embryogui.values import Value


class Analysed(Value):
    """The run's analysis under the laboratory's limits, with the ``doubts`` that its controls raised.

    ``reads_checksum`` is of its samples' numbers of reads, which saving a file anew does not change.
    """

    analysis: str
    fingerprint: str
    software: str
    made: datetime.datetime
    made_by: str
    median_reads: int
    reads_checksum: str
    doubts: tuple[Message, ...]


class Review(Value):
    analysed: Analysed | None = None
    answers: tuple[Answer, ...] = ()


class RunHead(NamedTuple):
    """What is quick to read of a run."""

    id: str
    code: str
    date: str
    basis: str
    review: Review


class Holder(NamedTuple):
    """A case that has a sample, and the id of the person or embryo whose it is."""

    case_id: str
    code: str
    subject: str


def _heads(database: Database, rest: str, *values: object) -> list[RunHead]:
    rows = database.rows(f"SELECT id, code, date, basis, review FROM runs {rest}", *values)
    return [
        RunHead(run_id, code, date, basis, Review.model_validate_json(review))
        for run_id, code, date, basis, review in rows
    ]


def listed(database: Database, search: str = "", limit: int = -1) -> list[RunHead]:
    """Newest first."""
    rest = "WHERE instr(lower(code), lower(?)) ORDER BY date DESC, code LIMIT ?"
    return _heads(database, rest, search.strip(), limit)


def head(database: Database, run_id: str) -> RunHead:
    for found in _heads(database, "WHERE id = ?", run_id):
        return found
    raise InputError("That run is no longer in the project.")


def with_the_same_reads(database: Database, run_id: str, checksum: str) -> list[RunHead]:
    """Among the runs that were imported before this one."""
    rest = (
        "WHERE review ->> '$.analysed.reads_checksum' = ? AND rowid < (SELECT rowid FROM runs WHERE id = ?)"
    )
    return _heads(database, rest, checksum, run_id)


def exists(database: Database, run_id: str) -> bool:
    return bool(_heads(database, "WHERE id = ?", run_id))


def id_of(database: Database, code: str) -> str | None:
    found: str | None = database.value("SELECT id FROM runs WHERE code = ?", code.strip())
    return found


def load(database: Database, run_id: str) -> Run:
    body = database.value("SELECT body FROM runs WHERE id = ?", run_id)
    if body is None:
        raise InputError("That run is no longer in the project.")
    return Run.model_validate_json(body)


def holding(database: Database, files: Iterable[DataFile]) -> list[tuple[RunHead, list[DataFile]]]:
    """The runs that these files are in, each with those files. A file is known by its content."""
    found: dict[str, list[DataFile]] = {}
    for file in files:
        if run_id := database.value("SELECT run_id FROM run_files WHERE sha256 = ?", file.sha256):
            found.setdefault(run_id, []).append(file)
    return [(head(database, run_id), own) for run_id, own in sorted(found.items())]


def holders(database: Database, files: Iterable[DataFile]) -> dict[tuple[str, str], list[Holder]]:
    """Who has each sample of these files now, by ``sample_key``."""
    sql = "SELECT name, case_id, code, subject FROM samples JOIN cases ON id = case_id WHERE file = ?"
    found: dict[tuple[str, str], list[Holder]] = {}
    for file in files:
        for name, *holder in database.rows(sql, file.sha256):
            found.setdefault((file.sha256, name), []).append(Holder(*holder))
    return found


def holders_by_sample(database: Database, run: Run) -> list[list[Holder]]:
    """In the order of the run's samples."""
    held = holders(database, run.files_at_hand)
    files = {file.id: file for file in run.files}
    return [held.get(sample_key(files[sample.file], sample.name), []) for sample in run.samples]


def case_ids(database: Database, run: Run) -> list[str]:
    """Those that its sheet named, and any that has been given one of its samples since."""
    given = (holder.case_id for own in holders_by_sample(database, run) for holder in own)
    return list(dict.fromkeys([*run.additions, *given]))


def save(database: Database, run: Run) -> None:
    database.rows(
        "INSERT INTO runs VALUES (?1,?2,?3,?4,'{}',?5) ON CONFLICT (id) "
        "DO UPDATE SET code=?2, date=?3, basis=?4, body=?5",
        *(run.id, run.code, run.details.date.isoformat(), run.basis, run.model_dump_json()),
    )
    database.rows("DELETE FROM run_files WHERE run_id = ?", run.id)
    for file in run.files_at_hand:
        database.rows("INSERT INTO run_files VALUES (?,?)", file.sha256, run.id)
    database.rows("DELETE FROM run_cases WHERE run_id = ?", run.id)
    for case_id in run.additions:
        database.rows("INSERT INTO run_cases VALUES (?,?)", run.id, case_id)


def save_review(database: Database, run_id: str, review: Review) -> None:
    database.rows("UPDATE runs SET review = ? WHERE id = ?", review.model_dump_json(), run_id)


def delete(database: Database, run_id: str) -> None:
    database.rows("DELETE FROM runs WHERE id = ?", run_id)


def calls(database: Database, run_id: str, fingerprint: str, numbers: Collection[int]) -> dict[int, str]:
    """The JSON of those that are stored, by their samples' places in the run."""
    sql = (
        "SELECT sample, result FROM run_results "
        "WHERE run_id = ? AND fingerprint = ? AND sample IN (SELECT value FROM json_each(?))"
    )
    return dict(database.rows(sql, run_id, fingerprint, json.dumps(list(numbers))))


def save_calls(database: Database, run_id: str, fingerprint: str, texts: Mapping[int, str]) -> None:
    """A call that is stored already stays as it is."""
    for number, text in texts.items():
        database.rows("INSERT OR IGNORE INTO run_results VALUES (?,?,?,?)", run_id, fingerprint, number, text)


def forget_calls(database: Database, run_id: str) -> None:
    database.rows("DELETE FROM run_results WHERE run_id = ?", run_id)
