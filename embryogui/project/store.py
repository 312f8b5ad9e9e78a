"""An open project. Every change is one transaction, with its line in the history."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from embryogui.analysis.contract import Document
from embryogui.analysis.results import KnownAnalysis, Outcome, ResultRecord
from embryogui.case.case import Case
from embryogui.case.couple import couple_names
from embryogui.errors import InputError
from embryogui.project import backups, unfinished
from embryogui.project.database import Database, MemoryCopy, Superseded, WrongPassphrase, is_encrypted
from embryogui.project.erasing import check_sources
from embryogui.project.history import Entry, add_entry, changes, settings_changes
from embryogui.project.migrations import check_format, migrate
from embryogui.project.sample_owners import claim_samples
from embryogui.project.settings import LaboratorySettings
from embryogui.project.sharing.attendance import Attendance
from embryogui.project.sharing.leases import Lease, Leases
from embryogui.project.sharing.lock import NotWritable, Occupied, Presence, computer_of, upkeep_lock
from embryogui.project.sharing.staff_roles import Member, StaffRole, decides_on_results
from embryogui.tables.cells import key

# A file up to this size is read through before it opens. A larger one is checked with its backup.
_VERIFY_BYTES = 8_000_000
MAX_DOCUMENT_BYTES = 900_000_000
# Two workstations may open a project of an older format at the same moment.
_UPGRADE_WAIT_SECONDS = 3


class Stale(InputError):
    """An edit was made on a version that someone has changed since."""


class Listing(NamedTuple):
    id: str
    code: str
    couple: str
    conditions: str


def search_condition(search: str) -> tuple[str, list[str]]:
    """SQL, and its values, for the cases that have each word in an ID, a name, a condition or a tube ID."""
    words = [word for word in map(key, search.split()[:20]) if word]
    return " AND ".join(["1", *["instr(search, ?)"] * len(words)]), words


class Project:
    """Safe to use from any thread. It is also the plugins' ``Library``."""

    def __init__(self, database: Database, passphrase: str | None) -> None:
        self.database, self.passphrase = database, passphrase
        self.path = database.path
        self.attendance = Attendance(lambda: self.database)
        self.read_only = True
        self._presence: Presence | None = None
        # What the user should be told on opening.
        self.notices: list[str] = []
        # ``database`` is the file itself, unless that has an older format and is only being read.
        self._file = database
        self._copied_version: int | None = None

    @classmethod
    def create(cls, path: Path, passphrase: str | None) -> Project:
        """A new project; with no passphrase it is not encrypted."""
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise InputError(
                f"{path.name} already exists. Choose another name: a project is never replaced."
            ) from None
        except OSError as error:
            raise InputError(f"The folder of {path.name} cannot be written to: {error.strerror}.") from None
        with ExitStack() as undo:
            undo.callback(path.unlink, missing_ok=True)
            project = cls(Database(path, passphrase, create=True), passphrase or None)
            undo.callback(project.close)
            migrate(project.database)
            project._join()
            undo.pop_all()
        return project

    @classmethod
    def open(cls, path: Path, passphrase: str | None = None, *, read_only: bool = False) -> Project:
        """Raises ``NotWritable`` where only ``read_only`` would work. A refused file is left untouched."""
        if not is_encrypted(path):
            passphrase = None
        elif not passphrase:
            raise WrongPassphrase(f"{path.name} is encrypted. Give its passphrase.")
        project = cls(Database(path, passphrase), passphrase)
        with ExitStack() as undo:
            undo.callback(project.close)
            outdated = check_format(project.database)
            if path.stat().st_size <= _VERIFY_BYTES:
                project.database.verify()
            if not read_only:
                project._start_writing()
            elif outdated:
                project._upgrade_in_memory()
            undo.pop_all()
        return project

    def _start_writing(self) -> None:
        database = self.database
        if database.connection.readonly("main"):
            raise NotWritable(f"{self.path.name} is write-protected.")
        self._join()
        if check_format(database):
            with upkeep_lock(self.path, _UPGRADE_WAIT_SECONDS):
                self._upgrade()
        try:
            with upkeep_lock(self.path):
                self.notices = unfinished.resume(database, self.passphrase)
        except Occupied:
            # Whoever has the lock does what is owed. A new passphrase, though, must find no other writer.
            if unfinished.staged(self.path).exists():
                raise Occupied(f"The passphrase of {self.path.name} is being changed right now.") from None
        self.leases.sweep()

    def _join(self) -> None:
        with self.database.transaction():
            self._presence = Presence(self.path)
        self.read_only = False

    def _upgrade(self) -> None:
        if check_format(self.database):
            unfinished.note_foreign_backups(self.database, self.passphrase)
            backups.make(self.database, self.passphrase)
            migrate(self.database)

    def _upgrade_in_memory(self) -> None:
        """A reader changes nothing, so workstations that have not been updated can still open the file."""
        version = self._file.version
        copy = MemoryCopy(self._file)
        if check_format(copy):
            migrate(copy)
        self.database, self._copied_version = copy, version

    @property
    def version_seen(self) -> int:
        """It changes whenever another workstation has saved something, which can then be read."""
        version = self._file.version
        if self._copied_version not in (None, version):
            self._upgrade_in_memory()
        return version

    @property
    def user(self) -> str:
        """The name that the history and results record."""
        return self.attendance.user

    @property
    def member(self) -> Member | None:
        """Whoever has signed in."""
        return self.attendance.member

    def require(self, role: StaffRole, to_do: str) -> None:
        """Raises unless someone with this role has signed in. In a laboratory with no people, anyone may."""
        self.attendance.require(role, to_do)

    def close(self) -> None:
        """A lease that is left ends with this workstation's presence."""
        self.database.close()
        self._file.close()
        if self._presence:
            self._presence.release()
            self._presence = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check_writable(self) -> None:
        if self.read_only:
            raise InputError(f"{self.path.name} is open read-only, so nothing can be changed.")

    @property
    def leases(self) -> Leases:
        self.check_writable()
        assert self._presence
        return Leases(self.database, self._presence)

    def others_leases(self) -> dict[str, Lease]:
        """By case id."""
        return {} if self.read_only else self.leases.of_others()

    def take_over(self, case_id: str) -> None:
        """End another workstation's lease. Its saved edits stay, and its next one is refused if it is stale."""
        with self.database.transaction():
            if lease := self.others_leases().get(case_id):
                with self.writing("Took over the case", case_id, f"From {lease.words}"):
                    self.leases.end(case_id)
                    self.leases.take(case_id, self.user)

    def other_computers(self) -> list[str]:
        """Where else the project is open to write."""
        with self.database.transaction():
            return sorted(set(map(computer_of, self._presence.others() if self._presence else ())))

    def together(self) -> AbstractContextManager[None]:
        self.check_writable()
        return self.database.transaction()

    @contextmanager
    def writing(self, action: str, case_id: str | None = None, detail: str = "") -> Iterator[Database]:
        self.check_writable()
        try:
            with self.database.transaction():
                # A newer release may have upgraded the file since it was opened here.
                check_format(self.database)
                self.require("operator", "make changes")
                yield self.database
                add_entry(self.database, case_id, self.user, action, detail)
        except Superseded:
            self.read_only = True
            raise

    def history(self, case_id: str | None) -> list[Entry]:
        """Newest first. With no case, the history of the project's own settings and documents."""
        sql = "SELECT at, who, action, detail FROM history WHERE case_id IS ? ORDER BY rowid DESC"
        return [Entry(*row) for row in self.database.rows(sql, case_id)]

    def changes_made(self, case_id: str | None) -> int:
        """It rises with every change to this case, or with no case to the project's own settings and documents."""
        return int(self.database.value("SELECT count(*) FROM history WHERE case_id IS ?", case_id))

    @property
    def settings(self) -> LaboratorySettings:
        return LaboratorySettings.model_validate_json(
            self.database.value("SELECT value FROM settings WHERE name='clinic'") or "{}"
        )

    def save_settings(self, settings: LaboratorySettings, before: LaboratorySettings | None = None) -> None:
        """``before`` is what a person was shown when they began to edit them."""
        with self.together():
            stored = self.settings
            if before not in (None, stored):
                raise Stale(
                    "The settings have been changed meanwhile, so yours were not saved. Open them again as they "
                    "are now, and make your edit again. The project's history says who changed what."
                )
            settings = stored.revised(settings)
            if settings.replace(references=stored.references) != stored:
                self.require("director", "change the laboratory's details, limits or policy")
            with self.writing("Changed the laboratory's settings", None, settings_changes(stored, settings)):
                sql = "INSERT OR REPLACE INTO settings VALUES ('clinic', ?)"
                self.database.rows(sql, settings.model_dump_json())

    def cases(self, search: str = "", limit: int = -1) -> list[Listing]:
        """Newest first."""
        where, words = search_condition(search)
        sql = (
            f"SELECT id, code, couple, conditions FROM cases WHERE {where} ORDER BY opened DESC, code LIMIT ?"
        )
        return [Listing(*row) for row in self.database.rows(sql, *words, limit)]

    def case(self, case_id: str) -> Case:
        body = self.database.value("SELECT body FROM case_bodies WHERE case_id = ?", case_id)
        if body is None:
            raise InputError("That case is no longer in the project.")
        return Case.model_validate_json(body)

    def has_case(self, case_id: str) -> bool:
        return bool(self.database.value("SELECT 1 FROM cases WHERE id = ?", case_id))

    def id_of(self, code: str) -> str | None:
        found: str | None = self.database.value("SELECT id FROM cases WHERE code = ?", code.strip())
        return found

    def save_case(self, case: Case, action: str, before: Case | None = None) -> None:
        """``before`` is the version that was edited, and None for a new case. It must still be the stored one."""
        couple = couple_names(case)
        conditions = ", ".join(condition.label for condition in case.conditions)
        searched = (
            *(case.code, case.requester, conditions),
            *(text for p in case.couple for text in (p.name, p.identifier, str(p.birth_date or ""))),
            *(biopsy.tube for embryo in case.embryos for biopsy in embryo.biopsies),
        )
        listing = (case.code, couple, conditions, " ".join(map(key, searched)), case.opened.isoformat())
        with self.writing(action, case.id, changes(before, case) if before else "") as database:
            self.leases.check(case.id, case.code)
            self._check_not_stale(case, before)
            if before and decides_on_results(before, case):
                self.require("reviewer", "decide on a call, a doubt, a biopsy, a limit or the pronuclei")
            if self.id_of(case.code) not in (None, case.id):
                raise InputError(f"The project already has a case “{case.code}”. Choose another ID.")
            database.rows(
                "INSERT INTO cases VALUES (?1,?2,?3,?4,?5,?6) ON CONFLICT (id) "
                "DO UPDATE SET code=?2, couple=?3, conditions=?4, search=?5, opened=?6",
                case.id,
                *listing,
            )
            database.rows("INSERT OR REPLACE INTO case_bodies VALUES (?,?)", case.id, case.model_dump_json())
            claim_samples(database, case)

    def _check_not_stale(self, case: Case, before: Case | None) -> None:
        if before is None:
            if self.has_case(case.id):
                raise Stale(f"Case {case.code} exists already. An edit must name the version it was made on.")
        elif self.case(case.id).model_dump_json() != before.model_dump_json():
            raise Stale(
                f"Case {before.code} has been changed meanwhile, so this edit was not saved. Look at the case "
                "as it is now, and make your edit again. Its History tab says who changed what."
            )

    def records(self, case_id: str) -> dict[str, ResultRecord]:
        rows = self.database.rows(
            "SELECT analysis, record FROM results WHERE case_id = ? ORDER BY 1", case_id
        )
        return {analysis: ResultRecord.model_validate_json(record) for analysis, record in rows}

    def result(self, case_id: str, analysis: str) -> tuple[str, str]:
        """The JSON of a stored result's inputs, and of the result."""
        sql = "SELECT inputs, result FROM results WHERE case_id = ? AND analysis = ?"
        for inputs, result in self.database.rows(sql, case_id, analysis):
            return inputs, result
        raise InputError("That result is no longer in the project.")

    def save_result(self, case_id: str, outcome: Outcome) -> None:
        record = outcome.record
        texts = [value.model_dump_json() for value in (record, outcome.inputs, outcome.result)]
        with self.writing(f"Ran {record.title}", case_id, record.software) as database:
            self.case(case_id)
            database.rows(
                "INSERT OR REPLACE INTO results VALUES (?,?,?,?,?)", case_id, record.analysis, *texts
            )
            self.note_if_deciding(record)

    def note_if_deciding(self, record: ResultRecord) -> None:
        """Within the transaction that stores the result."""
        if record.gives_grounds:
            row = (record.analysis, record.plugin, record.title)
            self.database.rows("INSERT OR REPLACE INTO deciding_analyses VALUES (?,?,?)", *row)

    def deciding_analyses(self) -> list[KnownAnalysis]:
        """Every analysis that has ever given a result here on which verdicts rest."""
        return [
            KnownAnalysis(*row) for row in self.database.rows("SELECT * FROM deciding_analyses ORDER BY 1")
        ]

    def discard_result(self, case_id: str, record: ResultRecord) -> None:
        with self.writing(f"Discarded the result of {record.title}", case_id) as database:
            database.rows("DELETE FROM results WHERE case_id = ? AND analysis = ?", case_id, record.analysis)

    def documents(self, collection: str) -> list[Document]:
        sql = "SELECT key, sha256, summary FROM documents WHERE collection = ? ORDER BY key"
        return [
            Document(collection=collection, key=name, sha256=digest, summary=json.loads(summary)).reading(
                partial(self._content, collection, name, digest)
            )
            for name, digest, summary in self.database.rows(sql, collection)
        ]

    def _content(self, collection: str, name: str, digest: str) -> bytes:
        sql = "SELECT content FROM documents WHERE collection = ? AND key = ? AND sha256 = ?"
        content: bytes | None = self.database.value(sql, collection, name, digest)
        if content is None:
            raise InputError(f"“{name}” was changed or removed meanwhile. Try again.")
        return content

    def put(self, collection: str, key: str, content: bytes, summary: dict[str, Any] | None = None) -> None:
        if len(content) > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"“{key}” is larger than the {MAX_DOCUMENT_BYTES // 10**6} MB that a project keeps."
            )
        row = (collection, key, hashlib.sha256(content).hexdigest(), json.dumps(summary or {}), content)
        with self.writing(f"Saved “{key}” in {collection}") as database:
            check_sources(database, key, summary or {})
            database.rows("INSERT OR REPLACE INTO documents VALUES (?,?,?,?,?)", *row)

    def delete(self, collection: str, key: str) -> None:
        with self.writing(f"Removed “{key}” from {collection}") as database:
            database.rows("DELETE FROM documents WHERE collection = ? AND key = ?", collection, key)
