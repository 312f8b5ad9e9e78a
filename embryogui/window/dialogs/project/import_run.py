"""Importing a run, or putting one right: its files and sheet, and then what the import will do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from embryogui.analysis.runs import Run, RunDetails
from embryogui.case.samples import DataFile
from embryogui.laboratory.runs.checking import Request
from embryogui.laboratory.runs.importing import Plan
from embryogui.laboratory.runs.sheet import Sheet, is_run_sheet, write_template
from embryogui.shell import choosers
from embryogui.shell.forms import ValueForm
from embryogui.shell.grids import TableView
from embryogui.shell.matching import ask_columns, or_question
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, Dialog, boxed, button, column, label, row
from embryogui.tables import Stated, UnclearColumns
from embryogui.window.dialogs.files import read_files
from embryogui.window.dialogs.project.run_sheet import SheetGrid

_FILES_NAMED = 3
_HELP = (
    "Each sample needs a row, with its case, patient and embryo. Leave Role empty for an embryo; otherwise write "
    "negative control, positive control (with its Expected result), father, mother or unused. "
    "Give Cycle and Tube for a case that has been tested before."
)


class ImportRun(Dialog):
    """``imported`` gets the run once it is in the project. ``replacing`` is the run to put right."""

    def __init__(
        self,
        state: ProjectState,
        parent: QWidget,
        imported: Callable[[Run], object],
        replacing: Run | None = None,
    ) -> None:
        super().__init__(
            parent, f"Put right the run {replacing.code}" if replacing else "Import a run", "Check"
        )
        self._state, self._imported, self._replacing = state, imported, replacing
        self._files: list[DataFile] = []
        self._plan: Plan | None = None
        self._saving = False
        self.form, self.grid = ValueForm(RunDetails, columns=2), SheetGrid()
        self._file_names, self._unread = label(), Banner()
        files = row(
            button("Add files…", lambda: self.take(choosers.choose_files(self, "Add the run's files"))),
            button("Remove the files", lambda: self._show_files([])),
            self._file_names,
            grow=self._file_names,
        )
        note = label(_HELP, "muted")
        sheet = row(
            button("Open a sheet…", self._choose_sheet),
            button("Save as Excel…", self._save_template),
            note,
            grow=note,
        )
        self._summary, self._cautions, self.changes = label(), Banner(), TableView()
        self._pages = QStackedWidget()
        self._pages.addWidget(boxed(column(self.form, files, self._unread, sheet, self.grid, grow=self.grid)))
        self._pages.addWidget(boxed(column(self._summary, self._cautions, self.changes, grow=self.changes)))
        self.add(self._pages, grow=self._pages)
        self._back = button("Back", lambda: self._show_plan(None))
        self.buttons.insertWidget(0, self._back)
        self._back.hide()
        self.setAcceptDrops(True)
        self.resize(1240, 660)
        if replacing:
            self.form.reset(replacing.details)
            self.grid.show_sheet(Sheet.of_run(replacing))
        self._show_files(replacing.files_at_hand if replacing else [])
        self.form.editors["code"].setFocus()

    def take(self, paths: Sequence[Path]) -> None:
        """The run's files, its sheet, or both."""

        def sorted_out(sheets: list[Path]) -> None:
            if len(sheets) > 1:
                self.fail(f"{sheets[0].name} and {sheets[1].name} are both sheets. Give one.")
                return
            if sheets:
                self._read_sheet(sheets[0], {})
            if data := [path for path in paths if path not in sheets]:
                read_files(
                    self._state, self, "Reading the run's files", data, self._files, self._add, self.fail
                )

        self._show_plan(None)
        self._state.runner.submit("", lambda _: list(filter(is_run_sheet, paths)), sorted_out, owner=self)

    def _add(self, found: tuple[list[DataFile], list[Path]]) -> None:
        files, others = found
        self._show_plan(None)
        self._show_files(list({file.id: file for file in [*self._files, *files]}.values()))
        if others:
            names = ", ".join(path.name for path in others[:_FILES_NAMED])
            self._unread.say(
                f"Not read, as they hold no counts or reads: {names}. If one is the sheet, open it.",
                "caution",
            )

    def _show_files(self, files: list[DataFile]) -> None:
        self._files = files
        self._unread.say("")
        samples = [name for file in files for name in file.samples if name]
        names = ", ".join(file.name for file in files[:_FILES_NAMED])
        if len(files) > _FILES_NAMED:
            names += f" and {len(files) - _FILES_NAMED} more"
        asked = "Add or drop the run's table of counts, or a BAM or CRAM file for each sample."
        self._file_names.setText(f"Samples: {len(samples)}, in {names}" if files else asked)
        self.grid.make_room_for(samples)

    def _choose_sheet(self) -> None:
        if path := choosers.choose_file(self, "Open the run's sheet"):
            self._read_sheet(path, {})

    def _read_sheet(self, path: Path, stated: Stated) -> None:
        def was_read(found: Sheet | UnclearColumns) -> None:
            if isinstance(found, UnclearColumns):
                ask_columns(self, found, lambda answer: self._read_sheet(path, answer))
                return
            self._show_plan(None)
            self._unread.say("")
            self.grid.show_sheet(found)
            self.grid.make_room_for([name for file in self._files for name in file.samples if name])

        work = or_question(lambda _: Sheet.read(path, stated))
        self._state.runner.submit("", work, was_read, self.fail, owner=self)

    def _save_template(self) -> None:
        if path := choosers.choose_target(self, "Save the sheet", "Run sheet", choosers.TABLES):
            rows, saved = self.grid.texts(), f"Saved {path}. Fill it in, and open it here."
            self._state.runner.submit(
                "",
                lambda _: write_template(path, rows),
                lambda _: self.problem.say(saved),
                self.fail,
                owner=self,
            )

    def _show_plan(self, plan: Plan | None) -> None:
        self._plan = plan
        self.problem.say("")
        self.ok.setEnabled(True)
        self.ok.setText("Import" if plan else "Check")
        self._back.setVisible(plan is not None)
        self._pages.setCurrentIndex(1 if plan else 0)
        if plan:
            self._summary.setText(f"Nothing has been changed yet. {plan.summary}")
            self._cautions.say(" ".join(plan.cautions), "caution")
            self.changes.show_table(plan.changes)

    def commit(self) -> bool:
        runner, workspace = self._state.runner, self._state.workspace
        if self._plan:
            self._saving = True
            runner.submit("", self._plan.carry_out, self._done, self._refused, owner=self)
        else:
            replacing = self._replacing.id if self._replacing else None
            request = Request(self.form.value(), list(self._files), self.grid.sheet(), replacing)
            runner.submit("", lambda _: Plan(workspace, request), self._show_plan, self.fail, owner=self)
        self.ok.setEnabled(False)
        return False

    def _done(self, run: Run) -> None:
        self.accept()
        self._imported(run)

    def _refused(self, message: str) -> None:
        self._saving = False
        self._show_plan(None)
        self.fail(message)

    def reject(self) -> None:
        """Once it is being saved, it is too late to cancel."""
        if not self._saving:
            super().reject()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.take([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])
