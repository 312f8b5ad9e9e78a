"""Small widgets. Qt guesses that text with angle brackets is HTML, so users' text goes through these."""

from __future__ import annotations

import html
from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from embryogui.logs import describe
from embryogui.shell.entries import entries, first_entry
from embryogui.shell.turns import in_turns

Part = QWidget | QLayout | None


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    """Plain text. The roles are ``title``, ``heading``, ``figure`` (a large number), ``muted`` and ``error``."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def tooltip(text: str) -> str:
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def button(text: str, action: Callable[[], object] | None = None, *, primary: bool = False) -> QPushButton:
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("primary", primary)
    widget.setAutoDefault(False)
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def search_box(hint: str) -> QLineEdit:
    box = QLineEdit(placeholderText=hint)
    # The first such button has Qt load its icons, which would add to the time that a project's page takes.
    in_turns(box, map(box.setClearButtonEnabled, [True]))
    return box


def turn_off(widget: QWidget, reason: str) -> None:
    """A button that is off says why. An empty reason turns it on."""
    widget.setEnabled(not reason)
    widget.setToolTip(tooltip(reason))


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, grow: Part) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(8)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))


def row(*parts: Part, margin: int = 0, grow: Part = None) -> QHBoxLayout:
    """None is a stretch; ``grow`` is the part that takes the spare room."""
    _fill(layout := QHBoxLayout(), parts, margin, grow)
    return layout


def column(*parts: Part, margin: int = 0, grow: Part = None) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), parts, margin, grow)
    return layout


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(*parts: Part, grow: Part = None) -> QFrame:
    frame = QFrame()
    frame.setProperty("card", True)
    frame.setLayout(column(*parts, margin=12, grow=grow))
    return frame


def scrolled(content: QWidget | QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(boxed(content) if isinstance(content, QLayout) else content)
    return area


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Banner(QFrame):
    """A message in one of the report's tones. It is hidden while it has none."""

    def __init__(self, text: str = "", tone: str = "info", *buttons: QWidget) -> None:
        super().__init__()
        self._label = label()
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row(self._label, *buttons, margin=7, grow=self._label))
        self.say(text, tone)

    def say(self, text: str, tone: str = "info") -> None:
        self._label.setText(text)
        if self.property("tone") != tone:
            self.setProperty("tone", tone)
            self.style().polish(self)
        self.updateGeometry()
        if not text or self.parent():
            self.setVisible(bool(text))

    def text(self) -> str:
        return self._label.text()


class Fold(QWidget):
    """Something rarely needed, folded away under its title."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.toggle = QToolButton()
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setAutoRaise(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._content = content
        self.setLayout(column(self.toggle, content))
        self.toggle.toggled.connect(self._show)
        self._show(False)

    def _show(self, shown: bool) -> None:
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
        self._content.setVisible(shown)


class EmptyState(QWidget):
    """Says what is needed, above the buttons that add it."""

    def __init__(self, title: str = "", text: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self.title, self.text = label(title, "heading"), label(text, "muted")
        for words in (self.title, self.text):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(None, self.title, self.text, row(None, *buttons, None), None)
        layout.setContentsMargins(90, 20, 90, 40)
        self.setLayout(layout)


class Dialog(QDialog):
    """Show it with ``open()``. It stays open, with the message, while ``commit`` raises.

    Escape and the window's close button ask before they drop what has been entered.
    """

    def __init__(
        self, parent: QWidget, title: str, verb: str = "Save", commit: Callable[[], object] | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self.on_commit = commit
        self._as_opened: list[object] | None = None
        self.heading, self.body, self.problem = label(title, "heading"), column(), Banner()
        self.ok, self.cancel = button(verb, self._try, primary=True), button("Cancel", self.reject)
        self.ok.setDefault(True)
        self.buttons = row(None, self.cancel, self.ok)
        self._all = column(self.heading, self.body, self.problem, self.buttons, margin=16, grow=self.body)
        self.setLayout(self._all)

    def add(self, *parts: Part, grow: Part = None) -> None:
        _fill(self.body, parts, 0, grow)

    def commit(self) -> object:
        """Return False to stay open, as while a worker checks the answer."""
        return self.on_commit() if self.on_commit else None

    def fail(self, message: str) -> None:
        self.ok.setEnabled(True)
        # A form may have said the same while it was typed.
        for banner in self.findChildren(Banner):
            if banner.text() == message:
                banner.say("")
        self.problem.say(message, "bad")

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self._make_room()
        return handled

    def _make_room(self) -> None:
        """Qt does not grow a window for wrapped text, such as a message, and crushes the fields instead."""
        needed = self._all.totalMinimumHeightForWidth(self.width())
        if needed > self.height():
            self.resize(self.width(), min(needed, self.screen().availableSize().height()))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._as_opened is None:
            self.note_saved()
            if self.focusWidget() in (None, self.cancel):
                (first_entry(self) or self.ok).setFocus()

    def note_saved(self) -> None:
        """Escape has nothing to ask about until more is entered."""
        self._as_opened = entries(self)

    def has_unsaved_entries(self) -> bool:
        return entries(self) != self._as_opened

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.ask_to_close()
        else:
            super().keyPressEvent(event)

    def ask_to_close(self) -> None:
        if not self._asks_to_discard():
            self.reject()

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and self._asks_to_discard():
            event.ignore()
        else:
            super().closeEvent(event)

    def _asks_to_discard(self) -> bool:
        # A dialog with no Cancel has nothing to save.
        if self.cancel.isHidden() or not self.has_unsaved_entries():
            return False
        question = Dialog(self, "Discard what you have entered?", "Keep editing")
        question.cancel.setText("Discard")
        question.cancel.clicked.connect(self.reject)
        question.add(label("It has not been saved."))
        question.open()
        return True

    def _try(self) -> None:
        self.problem.say("")
        # A cell that is still being edited keeps its text until it loses the focus.
        self.ok.setFocus()
        try:
            if self.commit() is not False:
                self.accept()
        except Exception as error:
            self.fail(describe(error))


def confirm(parent: QWidget, title: str, text: str, verb: str, action: Callable[[], object]) -> Dialog:
    dialog = Dialog(parent, title, verb, action)
    dialog.add(label(text))
    dialog.open()
    return dialog
