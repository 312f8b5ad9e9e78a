"""Answering a doubt."""

from __future__ import annotations

from PySide6.QtWidgets import QRadioButton, QWidget

from embryogui.case.answers import Answer
from embryogui.case.grounds import VERDICT_NAMES
from embryogui.case.tubes import names_in
from embryogui.errors import InputError
from embryogui.laboratory.reports.decisions import embryos_of
from embryogui.laboratory.runs.doubts import answer_for_run
from embryogui.laboratory.verdict.doubts import Question
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, Dialog, label
from embryogui.window.dialogs.review.reasons import ReasonForm


class AnswerDoubt(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, doubt: Question) -> None:
        super().__init__(parent, doubt.message.title, "Save the answer")
        case = state.open_case
        self._state, self._doubt, self._case_id = state, doubt, case.id
        outcome = VERDICT_NAMES[doubt.message.if_accepted]
        self.accepting = QRadioButton(
            f"Accept the doubt: the verdict becomes “{outcome}”, unless it is worse"
        )
        self.overruling = QRadioButton("Overrule the doubt: the result stands")
        self.why = ReasonForm(state, doubt.answer)
        if answer := doubt.answer:
            (self.accepting if answer.accepted else self.overruling).setChecked(True)
        if state.export_disclosure.allows(*doubt.message.consent):
            printing = "The report prints this doubt, your name and your reason on its first page."
        else:
            printing = (
                "The report may not disclose this doubt. Your name and reason stay in the case's history."
            )
        if doubt.run:
            printing += " The answer holds for every case of the run, so name no couple or sample in it."
        self.add(
            label(f"Embryos: {embryos_of(doubt, case)}"),
            Banner(doubt.message.text(names=names_in(case)), "caution"),
            self.accepting,
            self.overruling,
            self.why,
            label(printing, "muted"),
        )
        self.setMinimumWidth(620)
        self.why.setFocus()

    def commit(self) -> None:
        if not (self.accepting.isChecked() or self.overruling.isChecked()):
            raise InputError("Choose whether to accept the doubt or to overrule it.")
        answer = Answer(
            id=self._doubt.id,
            name=self._doubt.message.title,
            accepted=self.accepting.isChecked(),
            **dict(self.why.value()),
        )
        if self._doubt.run:
            answer_for_run(self._state.project, self._doubt.run, answer, self._doubt.answer)
            self._state.reload()
            self._state.list_changed.emit()
            return
        action = f"{answer.by} {'accepted' if answer.accepted else 'overruled'} the doubt “{answer.name}”"
        self._state.apply(action, lambda case: case.with_answer(answer), self._case_id)
