"""Rotating backups, in a folder beside the project. Each is a whole project under the same passphrase."""

from __future__ import annotations

import datetime
import shutil
from contextlib import closing
from pathlib import Path

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import SUFFIX
from embryogui.project.database import Database

KEEP = 10
_STAMP = "%Y-%m-%d %H.%M.%S.%f"


def folder_of(project: Path) -> Path:
    return Path(f"{project}.backups")


def existing(project: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder_of(project).glob(f"????-??-?? *{SUFFIX}"))


def is_due(project: Path) -> bool:
    """Once on each day on which the project is used."""
    return not any(path.name.startswith(datetime.date.today().isoformat()) for path in existing(project))


def make(database: Database, passphrase: str | None, progress: Progress | None = None) -> Path:
    """Copy a few pages at a time, so that edits go on meanwhile. Old backups go only once the new is sound."""
    target = folder_of(database.path) / f"{datetime.datetime.now():{_STAMP}}{SUFFIX}"
    partial = target.parent / "unfinished"
    target.parent.mkdir(exist_ok=True)
    for leftover in target.parent.glob("unfinished*"):
        leftover.unlink()
    try:
        with closing(Database(partial, passphrase, create=True)) as copy:
            copy.rows("PRAGMA synchronous = OFF")
            with database.guarded():
                backup = copy.connection.backup("main", database.connection, "main")
            with backup:
                while not backup.done:
                    with database.guarded():
                        backup.step(200)
                    if progress:
                        progress.step(1 - backup.remaining / max(backup.page_count, 1))
            # The last step holds the project's lock, so the slow flush to disk is left until here.
            copy.rows("PRAGMA synchronous = FULL")
            copy.rows(f"PRAGMA user_version = {copy.value('PRAGMA user_version')}")
            copy.verify()
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    for old in existing(database.path)[:-KEEP]:
        old.unlink()
    return target


def restore(backup: Path, target: Path) -> None:
    """Copy a backup to a new project file. Nothing is replaced, so a restore can lose nothing."""
    if target.exists():
        raise InputError(f"{target.name} already exists. Restore under a new name.")
    try:
        shutil.copyfile(backup, target)
    except OSError:
        target.unlink(missing_ok=True)
        raise
