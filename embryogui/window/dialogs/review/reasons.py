"""The parts of a dialog in which a person types words that a report prints."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from embryogui.case.answers import Reasoned
from embryogui.laboratory.verdict.overview import Overview
from embryogui.shell.forms import form_rows
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import column, label


class ConsentPromise(QWidget):
    """Where the couple has declined something, words are printed only if their writer ticks that they do not tell it.

    ``withheld`` are those consent classes: by default, the open case's.
    """

    def __init__(
        self, state: ProjectState, free_of: Sequence[str] = (), withheld: Sequence[str] | None = None
    ) -> None:
        super().__init__()
        if withheld is None:
            withheld = Overview(state.verdicts, state.export_disclosure).withheld
        self._declined = [name for name in withheld if name != "sex"]
        titles = state.workspace.registry.consent_classes
        declined = ", ".join(titles.get(name, name).lower() for name in self._declined)
        self.box = QCheckBox(f"These words say nothing of: {declined}".replace("&", "&&"))
        self.box.setChecked(set(self._declined) <= set(free_of))
        notes = ["Write nothing of parentage."]
        if self._declined:
            notes.append(
                "The couple chose not to be told that. Without the tick, the report leaves these words out."
            )
        if "sex" in withheld:
            notes.append("A text that names a sex is not printed.")
        self.setLayout(column(self.box, label(" ".join(notes), "muted")))
        self.box.setVisible(bool(self._declined))

    def free_of(self) -> tuple[str, ...]:
        return tuple(self._declined) if self.box.isChecked() else ()


class ReasonForm(QWidget):
    """Who decides, and why. Where people sign in, it is whoever has."""

    def __init__(self, state: ProjectState, earlier: Reasoned | None = None) -> None:
        super().__init__()
        member = state.project.member
        self.name = QLineEdit(member.name if member else "", readOnly=member is not None)
        self.reason = QLineEdit(earlier.reason if earlier else "")
        self._promise = ConsentPromise(state, earlier.free_of if earlier else ())
        self.setLayout(column(form_rows(("Your name", self.name), ("Reason", self.reason)), self._promise))
        self.setFocusProxy(self.reason if member else self.name)

    def value(self) -> Reasoned:
        return Reasoned(
            by=self.name.text().strip(), reason=self.reason.text().strip(), free_of=self._promise.free_of()
        )
