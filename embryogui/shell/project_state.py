"""The state of the open project in the window: the case on screen, its standing, and undo."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QWidget

from embryogui.analysis.contract import CaseView
from embryogui.analysis.results import ResultRecord
from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.errors import InputError
from embryogui.laboratory.verdict.verdicts import Verdicts
from embryogui.laboratory.workspace import Workspace
from embryogui.logs import describe
from embryogui.project.sharing.leases import Lease
from embryogui.project.sharing.staff_roles import Member, StaffRole
from embryogui.project.store import Stale
from embryogui.shell.runner import Runner
from embryogui.shell.sharing import Sharing

Change = Callable[[Case], Case]


@dataclass(frozen=True)
class Step:
    action: str
    before: Case
    after: Case


@dataclass
class _Loaded:
    record: ResultRecord
    pair: tuple[Any, Any] | None = None
    inputs_shown: str = ""


class ProjectState(QObject):
    """``remedy_wanted`` carries a ``NotReady`` remedy; ``evidence_wanted`` an analysis's name and a subject;
    ``files_checked`` a case's id."""

    changed = Signal()
    list_changed = Signal()
    files_checked = Signal(str)
    remedy_wanted = Signal(str)
    evidence_wanted = Signal(str, str)

    def __init__(self, workspace: Workspace, runner: Runner, parent: QWidget) -> None:
        super().__init__(parent)
        self._page = parent
        self.workspace, self.project, self.runner = workspace, workspace.project, runner
        self.settings = self.project.settings
        self.case: Case | None = None
        self.view: CaseView | None = None
        self.standings: dict[str, Standing] = {}
        self._verdicts: Verdicts | None = None
        # The cycle whose report is shown and exported: by default the latest.
        self.report_cycle: str | None = None
        self.missing_files: set[str] = set()
        self.errors: dict[tuple[str, str], str] = {}
        self._undo: defaultdict[str, list[Step]] = defaultdict(list)
        self._redo: defaultdict[str, list[Step]] = defaultdict(list)
        self._loaded: dict[str, _Loaded] = {}
        # A job that starts has changed nothing yet, but what is running is shown.
        runner.started.connect(self.changed)
        runner.changed.connect(self.reload)
        self.project.database.window_thread = threading.current_thread()
        runner.bound = self.project.attendance.bound
        self.project_locked = self.why_not("operator", "make changes")
        self.lease: Lease | None = None
        self._changes_shown = self._changes_made()
        self.sharing = Sharing(self.project, runner, self._in_a_dialog, self)
        self.sharing.news.connect(self._follow)

    @property
    def open_case(self) -> Case:
        if self.case is None:
            raise InputError("Open a case first.")
        return self.case

    @property
    def disclosure(self) -> Disclosure:
        return self.settings.on_screen

    def why_not(self, role: StaffRole, to_do: str) -> str:
        """Why whoever is here may not do what takes this role; empty where they may."""
        if self.project.read_only:
            return "The project is open read-only."
        try:
            self.project.require(role, to_do)
        except InputError as refusal:
            return str(refusal)
        return ""

    @property
    def locked(self) -> str:
        """Why the open case cannot be changed, if that is so. ``lease`` is another workstation's, and
        ``project_locked`` says why nothing at all can be."""
        if self.lease and not self.project_locked:
            return f"This case is being edited by {self.lease.words}."
        return self.project_locked

    @property
    def export_disclosure(self) -> Disclosure:
        if self.case is None:
            return self.disclosure.replace(sex=self.settings.shows_sex)
        # A tab's export has no first page to give the verdict.
        standing = bool(self.verdicts.open_doubts) or any(doubt.accepted for doubt in self.verdicts.doubts)
        return self.settings.for_couple(self.case.consent).replace(unreviewed=standing)

    @property
    def verdicts(self) -> Verdicts:
        if self._verdicts is None:
            self._verdicts = self.workspace.verdicts(self.open_case, self.standings)
        return self._verdicts

    def show_case(self, case_id: str | None) -> None:
        self.case = self.project.case(case_id) if case_id else None
        self.sharing.give_up_lease()
        self._loaded, self.missing_files = {}, set()
        self.reload()
        self.check_files()

    def reload(self) -> None:
        """While a dialog is open, the case stays as that found it. What it then saves is refused if it is stale."""
        if not self._in_a_dialog():
            self._changes_shown = self._changes_made()
            self._read_case()
        self.project_locked = self.why_not("operator", "make changes")
        self.lease = self._others_lease()
        self.settings = self.project.settings
        self.standings = self.workspace.standings(self.case) if self.case else {}
        self.view = self.workspace.view(self.case, self.standings) if self.case else None
        self._verdicts = None
        self.changed.emit()

    def check_files(self) -> None:
        if not (case := self.case):
            return
        changed_before = set(self.workspace.changed)

        def checked(missing: set[str]) -> None:
            news = missing != self.missing_files or changed_before != self.workspace.changed
            if self.case and self.case.id == case.id and news:
                self.missing_files = missing
                self.reload()
            self.files_checked.emit(case.id)

        self.runner.submit("", partial(self.workspace.check_files, case), checked, key="check files")

    def _dialogs(self) -> list[QDialog]:
        return [dialog for dialog in self._page.window().findChildren(QDialog) if dialog.isVisible()]

    def _in_a_dialog(self) -> bool:
        return bool(self._dialogs())

    def _changes_made(self) -> tuple[int, int]:
        of_the_case = self.project.changes_made(self.case.id) if self.case else 0
        return self.project.changes_made(None), of_the_case

    def _others_lease(self) -> Lease | None:
        return self.project.others_leases().get(self.case.id) if self.case else None

    def _read_case(self) -> None:
        if not self.case:
            return
        if not self.project.has_case(self.case.id):
            self.runner.tell(f"Case {self.case.code} has been erased at another workstation.", "caution")
            self.case = None
        elif (stored := self.project.case(self.case.id)).model_dump_json() != self.case.model_dump_json():
            self._show_version(stored)

    def _follow(self) -> None:
        """Show what other workstations have saved."""
        if self._changes_made() != self._changes_shown or self._others_lease() != self.lease:
            self.reload()
        self.list_changed.emit()

    def hand_over(self, member: Member | None) -> None:
        """To someone whose password has been checked, or to nobody. Jobs go on in the name of who started them."""
        if member:
            self.project.attendance.sign_in(member)
        else:
            self.project.attendance.sign_out()
        self.sharing.give_up_lease()
        self._undo.clear()
        self._redo.clear()
        self.reload()

    def take_over(self) -> None:
        self.project.take_over(self.open_case.id)
        self.sharing.note_edit()
        self.reload()

    def add_case(self, case: Case) -> None:
        self.project.save_case(case, "Created the case")
        self.show_case(case.id)
        self.list_changed.emit()

    def apply(self, action: str, change: Change, case_id: str | None = None) -> None:
        """One undoable edit, saved at once. Raises where the change is refused or cannot be saved."""
        on_screen = case_id is None or (self.case is not None and self.case.id == case_id)
        before = self.open_case if on_screen else self.project.case(str(case_id))
        if (after := change(before)) != before:
            self._save(after, action, before, leasing=on_screen)
            self._undo[after.id].append(Step(action, before, after))
            self._redo[after.id].clear()
            self._saved(after)

    def edit(self, action: str, change: Change, case_id: str | None = None) -> bool:
        """``apply``, with any refusal shown as the window's notice."""
        try:
            self.apply(action, change, case_id)
        except Exception as error:
            self.runner.tell(describe(error), "bad")
            self.changed.emit()
            return False
        return True

    def _save(self, case: Case, action: str, before: Case, leasing: bool = True) -> None:
        try:
            with self.project.together():
                self.project.save_case(case, action, before)
                if leasing:
                    self.project.leases.take(case.id, self.project.user)
        except Stale:
            for dialog in self._dialogs():
                dialog.finished.connect(self.reload)
            self.reload()
            raise
        if leasing:
            self.sharing.note_edit()

    def _saved(self, case: Case) -> None:
        if self.case and self.case.id == case.id:
            self._show_version(case)
            self.reload()
        self.list_changed.emit()

    def _show_version(self, case: Case) -> None:
        files_differ = self.open_case.files != case.files
        self.case = case
        self._forget_errors(case)
        if files_differ:
            self.check_files()

    def next_step(self, undo: bool) -> Step | None:
        """None once someone else has edited the case, as going back would undo their edit too."""
        steps = (self._undo if undo else self._redo)[self.case.id] if self.case else []
        if steps and self.case == (steps[-1].after if undo else steps[-1].before):
            return steps[-1]
        return None

    def travel(self, undo: bool) -> None:
        """Undo or redo. The history keeps both the edit and its undoing."""
        if step := self.next_step(undo):
            case = step.before if undo else step.after
            self._save(case, f"{'Undid' if undo else 'Redid'}: {step.action}", self.open_case)
            source, target = (self._undo, self._redo) if undo else (self._redo, self._undo)
            target[case.id].append(source[case.id].pop())
            self._saved(case)

    def running(self, name: str) -> bool:
        if not self.case:
            return False
        find = self.runner.jobs.find
        queued = find((self.case.id, "")) and self.workspace.is_due(self.case, name, self.standings[name])
        return bool(find((self.case.id, name)) or queued)

    def run(self, name: str) -> None:
        case, title = self.open_case, self.workspace.registry.analyses[name].title
        self._forget_errors(case, name)
        self.runner.submit(
            f"{title}: {case.code}",
            partial(self.workspace.run, case.id, name),
            failed=lambda message: self._failed(case, {name: message}),
            key=(case.id, name),
        )

    def run_all(self) -> None:
        case = self.open_case
        self._forget_errors(case)
        work = partial(self.workspace.run_all, case.id)
        self.runner.submit(f"Run all: {case.code}", work, partial(self._failed, case), key=(case.id, ""))

    def _forget_errors(self, case: Case, analysis: str | None = None) -> None:
        """Those of one analysis, or of all. The window's notice of them goes too."""
        for case_id, name in list(self.errors):
            if case_id == case.id and analysis in (None, name):
                self.runner.retracted.emit(f"case {case.code}: {self.errors.pop((case_id, name))}")

    def _failed(self, case: Case, failures: dict[str, str]) -> None:
        for name, message in failures.items():
            self.errors[case.id, name] = message
            self.runner.tell(
                f"{self.workspace.registry.analyses[name].title}, case {case.code}: {message}", "bad"
            )

    def stored(self, name: str) -> tuple[Any, Any] | None:
        """The stored inputs and result. None where there are none, or until a worker has read them."""
        standing = self.standings.get(name)
        if not (case := self.case) or standing is None or standing.record is None:
            return None
        if name not in self._loaded or self._loaded[name].record != standing.record:
            self._loaded[name] = waiting = _Loaded(standing.record)

            def loaded(pair: tuple[Any, Any]) -> None:
                waiting.pair = pair
                self.changed.emit()

            self.runner.submit("", lambda _: self.workspace.load(case.id, name), loaded, key=("load", name))
        kept = self._loaded[name]
        if kept.pair and standing.inputs and standing.state == "current":
            # Names may have changed, which leaves a result up to date.
            shown = standing.inputs.model_dump_json()
            if kept.inputs_shown != shown:
                kept.pair, kept.inputs_shown = (standing.inputs, kept.pair[1]), shown
        return kept.pair
