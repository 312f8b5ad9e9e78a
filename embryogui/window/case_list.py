"""The searchable list of cases."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QModelIndex, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QAbstractItemView, QFrame, QLineEdit, QListView, QStyle, QStyledItemDelegate

from embryogui.project.store import Listing
from embryogui.shell.grids import Index
from embryogui.shell.project_state import ProjectState
from embryogui.shell.theme import current_theme
from embryogui.shell.widgets import button, column, label, turn_off

# Nobody scrolls further, and the list then costs the same in a project of any size.
_SHOWN = 200


class _Entry(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(100, 64)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        theme = current_theme()
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.tones["info"][1]))
            painter.fillRect(option.rect.adjusted(0, 0, 3 - option.rect.width(), 0), QColor(theme.accent))
        box = option.rect.adjusted(10, 6, -6, -6)
        box.setHeight(box.height() // 3)
        for number, text in enumerate(index.data().split("\n")):
            font = QFont(option.font)
            font.setPixelSize(12 if number else 13)
            font.setWeight(QFont.Weight.Normal if number else QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(QColor(theme.muted if number else theme.text))
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)
            box.translate(0, box.height())
        painter.restore()


class CaseList(QFrame):
    def __init__(self, state: ProjectState, new_case: Callable[[], object]) -> None:
        super().__init__()
        self._state = state
        self.listed: list[Listing] = []
        self.setObjectName("sidebar")
        self.setFixedWidth(212)
        self.search = QLineEdit(placeholderText="Search cases", clearButtonEnabled=True)
        self._model = QStringListModel(self)
        self.view = QListView(uniformItemSizes=True)
        self.view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.view.setModel(self._model)
        self.view.setItemDelegate(_Entry(self))
        self._count, self._add = label("", "muted"), button("New case…", new_case, primary=True)
        self.setLayout(column(self._add, self.search, self.view, self._count, margin=10))
        self.search.textChanged.connect(self.refresh)
        self.search.returnPressed.connect(lambda: self.view.setCurrentIndex(self._model.index(0)))
        self.view.selectionModel().selectionChanged.connect(self._chosen)
        state.list_changed.connect(self.refresh)
        state.changed.connect(self._mark_open_case)
        self.refresh()

    def refresh(self) -> None:
        found = self._state.project.cases(self.search.text(), _SHOWN + 1)
        if found[:_SHOWN] != self.listed:
            self.listed = found[:_SHOWN]
            self._model.setStringList(
                ["\n".join(" ".join(t.split()) for t in case[1:]) for case in self.listed]
            )
        more = f"The newest {_SHOWN}. Search for others."
        self._count.setText(more if len(found) > _SHOWN else f"{len(found)} case{'s' * (len(found) != 1)}")
        self._mark_open_case()

    def _mark_open_case(self) -> None:
        turn_off(self._add, self._state.project_locked)
        rows = [
            row for row, each in enumerate(self.listed) if self._state.case and each.id == self._state.case.id
        ]
        self.view.setCurrentIndex(self._model.index(rows[0]) if rows else QModelIndex())

    def _chosen(self) -> None:
        for index in self.view.selectionModel().selectedIndexes():
            case_id = self.listed[index.row()].id
            if not self._state.case or self._state.case.id != case_id:
                self._state.show_case(case_id)
