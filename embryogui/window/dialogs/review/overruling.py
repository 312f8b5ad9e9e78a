"""Putting a person's call in the place of the program's."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit, QWidget

from embryogui.case.disclosure import Disclosure
from embryogui.case.embryos import Embryo
from embryogui.case.findings import PLOIDY_TEST
from embryogui.laboratory.verdict.overruling import call_words, findings_by_call, overrule, why_not_overruled
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, Dialog, button, label, turn_off
from embryogui.window.dialogs.review.reasons import ReasonForm

_CONSEQUENCES = (
    "The report prints the program's call beside yours, with your name and reason. If the verdict gets better, the "
    "authoriser must agree too. New data for this embryo return it to review."
)


class OverruleDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, embryo: Embryo, test: str, title: str) -> None:
        super().__init__(parent, f"Overrule {embryo.name}: {title}", "Overrule")
        case = state.open_case
        self._state, self._about = state, f"{title} of {embryo.name}"
        self._findings = findings_by_call(state.standings).get((embryo.id, test), [])
        self._earlier = next(
            (each for each in case.overrulings if (each.embryo, each.test) == (embryo.id, test)), None
        )
        calls = self._findings[0].other_calls(case) if self._findings else {}
        self.call = Choice({"": "Choose…", **calls}, self._earlier and self._earlier.call)
        self.description = QLineEdit(self._earlier.description if self._earlier else "")
        self.description.setPlaceholderText("Unless it is euploid. Such as: +21 (40%)")
        self.why = ReasonForm(state, self._earlier)
        rows: list[tuple[str, QWidget]] = [("Your call", self.call)]
        if test == PLOIDY_TEST:
            rows.append(("Which chromosomes", self.description))
        own = call_words(case, self._findings, Disclosure()) or "none"
        self.add(
            Banner(f"The program's call: {own}"), form_rows(*rows), self.why, label(_CONSEQUENCES, "muted")
        )
        if self._earlier:
            self.buttons.insertWidget(0, button("Go back to the program's call", self._withdraw))
        refusal = why_not_overruled(case, self._findings)
        turn_off(self.ok, refusal)
        self.problem.say(refusal, "caution")
        self.setMinimumWidth(640)

    def commit(self) -> None:
        call, why = self.call.value(), self.why.value()
        description = "" if call in ("euploid", "no_result") else self.description.text()
        self._state.apply(
            f"{why.by} overruled {self._about}",
            lambda case: overrule(case, self._findings, call, description, why),
        )

    def _withdraw(self) -> None:
        assert self._earlier
        earlier = self._earlier.id
        if self._state.edit(
            f"Withdrew the overruling of {self._about}", lambda case: case.without_overruling(earlier)
        ):
            self.accept()
