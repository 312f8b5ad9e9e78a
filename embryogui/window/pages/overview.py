"""The case's overview: one table of its embryos, and where each analysis stands."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QGridLayout

from embryogui.analysis.standing import Standing
from embryogui.case.tubes import names_in
from embryogui.laboratory.reports.decisions import embryos_of, outcome_words
from embryogui.laboratory.reports.outlook import outlook
from embryogui.laboratory.verdict.doubts import Question
from embryogui.laboratory.verdict.overview import Column, Overview, as_table, record_columns
from embryogui.laboratory.verdict.policy import departure_words
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import REMEDIES, Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import (
    Banner,
    EmptyState,
    Fold,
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
from embryogui.window.dialogs.review.doubts import AnswerDoubt
from embryogui.window.pages.review import REVIEW

# The embryo's field that a click in each column means to edit.
_FIELDS = {
    "Grade": "grade",
    "Order": "grade",
    "Storage": "storage",
    "Fate": "fate",
    "Prenatal confirmation": "prenatal_confirmation",
    "Outcome": "outcome",
}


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
        self._results = card(head, self.table, hint, Fold("The laboratory's policy", self._policy))
        adders = [button(REMEDIES[name], partial(host.remedy, name)) for name in ("embryos", "files")]
        self._empty = EmptyState("This case has no embryos yet", "Add them, or add their files.", *adders)
        standing = card(label("Analyses", "heading"), self._analyses)
        self._doubt_list = column()
        self._doubts_listed: object = None
        self._doubts = card(label("Doubts", "heading"), self._doubt_list)
        self.unused = Banner("", "info", button("Show them", partial(host.remedy, "family")))
        self.outlook = BlocksView()
        self.outlook.setFixedHeight(290)
        self.departures = Banner("", "caution", button("Change…", partial(host.remedy, "limits")))
        self.confirmations = Banner("", "caution")
        parts = (
            self.departures,
            self._results,
            self._doubts,
            self.confirmations,
            self.unused,
            self._empty,
            self.outlook,
            standing,
        )
        self.setLayout(column(scrolled(column(*parts, None, margin=10))))

    def refresh(self) -> None:
        case = self._state.open_case
        overview = Overview(self._state.verdicts, self._state.disclosure)
        self._results.setVisible(bool(case.embryos))
        self._empty.setVisible(not case.embryos)
        storage, fate, *after_transfer = record_columns(case)
        self._columns = [*overview.columns(), storage, fate]
        if any(embryo.fate == "transferred" for embryo in case.embryos):
            self._columns += after_transfer
        self.table.show_table(as_table(self._columns))
        self.answer.setText(overview.answer())
        self._policy.setText(overview.rules(self._state.workspace.registry))
        self._show_outlook()
        self._list_doubts()
        self._show_departures_and_confirmations()
        self._count_unused()
        self._list_analyses()

    def _show_outlook(self) -> None:
        """Until the latest cycle has embryos."""
        state, case = self._state, self._state.open_case
        blocks = []
        if not case.cycles[-1].embryos:
            blocks = outlook(case, state.settings, state.workspace.registry, state.disclosure)
        self.outlook.setVisible(bool(blocks))
        if blocks != self.outlook.blocks:
            self.outlook.show_blocks(blocks)

    def _list_doubts(self) -> None:
        state, verdicts = self._state, self._state.verdicts
        blocking, names = verdicts.open_doubts, names_in(verdicts.case)
        why_not = state.locked or state.why_not("reviewer", "answer a doubt")
        if (listed := (verdicts.doubts, blocking, names, why_not)) == self._doubts_listed:
            return
        self._doubts_listed = listed
        self._doubts.setVisible(bool(verdicts.doubts))
        clear(self._doubt_list)
        for doubt in sorted(verdicts.doubts, key=lambda each: each not in blocking):
            if doubt.answer:
                outcome, verb = outcome_words(doubt), "Change the answer…"
            elif doubt in blocking:
                outcome, verb = "It must be answered before the report is signed.", "Answer…"
            else:
                outcome, verb = "It cannot change a verdict now, so it needs no answer.", "Answer anyway…"
            action = button(verb, partial(self._answer, doubt), primary=doubt in blocking)
            turn_off(action, why_not)
            about = embryos_of(doubt, verdicts.case)
            words = column(label(f"{about}: {doubt.message.text(names=names)}"), label(outcome, "muted"))
            words.setSpacing(0)
            self._doubt_list.addLayout(row(words, action, grow=words))

    def _show_departures_and_confirmations(self) -> None:
        state, case = self._state, self._state.open_case
        limits = [
            departure_words(name, departure, state.settings, state.workspace.registry)
            for name, departure in case.departures.items()
        ]
        self.departures.say(
            f"This case departs from the laboratory's limits. {'; '.join(limits)}." if limits else "",
            "caution",
        )
        names = names_in(case)
        asked = [
            f"{embryos_of(each, case)}: {each.message.text(names=names)}"
            for each in state.verdicts.confirmations
        ]
        self.confirmations.say(
            "\n".join(["The reviewer confirms at signing:", *asked]) if asked else "", "caution"
        )

    def _answer(self, doubt: Question) -> None:
        AnswerDoubt(self._state, self, doubt).open()

    def _count_unused(self) -> None:
        """A run's other samples are as expected, and are only listed under Family and samples."""
        account = self._state.verdicts.account
        count = sum(use.reason is not None for use in account.samples) + len(account.typed_values)
        words = "1 sample or typed value was" if count == 1 else f"{count} samples or typed values were"
        self.unused.say(f"{words} not used." if count else "")

    def _list_analyses(self) -> None:
        state, not_needed = self._state, self._not_needed()
        lines = [
            (name, *self._standing(name, standing))
            for name, standing in state.standings.items()
            if standing.record or standing.broken or standing.awaited or name not in not_needed
        ]
        if lines == self._listed:
            return
        self._listed = lines
        clear(self._analyses)
        for place, (name, title, words, verb) in enumerate(lines):
            action = button(verb, partial(self._act, name, verb))
            turn_off(action, "" if verb == "Open" else state.locked)
            for across, widget in enumerate((label(title, wrap=False), label(words, "muted"), action)):
                self._analyses.addWidget(widget, place, across)
            action.setVisible(bool(verb))

    def _not_needed(self) -> set[str]:
        """Analyses whose tab serves another indication, or is not wanted by this case."""
        case = self._state.open_case
        own = {"", *(each.kind for each in case.indications)}
        found: set[str] = set()
        for _, tab in self._state.workspace.registry.tabs:
            if tab.indication not in own or (tab.wanted and not tab.wanted(case)):
                found.update(tab.analyses)
        return found

    def _standing(self, name: str, standing: Standing) -> tuple[str, str, str]:
        """Its title, its state in words, and what its button offers."""
        state, record = self._state, standing.record
        title = f"{standing.title} (research)" if standing.research else standing.title
        if name not in state.workspace.registry.analyses:
            kept = " Its result is kept." if record else ""
            return title, f"✗ {standing.obstacle}{kept}", "Discard" if record else ""
        if standing.broken:
            return title, f"✗ It cannot run. {standing.obstacle}", "Open"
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
        return (
            title,
            "! Out of date: an input or the method has changed." if record else "Ready to run.",
            "Run",
        )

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
        doubts = self._state.verdicts.of(embryo).doubts
        if across == 1 and doubts and not self._state.locked:
            self._answer(doubts[0])
            return
        if across == 1 and self._state.verdicts.of(embryo).verdict == "review":
            self._state.evidence_wanted.emit(REVIEW, embryo.id)
            return
        behind = [
            each for each in (self._columns[2:] if across == 1 else [self._columns[across]]) if each.analyses
        ]
        worst = [
            each for tone in ("bad", "caution", "info") for each in behind if each.cells[place].tone == tone
        ]
        analysis = next((each.analyses[place] for each in worst + behind), "")
        if analysis:
            self._state.evidence_wanted.emit(analysis, embryo.id)
        else:
            field = _FIELDS.get(self._columns[across].title, "name")
            EmbryoDialog(self._state, self, embryo, field).open()

    def _export(self) -> None:
        case = self._state.open_case
        columns = self._state.workspace.outgoing_overview(case).columns() + record_columns(case)
        self.host.export_table(f"{case.code} embryos", as_table(columns))
