"""The home page: what each case is waiting for."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QPushButton

from embryogui.laboratory.worklist import NAMES, UNFINISHED, state_cell
from embryogui.project.sharing.leases import Lease
from embryogui.project.worklist import UNCHECKED, Listed
from embryogui.report.blocks import Cell, Table
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import Banner, EmptyState, button, column, label, row, search_box, turn_off
from embryogui.window.checking import Checker
from embryogui.window.dialogs.review.signing import sign_many

_SHOWN = 200
_FAILURES_SHOWN = 3
_ANALYSING = "analyse the worklist"
_NO_CASES = "Start with “New case…” for one family's files, or import a sequencing run in the Runs tab."
_COLUMNS = ("Case", "State", "Age", "Couple", "Conditions", "Note")
# Each filter's states, by its title.
_FILTERS: dict[str, Sequence[str]] = {
    "Unfinished": UNFINISHED,
    **{name: (state,) for state, name in NAMES.items() if state != UNCHECKED},
    "All": tuple(NAMES),
}


def _age(since: str) -> Cell:
    if not since:
        return Cell(text="")
    days = (datetime.date.today() - datetime.date.fromisoformat(since)).days
    words = {0: "Today", 1: "1 day"}.get(days, f"{days:,} days")
    return Cell(text=words if days >= 0 else since, detail=f"Since {since}")


def _row(case: Listed, lease: Lease | None) -> list[str | Cell]:
    note = f"Being edited by {lease.words}. {case.detail}" if lease else case.detail
    return [case.code, state_cell(case.state), _age(case.since), case.couple, case.conditions, note]


class WorklistPage(Panel):
    def __init__(self, state: ProjectState, checker: Checker, host: Host) -> None:
        super().__init__(host)
        self._state = state
        self._worklist = checker.worklist
        self.listed: list[Listed] = []
        self.search = search_box("Search by case, name, condition or tube")
        self.table = TableView()
        self._empty = EmptyState("No cases yet", _NO_CASES)
        self.checking = Banner()
        self._note = label("", "muted")
        self._analyse = button("Analyse all", self._analyse_all)
        self._review = button("Sign as reviewer…", partial(self._sign, "to_review"))
        self._authorise = button("Sign as authoriser…", partial(self._sign, "to_authorise"))
        self.filters = self._make_filters()
        head = row(self.search, self._analyse, self._review, self._authorise, grow=self.search)
        filters = row(*self.filters.values(), None)
        cases = column(self.table, self._empty)
        self.setLayout(column(head, filters, self.checking, cases, self._note, margin=10, grow=cases))
        self.search.textChanged.connect(self.refresh)
        self.search.returnPressed.connect(partial(self._open, 0))
        self.table.opened.connect(lambda place, _: self._open(place))
        checker.changed.connect(self._refresh_if_showing)

    def _make_filters(self) -> dict[str, QPushButton]:
        group = QButtonGroup(self)
        filters = {title: button(title, self.refresh) for title in _FILTERS}
        for each in filters.values():
            each.setCheckable(True)
            group.addButton(each)
        filters["Unfinished"].setChecked(True)
        return filters

    def _refresh_if_showing(self) -> None:
        if self.isVisible():
            self.refresh()

    def refresh(self) -> None:
        states = next(_FILTERS[title] for title, each in self.filters.items() if each.isChecked())
        counts, cases = self._worklist.page(states, self.search.text(), _SHOWN)
        totals = {title: sum(counts.get(state, 0) for state in own) for title, own in _FILTERS.items()}
        for title, each in self.filters.items():
            each.setText(f"{title}  {totals[title]:,}")
        self._show_cases(cases)
        self._say_what_is_missing(sum(counts.get(state, 0) for state in states), totals["All"])
        unchecked = counts.get(UNCHECKED, 0)
        waiting = f"{unchecked:,} cases are being checked. Until then, no state's count includes them."
        self.checking.say(waiting if unchecked > 1 else "")
        self._offer(counts)

    def _show_cases(self, cases: list[Listed]) -> None:
        """The selection stays with its case when the rows move."""
        place = self.table.current_row
        chosen = None if place is None else self.listed[place].id
        self.listed = cases
        leases = self._state.project.others_leases()
        rows = [_row(each, leases.get(each.id)) for each in cases]
        self.table.show_table(Table(columns=_COLUMNS, rows=rows))
        ids = [each.id for each in cases]
        if chosen not in ids:
            self.table.selectionModel().clear()
        elif ids.index(chosen) != self.table.current_row:
            self.table.selectRow(ids.index(chosen))

    def _say_what_is_missing(self, in_the_filter: int, matching: int) -> None:
        if in_the_filter > _SHOWN:
            self._note.setText(f"The first {_SHOWN} of {in_the_filter:,}. Search for others.")
        elif in_the_filter:
            self._note.setText("Double-click a case, or press Enter, to open it. Ctrl+Home comes back here.")
        elif matching:
            self._note.setText("None under this filter. Choose All to see the others.")
        else:
            self._note.setText("No case matches." if self.search.text() else "")
        no_cases = not (matching or self.search.text())
        self.table.setVisible(not no_cases)
        self._empty.setVisible(no_cases)

    def _offer(self, counts: Mapping[str, int]) -> None:
        """Signing takes the signer's own password, so nobody needs to be signed in for it."""

        def none(state: str) -> str:
            return "" if state in counts else f"No case is “{NAMES[state]}”."

        running = "It is running." if self._state.runner.jobs.find(_ANALYSING) else ""
        turn_off(self._analyse, self._state.project_locked or running or none("to_analyse"))
        read_only = self._state.project_locked if self._state.project.read_only else ""
        turn_off(self._review, read_only or none("to_review"))
        turn_off(self._authorise, read_only or none("to_authorise"))

    def _open(self, place: int) -> None:
        if place < len(self.listed):
            self._state.show_case(self.listed[place].id)

    def _ids(self, state: str) -> list[str]:
        """Of the cases that match the search."""
        return [each.id for each in self._worklist.stored.in_state(state, self.search.text())]

    def _sign(self, state: str) -> None:
        sign_many(self._state, self, state == "to_authorise", self._ids(state))

    def _analyse_all(self) -> None:
        work = partial(self._worklist.analyse, self._ids("to_analyse"))
        self._state.runner.submit("Analysing the worklist", work, self._analysed, key=_ANALYSING)

    def _analysed(self, failures: list[str]) -> None:
        told = failures[:_FAILURES_SHOWN]
        if len(failures) > len(told):
            told.append(f"And {len(failures) - len(told)} more: those cases are still to analyse.")
        if told:
            self._state.runner.tell(" ".join(told), "bad")
