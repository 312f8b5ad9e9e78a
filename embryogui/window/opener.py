"""Making, opening and restoring projects. The slow parts, imports included, run on a worker."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox, QWidget

from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.project import SUFFIX
from embryogui.shell import choosers
from embryogui.shell.runner import Runner
from embryogui.shell.turns import in_turns
from embryogui.shell.widgets import Banner, Dialog, confirm, label
from embryogui.window.dialogs.passphrases import PROJECTS, UNRECOVERABLE, secret
from embryogui.window.preferences import remember_project

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

    from embryogui.laboratory.workspace import Workspace
    from embryogui.project.store import Project
    from embryogui.window.pages.project import ProjectPage


def _workspace(project: Project) -> Workspace:
    from embryogui.analysis.registry import Registry
    from embryogui.laboratory.workspace import Workspace

    return _warmed(Workspace(project, Registry()))


def _warmed(workspace: Workspace) -> Workspace:
    """Import and build here what the window is about to need."""
    importlib.import_module("embryogui.window.pages.project")
    _ = workspace.registry.analyses, workspace.project.settings
    for listed in workspace.project.cases(limit=1):
        workspace.standings(workspace.project.case(listed.id))
    return workspace


class Opener:
    def __init__(self, window: QWidget, runner: Runner, show: Callable[[Workspace], ProjectPage]) -> None:
        self._window, self._runner, self._show = window, runner, show
        self._scratch: list[TemporaryDirectory[str]] = []
        self._page: ProjectPage | None = None

    def _opened(self, workspace: Workspace) -> None:
        remember_project(workspace.project.path)
        self._page = self._show(workspace)
        if notices := workspace.project.notices:
            self._runner.tell(" ".join(notices), "caution")
        self._page.laboratory.back_up_daily()
        if workspace.project.attendance.has_people and not workspace.project.read_only:
            self._page.laboratory.who_is_working()

    def choose(self) -> None:
        if path := choosers.choose_file(self._window, "Open a project", f"{PROJECTS};;{choosers.ANY}"):
            self.open(path)

    def open(self, path: Path) -> None:
        if self._page and self._page.is_open and self._page.state.project.path.resolve() == path.resolve():
            self._runner.tell(f"{path.name} is already open.")
        else:
            self._attempt(path, None, False, None)

    def _attempt(self, path: Path, passphrase: str | None, read_only: bool, asking: Dialog | None) -> bool:
        def work(progress: Progress) -> Workspace | InputError:
            from embryogui.project.store import Project

            try:
                return _workspace(Project.open(path, passphrase, read_only=read_only))
            except InputError as refusal:
                return refusal

        self._runner.submit("", work, partial(self._answered, path, passphrase, asking), owner=self._window)
        return False

    def _answered(self, path: Path, passphrase: str | None, asking: Dialog | None, answer: Any) -> None:
        from shiboken6 import isValid

        from embryogui.project.database import WrongPassphrase
        from embryogui.project.sharing.lock import NotWritable

        if asking and isValid(asking):
            if isinstance(answer, WrongPassphrase):
                return asking.fail(str(answer))
            asking.accept()
        if isinstance(answer, WrongPassphrase):
            self._ask_passphrase(path)
        elif isinstance(answer, NotWritable):
            text = f"{answer} You can read it and export reports, but change nothing."
            again = partial(self._attempt, path, passphrase, True, None)
            confirm(self._window, "Open read-only?", text, "Open read-only", lambda: not again())
        elif isinstance(answer, InputError):
            self._runner.tell(str(answer), "bad")
        else:
            self._opened(answer)
        return None

    def _ask_passphrase(self, path: Path) -> None:
        dialog, passphrase = Dialog(self._window, f"Open {path.name}", "Open"), secret("Passphrase")

        def commit() -> bool:
            dialog.ok.setEnabled(False)
            return self._attempt(path, passphrase.text(), False, dialog)

        dialog.on_commit = commit
        dialog.add(label("This project is encrypted.", "muted"), passphrase)
        dialog.open()
        passphrase.setFocus()

    def create(self) -> None:
        if not (path := choosers.choose_target(self._window, "New project", f"Laboratory{SUFFIX}", PROJECTS)):
            return
        dialog = Dialog(self._window, f"Protect {path.name}", "Create")
        first, second = secret("Passphrase"), secret("The same again")
        plain = QCheckBox("Do not encrypt: anyone who gets this file can read every case")
        sex = QCheckBox(
            "Show X and Y to the laboratory's reviewers. Reports and exports still follow consent"
        )
        plain.toggled.connect(first.setDisabled)
        plain.toggled.connect(second.setDisabled)

        def commit() -> bool:
            passphrase, repeated = (None, None) if plain.isChecked() else (first.text(), second.text())
            reviewers_see_sex = sex.isChecked()

            def work(progress: Progress) -> Workspace:
                from embryogui.project.store import Project
                from embryogui.project.upkeep import check_passphrase

                if passphrase is not None:
                    check_passphrase(passphrase, str(repeated))
                project = Project.create(path, passphrase)
                if reviewers_see_sex:
                    project.save_settings(project.settings.replace(reviewers_see_sex=True))
                return _workspace(project)

            def done(workspace: Workspace) -> None:
                dialog.accept()
                self._opened(workspace)

            dialog.ok.setEnabled(False)
            self._runner.submit("", work, done, dialog.fail, owner=dialog)
            return False

        dialog.on_commit = commit
        dialog.add(first, second, Banner(UNRECOVERABLE, "caution"), plain, sex)
        dialog.open()
        first.setFocus()

    def restore(self) -> None:
        from embryogui.project import backups

        start = (
            backups.folder_of(self._page.state.project.path) if self._page and self._page.is_open else None
        )
        backup = choosers.choose_file(self._window, "Choose a backup", PROJECTS, start)
        if backup and (
            target := choosers.choose_target(self._window, "Restore as", f"Restored{SUFFIX}", PROJECTS)
        ):
            self._runner.submit(
                "Restoring", lambda _: backups.restore(backup, target), lambda _: self.open(target)
            )

    def demo(self, path: Path | None = None) -> None:
        """Without a path, the demo lasts until the window closes."""
        if path is None:
            from tempfile import TemporaryDirectory

            self._scratch.append(TemporaryDirectory(prefix="embryogui-demo-", ignore_cleanup_errors=True))
            path = Path(self._scratch[-1].name, f"Demo{SUFFIX}")

        def work(progress: Progress) -> Workspace:
            from embryogui.analysis.registry import Registry
            from embryogui.laboratory.commands import PASSPHRASE_VARIABLE
            from embryogui.laboratory.demo import make_demo

            return _warmed(make_demo(path, os.environ.get(PASSPHRASE_VARIABLE), Registry(), progress))

        def done(workspace: Workspace) -> None:
            self._page = page = self._show(workspace)
            in_turns(page, (step() for step in self._demo_steps(page) if page.is_open))

        self._runner.submit("Making the demo", work, done, key="demo")

    def _demo_steps(self, page: ProjectPage) -> list[Callable[[], object]]:
        from embryogui.laboratory.demo import CODE, add_demo_run

        state = page.state

        def add_run() -> None:
            work = partial(add_demo_run, state.workspace)
            self._runner.submit(
                "Adding the demo's run", work, lambda _: state.list_changed.emit(), owner=page
            )

        return [partial(state.show_case, state.project.id_of(CODE)), page.run_all, add_run]

    def tidy(self) -> None:
        while self._scratch:
            self._scratch.pop().cleanup()
