"""Who did what to a case, and when."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QSplitter

from embryogui.case.disclosure import Disclosure
from embryogui.project.history import Entry
from embryogui.report.blocks import Table
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import button, column, label, row

_COLUMNS = ("When", "Who", "What", "Details")
_LETTERS_IN_A_ROW = 160
# Excel refuses a cell of more than 32,767 letters.
_LETTERS_IN_A_CELL = 30_000


def _heading(entry: Entry) -> list[str]:
    return [entry.at[:19].replace("T", " "), entry.who, entry.action]


def _in_brief(detail: str) -> str:
    first = detail[:_LETTERS_IN_A_ROW].partition("\n")[0]
    count = detail.count("\n") + 1
    if count > 1:
        return f"{count:,} changes: {first}…"
    return first if first == detail else f"{first}…"


def whole_history(entries: Sequence[Entry]) -> Table:
    """A row for each change. One that is too long for a spreadsheet's cell goes on in further rows."""
    rows = [
        [*_heading(entry), line[start : start + _LETTERS_IN_A_CELL]]
        for entry in entries
        for line in entry.detail.split("\n")
        for start in range(0, len(line) or 1, _LETTERS_IN_A_CELL)
    ]
    return Table(columns=_COLUMNS, rows=rows)


class HistoryView(QSplitter):
    """A row for each entry, and under them all that the chosen one changed."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.entries: Sequence[Entry] = ()
        self.table = TableView()
        self.detail = QPlainTextEdit(
            readOnly=True, placeholderText="Choose a row to see all that it changed."
        )
        self.detail.setAccessibleName("All that the chosen entry changed")
        self.addWidget(self.table)
        self.addWidget(self.detail)
        self.setSizes([700, 300])
        self.table.row_chosen.connect(self._show_detail)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        if entries != self.entries or not entries:
            self.entries = entries
            self.detail.clear()
            rows = [[*_heading(entry), _in_brief(entry.detail)] for entry in entries]
            self.table.show_table(Table(columns=_COLUMNS, rows=rows))

    def _show_detail(self, place: int) -> None:
        entry = self.entries[place]
        self.detail.setPlainText(entry.detail or entry.action)


class HistoryPage(Panel):
    def __init__(self, state: ProjectState, host: Host) -> None:
        super().__init__(host)
        self._state, self.view = state, HistoryView()
        self.table = self.view.table
        note = label("Every change is saved at once and recorded here, newest first.", "muted")
        export = button("Export…", self._export)
        self.setLayout(column(row(note, export, grow=note), self.view, margin=10, grow=self.view))

    def refresh(self) -> None:
        self.view.show_entries(self._entries(self.host.disclosure))

    def _entries(self, disclosure: Disclosure) -> Sequence[Entry]:
        case = self._state.open_case
        entries = self._state.project.history(case.id)
        if disclosure.shows_sex(medical=any(each.x_linked for each in case.conditions)):
            return entries
        return [entry.without_embryos_sex() for entry in entries]

    def _export(self) -> None:
        table = whole_history(self._entries(self.host.export_disclosure))
        self.host.export_table(f"{self._state.open_case.code} history", table)
