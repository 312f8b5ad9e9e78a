"""The state of the open project in the window: the case on screen, its standing, and undo."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from embryogui.analysis.contract import CaseView
from embryogui.analysis.results import ResultRecord
from embryogui.analysis.standing import Standing
from embryogui.case.case import Case
from embryogui.case.disclosure import Disclosure
from embryogui.errors import InputError
from embryogui.laboratory.verdicts import Verdicts
from embryogui.laboratory.workspace import Workspace
from embryogui.logs import describe
from embryogui.shell.runner import Runner

Change = Callable[[Case], Case]
_WATCH_MS = 3000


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
    """``remedy_wanted`` carries a ``NotReady`` remedy; ``evidence_wanted`` an analysis's name and a subject."""

    changed = Signal()
    list_changed = Signal()
    remedy_wanted = Signal(str)
    evidence_wanted = Signal(str, str)

    def __init__(self, workspace: Workspace, runner: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace, self.project, self.runner = workspace, workspace.project, runner
        self.settings = self.project.settings
        self.case: Case | None = None
        self.view: CaseView | None = None
        self.standings: dict[str, Standing] = {}
        self._verdicts: Verdicts | None = None
        self.missing_files: set[str] = set()
        self.errors: dict[tuple[str, str], str] = {}
        self._undo: defaultdict[str, list[Step]] = defaultdict(list)
        self._redo: defaultdict[str, list[Step]] = defaultdict(list)
        self._loaded: dict[str, _Loaded] = {}
        runner.changed.connect(self.reload)
        self._seen = self.project.version_seen
        self.watch = QTimer(self, interval=_WATCH_MS)
        self.watch.timeout.connect(self._follow_writer)
        if self.project.read_only:
            self.watch.start()

    @property
    def open_case(self) -> Case:
        if self.case is None:
            raise InputError("Open a case first.")
        return self.case

    @property
    def disclosure(self) -> Disclosure:
        return self.settings.on_screen

    @property
    def locked(self) -> str:
        """Why nothing can be changed, if that is so."""
        return "The project is open read-only." if self.project.read_only else ""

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
        self._loaded, self.missing_files = {}, set()
        self.reload()
        self.check_files()

    def reload(self) -> None:
        self.settings = self.project.settings
        self.standings = self.workspace.standings(self.case) if self.case else {}
        self.view = self.workspace.view(self.case, self.standings) if self.case else None
        self._verdicts = None
        self.changed.emit()

    def check_files(self) -> None:
        if not (case := self.case) or not case.files:
            return
        changed_before = set(self.workspace.changed)

        def checked(missing: set[str]) -> None:
            news = missing != self.missing_files or changed_before != self.workspace.changed
            if self.case and self.case.id == case.id and news:
                self.missing_files = missing
                self.reload()

        self.runner.submit("", partial(self.workspace.check_files, case), checked, key="check files")

    def _follow_writer(self) -> None:
        """A read-only workstation shows what the writing one saves."""
        if (version := self.project.version_seen) != self._seen:
            self._seen = version
            still_there = self.case and any(listed.id == self.case.id for listed in self.project.cases())
            self.show_case(self.case.id if self.case and still_there else None)
            self.list_changed.emit()

    def add_case(self, case: Case) -> None:
        self.project.save_case(case, "Created the case")
        self.show_case(case.id)
        self.list_changed.emit()

    def apply(self, action: str, change: Change, case_id: str | None = None) -> None:
        """One undoable edit, saved at once. Raises where the change is refused or cannot be saved."""
        on_screen = case_id is None or (self.case is not None and self.case.id == case_id)
        before = self.open_case if on_screen else self.project.case(str(case_id))
        if (after := change(before)) != before:
            self.project.save_case(after, action, before)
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

    def _saved(self, case: Case) -> None:
        if self.case and self.case.id == case.id:
            files_differ, self.case = self.case.files != case.files, case
            self.errors = {key: message for key, message in self.errors.items() if key[0] != case.id}
            self.reload()
            if files_differ:
                self.check_files()
        self.list_changed.emit()

    def next_step(self, undo: bool) -> Step | None:
        steps = (self._undo if undo else self._redo)[self.case.id] if self.case else []
        return steps[-1] if steps else None

    def travel(self, undo: bool) -> None:
        """Undo or redo. The history keeps both the edit and its undoing."""
        if step := self.next_step(undo):
            case = step.before if undo else step.after
            self.project.save_case(case, f"{'Undid' if undo else 'Redid'}: {step.action}", self.case)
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
        self.errors.pop((case.id, name), None)
        self.runner.submit(
            f"{title}: {case.code}",
            partial(self.workspace.run, case.id, name),
            failed=lambda message: self._failed(case, {name: message}),
            key=(case.id, name),
        )

    def run_all(self) -> None:
        case = self.open_case
        self.errors = {key: message for key, message in self.errors.items() if key[0] != case.id}
        work = partial(self.workspace.run_all, case.id)
        self.runner.submit(f"Run all: {case.code}", work, partial(self._failed, case), key=(case.id, ""))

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
