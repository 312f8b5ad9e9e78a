"""The laboratory's own settings, signers, backups and passphrase."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from embryogui.project import signers, upkeep
from embryogui.report.blocks import Table
from embryogui.shell.forms import form_rows
from embryogui.shell.grids import TableView
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, Dialog, button, confirm, label, row
from embryogui.window.dialogs.passphrases import UNRECOVERABLE, secret
from embryogui.window.dialogs.settings import SettingsDialog
from embryogui.window.pages.history import HistoryView


class SignersDialog(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Signers", "Add this signer")
        self._state, self.table = state, TableView()
        self.name, self.title = QLineEdit(), QLineEdit(placeholderText="Such as Laboratory director")
        self.password, self.repeated = secret("Known to this person alone"), secret("The same again")
        form = form_rows(
            ("Name", self.name),
            ("Title", self.title),
            ("Password", self.password),
            ("Repeat it", self.repeated),
        )
        note = label("To replace a forgotten password, remove the signer and add them again.", "muted")
        self.add(self.table, row(note, button("Remove", self._remove), grow=note), form, grow=self.table)
        self.cancel.setText("Close")
        self.resize(560, 460)
        self._list()

    def _list(self) -> None:
        self.table.show_table(
            Table(columns=["Signer"], rows=[[n] for n in signers.signers(self._state.project)])
        )

    def _remove(self) -> None:
        if self.table.current_row is not None:
            name = str(self.table.table.rows[self.table.current_row][0])

            def remove() -> None:
                signers.remove_signer(self._state.project, name)
                self._list()

            confirm(self, f"Remove {name}?", "Reports that they have signed stay signed.", "Remove", remove)

    def commit(self) -> bool:
        upkeep.check_passphrase(self.password.text(), self.repeated.text(), "password")
        add = partial(
            signers.add_signer, self._state.project, self.name.text(), self.title.text(), self.password.text()
        )
        self.ok.setEnabled(False)
        self._state.runner.submit("", lambda _: add(), self._added, self.fail, owner=self)
        return False

    def _added(self, _: None) -> None:
        for line in (self.name, self.title, self.password, self.repeated):
            line.clear()
        self.ok.setEnabled(True)
        self._list()


def tell_outcome(state: ProjectState, success: str, problems: Sequence[str]) -> None:
    state.runner.tell(" ".join([success, *problems]), "caution" if problems else "info")


class Laboratory:
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        self._state, self._parent = state, parent

    def settings(self) -> None:
        SettingsDialog(self._state, self._parent).open()

    def signers(self) -> None:
        SignersDialog(self._state, self._parent).open()

    def work_as(self) -> None:
        project, name = self._state.project, QComboBox(editable=True)
        name.addItems(["", *signers.signers(project)])
        dialog = Dialog(
            self._parent, "Who is working?", "Use", lambda: project.work_as(name.currentText().strip())
        )
        dialog.add(label(f"The history now records changes as made by {project.user}.", "muted"), name)
        dialog.open()

    def history(self) -> None:
        dialog = Dialog(self._parent, "History of the project's settings and library", "Close")
        view = HistoryView()
        view.show_entries(self._state.project.history(None))
        dialog.add(view, grow=view)
        dialog.cancel.hide()
        dialog.resize(900, 520)
        dialog.open()

    def back_up(self) -> None:
        runner = self._state.runner
        work = partial(upkeep.back_up, self._state.project)
        runner.submit("Backing up", work, lambda path: runner.tell(f"Saved {path}"))

    def back_up_daily(self) -> None:
        self._state.runner.submit("", partial(upkeep.back_up_daily, self._state.project))

    def passphrase(self) -> None:
        state, dialog = self._state, Dialog(self._parent, "Change the passphrase", "Change")
        current, new, repeated = (
            secret("Current passphrase"),
            secret("New passphrase"),
            secret("The same again"),
        )

        def changed(problems: list[str]) -> None:
            dialog.accept()
            reach = "" if problems else ", for the backups too"
            tell_outcome(state, f"The passphrase has been changed{reach}.", problems)

        def commit() -> bool:
            upkeep.check_passphrase(new.text(), repeated.text())
            work = partial(upkeep.change_passphrase, state.project, current.text(), new.text())
            dialog.ok.setEnabled(False)
            state.runner.submit("", work, changed, dialog.fail, owner=dialog)
            return False

        dialog.on_commit = commit
        others = label("First close the project on other workstations, also where it is read-only.", "muted")
        dialog.add(current, new, repeated, others, Banner(UNRECOVERABLE, "caution"))
        current.setVisible(bool(state.project.passphrase))
        dialog.open()
