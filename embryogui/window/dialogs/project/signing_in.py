"""Signing in, handing the workstation over, and a person's own password."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from embryogui.project.sharing import signers
from embryogui.project.sharing.staff_roles import Member
from embryogui.project.upkeep import check_passphrase
from embryogui.shell.forms import Choice, form_rows
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, Dialog, button, label
from embryogui.window.dialogs.passphrases import secret


class NewPassword:
    def __init__(self) -> None:
        self.password = secret("Known to this person alone")
        self.repeated = secret("The same again")
        self.rows = (("New password", self.password), ("Repeat it", self.repeated))

    def checked(self) -> str:
        check_passphrase(self.password.text(), self.repeated.text(), "password")
        return self.password.text()


def commit_on_worker(
    state: ProjectState, dialog: Dialog, work: Callable[[], object], done: Callable[[], object] | None = None
) -> bool:
    """Checking a password is slow on purpose. Without ``done``, success closes the dialog."""
    dialog.ok.setEnabled(False)
    state.runner.submit("", lambda _: work(), lambda _: (done or dialog.accept)(), dialog.fail, owner=dialog)
    return False


def _names(names: list[str]) -> Choice:
    return Choice({name: name for name in names})


def who_is_working(state: ProjectState, parent: QWidget) -> None:
    """Whoever was signed in is signed out at once, so that they can walk away."""
    attendance = state.project.attendance
    if attendance.has_people:
        state.hand_over(None)
        SignIn(state, parent).open()
        return
    name = QComboBox(editable=True)

    def use() -> None:
        attendance.work_as(name.currentText().strip())
        state.reload()

    dialog = Dialog(parent, "Who is working?", "Use", use)
    dialog.add(label(f"The history now records changes as made by {attendance.user}.", "muted"), name)
    dialog.open()


class SignIn(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Sign in", "Sign in")
        self._state = state
        self.name = _names(signers.signers(state.project))
        self.password = secret("Your own password")
        self.add(form_rows(("Name", self.name), ("Password", self.password)))
        self.buttons.insertWidget(0, button("Forgotten?", self._forgotten))
        self.cancel.setText("Only read")
        self.name.setFocus()

    def commit(self) -> bool:
        verify = partial(signers.verified, self._state.project, self.name.value(), self.password.text())
        self.ok.setEnabled(False)
        self._state.runner.submit("", lambda _: verify(), self._verified, self.fail, owner=self)
        return False

    def _verified(self, member: Member) -> None:
        self.accept()
        self._state.hand_over(member)

    def _forgotten(self) -> None:
        if signers.signers(self._state.project, "director") == [self.name.value()]:
            Recovery(self._state, self, self.name.value()).open()
        else:
            self.problem.say("Ask a director to sign in and give you a new one, under Laboratory > People.")


class Recovery(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget, director: str) -> None:
        super().__init__(parent, f"A new password for {director}, the only director")
        self._state = state
        self._director = director
        self.passphrase = secret("That of the project")
        self.witness = _names([name for name in signers.signers(state.project) if name != director])
        self.witness_password = secret("Their own password")
        self.new = NewPassword()
        rows: list[tuple[str, QWidget]] = []
        if state.project.passphrase:
            rows.append(("Passphrase", self.passphrase))
        if self.witness.count():
            rows += [("Witness", self.witness), ("Witness's password", self.witness_password)]
        recorded = (
            "The project's history records this, with the witness's name. The old password stops working."
        )
        self.add(Banner(recorded, "caution"), form_rows(*rows, *self.new.rows))

    def commit(self) -> bool:
        recover = partial(
            signers.recover_director,
            self._state.project,
            self._director,
            self.new.checked(),
            self.passphrase.text(),
            self.witness.value() or "",
            self.witness_password.text(),
        )
        return commit_on_worker(self._state, self, recover)


def change_own_password(state: ProjectState, parent: QWidget) -> None:
    if not (member := state.project.member):
        state.runner.tell("Sign in first.")
        return
    dialog = Dialog(parent, f"Change the password of {member.name}", "Change")
    current, new = secret("Your own password"), NewPassword()

    def commit() -> bool:
        change = partial(signers.change_password, state.project, member.name, current.text(), new.checked())
        return commit_on_worker(state, dialog, change)

    dialog.on_commit = commit
    dialog.add(form_rows(("Current password", current), *new.rows))
    dialog.open()
