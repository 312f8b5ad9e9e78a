"""The form's editors. A predictor that is one of a few words is chosen, and any other is typed."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QStyledItemDelegate, QWidget

from embryogui.shell.forms import Choice
from embryogui.shell.grids import Index
from embryogui.shell.widgets import Fold, boxed, column, label, tooltip
from embryogui_plugins.euploidy.entries import Reading
from embryogui_plugins.euploidy.method.predictors import COUNTS, FIELDS, OF_CYCLE, RATES

_CYCLE_FIELDS = (*(p for p in OF_CYCLE if not p.is_rate), *COUNTS, *(p for p in OF_CYCLE if p.is_rate))


def _offer(choice: Choice, words: Collection[str], text: str) -> None:
    """What was pasted or typed earlier in other words stays among the choices."""
    choice.set_choices({word: word or "Not known" for word in ("", *words, text)})
    choice.set_value(text)


class ChosenCell(QStyledItemDelegate):
    """Edits a grid's cell as a choice of words."""

    def __init__(self, grid: QWidget, words: Collection[str]) -> None:
        super().__init__(grid)
        self._words = words

    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        choice = Choice({})
        choice.setParent(parent)
        choice.activated.connect(lambda: self.commitData.emit(choice))
        return choice

    def setEditorData(self, editor: Any, index: Index) -> None:
        _offer(editor, self._words, index.data() or "")

    def setModelData(self, editor: Any, model: Any, index: Index) -> None:
        model.setData(index, editor.value())


class CycleFields(QWidget):
    """Those that the model uses come first, and the others are folded away.

    ``typed`` fires at every keystroke, and ``edited`` when an edit is finished.
    """

    typed = Signal()
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.lines = {each.key: QLineEdit() for each in _CYCLE_FIELDS if not each.levels}
        self.choices = {each.key: Choice({}) for each in _CYCLE_FIELDS if each.levels}
        for line in self.lines.values():
            line.textEdited.connect(self.typed)
            line.editingFinished.connect(self.edited)
        for choice in self.choices.values():
            choice.activated.connect(self.edited)
        self._titles = {each.key: label(each.label, wrap=False) for each in _CYCLE_FIELDS}
        self._used, self._others = QGridLayout(), QGridLayout()
        for grid in (self._used, self._others):
            grid.setContentsMargins(0, 0, 0, 0)
            grid.setVerticalSpacing(4)
            grid.setColumnStretch(1, 1)
        self.others = Fold("Not used by this model, kept for training", boxed(self._others))
        self.setLayout(column(self._used, self.others))

    def put_first(self, variables: Collection[str]) -> None:
        """A rate brings the counts that it is worked out from."""
        used = {*variables, *(count for name in variables for count in RATES.get(name, ()))}
        editors: dict[str, QWidget] = {**self.lines, **self.choices}
        placed: list[QWidget] = []
        for each in sorted(_CYCLE_FIELDS, key=lambda each: each.key not in used):
            grid, editor = self._used if each.key in used else self._others, editors[each.key]
            grid.addWidget(self._titles[each.key], len(placed), 0)
            grid.addWidget(editor, len(placed), 1)
            editor.setAccessibleName(each.label)
            if placed:
                QWidget.setTabOrder(placed[-1], editor)
            placed.append(editor)

    def texts(self) -> dict[str, str]:
        typed = {name: line.text().strip() for name, line in self.lines.items()}
        return typed | {name: choice.value() or "" for name, choice in self.choices.items()}

    def set_texts(self, texts: Mapping[str, str]) -> None:
        for name, line in self.lines.items():
            if line.text().strip() != texts.get(name, ""):
                line.setText(texts.get(name, ""))
        for name, choice in self.choices.items():
            _offer(choice, FIELDS[name].levels, texts.get(name, ""))

    def show_reading(self, reading: Reading) -> None:
        """What is worked out shows in grey."""
        for name, line in self.lines.items():
            worked_out = reading.values.get(name)
            line.setPlaceholderText("" if worked_out is None else f"{worked_out:.3g}")
            line.setToolTip(tooltip(reading.problems.get(name, "")))
