"""Adding files to a case, changing their samples' roles, and finding a file that has moved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from embryogui.analysis.input_files import record_files, with_checksum
from embryogui.analysis.jobs import Job
from embryogui.case.case import Case
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.progress import Progress
from embryogui.shell import choosers
from embryogui.shell.matching import ask_columns, or_question
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog
from embryogui.tables import Stated, UnclearColumns
from embryogui.window.dialogs.roles_table import RolesTable


class RolesDialog(Dialog):
    def __init__(
        self,
        state: ProjectState,
        parent: QWidget,
        case: Case,
        files: Sequence[DataFile],
        action: str,
        others: Sequence[Path] = (),
    ) -> None:
        super().__init__(parent, f"Confirm the samples of case {case.code}", "Confirm")
        self.roles = RolesTable(state.project)
        self.on_commit = lambda: state.apply(action, self.roles.applied, case.id)
        self.add(self.roles, grow=self.roles)
        self.roles.show_files(case, files, others)
        self.resize(1280, 600)


def read_files(
    state: ProjectState,
    parent: QWidget,
    title: str,
    paths: Sequence[Path],
    known: Sequence[DataFile],
    done: Callable[[tuple[list[DataFile], list[Path]]], object],
    failed: Callable[[str], object] | None = None,
    started: Callable[[Job], object] | None = None,
) -> None:
    """``record_files`` on a worker, again after each table whose columns the user has had to match."""
    answers: dict[tuple[str, ...], Stated] = {}

    def read() -> None:
        work = partial(record_files, paths, state.workspace.registry, known, answers=dict(answers))
        job = state.runner.submit(title, or_question(work), were_read, failed, owner=parent)
        if started:
            started(job)

    def were_read(found: tuple[list[DataFile], list[Path]] | UnclearColumns) -> None:
        if isinstance(found, UnclearColumns):
            ask_columns(parent, found, partial(answered, tuple(found.table.columns)))
        else:
            done(found)

    def answered(headings: tuple[str, ...], stated: Stated) -> None:
        answers[headings] = stated
        read()

    read()


def add_files(state: ProjectState, parent: QWidget, paths: Sequence[Path] = ()) -> None:
    if state.locked:
        state.runner.tell(state.locked)
        return
    if not (paths := paths or choosers.choose_files(parent, "Add the family's files")):
        return
    case = state.open_case

    def confirm_roles(found: tuple[list[DataFile], list[Path]]) -> None:
        files, others = found
        # The files go to the case that they were added to, whichever is on screen by now.
        names = ", ".join(file.name for file in files[:3]) + " and more" * (len(files) > 3)
        RolesDialog(state, parent, state.project.case(case.id), files, f"Added {names}", others).open()

    read_files(state, parent, f"Reading files: {case.code}", paths, case.files, confirm_roles)


def reassign_samples(state: ProjectState, parent: QWidget, file: DataFile) -> None:
    RolesDialog(state, parent, state.open_case, [file], f"Changed the roles in {file.name}").open()


def locate_file(state: ProjectState, parent: QWidget, file: DataFile) -> None:
    """Other missing files are looked for in the same folder. Only a matching checksum is accepted."""
    if not (path := choosers.choose_file(parent, f"Where is {file.name} now?")):
        return
    case = state.open_case
    places = {each: path.with_name(each.name) for each in case.files if each.id in state.missing_files}

    def work(progress: Progress) -> list[DataFile]:
        found = []
        for each, place in (places | {file: path}).items():
            if place.is_file():
                moved = with_checksum(each.replace(path=str(place), modified_ns=0), progress)
                found += [moved] * (moved.sha256 == each.sha256)
        if not any(each.id == file.id for each in found):
            raise InputError(f"{path.name} is not the file that was added: its checksum differs.")
        return found

    def relink(found: list[DataFile]) -> None:
        moved = {each.id: each for each in found}
        state.edit(
            f"Located {file.name}", lambda c: c.replace(files=[moved.get(f.id, f) for f in c.files]), case.id
        )

    state.runner.submit(f"Checking {path.name}", work, relink, owner=parent)
