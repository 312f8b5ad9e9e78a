"""The guided path to a new case: couple, embryos, files, samples."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from embryogui.analysis.jobs import Job
from embryogui.case.case import Case
from embryogui.case.embryos import Cycle
from embryogui.case.samples import DataFile
from embryogui.errors import InputError
from embryogui.report.blocks import Table
from embryogui.shell import choosers
from embryogui.shell.forms import ValueForm
from embryogui.shell.grids import TableView
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, boxed, button, column, label, row
from embryogui.window.dialogs.condition_form import ConditionForm
from embryogui.window.dialogs.couple import CoupleForm
from embryogui.window.dialogs.embryos import EmbryoGrid
from embryogui.window.dialogs.files import read_files
from embryogui.window.dialogs.roles_table import RolesTable

_STEPS = ("The couple", "The embryos", "The files", "Whose is each sample?")


class NewCase(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, paths: Sequence[Path] = ()) -> None:
        super().__init__(parent, "New case", "Next")
        self._state = state
        self.files: list[DataFile] = []
        self._others: list[Path] = []
        self._reading: list[Job] = []
        self.setAcceptDrops(True)
        self.couple, self.condition = (
            CoupleForm(None, state.workspace.registry.consent_classes),
            ConditionForm(None, None),
        )
        self.embryos, self.roles = EmbryoGrid(None), RolesTable(state.project)
        self.cycle = ValueForm(Cycle, {"retrieval_date": "Egg retrieval"})
        self._file_table, self._bar = TableView(), QProgressBar(maximum=100, textVisible=False)
        hint = label(
            "Drop VCF, BCF, BAM, CRAM, array, STR or count files here. They can also be added later.", "muted"
        )
        tools = row(hint, button("Remove", self._remove), button("Add files…", self._choose), grow=hint)
        later = label(
            "A translocation, HLA matching or exclusion testing is added once the case is made.",
            "muted",
            wrap=False,
        )
        optional = row(
            label("The condition (leave it blank if there is no PGT-M)", "heading", wrap=False), None, later
        )
        self._pages = QStackedWidget()
        for page in (
            boxed(column(self.couple, optional, self.condition, None)),
            boxed(column(row(self.cycle, None), self.embryos, grow=self.embryos)),
            boxed(column(tools, self._bar, self._file_table, grow=self._file_table)),
            self.roles,
        ):
            self._pages.addWidget(page)
        self._back = button("Back", lambda: self._go(self._pages.currentIndex() - 1))
        self.buttons.insertWidget(2, self._back)
        # It stands beside Back, and a slip would lose every step.
        self.cancel.clicked.disconnect()
        self.cancel.clicked.connect(self.ask_to_close)
        self.add(self._pages, grow=self._pages)
        self.resize(1280, 610)
        self.finished.connect(self._stop_reading)
        state.runner.ticked.connect(self._show_progress)
        self._read(paths)
        self._go(0)
        self.couple.code.setFocus()

    def _go(self, step: int) -> None:
        self._pages.setCurrentIndex(step)
        self.heading.setText(f"Step {step + 1} of {len(_STEPS)}: {_STEPS[step]}")
        self._back.setVisible(step > 0)
        self._show_files()

    def _show_files(self) -> None:
        step = self._pages.currentIndex()
        self.ok.setText("Create the case" if step == 3 or (step == 2 and not self.files) else "Next")
        rows = [[f.name, f.kind_name, f.build or "Not stated", str(len(f.samples))] for f in self.files]
        self._file_table.show_table(Table(columns=["File", "Kind", "Build", "Samples"], rows=rows))
        self._show_progress()

    def _show_progress(self) -> None:
        self._reading = [job for job in self._reading if job in self._state.runner.jobs.active]
        self._bar.setVisible(bool(self._reading))
        self._bar.setValue(round(100 * self._reading[0].fraction) if self._reading else 0)

    def _case(self, step: int) -> Case:
        case = self.couple.applied(None)
        if self._state.project.id_of(case.code):
            raise InputError(f"The project already has a case “{case.code}”. Choose another ID.")
        if not self.condition.is_blank:
            # Until the files have told the build, either will do to check the variants' names.
            build = next((file.build for file in self.files if file.build), "GRCh38" if step < 2 else None)
            case = self.condition.applied(case, build)
        return self.embryos.applied(case.replace(cycles=[self.cycle.value()])) if step else case

    def commit(self) -> bool:
        step = self._pages.currentIndex()
        case = self._case(step)
        if step == 2 and self._reading:
            raise InputError("The files are still being read.")
        if step == 3 or (step == 2 and not self.files):
            self._state.add_case(self.roles.applied(case) if self.files else case)
            return True
        if step == 2:
            self.roles.show_files(case, self.files, self._others)
        self._go(step + 1)
        return False

    def _choose(self) -> None:
        self._read(choosers.choose_files(self, "Add the family's files"))

    def _read(self, paths: Sequence[Path]) -> None:
        if paths:
            self.problem.say("")
            read_files(self._state, self, "", paths, (), self._were_read, self.fail, self._reading.append)

    def _were_read(self, found: tuple[list[DataFile], list[Path]]) -> None:
        files, others = found
        self._others = list(dict.fromkeys(self._others + others))
        # A copy of a file is the same file.
        self.files = list({(file.sha256, file.samples): file for file in self.files + files}.values())
        self._go(min(self._pages.currentIndex(), 2))

    def _remove(self) -> None:
        if self._file_table.current_row is not None:
            del self.files[self._file_table.current_row]
            self._show_files()

    def _stop_reading(self) -> None:
        for job in self._reading:
            job.cancel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls())

    def dropEvent(self, event: QDropEvent) -> None:
        self._read([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])
