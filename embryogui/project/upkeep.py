"""Changes that must reach the backups too: erasing a case, and a new passphrase."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import backups
from embryogui.project.database import Database
from embryogui.project.store import Project

SHORTEST_PASSPHRASE = 8


def check_passphrase(passphrase: str, repeated: str, what: str = "passphrase") -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise InputError(f"Use a {what} of at least {SHORTEST_PASSPHRASE} characters.")
    if passphrase != repeated:
        raise InputError(f"The two {what}s differ. Type them again.")


def erase_case(project: Project, case_id: str, progress: Progress) -> list[str]:
    """Overwrite a case, its results, reports and history. Returns the backups that could not be changed."""
    with project.writing("Erased a case") as database:
        database.rows("DELETE FROM cases WHERE id = ?", case_id)
    return _in_backups(
        project,
        project.passphrase,
        lambda copy: copy.rows("DELETE FROM cases WHERE id = ?", case_id),
        progress,
    )


def change_passphrase(project: Project, current: str, new: str, progress: Progress) -> list[str]:
    """Returns the backups that could not be changed."""
    old = project.passphrase
    if current != (old or ""):
        raise InputError("The current passphrase is wrong.")
    if project.read_only:
        raise InputError(f"{project.path.name} is open read-only, so its passphrase cannot be changed.")
    with project.upkeep:
        project.database.rekey(new)
        project.passphrase = new
    with project.writing("Changed the passphrase"):
        pass
    return _in_backups(project, old, lambda copy: copy.rekey(new), progress)


def _in_backups(
    project: Project, passphrase: str | None, change: Callable[[Database], object], progress: Progress
) -> list[str]:
    with project.upkeep:
        paths, missed = backups.existing(project.path), []
        for done, path in enumerate(paths):
            # Stopping halfway would leave the erased case, or the old passphrase, in some backups.
            progress.report(done / len(paths), "Updating the backups")
            try:
                with closing(Database(path, passphrase)) as copy:
                    change(copy)
            except InputError:
                missed.append(str(path))
    return missed
