"""The director's list of the laboratory's people."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from embryogui.project.sharing import signers
from embryogui.project.sharing.staff_roles import STAFF_ROLES, Member
from embryogui.report.blocks import Table
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.grids import TableView
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Dialog, button, confirm, label, row, turn_off
from embryogui.window.dialogs.project.signing_in import NewPassword, commit_on_worker

_ROLES = {role: role.capitalize() for role in STAFF_ROLES}
_WHAT_ROLES_DO = (
    "An operator edits cases and runs analyses. A reviewer also signs as reviewer, and an authoriser issues "
    "reports. A director also manages people, limits and policy, changes the passphrase and erases cases."
)
_THE_FIRST = "The first person is a director. From then on, everyone signs in before they change anything."


class PeopleDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "People", "Add this person")
        self._state = state
        self._members: list[Member] = []
        self.table = TableView()
        self.name = QLineEdit()
        self.title = QLineEdit(placeholderText="As reports print it, such as Clinical scientist")
        self.role = Choice(_ROLES)
        self.new = NewPassword()
        self._note = label("", "muted")
        self._for_chosen = [
            button("Change the role or title…", partial(self._with_chosen, self._change)),
            button("Give a new password…", partial(self._with_chosen, self._reset)),
            button("Remove", partial(self._with_chosen, self._remove)),
        ]
        form = form_rows(("Name", self.name), ("Title", self.title), ("Role", self.role), *self.new.rows)
        self.add(self.table, row(None, *self._for_chosen), form, self._note, grow=self.table)
        self.table.row_chosen.connect(self._offer)
        self.cancel.setText("Close")
        self.resize(640, 600)
        self._list()
        self.name.setFocus()

    def _list(self) -> None:
        self._members = signers.members(self._state.project)
        rows = [[each.name, each.title, _ROLES[each.role]] for each in self._members]
        self.table.show_table(Table(columns=["Name", "Title", "Role"], rows=rows))
        self.role.set_value("operator" if self._members else "director")
        self.role.setEnabled(bool(self._members))
        self._note.setText(_WHAT_ROLES_DO if self._members else _THE_FIRST)
        self._offer()
        self._state.reload()

    def _offer(self) -> None:
        refusal = self._state.why_not("director", signers.MANAGE)
        turn_off(self.ok, refusal)
        self.problem.say(refusal)
        for each in self._for_chosen:
            turn_off(each, refusal or ("Select a person first." if self.table.current_row is None else ""))

    def _with_chosen(self, act: Callable[[Member], None]) -> None:
        if self.table.current_row is not None:
            act(self._members[self.table.current_row])

    def _change(self, member: Member) -> None:
        title, role = QLineEdit(member.title), Choice(_ROLES, member.role)

        def change() -> None:
            signers.change_member(self._state.project, member, title.text(), role.value())
            self._list()

        dialog = Dialog(self, member.name, "Save", change)
        dialog.add(form_rows(("Title", title), ("Role", role)))
        dialog.open()

    def _reset(self, member: Member) -> None:
        dialog, new = Dialog(self, f"A new password for {member.name}"), NewPassword()

        def commit() -> bool:
            reset = partial(signers.reset_password, self._state.project, member.name, new.checked())
            return commit_on_worker(self._state, dialog, reset)

        dialog.on_commit = commit
        dialog.add(
            label("Let them type it. The project's history records this.", "muted"), form_rows(*new.rows)
        )
        dialog.open()

    def _remove(self, member: Member) -> None:
        def remove() -> None:
            signers.remove_signer(self._state.project, member.name)
            self._list()

        confirm(
            self, f"Remove {member.name}?", "Reports that they have signed stay signed.", "Remove", remove
        )

    def commit(self) -> bool:
        person = (self.name.text(), self.title.text(), self.new.checked(), self.role.value())
        add = partial(signers.add_signer, self._state.project, *person)
        return commit_on_worker(self._state, self, add, self._added)

    def _added(self) -> None:
        for line in (self.name, self.title, self.new.password, self.new.repeated):
            line.clear()
        self._list()
        self.note_saved()
        self.name.setFocus()
