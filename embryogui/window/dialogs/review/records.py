"""Filling in what a report must record."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit, QWidget

from embryogui.case.case import Case
from embryogui.errors import InputError
from embryogui.laboratory.signatures.required import tested_biopsies
from embryogui.shell.forms import form_rows
from embryogui.shell.grids import PasteGrid
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, button, label, row
from embryogui.window.dialogs.biopsies import COLUMNS, as_cells, from_cells


class RecordsDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, case_id: str, cycle_id: str | None) -> None:
        self._state, self._case = state, state.project.case(case_id)
        super().__init__(parent, f"The record of case {self._case.code}")
        cycle = next((each for each in self._case.cycles if each.id == cycle_id), None)
        self._cycle_id = cycle.id if cycle and cycle.requester else None
        self._tested = tested_biopsies(self._case, cycle)
        self.requester = QLineEdit(self._case.requester_of(cycle))
        self.grid = PasteGrid(["Embryo", *COLUMNS], grows=False)
        self.grid.set_texts([[embryo.name, *as_cells(biopsy)] for embryo, biopsy in self._tested])
        self.grid.lock_columns([0])
        note = label("A report needs its requester, and each biopsy's tube ID, date and witness.", "muted")
        fill = button("Copy this cell to the empty ones of its column", self._fill_column)
        self.add(
            form_rows(("Requested by", self.requester)), row(note, fill, grow=note), self.grid, grow=self.grid
        )
        self.resize(920, 480)

    def _fill_column(self) -> None:
        rows, place = self.grid.texts(), self.grid.currentColumn()
        if place > 0:
            text = rows[self.grid.currentRow()][place]
            self.grid.show_cells(place, [[cells[place] or text] for cells in rows])

    def commit(self) -> None:
        self._state.apply("Completed the record", self._completed, self._case.id)

    def _completed(self, case: Case) -> Case:
        if case != self._case:
            raise InputError("The case has been changed meanwhile. Close this, and open it again.")
        for (embryo, biopsy), (_, *cells) in zip(self._tested, self.grid.texts(), strict=True):
            embryo = case.embryo(embryo.id)
            biopsies = [from_cells(cells, each) if each.id == biopsy.id else each for each in embryo.biopsies]
            case = case.with_embryo(embryo.replace(biopsies=biopsies))
        requester = self.requester.text().strip()
        for cycle in case.cycles:
            if cycle.id == self._cycle_id:
                return case.with_cycle(cycle.replace(requester=requester))
        return case.replace(requester=requester)
