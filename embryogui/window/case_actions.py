"""What is done to whole cases: exporting their reports, moving one to another project, erasing one."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QProgressBar, QWidget

from embryogui.case.case import Case
from embryogui.errors import InputError
from embryogui.laboratory.reports.exports import current_pdfs, export_reports, report_name
from embryogui.laboratory.signatures.issues import issues, reported_cycles
from embryogui.progress import Progress
from embryogui.project.copying import copy_anonymously, copy_case
from embryogui.project.sharing.signers import verified
from embryogui.project.store import Project
from embryogui.project.upkeep import ERASE, erase_case
from embryogui.report.blocks import Table
from embryogui.saving import save_bytes
from embryogui.shell import choosers
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, Dialog, button, label, row, turn_off
from embryogui.window.dialogs.passphrases import PROJECTS, secret
from embryogui.window.dialogs.project.laboratory import tell_outcome


class Waiting(Dialog):
    """It holds the window back until it is accepted."""

    def __init__(self, parent: QWidget, title: str, text: str) -> None:
        super().__init__(parent, title)
        self.add(label(text), QProgressBar(maximum=0, textVisible=False))
        self.ok.hide()
        self.cancel.hide()

    def reject(self) -> None:
        """Neither Escape nor the title bar closes it: the work cannot be stopped halfway."""


class ExportMany(Dialog):
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        super().__init__(parent, "Export many cases", "Export…")
        self._state, self.table, self.search = state, TableView(), QLineEdit(placeholderText="Search cases")
        self.table.setSelectionMode(TableView.SelectionMode.MultiSelection)
        self.search.textChanged.connect(self._list)
        note = label(
            "Each case gets its signed report where that still holds, and otherwise a draft.", "muted"
        )
        self.add(
            note, row(self.search, button("Select all", self.table.selectAll)), self.table, grow=self.table
        )
        self.resize(760, 520)
        self._list()

    def _list(self) -> None:
        self._listed = self._state.project.cases(self.search.text())
        self.table.setCurrentIndex(self.table.rootIndex())
        self.table.show_table(
            Table(columns=["Case", "Couple", "Conditions"], rows=[c[1:] for c in self._listed])
        )

    def commit(self) -> bool:
        chosen = [self._listed[index.row()].id for index in self.table.selectionModel().selectedRows()]
        if not chosen:
            raise InputError("Select the cases to export.")
        if folder := choosers.choose_folder(self, "Export into"):
            runner = self._state.runner
            work = partial(export_reports, self._state.workspace, chosen, folder)
            runner.submit(
                "Exporting reports", work, lambda paths: runner.tell(f"Saved {len(paths)} in {folder}")
            )
        return folder is not None


class CaseActions:
    def __init__(self, state: ProjectState, parent: QWidget) -> None:
        self._state, self._parent = state, parent

    def _case(self) -> Case | None:
        if self._state.case is None:
            self._state.runner.tell("Open a case first.")
        return self._state.case

    def export_pdf(self) -> None:
        if case := self._case():
            cycle = next((each for each in case.cycles if each.id == self._state.report_cycle), None)
            cycle = cycle or reported_cycles(case, issues(self._state.project, case.id))[-1]
            host, workspace = Host(self._state, self._parent), self._state.workspace

            def print_it(progress: Progress) -> tuple[str, bytes]:
                ((report, pdf),) = current_pdfs(workspace, [(case.id, cycle.id if cycle else None)], progress)
                return report_name(report.case, report.cycle, report.issue_in_force), pdf

            def save(printed: tuple[str, bytes]) -> None:
                name, pdf = printed
                host.export(name, choosers.PDF, lambda path, _: save_bytes(path, pdf))

            host.submit("Printing", print_it, save, key="export", for_case=False)

    def export_many(self) -> None:
        ExportMany(self._state, self._parent).open()

    def copy(self) -> None:
        state, case = self._state, self._case()
        if not case or not (path := choosers.choose_file(self._parent, "To which project?", PROJECTS)):
            return
        dialog = Dialog(self._parent, f"Copy case {case.code} to {path.name}", "Copy")
        passphrase = secret(f"Passphrase of {path.name}, if it has one")
        password = secret(f"Your own password in {path.name}, if people sign in there")
        name = QLineEdit(
            state.project.user if state.project.member else "", placeholderText="Your name there"
        )
        anonymous = QCheckBox("Without identifiers")
        move = QCheckBox("Then erase it from this project")
        turn_off(move, state.why_not("director", ERASE))
        if move.isEnabled():
            anonymous.toggled.connect(move.setDisabled)
        note = (
            "Without identifiers, the copy keeps the family's shape, conditions and grades. Names, IDs, "
            "dates, notes, settings, other indications, answers, files, results and reports stay here. "
            "A rare variant can still identify a family."
        )

        def copied(_: None) -> None:
            erase = move.isChecked() and move.isEnabled()
            dialog.accept()
            state.runner.tell(f"Copied to {path.name}.")
            if erase:
                self._erase(case)

        def commit() -> bool:
            secret_text, copy = passphrase.text(), copy_anonymously if anonymous.isChecked() else copy_case
            who = (name.text().strip(), password.text())

            def work(progress: Progress) -> None:
                with Project.open(path, secret_text) as target:
                    if target.attendance.has_people:
                        if not all(who):
                            raise InputError(
                                f"People sign in to {path.name}. Give your name and password there."
                            )
                        target.attendance.sign_in(verified(target, *who))
                    copy(state.project, case.id, target)

            dialog.ok.setEnabled(False)
            state.runner.submit("", work, copied, dialog.fail, owner=dialog)
            return False

        dialog.on_commit = commit
        dialog.add(passphrase, name, password, move, anonymous, label(note, "muted"))
        dialog.open()

    def erase(self) -> None:
        if not (case := self._case()):
            return
        if refusal := self._state.why_not("director", ERASE) or self._state.locked:
            self._state.runner.tell(refusal)
            return
        typed = QLineEdit(placeholderText="Type the case's ID to confirm")

        def commit() -> None:
            if typed.text().strip() != case.code:
                raise InputError(f"Type “{case.code}” to erase this case.")
            self._erase(case)

        dialog = Dialog(self._parent, f"Erase case {case.code} for good?", "Erase", commit)
        warning = (
            "Its results, signed reports and history go too, from the project and its backups, and its family "
            "from gathered cohorts. This cannot be undone. Its input files and exported reports are not touched."
        )
        dialog.add(Banner(warning, "bad"), typed)
        dialog.open()

    def _erase(self, case: Case) -> None:
        state = self._state
        state.show_case(None)

        # The file is written anew meanwhile, and a window that read it would freeze until that was done.
        waiting = Waiting(
            self._parent, f"Erasing case {case.code}", "It is being removed from the project and its backups."
        )

        def failed(message: str) -> None:
            waiting.accept()
            state.runner.tell(message, "bad")

        def erased(problems: list[str]) -> None:
            waiting.accept()
            state.list_changed.emit()
            state.reload()
            tell_outcome(state, "The case has been erased.", problems)

        waiting.open()
        state.runner.submit("", partial(erase_case, state.project, case.id), erased, failed)
