"""Rotating backups, in a folder beside the project. Each is a whole project under the same passphrase."""

from __future__ import annotations

import datetime
import shutil
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import SUFFIX
from embryogui.project.database import Database, delete_file, is_encrypted, journal_of

KEEP = 10
_PAGES_IN_A_STEP = 200
_MOST_RESTARTS = 3
_PARTIAL = "unfinished"
_STAMP = "%Y-%m-%d %H.%M.%S.%f"


def folder_of(project: Path) -> Path:
    return Path(f"{project}.backups")


def existing(project: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder_of(project).glob(f"????-??-?? *{SUFFIX}"))


def opened(backup: Path, passphrase: str | None) -> closing[Database]:
    return closing(Database(backup, passphrase if is_encrypted(backup) else None))


def discard_partial(project: Path) -> None:
    """What is left of a backup that was interrupted."""
    for leftover in folder_of(project).glob(f"{_PARTIAL}*"):
        leftover.unlink()


def is_due(project: Path) -> bool:
    """Once on each day on which the project is used."""
    return not any(path.name.startswith(datetime.date.today().isoformat()) for path in existing(project))


def make(database: Database, passphrase: str | None, progress: Progress | None = None) -> Path:
    """Under the upkeep lock. Old backups go only once the new is sound."""
    target = folder_of(database.path) / f"{datetime.datetime.now():{_STAMP}}{SUFFIX}"
    unfinished = target.parent / _PARTIAL
    target.parent.mkdir(exist_ok=True)
    discard_partial(database.path)
    try:
        with closing(Database(unfinished, passphrase, create=True)) as copy:
            copy.rows("PRAGMA synchronous = OFF")
            _copy_pages(database, copy, progress or Progress())
            # The last step holds the project's lock, so the slow flush to disk is left until here.
            copy.rows("PRAGMA synchronous = FULL")
            copy.rows(f"PRAGMA user_version = {copy.value('PRAGMA user_version')}")
            copy.verify()
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
    for old in existing(database.path)[:-KEEP]:
        # Windows deletes no file that another program has open. It goes with a later backup.
        with suppress(OSError):
            delete_file(old)
    return target


def _copy_pages(database: Database, copy: Database, progress: Progress) -> None:
    """A few at a time, so that edits go on meanwhile. Each edit at another workstation makes SQLite start again,
    so in a busy laboratory the rest is copied in one step, for which the others wait."""
    with database.guarded():
        backup = copy.connection.backup("main", database.connection, "main")
    try:
        versions = set()
        while not backup.done:
            versions.add(database.version)
            pages = -1 if len(versions) > _MOST_RESTARTS else _PAGES_IN_A_STEP
            database.patiently(partial(backup.step, pages))
            progress.step(1 - backup.remaining / max(backup.page_count, 1))
    finally:
        # Closing uses the project's connection too.
        with database.held():
            backup.close(force=not backup.done)


def restore(backup: Path, target: Path) -> None:
    """Copy a backup to a new project file. Nothing is replaced, so a restore can lose nothing."""
    if target.exists():
        raise InputError(f"{target.name} already exists. Restore under a new name.")
    try:
        # The journal of a project that once had this name would be applied to the copy; the backup's own must be.
        journal_of(target).unlink(missing_ok=True)
        if journal_of(backup).exists():
            shutil.copyfile(journal_of(backup), journal_of(target))
        shutil.copyfile(backup, target)
    except OSError:
        delete_file(target)
        raise
