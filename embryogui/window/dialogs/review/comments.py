"""A comment for the report, on one embryo or on the whole cycle."""

from __future__ import annotations

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from embryogui.case.case import Case
from embryogui.case.embryos import Cycle, Embryo
from embryogui.case.typed_words import TypedWords
from embryogui.shell.forms import Choice
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog
from embryogui.window.dialogs.review.reasons import ConsentPromise


class CommentDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, subject: Embryo | Cycle) -> None:
        super().__init__(parent, f"The report's comment on {subject.name}")
        self._state, self._subject = state, subject
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlainText(subject.comment.text)
        stock = filter(None, map(str.strip, state.settings.stock_comments.splitlines()))
        self.stock = Choice({"": "Add a stock comment…"} | {line: line for line in stock})
        self.stock.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.stock.activated.connect(self._add_stock_comment)
        self._promise = ConsentPromise(state, subject.comment.free_of)
        self.add(self.text, self.stock, self._promise, grow=self.text)
        self.stock.setVisible(self.stock.count() > 1)
        self.resize(620, 340)
        self.text.setFocus()

    def _add_stock_comment(self) -> None:
        self.text.setPlainText(f"{self.text.toPlainText()} {self.stock.value()}".strip())
        self.stock.set_value("")

    def commit(self) -> None:
        self._state.apply(f"Commented on {self._subject.name}", self._commented)

    def _commented(self, case: Case) -> Case:
        comment = TypedWords(text=self.text.toPlainText().strip(), free_of=self._promise.free_of())
        if isinstance(self._subject, Embryo):
            return case.with_embryo(self._subject.replace(comment=comment))
        return case.with_cycle(self._subject.replace(comment=comment))
