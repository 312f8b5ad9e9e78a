"""Changes that must reach the backups too: erasing a case, and a new passphrase."""

from __future__ import annotations

from contextlib import closing

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import backups, erasing, unfinished
from embryogui.project.database import Database
from embryogui.project.history import add_entry
from embryogui.project.lock import WriterLock
from embryogui.project.store import Project
from embryogui.project.unfinished import Unfinished, staged

SHORTEST_PASSPHRASE = 8


def check_passphrase(passphrase: str, repeated: str, what: str = "passphrase") -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise InputError(f"Use a {what} of at least {SHORTEST_PASSPHRASE} characters.")
    if passphrase != repeated:
        raise InputError(f"The two {what}s differ. Type them again.")


def erase_case(project: Project, case_id: str, progress: Progress) -> list[str]:
    """Overwrite all that the project and its backups hold of a case. Returns what the user must see to."""
    with project.upkeep:
        case = project.case(case_id)
        with project.writing("Erased a case") as database:
            erasing.erase(database, case_id)
            work = Unfinished.of(database)
            work.replace(erasing=(*work.erasing, case_id)).save(database)
        problems = unfinished.finish(project.database, project.passphrase, progress)
    if names := erasing.documents_mentioning(project.database, case):
        listed = ", ".join(f"“{name}”" for name in names)
        problems.append(f"The project's library still mentions it, in {listed}: delete these in their tabs.")
    return problems


def change_passphrase(project: Project, current: str, new: str, progress: Progress) -> list[str]:
    """Returns what the user must see to.

    No file is changed in place. Each gets a checked copy under the new passphrase, and one step decides: the
    project's copy takes its place. Before that step the copies count for nothing. After it, the project says that the
    backups' copies are to take their places, so the next opening can finish what a crash interrupted.
    """
    with project.upkeep:
        if current != (project.passphrase or ""):
            raise InputError("The current passphrase is wrong.")
        if project.read_only or project.lock is None:
            raise InputError(f"{project.path.name} is open read-only, so its passphrase cannot be changed.")
        # This refuses a writer that another has got ahead of, before it touches that one's backups.
        with project.database.transaction():
            pass
        unfinished.finish(project.database, project.passphrase, Progress())
        if Unfinished.of(project.database).replacing:
            raise InputError(
                "A backup from before the last change of passphrase is still open. Close it first."
            )
        try:
            missed = _stage_backups(project, new, progress.part(0, 0.8))
            progress.step(0.8, "Writing the project")
            _replace_project(project, project.lock, new, missed)
        except OSError as error:
            raise InputError(
                f"{project.path.name} could not be replaced ({error.strerror}), so its passphrase is as it was. "
                "Close it on every other workstation, also where it is open read-only, and try again."
            ) from None
        finally:
            problems = unfinished.finish(project.database, project.passphrase, Progress())
    return problems


def _stage_backups(project: Project, passphrase: str, progress: Progress) -> list[str]:
    """Returns the names of those that cannot be read. A copy that cannot be written stops the whole change."""
    paths, missed = backups.existing(project.path), []
    for done, path in enumerate(paths):
        progress.step(done / len(paths), "Writing the backups")
        readable = False
        try:
            with backups.opened(path, project.passphrase) as backup:
                backup.verify()
                readable = True
                backup.write_encrypted(staged(path), passphrase)
        except InputError:
            if readable:
                raise
            missed.append(path.name)
    return missed


def _replace_project(project: Project, lock: WriterLock, passphrase: str, missed: list[str]) -> None:
    database, new = project.database, staged(project.path)
    # Held throughout, so that no edit falls between the copy and the replacement.
    with database.guarded():
        database.write_encrypted(new, passphrase)
        with closing(Database(new, passphrase)) as copy, copy.transaction():
            action = "Changed the passphrase" if project.passphrase else "Encrypted the project"
            add_entry(copy, None, project.user, action)
            Unfinished.of(copy).leaving(missed).replace(replacing=True).save(copy)
        # A network share may refuse to replace a file that is open, even here.
        lock.let_go_of_file()
        try:
            database.replace_file(new, passphrase, project.passphrase)
            project.passphrase = passphrase
        finally:
            lock.hold_file()
