"""The searchable list of cases."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QModelIndex, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QAbstractItemView, QFrame, QListView, QStyle, QStyledItemDelegate

from embryogui.laboratory.worklist import state_cell
from embryogui.project.worklist import Listed
from embryogui.report.blocks import TONE_MARKS
from embryogui.shell.grids import Index
from embryogui.shell.project_state import ProjectState
from embryogui.shell.theme import current_theme
from embryogui.shell.widgets import button, column, label, row, search_box, turn_off
from embryogui.window.checking import Checker

# Nobody scrolls further, and the list then costs the same in a project of any size.
_SHOWN = 200


class _Entry(QStyledItemDelegate):
    """Three lines: the case's ID, its couple and its state."""

    def __init__(self, cases: CaseList) -> None:
        super().__init__(cases)
        self._cases = cases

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
        inks = (
            theme.text,
            theme.muted,
            theme.tones[state_cell(self._cases.listed[index.row()].state).tone][0],
        )
        for number, (text, ink) in enumerate(zip(index.data().split("\n"), inks, strict=True)):
            font = QFont(option.font)
            font.setPixelSize(12 if number else 13)
            font.setWeight(QFont.Weight.Normal if number else QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(QColor(ink))
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, shown)
            box.translate(0, box.height())
        painter.restore()


def _lines(case: Listed) -> str:
    state = state_cell(case.state)
    last = "  ·  ".join(filter(None, (f"{TONE_MARKS[state.tone]} {state.text}", case.conditions)))
    return "\n".join(" ".join(line.split()) for line in (case.code, case.couple, last))


class CaseList(QFrame):
    def __init__(
        self,
        state: ProjectState,
        checker: Checker,
        go_home: Callable[[], object],
        new_case: Callable[[], object],
    ) -> None:
        super().__init__()
        self._state = state
        self._stored = checker.worklist.stored
        self.listed: list[Listed] = []
        self.setObjectName("sidebar")
        self.setFixedWidth(212)
        self.search = search_box("Search cases")
        self._model = QStringListModel(self)
        self.view = QListView(uniformItemSizes=True)
        self.view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.view.setModel(self._model)
        self.view.setItemDelegate(_Entry(self))
        self._count, self._add = label("", "muted"), button("New case…", new_case, primary=True)
        home = button("Worklist", go_home)
        home.setToolTip("Ctrl+Home")
        self.setLayout(column(row(home, self._add), self.search, self.view, self._count, margin=10))
        self.search.textChanged.connect(self.refresh)
        self.search.returnPressed.connect(lambda: self.view.setCurrentIndex(self._model.index(0)))
        self.view.selectionModel().selectionChanged.connect(self._chosen)
        checker.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        found = self._stored.newest(self.search.text(), _SHOWN + 1)
        if found[:_SHOWN] != self.listed:
            self.listed = found[:_SHOWN]
            scrolled_to = self.view.verticalScrollBar().value()
            self._model.setStringList(list(map(_lines, self.listed)))
            self.view.verticalScrollBar().setValue(scrolled_to)
        more = f"The newest {_SHOWN}. Search for others."
        self._count.setText(more if len(found) > _SHOWN else f"{len(found)} case{'s' * (len(found) != 1)}")
        self._mark_open_case()

    def _mark_open_case(self) -> None:
        turn_off(self._add, self._state.project_locked)
        case = self._state.case
        rows = [place for place, each in enumerate(self.listed) if case and each.id == case.id]
        self.view.setCurrentIndex(self._model.index(rows[0]) if rows else QModelIndex())

    def _chosen(self) -> None:
        for index in self.view.selectionModel().selectedIndexes():
            case_id = self.listed[index.row()].id
            if not self._state.case or self._state.case.id != case_id:
                self._state.show_case(case_id)
