"""A form made from a value's declaration, with each problem shown by its field."""

from __future__ import annotations

import datetime
import types
import typing
from collections.abc import Mapping
from typing import Any, Generic, Literal, TypeVar

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from embryogui.errors import InputError
from embryogui.shell.widgets import column, label, row, tooltip
from embryogui.tables.cells import parse_date, parse_number
from embryogui.values import Value

V = TypeVar("V", bound=Value)

YES_NO: dict[bool | None, str] = {None: "Not known", True: "Yes", False: "No"}


class Choice(QComboBox):
    """A choice among values. The wheel never changes it, as it would while a page is being scrolled."""

    def __init__(self, choices: Mapping[Any, str], value: Any = None) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._values: list[Any] = []
        self.set_choices(choices)
        self.set_value(value)

    def set_choices(self, choices: Mapping[Any, str]) -> None:
        """Keeps the chosen value where it is still offered."""
        chosen, self._values = self.value(), list(choices)
        blocked = self.blockSignals(True)
        self.clear()
        self.addItems(list(choices.values()))
        self.set_value(chosen)
        self.blockSignals(blocked)

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def form_rows(*rows: tuple[str, QWidget]) -> QFormLayout:
    layout = QFormLayout(horizontalSpacing=8, verticalSpacing=8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, widget in rows:
        layout.addRow(_title_for(widget, title), widget)
    return layout


def _title_for(widget: QWidget, title: str) -> QLabel:
    words = label(title, wrap=False)
    # Short titles share one width, so that forms above each other line up.
    words.setMinimumWidth(max(122, words.sizeHint().width()))
    widget.setAccessibleName(title)
    return words


def _kind(info: FieldInfo) -> tuple[Any, bool]:
    """A field's type, and whether it may be None."""
    union = typing.get_origin(info.annotation) in (typing.Union, types.UnionType)
    kinds = typing.get_args(info.annotation) if union else (info.annotation,)
    kind = next(kind for kind in kinds if kind is not types.NoneType)
    return typing.get_args(kind)[0] if typing.get_origin(
        kind
    ) is typing.Annotated else kind, types.NoneType in kinds


class ValueForm(QWidget, Generic[V]):
    """Edits the fields that have a ``title``, or those named in ``titles``; the others keep their values.

    It knows text, numbers, dates, booleans and literals, each also with None. A field's
    ``json_schema_extra`` may give ``labels`` for its literals, or ``lines`` for long text. ``typed`` fires at
    every keystroke, ``edited`` when an edit is finished. ``editors`` has each field's widget. ``choices`` has,
    for a text field that is picked and not typed, the words for each of its values.
    """

    typed = Signal()
    edited = Signal()

    def __init__(
        self,
        model: type[V],
        titles: Mapping[str, str] | None = None,
        columns: int = 1,
        choices: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        super().__init__()
        self._model = model
        self._base: V | None = None
        self._titles = dict(titles or {n: info.title for n, info in model.model_fields.items() if info.title})
        self.editors: dict[str, Any] = {}
        self._problems: dict[str, QLabel] = {}
        # A form layout would keep room for the hidden problems.
        forms = [QGridLayout() for _ in range(columns)]
        for form in forms:
            form.setSpacing(8)
            form.setColumnStretch(1, 1)
            form.setAlignment(Qt.AlignmentFlag.AlignTop)
        for index, (name, title) in enumerate(self._titles.items()):
            info = model.model_fields[name]
            editor = self._among(choices[name]) if choices and name in choices else self._editor(info)
            problem = label("", "error")
            editor.setToolTip(tooltip(info.description or ""))
            self.editors[name], self._problems[name] = editor, problem
            form = forms[index * columns // len(self._titles)]
            form.addWidget(_title_for(editor, title), 2 * index, 0)
            form.addWidget(editor, 2 * index, 1)
            form.addWidget(problem, 2 * index + 1, 0, 1, 2)
            problem.hide()
            if not info.is_required():
                self._show(name, info.get_default(call_default_factory=True))
        self._problems[""] = label("", "error")
        self._problems[""].hide()
        side_by_side = row(*forms)
        side_by_side.setSpacing(24)
        self.setLayout(column(side_by_side, self._problems[""]))

    def _among(self, offered: Mapping[str, str]) -> Choice:
        choice = Choice({"": "Not chosen", **offered})
        choice.activated.connect(self._finished)
        return choice

    def _editor(self, info: FieldInfo) -> QWidget:
        kind, optional = _kind(info)
        extra: dict[str, Any] = info.json_schema_extra if isinstance(info.json_schema_extra, dict) else {}
        if kind is bool and not optional:
            box = QCheckBox()
            box.clicked.connect(self._finished)
            return box
        if kind is bool or typing.get_origin(kind) is Literal:
            labels = extra.get("labels", {})
            plain = {v: str(v).replace("_", " ") for v in typing.get_args(kind)}
            named = {v: labels.get(v, words[0].upper() + words[1:]) for v, words in plain.items()}
            choice = Choice(YES_NO if kind is bool else ({None: "Not known"} if optional else {}) | named)
            choice.activated.connect(self._finished)
            return choice
        if "lines" in extra:
            area = QPlainTextEdit(tabChangesFocus=True)
            area.setFixedHeight(18 * extra["lines"] + 12)
            return area
        line = QLineEdit(placeholderText="YYYY-MM-DD" if kind is datetime.date else "")
        line.textEdited.connect(self.typed)
        line.editingFinished.connect(self.edited)
        return line

    def _finished(self) -> None:
        self.typed.emit()
        self.edited.emit()

    def set_value(self, value: V) -> None:
        """Does nothing for the value last set, so a refresh never wipes what is being typed."""
        if value != self._base:
            self.reset(value)

    def reset(self, value: V) -> None:
        """Show this value, whatever has been typed."""
        self._base = value
        for name in self.editors:
            self._show(name, getattr(value, name))
        self.show_problems({})

    def _show(self, name: str, value: Any) -> None:
        editor = self.editors[name]
        if isinstance(editor, QCheckBox):
            editor.setChecked(value)
        elif isinstance(editor, Choice):
            editor.set_value(value)
        elif isinstance(editor, QPlainTextEdit):
            editor.setPlainText(value)
        elif not editor.hasFocus() or not self._reads_as(name, value):
            editor.setText(
                "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
            )

    def _reads_as(self, name: str, value: Any) -> bool:
        try:
            return bool(self._read(name) == value)
        except ValueError:
            return False

    def _read(self, name: str) -> Any:
        editor = self.editors[name]
        if isinstance(editor, QCheckBox):
            return editor.isChecked()
        if isinstance(editor, Choice):
            return editor.value()
        text = (editor.toPlainText() if isinstance(editor, QPlainTextEdit) else editor.text()).strip()
        kind, optional = _kind(self._model.model_fields[name])
        if not text and (optional or kind is not str):
            if optional:
                return None
            raise ValueError("Give a value.")
        try:
            if kind in (int, float):
                return kind(parse_number(text, whole=kind is int, percent="%" in self._titles[name]))
            return parse_date(text) if kind is datetime.date else text
        except ValueError as error:
            raise ValueError(f"“{text}” {error}.") from None

    def value(self, **others: Any) -> V:
        """The value as typed, with ``others`` set too. Or InputError, with each problem shown by its field."""
        fields, problems = dict(self._base) if self._base else {}, {}
        for name in self.editors:
            try:
                fields[name] = self._read(name)
            except ValueError as error:
                problems[name] = str(error)
        if not problems:
            try:
                made = self._model(**fields | others)
            except ValidationError as error:
                for found in error.errors():
                    place = str(found["loc"][0]) if found["loc"] else ""
                    words = found["msg"].removeprefix("Value error, ").replace("Input should", "It should")
                    problems[place if place in self.editors else ""] = words.rstrip(".") + "."
        self.show_problems(problems)
        if problems:
            name, words = next(iter(problems.items()))
            raise InputError(f"{self._titles[name]}: {words}" if name else words)
        return made

    def show_problems(self, problems: Mapping[str, str]) -> None:
        """By field name; the empty name is the form as a whole."""
        for name, widget in self._problems.items():
            widget.setText(problems.get(name, ""))
            widget.setVisible(name in problems)
