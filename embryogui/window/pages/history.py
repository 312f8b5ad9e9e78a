"""Who did what to a case, and when."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.project.history import Entry
from embryogui.report.blocks import Table
from embryogui.shell.grids import TableView
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.project_state import ProjectState
from embryogui.shell.widgets import button, column, label, row


def history_table(entries: Sequence[Entry]) -> Table:
    rows = [[entry.at[:19].replace("T", " "), entry.who, entry.action, entry.detail] for entry in entries]
    return Table(columns=["When", "Who", "What", "Details"], rows=rows)


class HistoryPage(Panel):
    def __init__(self, state: ProjectState, host: Host) -> None:
        super().__init__(host)
        self._state, self.table, self._detail = state, TableView(), label()
        self.table.row_chosen.connect(
            lambda place: self._detail.setText(str(self.table.table.rows[place][3]))
        )
        note = label("Every change is saved at once and recorded here, newest first.", "muted")
        export = button(
            "Export…", lambda: host.export_table(f"{state.open_case.code} history", self.table.table)
        )
        self.setLayout(
            column(row(note, export, grow=note), self.table, self._detail, margin=10, grow=self.table)
        )

    def refresh(self) -> None:
        self._detail.clear()
        self.table.show_table(history_table(self._state.project.history(self._state.open_case.id)))
