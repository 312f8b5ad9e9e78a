"""A run's sheet in a grid, to type, paste or correct."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView

from embryogui.laboratory.runs.sheet import TITLES, Sheet
from embryogui.shell.paste_grid import PasteGrid

_TYPED = "The sheet"


class SheetGrid(PasteGrid):
    """Its rows have the numbers that they have in the sheet's file, so that a message means the same in both."""

    def __init__(self) -> None:
        super().__init__(TITLES)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.horizontalHeader().setMinimumSectionSize(90)
        self.verticalHeader().show()
        self.setAccessibleName("The run's sheet")
        self.forget()
        self.edited.connect(self._number_rows)

    def forget(self) -> None:
        self._name = _TYPED
        self._lines: list[int] = []
        self._notes: list[str] = []
        self.setRowCount(0)

    def show_sheet(self, sheet: Sheet) -> None:
        self._name, self._lines, self._notes = sheet.table.name, list(sheet.table.lines), sheet.notes()
        self.set_texts(sheet.grid())
        self._number_rows()

    def make_room_for(self, samples: Sequence[str]) -> None:
        """An empty grid gets the samples' names. One that is filled in only gets enough rows."""
        if not any(any(cells[1:]) for cells in self.texts()):
            self.forget()
            self.set_texts([[name] for name in samples])
        self.setRowCount(max(self.rowCount(), len(samples)))
        self._number_rows()

    def sheet(self) -> Sheet:
        self._number_rows()
        return Sheet.typed(self._name, self.texts(), self._lines).with_notes(self._notes)

    def _number_rows(self) -> None:
        last = max(self._lines, default=0)
        self._lines += range(last + 1, last + 1 + self.rowCount() - len(self._lines))
        self.setVerticalHeaderLabels(list(map(str, self._lines)))
        self.resizeColumnsToContents()
