"""The laboratory's own settings, people, backups and passphrase."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from embryogui.project import upkeep
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, Dialog, label
from embryogui.window.dialogs.passphrases import UNRECOVERABLE, secret
from embryogui.window.dialogs.project import signing_in
from embryogui.window.dialogs.project.people import PeopleDialog
from embryogui.window.dialogs.project.settings import SettingsDialog
from embryogui.window.dialogs.project.str_markers import StrMarkersDialog
from embryogui.window.dialogs.project.wording import WordingDialog
from embryogui.window.pages.history import HistoryView


def tell_outcome(state: ProjectState, success: str, problems: Sequence[str]) -> None:
    state.runner.tell(" ".join([success, *problems]), "caution" if problems else "info")


class Laboratory:
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        self._state, self._parent = state, parent

    def settings(self) -> None:
        SettingsDialog(self._state, self._parent).open()

    def wording(self) -> None:
        WordingDialog(self._state, self._parent).open()

    def str_markers(self) -> None:
        StrMarkersDialog(self._state, self._parent).open()

    def signers(self) -> None:
        PeopleDialog(self._state, self._parent).open()

    def who_is_working(self) -> None:
        signing_in.who_is_working(self._state, self._parent)

    def own_password(self) -> None:
        signing_in.change_own_password(self._state, self._parent)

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
        if refusal := self._state.why_not("director", upkeep.CHANGE_PASSPHRASE):
            self._state.runner.tell(refusal)
            return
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
