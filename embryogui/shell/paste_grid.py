"""A grid to type or paste into."""

from __future__ import annotations

import csv
import html
import io
from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
    QToolTip,
    QWidget,
)

from embryogui.tables.cells import key
from embryogui.tables.headings import heading_keys, remarks_in

_MOST_PASTED_ROWS = 1000


class _Typing(QStyledItemDelegate):
    def __init__(self, grid: PasteGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def createEditor(self, parent: QWidget, option: Any, index: Any) -> QWidget:
        editor = QLineEdit(parent)
        editor.textEdited.connect(self._grid.typing)
        return editor


class PasteGrid(QTableWidget):
    """``typing`` fires at each keystroke in a cell, and ``edited`` once for a finished edit or a paste.

    A paste skips locked columns, and follows its own header if it has one. In a ``keyed`` grid, pasted rows
    that include the first column go to the rows of those names, whatever their order.
    """

    typing = Signal()
    edited = Signal()

    def __init__(self, columns: Sequence[str], *, grows: bool = True, keyed: bool = False) -> None:
        super().__init__(0, len(columns))
        self._grows, self._keyed, self._quiet = grows, keyed, False
        self._locked: Sequence[int] = ()
        self.setItemDelegate(_Typing(self))
        self.setHorizontalHeaderLabels(list(columns))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        )
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(28)
        self.itemChanged.connect(self._changed)

    def _changed(self) -> None:
        if not self._quiet:
            self.edited.emit()

    def texts(self) -> list[list[str]]:
        """What is being typed included."""
        items = ([self.item(r, c) for c in range(self.columnCount())] for r in range(self.rowCount()))
        rows = [[item.text().strip() if item else "" for item in cells] for cells in items]
        if isinstance(editor := self.indexWidget(self.currentIndex()), QLineEdit):
            rows[self.currentRow()][self.currentColumn()] = editor.text().strip()
        return rows

    def set_texts(self, rows: Sequence[Sequence[str]]) -> None:
        self.setRowCount(len(rows))
        self.show_cells(0, rows)

    def show_cells(self, left: int, rows: Sequence[Sequence[str]]) -> None:
        self._put((r, left + c, text) for r, cells in enumerate(rows) for c, text in enumerate(cells))

    def lock_columns(self, columns: Sequence[int]) -> None:
        """Their present cells can no longer be edited."""
        self._locked, self._quiet = columns, True
        for item in filter(None, (self.item(r, c) for r in range(self.rowCount()) for c in columns)):
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
        self._quiet = False

    def _put(self, cells: Iterable[tuple[int, int, str]], typed: bool = False) -> None:
        self._quiet = True
        for r, c, text in cells:
            if (item := self.item(r, c)) is None:
                self.setItem(r, c, QTableWidgetItem(text))
            elif item.text() != text and (not typed or item.flags() & Qt.ItemFlag.ItemIsEditable):
                item.setText(text)
        self._quiet = False
        if typed:
            self.edited.emit()

    def _title(self, column: int) -> str:
        return item.text() if (item := self.horizontalHeaderItem(column)) else ""

    def _column_called(self, heading: str) -> int | None:
        keys = heading_keys(heading)
        return next((c for c in range(self.columnCount()) if heading_keys(self._title(c)) & keys), None)

    def _in_their_units(self, columns: Sequence[int | None], headings: Sequence[str]) -> list[int | None]:
        """Without those whose headings and titles say different things in brackets, as two units do."""
        kept: list[int | None] = []
        for column, heading in zip(columns, headings, strict=True):
            own = set() if column is None else set(map(key, remarks_in(self._title(column))))
            given = set(map(key, remarks_in(heading)))
            kept.append(None if own and given and own != given else column)
        return kept

    def paste(self, text: str) -> None:
        reader = csv.reader(io.StringIO(text.rstrip("\r\n"), newline=None), delimiter="\t")
        rows = [[cell.strip() for cell in cells] for cells in reader][:_MOST_PASTED_ROWS]
        top, left = max(self.currentRow(), 0), max(self.currentColumn(), 0)
        named = [self._column_called(cell) for cell in (rows or [[]])[0]]
        if named and 2 * named.count(None) < len(named):
            places, headings, rows = self._in_their_units(named, rows[0]), rows[0], rows[1:]
            if skipped := [
                heading for heading, c in zip(headings, places, strict=True) if heading and c is None
            ]:
                words = f"Not pasted, as no column has that name and unit: {', '.join(skipped)}"
                QToolTip.showText(
                    self.mapToGlobal(self.rect().center()), f"<p>{html.escape(words)}</p>", self
                )
        else:
            places = [c for c in range(left, self.columnCount()) if c not in self._locked or c == 0]
        cells = [{c: t for c, t in zip(places, row, strict=False) if c is not None} for row in rows]
        targets = list(range(top, top + len(cells)))
        by_name = self._keyed and 0 in places
        if by_name:
            names = {row[0].casefold(): r for r, row in enumerate(self.texts())}
            cells = [row for row in cells if row.get(0)]
            targets = [names.setdefault(row[0].casefold(), len(names)) for row in cells]
        if self._grows and (by_name or not self._keyed):
            self.setRowCount(max([self.rowCount(), *(r + 1 for r in targets)]))
        fitting = [(r, row) for r, row in zip(targets, cells, strict=True) if r < self.rowCount()]
        self._put(((r, c, t) for r, row in fitting for c, t in row.items()), typed=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste(QApplication.clipboard().text())
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._put([(item.row(), item.column(), "") for item in self.selectedItems()], typed=True)
        else:
            super().keyPressEvent(event)
