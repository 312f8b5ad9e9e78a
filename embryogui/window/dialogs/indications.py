"""Adding or editing an indication that a plugin brings."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from embryogui.case.indications import Indication, StoredIndication
from embryogui.errors import InputError
from embryogui.shell.forms import ValueForm
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog


class IndicationDialog(Dialog):
    def __init__(
        self,
        state: ProjectState,
        parent: QWidget,
        kind: type[Indication],
        stored: StoredIndication | None = None,
    ) -> None:
        super().__init__(parent, kind.title)
        children = {child.id: child.label for child in state.case.children} if state.case else {}
        self.form = ValueForm(kind, choices=dict.fromkeys(kind.child_fields, children))
        if stored:
            self.form.set_value(kind.model_validate(stored.details))
        action = f"Edited {stored.label}" if stored else f"Added the indication “{kind.title}”"
        self.on_commit = lambda: state.apply(action, lambda case: case.with_indication(self.form.value()))
        self.add(self.form, None)
        self.setMinimumWidth(640)

    def commit(self) -> object:
        try:
            self.form.value()
        except InputError:
            # The form shows each problem under its field.
            return False
        return super().commit()
