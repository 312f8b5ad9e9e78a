"""What a person has entered in a dialog, so that one key does not throw it away."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTableView,
    QWidget,
)


def entries(dialog: QWidget) -> list[object]:
    """Two such lists are equal unless something has been entered in between. Passwords do not count."""
    lines = [line for line in dialog.findChildren(QLineEdit) if line.echoMode() == QLineEdit.EchoMode.Normal]
    return [
        [line.text() for line in lines if line.text()],
        [box.toPlainText() for box in dialog.findChildren(QPlainTextEdit)],
        [choice.currentIndex() for choice in dialog.findChildren(QComboBox)],
        [box.isChecked() for box in dialog.findChildren(QCheckBox)],
        [_typed_cells(table) for table in dialog.findChildren(QTableView)],
    ]


def _typed_cells(table: QTableView) -> list[object]:
    model = table.model()
    if model is None or table.editTriggers() == QAbstractItemView.EditTrigger.NoEditTriggers:
        return []
    cells = (
        model.index(row, column) for row in range(model.rowCount()) for column in range(model.columnCount())
    )
    return [cell.data() for cell in cells if cell.flags() & Qt.ItemFlag.ItemIsEditable and cell.data()]


def first_entry(dialog: QWidget) -> QWidget | None:
    """The first place where one can type or choose."""
    widget = dialog.nextInFocusChain()
    while widget is not None and widget is not dialog:
        takes_entries = isinstance(widget, QLineEdit | QPlainTextEdit | QComboBox | QCheckBox | QTableView)
        if takes_entries and widget.isVisible() and widget.isEnabled() and dialog.isAncestorOf(widget):
            return widget
        widget = widget.nextInFocusChain()
    return None
