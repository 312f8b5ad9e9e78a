"""What the backups are still owed after an erasure or a new passphrase.

It is recorded in the same step as the change to the project, so that a crash can delay it but never lose it.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import backups, erasing
from embryogui.project.database import Database, delete_file, is_encrypted, journal_of
from embryogui.values import Value

_STAGED = ".new"


class Unfinished(Value):
    """``replacing``: the backups' staged copies have the project's passphrase, and are to take their places.
    ``erasing``: the ids of cases to erase from them. ``left_behind``: the names of those that a change missed.
    ``taken_back``: the ids of cases that left with their run. Their couples may have come back under new ids, so
    they leave the backups at the next erasure."""

    replacing: bool = False
    erasing: tuple[str, ...] = ()
    left_behind: tuple[str, ...] = ()
    taken_back: tuple[str, ...] = ()

    @classmethod
    def of(cls, database: Database) -> Unfinished:
        stored = database.value("SELECT value FROM settings WHERE name = 'unfinished'")
        return cls.model_validate_json(stored or "{}")

    def save(self, database: Database) -> None:
        if self != Unfinished.of(database):
            with database.transaction():
                database.rows(
                    "INSERT OR REPLACE INTO settings VALUES ('unfinished', ?)", self.model_dump_json()
                )

    def leaving(self, names: Sequence[str]) -> Unfinished:
        return self.replace(left_behind=sorted({*self.left_behind, *names}))


def staged(path: Path) -> Path:
    """Where a file's copy under a new passphrase waits."""
    return Path(f"{path.resolve()}{_STAGED}")


def resume(database: Database, passphrase: str | None) -> list[str]:
    """On opening a project to write, under the upkeep lock. Returns what the user should be told."""
    work, told = Unfinished.of(database), []
    if work.replacing:
        told.append("The last change of passphrase was interrupted, and has now reached the backups.")
    elif staged(database.path).exists() or _staged_backups(database.path):
        outcome = "the passphrase is as it was" if passphrase else "the project is not encrypted"
        told.append(f"A change of passphrase was interrupted before it took effect: {outcome}.")
    if work.erasing:
        told.append("The erasure of a case was interrupted, and has now reached the backups.")
    return told + finish(database, passphrase, Progress())


def finish(database: Database, passphrase: str | None, progress: Progress) -> list[str]:
    """Do what is owed and remove leftovers, under the upkeep lock. It can be repeated.

    Returns what the user must see to.
    """
    project, work, problems = database.path, Unfinished.of(database), []
    waiting = _settle_copies(project, work.replacing)
    paths = backups.existing(project)
    if passphrase and not waiting:
        work = work.leaving([path.name for path in paths if not _encrypt_if_plain(path, passphrase)])
    if work.erasing:
        work = work.leaving(_erase_from([*paths, *waiting], passphrase, work.erasing, progress))
        try:
            erasing.wipe_remnants(database)
            work = work.replace(erasing=())
        except InputError as error:
            problems.append(f"Scraps of an erased case may remain until the project is next opened. {error}")
    left_behind = [path.name for path in paths if path.name in work.left_behind]
    work.replace(replacing=work.replacing and bool(waiting), left_behind=left_behind).save(database)
    if work.replacing:
        left_behind += [copy.stem for copy in waiting]
    if left_behind:
        problems.append(
            "These backups could not be updated, and may have an earlier passphrase, or none, or an erased case. "
            f"Delete them from {backups.folder_of(project)}: {', '.join(dict.fromkeys(left_behind))}."
        )
    return problems


def _settle_copies(project: Path, replacing: bool) -> list[Path]:
    """Put the backups' staged copies in place, or else delete them. Returns those that are still there."""
    with suppress(OSError):
        backups.discard_partial(project)
    with suppress(OSError):
        delete_file(staged(project))
    waiting = []
    for copy in _staged_backups(project):
        try:
            if replacing:
                _put_in_place(copy)
            else:
                delete_file(copy)
        except OSError:
            waiting.append(copy)
    return waiting


def note_foreign_backups(database: Database, passphrase: str | None) -> None:
    """Format 1 kept no record of a change of passphrase that missed some backups, so each is tried once."""
    missed = []
    for path in backups.existing(database.path):
        try:
            with backups.opened(path, passphrase):
                pass
        except InputError:
            missed.append(path.name)
    Unfinished.of(database).leaving(missed).save(database)


def _staged_backups(project: Path) -> list[Path]:
    return sorted(backups.folder_of(project).glob(f"*{_STAGED}"))


def _put_in_place(copy: Path) -> None:
    backup = copy.with_suffix("")
    journal_of(backup).unlink(missing_ok=True)
    copy.replace(backup)


def _encrypt_if_plain(backup: Path, passphrase: str) -> bool:
    """Whether it is encrypted now."""
    try:
        if not is_encrypted(backup):
            with backups.opened(backup, None) as plain:
                plain.write_encrypted(staged(backup), passphrase)
            _put_in_place(staged(backup))
    except (InputError, OSError):
        with suppress(OSError):
            delete_file(staged(backup))
        return False
    return True


def _erase_from(
    paths: Sequence[Path], passphrase: str | None, case_ids: Sequence[str], progress: Progress
) -> list[str]:
    """Returns the names of the backups that could not be changed."""
    missed = []
    for done, path in enumerate(paths):
        progress.report(done / len(paths), "Updating the backups")
        try:
            with backups.opened(path, passphrase) as backup:
                with backup.transaction():
                    for case_id in case_ids:
                        erasing.erase(backup, case_id)
                erasing.wipe_remnants(backup)
        except InputError:
            missed.append(path.name)
    return missed
