"""A report's table on screen."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyle,
    QStyledItemDelegate,
    QTableView,
)

from embryogui.report.blocks import TONE_MARKS, Cell, Table, as_cell
from embryogui.shell.paste_grid import PasteGrid
from embryogui.shell.theme import current_theme
from embryogui.shell.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex
__all__ = ["Index", "PasteGrid", "TableView"]
_ROOT = QModelIndex()
_PADDING = 7
_ENOUGH, _WIDEST = 185, 420
# Columns are as wide as the first rows need.
_CELLS_MEASURED = 900


def _marked(cell: Cell) -> str:
    return f"{TONE_MARKS[cell.tone]} {cell.text}".strip()


class _Model(QAbstractTableModel):
    table = Table(columns=[], rows=[])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.columns)

    def cell(self, index: Index) -> Cell:
        return as_cell(self.table.rows[index.row()][index.column()])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self.cell(index).text
        if role == Qt.ItemDataRole.ToolTipRole:
            cell = self.cell(index)
            return (
                tooltip(f"{cell.text}\n{cell.detail}".strip()) if cell.detail or len(cell.text) > 16 else None
            )
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.columns):
            return None
        title = self.table.columns[section]
        return {
            Qt.ItemDataRole.DisplayRole.value: title,
            Qt.ItemDataRole.ToolTipRole.value: tooltip(title),
        }.get(role)


class _Painter(QStyledItemDelegate):
    def __init__(self, view: TableView, model: _Model, details: bool) -> None:
        super().__init__(view)
        self._model, self._details, self._theme = model, details, current_theme()
        self.strong, self.small = QFont(view.font()), QFont(view.font())
        self.strong.setWeight(QFont.Weight.DemiBold)
        self.small.setPixelSize(11)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        cell, theme = self._model.cell(index), self._theme
        ink, fill = theme.tones[cell.tone]
        coloured = cell.tone not in ("plain", "muted")
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, option.palette.highlight())
        if coloured:
            painter.fillRect(option.rect.adjusted(2, 2, -2, -3), QColor(fill))
        painter.setPen(QColor(theme.accent if option.state & QStyle.StateFlag.State_HasFocus else theme.line))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        lines = [(_marked(cell), ink, self.strong if coloured else option.font)]
        if self._details and cell.detail:
            lines.append((cell.detail, theme.muted, self.small))
        box = option.rect.adjusted(_PADDING, 4, -_PADDING + 2, -5)
        box.setHeight(box.height() // len(lines))
        for text, colour, font in lines:
            painter.setFont(font)
            painter.setPen(QColor(colour))
            shown = QFontMetrics(font).elidedText(
                " ".join(text.split()), Qt.TextElideMode.ElideRight, box.width()
            )
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, shown)
            box.translate(0, box.height())
        painter.restore()

    def widths_of(self, cell: Cell, plain: QFont) -> tuple[int, int]:
        """The room for its first line, and for both."""
        font = plain if cell.tone in ("plain", "muted") else self.strong
        main = QFontMetrics(font).horizontalAdvance(_marked(cell))
        detail = QFontMetrics(self.small).horizontalAdvance(cell.detail) if self._details else 0
        return main + 2 * _PADDING, max(main, min(detail, 260)) + 2 * _PADDING + 2


class TableView(QTableView):
    """Shows a report's ``Table``. ``details`` shows second lines; ``fit`` makes it as tall as its rows.

    ``row_chosen`` follows the selection. ``opened`` is a double click or Enter, with its row and column.
    """

    row_chosen = Signal(int)
    opened = Signal(int, int)

    def __init__(self, *, details: bool = False, fit: bool = False) -> None:
        super().__init__()
        self._model, self._fit = _Model(self), fit
        self._titles, self._needed, self._wanted = list[int](), list[int](), list[int]()
        self._painter = _Painter(self, self._model, details)
        self.setModel(self._model)
        self.setItemDelegate(self._painter)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(44 if details else 28)
        header = self.horizontalHeader()
        wrapping = Qt.AlignmentFlag(Qt.TextFlag.TextWordWrap.value)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | wrapping)
        header.setHighlightSections(False)
        self.selectionModel().currentRowChanged.connect(self._chosen)
        self.doubleClicked.connect(lambda index: self.opened.emit(index.row(), index.column()))

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_chosen.emit(index.row())

    @property
    def table(self) -> Table:
        return self._model.table

    @property
    def current_row(self) -> int | None:
        return self.currentIndex().row() if self.currentIndex().isValid() else None

    def show_table(self, table: Table) -> None:
        """Keeps the selected row's place."""
        if table == self.table:
            return
        chosen = self.current_row
        self._model.beginResetModel()
        self._model.table = table
        self._model.endResetModel()
        self._titles = [self.fontMetrics().horizontalAdvance(title) + 18 for title in table.columns]
        self._needed, self._wanted = [], []
        measured = table.rows[: min(60, _CELLS_MEASURED // max(len(table.columns), 1) + 1)]
        for index, (words, title) in enumerate(zip(table.columns, self._titles, strict=True)):
            cells = [self._painter.widths_of(as_cell(row[index]), self.font()) for row in measured]
            longest = max(map(self.fontMetrics().horizontalAdvance, words.split()), default=0) + 18
            self._needed.append(min(_ENOUGH, max(40, longest, title * 5 // 8, *(main for main, _ in cells))))
            self._wanted.append(min(_WIDEST, max(self._needed[-1], title, *(both for _, both in cells))))
        self._share_width()
        if chosen is not None and chosen < len(table.rows):
            self.selectRow(chosen)

    def _share_width(self) -> None:
        """Second lines and headings give way first, then long text, before the table scrolls sideways."""
        room, needed, wanted = self.viewport().width(), sum(self._needed), sum(self._wanted)
        if room >= wanted:
            widths = [width * room // wanted for width in self._wanted]
        else:
            share = max(0, room - needed) / max(wanted - needed, 1)
            widths = [
                int(low + share * (high - low)) for low, high in zip(self._needed, self._wanted, strict=True)
            ]
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width)
        wraps = any(title > width + 4 for title, width in zip(self._titles, widths, strict=True))
        self.horizontalHeader().setFixedHeight(self.fontMetrics().height() * (1 + wraps) + 14)
        if self._fit:
            scrolls = self.horizontalScrollBar().sizeHint().height() * (sum(widths) > room)
            self.setFixedHeight(self.height_for(min(len(self.table.rows), 40)) + scrolls)

    def height_for(self, rows: int) -> int:
        return self.horizontalHeader().height() + rows * self.verticalHeader().defaultSectionSize() + 2

    def sizeHint(self) -> QSize:
        return QSize(sum(self._wanted), self.height_for(min(len(self.table.rows), 12)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current_row is not None:
            self.opened.emit(self.current_row, self.currentIndex().column())
        else:
            super().keyPressEvent(event)
