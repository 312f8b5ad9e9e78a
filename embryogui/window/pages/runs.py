"""The project's runs, and each one's page."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTabWidget, QWidget

from embryogui.analysis.runs import Run
from embryogui.laboratory.reports.decisions import outcome_words
from embryogui.laboratory.runs.calling import analysis_of_runs
from embryogui.laboratory.runs.page import RunPage, run_page, state_of
from embryogui.laboratory.runs.upkeep import analyse_run, locate_files
from embryogui.laboratory.runs.withdrawing import remove_run
from embryogui.progress import Progress
from embryogui.project import runs
from embryogui.report.blocks import Block, Paragraph, Table
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, EmptyState, boxed, button, column, confirm, label, row, turn_off
from embryogui.window.dialogs.project.import_run import ImportRun

_RUNS_LISTED = 500


class RunsPage(Panel):
    def __init__(self, state: ProjectState, host: Host) -> None:
        super().__init__(host)
        self._state = state
        self._listed: list[runs.RunHead] = []
        self._run_id = ""
        self.page: RunPage | None = None
        self._import, self._first = (button("Import a run…", self.import_run, primary=True) for _ in range(2))
        self.search, self.list = QLineEdit(placeholderText="Search run IDs"), TableView()
        self.search.textChanged.connect(self.refresh)
        self.list.clicked.connect(lambda index: self.show_run(self._listed[index.row()].id))
        self.list.opened.connect(lambda place, _: self.show_run(self._listed[place].id))
        needed = "A run is a table of counts or BAM files, and a sheet that says whose the samples are. Drop them here."
        self._empty = EmptyState("No runs yet", needed, self._first)
        self._all = boxed(column(row(self._import, None, self.search), self.list, grow=self.list))
        self._one = self._build_page()
        self._pages = QStackedWidget()
        for page in (self._empty, self._all, self._one):
            self._pages.addWidget(page)
        self.setLayout(column(self._pages, margin=10))

    def _build_page(self) -> QWidget:
        self._title, self._facts = label("", "heading", wrap=False), label("", "muted")
        self._analyse = button("Analyse", lambda: self._start_analysis(self._run_id), primary=True)
        self._locate = button("Locate files…", self._locate_files)
        self._correct, self._remove = (
            button("Put right…", self._put_right),
            button("Remove…", self._ask_to_remove),
        )
        self._notice, self._doubts = Banner(), Banner()
        self.samples, self.heat, self.controls = TableView(), BlocksView(), BlocksView()
        self.samples.opened.connect(lambda place, _: self._open_case(place))
        self.samples.row_chosen.connect(self._offer_case)
        self._open = button("Open its case", lambda: self._open_case(self.samples.current_row or 0))
        hint = label(
            "Results here are from read depth alone, under the laboratory's limits. A case's overview has the verdict.",
            "muted",
        )
        self.views = QTabWidget(documentMode=True)
        self.views.addTab(
            boxed(column(self.samples, row(hint, self._open, grow=hint), grow=self.samples)), "Samples"
        )
        self.views.addTab(self.heat, "Heat map")
        self.views.addTab(self.controls, "Controls")
        self.views.currentChanged.connect(self._show_heat_map)
        back = button("All runs", lambda: self.show_run(""))
        actions = (self._analyse, self._locate, self._correct, self._remove)
        head = row(back, self._title, self._facts, *actions, grow=self._facts)
        return boxed(column(head, self._notice, self._doubts, self.views, grow=self.views))

    def show_run(self, run_id: str) -> None:
        """With no id, the list."""
        self._run_id = run_id
        self.refresh()

    def take_files(self, paths: Sequence[Path]) -> bool:
        self.import_run(paths)
        return True

    def refresh(self) -> None:
        state, run_id, search = self._state, self._run_id, self.search.text()
        disclosure = self.host.disclosure
        for importing in (self._import, self._first):
            turn_off(importing, state.project_locked)

        def work(progress: Progress) -> RunPage | list[runs.RunHead]:
            if run_id and runs.exists(state.project.database, run_id):
                # For the heat map. On the window's thread the import would stall it.
                importlib.import_module("embryogui.shell.plots")
                return run_page(state.workspace, run_id, disclosure)
            return runs.listed(state.project.database, search, _RUNS_LISTED)

        state.runner.submit("", work, self._show, key="the runs tab", owner=self)

    def _show(self, found: RunPage | list[runs.RunHead]) -> None:
        if isinstance(found, RunPage):
            self._show_page(found)
            return
        self._run_id, self.page, self._listed = "", None, found
        rows = [[head.code, head.date, state_of(head)] for head in found]
        self.list.show_table(Table(columns=["Run", "Date", "State"], rows=rows))
        self._pages.setCurrentWidget(self._all if found or self.search.text() else self._empty)

    def _show_page(self, page: RunPage) -> None:
        self.page = page
        self._title.setText(f"Run {page.run.code}")
        self._facts.setText(page.facts)
        running = "It is being analysed." if self._state.runner.jobs.find(("run", page.run.id)) else ""
        for action in (self._analyse, self._locate, self._correct, self._remove):
            turn_off(action, self._state.project_locked or running)
        self._locate.setVisible(bool(page.missing_files))
        self._notice.say(running or page.notice, "info" if running else "caution")
        lines = [f"{doubt.message.text()} {outcome_words(doubt)}" for doubt in page.doubts]
        if any(doubt.answer is None for doubt in page.doubts):
            lines.append(
                "Answer it in the overview of any of the run's cases. The answer holds for all of them."
            )
        self._doubts.say("\n".join(lines), "caution")
        self.samples.show_table(page.samples)
        self._offer_case(self.samples.current_row)
        none = Paragraph(
            text="This run has no controls." if page.current else "Analyse the run first.", tone="muted"
        )
        _show_blocks(self.controls, [page.controls if page.controls.rows else none])
        self._show_heat_map()
        self._pages.setCurrentWidget(self._one)

    def _show_heat_map(self) -> None:
        if self.page and self.views.currentWidget() is self.heat:
            _show_blocks(
                self.heat, self.page.figures or [Paragraph(text="No sample has a profile.", tone="muted")]
            )

    def _offer_case(self, place: int | None) -> None:
        has_case = self.page and place is not None and self.page.holders[place]
        turn_off(self._open, "" if has_case else "Choose a case's sample first.")

    def _open_case(self, place: int) -> None:
        if self.page and (holder := self.page.holders[place]):
            analysis, _ = analysis_of_runs(self._state.workspace.registry)
            self._state.show_case(holder.case_id)
            self._state.evidence_wanted.emit(analysis.name, holder.subject)

    def import_run(self, paths: Sequence[Path] = ()) -> None:
        if self._state.project_locked:
            self.host.tell(self._state.project_locked)
            return
        dialog = ImportRun(self._state, self, self._imported)
        dialog.open()
        dialog.take(paths)

    def _put_right(self) -> None:
        if self.page:
            ImportRun(self._state, self, self._imported, self.page.run).open()

    def _imported(self, run: Run) -> None:
        self._run_id = run.id
        self._cases_changed()
        self._start_analysis(run.id)

    def _start_analysis(self, run_id: str) -> None:
        state = self._state

        def analysed(failures: list[str]) -> None:
            state.list_changed.emit()
            if failures:
                state.runner.tell(" ".join(failures), "bad")

        work = partial(analyse_run, state.workspace, run_id)
        state.runner.submit("Analysing the run", work, analysed, key=("run", run_id))

    def _locate_files(self) -> None:
        if folder := choosers.choose_folder(self, "Where are the run's files now?"):
            work = partial(locate_files, self._state.project, self._run_id, folder)
            self._state.runner.submit("Checking the run's files", work, self._cases_changed, owner=self)

    def _ask_to_remove(self) -> None:
        state, run_id = self._state, self._run_id
        text = (
            "Its samples and their results leave its cases. So do the cases, embryos and values that its sheet "
            "added, unless someone has since added to them. Its files are not touched."
        )

        def remove() -> None:
            state.runner.submit(
                "", lambda _: remove_run(state.project, run_id), self._cases_changed, owner=self
            )

        confirm(
            self, f"Remove the run {runs.head(state.project.database, run_id).code}?", text, "Remove", remove
        )

    def _cases_changed(self, _: object = None) -> None:
        """The open case may be among them, or be gone."""
        state = self._state
        state.show_case(state.project.id_of(state.case.code) if state.case else None)
        state.list_changed.emit()


def _show_blocks(view: BlocksView, blocks: Sequence[Block]) -> None:
    if list(blocks) != list(view.blocks):
        view.show_blocks(blocks)
