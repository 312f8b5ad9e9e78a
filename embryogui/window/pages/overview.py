"""The case's overview: one table of its embryos, and where each analysis stands."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QGridLayout

from embryogui.analysis.standing import Standing
from embryogui.laboratory.case_report import answer
from embryogui.laboratory.exports import outgoing_overview
from embryogui.laboratory.overview import Column, as_table, record_columns
from embryogui.laboratory.suitability import policy_words
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import REMEDIES, Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import (
    EmptyState,
    button,
    card,
    clear,
    column,
    confirm,
    label,
    row,
    scrolled,
    turn_off,
)
from embryogui.window.dialogs.embryos import EmbryoDialog


class OverviewPage(Panel):
    def __init__(self, state: ProjectState, host: Host) -> None:
        super().__init__(host)
        self._state = state
        self._columns: list[Column] = []
        self._listed: object = None
        self.answer, self._policy = label("", "heading"), label("", "muted")
        self.table = TableView(details=True, fit=True)
        self.table.clicked.connect(self._clicked)
        self.table.opened.connect(self._open)
        self._analyses = QGridLayout()
        self._analyses.setColumnStretch(1, 1)
        self._analyses.setHorizontalSpacing(16)
        head = row(self.answer, button("Export table…", self._export), grow=self.answer)
        hint = label(
            "Click a result to see its evidence, or an embryo's storage or fate to record it.", "muted"
        )
        self._results = card(head, self.table, hint, self._policy)
        adders = [button(REMEDIES[name], partial(host.remedy, name)) for name in ("embryos", "files")]
        self._empty = EmptyState("This case has no embryos yet", "Add them, or add their files.", *adders)
        standing = card(label("Analyses", "heading"), self._analyses)
        self.setLayout(column(scrolled(column(self._results, self._empty, standing, None, margin=10))))

    def refresh(self) -> None:
        case, overview = self._state.open_case, self._state.overview()
        self._results.setVisible(bool(case.embryos))
        self._empty.setVisible(not case.embryos)
        storage, fate, prenatal = record_columns(case)
        self._columns = [*overview.columns(), storage, fate]
        if any(embryo.fate == "transferred" for embryo in case.embryos):
            self._columns.append(prenatal)
        self.table.show_table(as_table(self._columns))
        self.answer.setText(answer(overview))
        self._policy.setText(policy_words(self._state.settings))
        self._list_analyses()

    def _list_analyses(self) -> None:
        state = self._state
        lines = [(name, *self._standing(name, standing)) for name, standing in state.standings.items()]
        if lines == self._listed:
            return
        self._listed = lines
        clear(self._analyses)
        for place, (name, title, words, verb) in enumerate(lines):
            action = button(verb, partial(self._act, name, verb))
            turn_off(action, "" if verb == "Open" else state.locked)
            for across, widget in enumerate((label(title, wrap=False), label(words, "muted"), action)):
                self._analyses.addWidget(widget, place, across)

    def _standing(self, name: str, standing: Standing) -> tuple[str, str, str]:
        """Its title, its state in words, and what its button offers."""
        state, record = self._state, standing.record
        if (analysis := state.workspace.registry.analyses.get(name)) is None:
            return record.title if record else name, f"{standing.obstacle} Its result is kept.", "Discard"
        title = analysis.title + " (research)" * (
            analysis.research and "research" not in analysis.title.lower()
        )
        if state.running(name):
            return title, "Running…", "Open"
        if record and standing.state == "current":
            return title, f"✓ Up to date. Run {record.made:%Y-%m-%d %H:%M} by {record.made_by}.", "Open"
        if standing.obstacle and record:
            return title, f"! Out of date, and it cannot run. {standing.obstacle}", "Discard"
        if standing.obstacle:
            return title, str(standing.obstacle), REMEDIES.get(standing.obstacle.remedy, "Open")
        if error := self.host.error(name):
            return title, f"✗ {error}", "Run"
        return title, "! Out of date: an input has changed." if record else "Ready to run.", "Run"

    def _act(self, name: str, verb: str) -> None:
        state, standing = self._state, self._state.standings[name]
        if verb == "Run":
            state.run(name)
        elif verb == "Discard" and (record := standing.record):
            case_id = state.open_case.id

            def discard() -> None:
                state.project.discard_result(case_id, record)
                state.reload()

            text = f"The stored result of “{record.title}” will be deleted. This cannot be undone."
            confirm(self, "Discard this result?", text, "Discard", discard)
        elif verb != "Open" and standing.obstacle:
            self.host.remedy(standing.obstacle.remedy)
        else:
            state.evidence_wanted.emit(name, "")

    def _clicked(self, index: QModelIndex) -> None:
        # The embryo's own name only selects the row.
        if index.column():
            self._open(index.row(), index.column())

    def _open(self, place: int, across: int) -> None:
        embryo = self._state.open_case.embryos[place]
        analysis = self._columns[across].analysis
        if across == 1:
            decisive = [c for c in self._columns[2:] if c.analysis]
            worst = [
                c for tone in ("bad", "caution", "info") for c in decisive if c.cells[place].tone == tone
            ]
            analysis = next((c.analysis for c in worst + decisive), "")
        if analysis:
            self._state.evidence_wanted.emit(analysis, embryo.id)
        else:
            EmbryoDialog(self._state, self, embryo).open()

    def _export(self) -> None:
        case = self._state.open_case
        columns = outgoing_overview(self._state.workspace, case).columns() + record_columns(case)
        self.host.export_table(f"{case.code} embryos", as_table(columns))
