"""Changes that must reach the backups too: erasing a case, and a new passphrase."""

from __future__ import annotations

from contextlib import closing, suppress
from pathlib import Path

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import backups, erasing, unfinished
from embryogui.project.database import Damaged, Database
from embryogui.project.history import add_entry
from embryogui.project.sharing.lock import Occupied, upkeep_lock
from embryogui.project.store import Project
from embryogui.project.unfinished import Unfinished, staged

SHORTEST_PASSPHRASE = 8
# What only a director may do, as a refusal puts it.
ERASE = "erase a case"
CHANGE_PASSPHRASE = "change the passphrase"
# Long enough for a backup that is being made.
_WAIT_SECONDS = 60


def check_passphrase(passphrase: str, repeated: str, what: str = "passphrase") -> None:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise InputError(f"Use a {what} of at least {SHORTEST_PASSPHRASE} characters.")
    if passphrase != repeated:
        raise InputError(f"The two {what}s differ. Type them again.")


def back_up(project: Project, progress: Progress) -> Path:
    project.check_writable()
    with upkeep_lock(project.path, _WAIT_SECONDS):
        return _checked_backup(project, progress)


def back_up_daily(project: Project, progress: Progress) -> None:
    """The first workstation of the day makes it."""
    if not project.read_only and project.cases(limit=1):
        with suppress(Occupied), upkeep_lock(project.path):
            if backups.is_due(project.path):
                _checked_backup(project, progress)


def _checked_backup(project: Project, progress: Progress) -> Path:
    try:
        return backups.make(project.database, project.passphrase, progress)
    except Damaged:
        project.read_only = True
        raise Damaged(project.path) from None


def erase_case(project: Project, case_id: str, progress: Progress) -> list[str]:
    """Overwrite all that the project and its backups hold of a case. Returns what the user must see to."""
    project.check_writable()
    project.require("director", ERASE)
    with upkeep_lock(project.path, _WAIT_SECONDS):
        case = project.case(case_id)
        with project.writing("Erased a case") as database:
            project.leases.check(case_id, case.code)
            erasing.erase(database, case_id)
            work = Unfinished.of(database)
            gone = [each for each in work.taken_back if not project.has_case(each)]
            work.replace(erasing=(*work.erasing, case_id, *gone), taken_back=()).save(database)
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
    project.check_writable()
    project.require("director", CHANGE_PASSPHRASE)
    with upkeep_lock(project.path, _WAIT_SECONDS):
        if current != (project.passphrase or ""):
            raise InputError("The current passphrase is wrong.")
        _check_alone(project)
        unfinished.finish(project.database, project.passphrase, Progress())
        if Unfinished.of(project.database).replacing:
            raise InputError(
                "A backup from before the last change of passphrase is still open. Close it first."
            )
        try:
            missed = _stage_backups(project, new, progress.part(0, 0.8))
            progress.step(0.8, "Writing the project")
            _replace_project(project, new, missed)
        except OSError as error:
            raise InputError(
                f"{project.path.name} could not be replaced ({error.strerror}), so its passphrase is as it was. "
                "Close it on every other workstation, also where it is open read-only, and try again."
            ) from None
        finally:
            problems = unfinished.finish(project.database, project.passphrase, Progress())
    return problems


def _check_alone(project: Project) -> None:
    if computers := project.other_computers():
        raise InputError(
            f"{project.path.name} is also open on {', '.join(computers)}. Close it there, and try again. "
            "Its passphrase is as it was."
        )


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


def _replace_project(project: Project, passphrase: str, missed: list[str]) -> None:
    database, new = project.database, staged(project.path)

    def check() -> None:
        """From here on the staged copy turns away whoever opens the project."""
        _check_alone(project)
        if database.version != copied_version:
            raise InputError("Another workstation saved something meanwhile. The passphrase is as it was.")

    # Held throughout, so that no edit of this workstation's falls between the copy and the replacement.
    with database.guarded():
        copied_version = database.version
        database.write_encrypted(new, passphrase)
        with closing(Database(new, passphrase)) as copy, copy.transaction():
            action = "Changed the passphrase" if project.passphrase else "Encrypted the project"
            add_entry(copy, None, project.user, action)
            Unfinished.of(copy).leaving(missed).replace(replacing=True).save(copy)
        database.replace_file(new, passphrase, project.passphrase, check)
        project.passphrase = passphrase
