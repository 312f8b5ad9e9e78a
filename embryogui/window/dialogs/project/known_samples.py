"""Marking embryos as known samples, and rerunning them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from PySide6.QtWidgets import QLineEdit, QWidget

from embryogui.case.findings import CarrierStatus, PloidyFinding
from embryogui.errors import InputError
from embryogui.laboratory.concordance import LATEST_RUNS, TITLE, name_of, rerun_known, status_words
from embryogui.laboratory.known_samples import KnownSample, as_called, known_samples, mark, unmark
from embryogui.laboratory.reports.letterhead import letterhead
from embryogui.laboratory.runs.calling import analysis_of_runs
from embryogui.laboratory.runs.controls import result_words
from embryogui.progress import Progress
from embryogui.report.blocks import Paragraph, Table
from embryogui.report.document import NOT_A_DEVICE, to_pdf
from embryogui.saving import save_bytes
from embryogui.shell import choosers
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.grids import TableView
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, button, label, row, turn_off


class MarkKnown(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, marked: Callable[[], object]) -> None:
        self._state, self._case = state, state.open_case
        super().__init__(parent, f"Mark an embryo of case {self._case.code} as known", "Mark")
        self._findings = list(state.view.findings) if state.view else []
        self.embryo = Choice({embryo.id: embryo.name for embryo in self._case.embryos})
        self.chromosomes = QLineEdit(placeholderText="Not known. Or euploid, 47,XY,+21, mosaic -7 (40%)")
        offered = {each: status_words(each) for each in get_args(CarrierStatus) if each != "inconclusive"}
        self.statuses = {each.id: Choice({None: "Not known"} | offered) for each in self._case.conditions}
        conditions = [(each.short_name, self.statuses[each.id]) for each in self._case.conditions]
        self.add(
            label("This starts from today's call. Correct it to what the laboratory knows.", "muted"),
            form_rows(("Embryo", self.embryo), ("Chromosomes", self.chromosomes), *conditions),
        )
        self.setMinimumWidth(620)
        self.embryo.currentIndexChanged.connect(self._show_call)
        self.accepted.connect(marked)
        self._show_call()

    def _show_call(self) -> None:
        self._called = as_called(self._case, self.embryo.value(), self._findings)
        self.chromosomes.setText(result_words(self._called.chromosomes) if self._called.chromosomes else "")
        for condition, choice in self.statuses.items():
            choice.set_value(self._called.statuses.get(condition))

    def _typed_chromosomes(self) -> PloidyFinding | None:
        text, called = self.chromosomes.text().strip(), self._called.chromosomes
        if not text:
            return None
        if called and text == result_words(called):
            return called
        try:
            return analysis_of_runs(self._state.workspace.registry)[1].read_result(text, self._case.build)
        except ValueError as problem:
            raise InputError(f"“{text}” {problem}.") from None

    def commit(self) -> None:
        statuses = {
            condition: choice.value() for condition, choice in self.statuses.items() if choice.value()
        }
        mark(
            self._state.project,
            self._called.replace(chromosomes=self._typed_chromosomes(), statuses=statuses),
        )


class KnownSamples(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Known samples", "Rerun and print…")
        self._state, self.table = state, TableView()
        self._marks: list[KnownSample] = []
        add = button("Mark an embryo…", lambda: MarkKnown(state, self, self._load).open())
        self._remove = button("Take the mark away", self._unmark)
        turn_off(
            add, state.project_locked or ("" if state.case and state.case.embryos else "Open its case first.")
        )
        note = (
            "After an upgrade or a changed limit, rerun these and print their concordance. The positive controls of "
            f"the latest {LATEST_RUNS} runs are rerun with them. No stored result changes."
        )
        self.add(label(note, "muted"), self.table, row(add, self._remove, None), grow=self.table)
        self.cancel.setText("Close")
        self.table.row_chosen.connect(lambda _: turn_off(self._remove, state.project_locked))
        self.resize(760, 480)
        self._load()

    def _load(self) -> None:
        project = self._state.project

        def work(progress: Progress) -> list[tuple[list[str], KnownSample]]:
            listed = []
            for known in known_samples(project):
                chromosomes = result_words(known.chromosomes) if known.chromosomes else ""
                statuses = ", ".join(map(status_words, known.statuses.values()))
                listed.append(([name_of(project.case(known.case), known), chromosomes, statuses], known))
            return sorted(listed, key=lambda pair: pair[0])

        self._state.runner.submit("", work, self._show, self.fail, owner=self)

    def _show(self, listed: list[tuple[list[str], KnownSample]]) -> None:
        self._marks = [known for _, known in listed]
        self.table.setCurrentIndex(self.table.rootIndex())
        self.table.show_table(
            Table(columns=["Sample", "Chromosomes", "PGT-M"], rows=[cells for cells, _ in listed])
        )
        turn_off(self._remove, "Choose a sample first.")

    def _unmark(self) -> None:
        if (place := self.table.current_row) is not None:
            project, known = self._state.project, self._marks[place]
            self._state.runner.submit(
                "", lambda _: unmark(project, known), lambda _: self._load(), self.fail, owner=self
            )

    def commit(self) -> bool:
        state = self._state
        if not (path := choosers.choose_target(self, "Save the concordance", TITLE, choosers.PDF)):
            return False

        def work(progress: Progress, target: Path = path) -> tuple[str, str]:
            found = rerun_known(state.workspace, progress.part(0, 0.9))
            blocks = [*found.blocks(), Paragraph(text=NOT_A_DEVICE, tone="muted")]
            save_bytes(target, to_pdf(letterhead(TITLE, blocks, found.settings), progress))
            return f"{found.answer} Saved {target}", "info" if found.passed else "caution"

        state.runner.submit("Rerunning the known samples", work, lambda told: state.runner.tell(*told))
        return True
