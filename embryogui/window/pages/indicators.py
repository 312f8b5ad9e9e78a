"""The laboratory's indicators, with what is beyond chance."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui.shell import choosers
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.forms import Choice
from embryogui.shell.host import Host
from embryogui.shell.panel import Panel
from embryogui.shell.widgets import button, column, label, row, turn_off
from embryogui.tables import write_table
from embryogui.window.checking import Checker

if TYPE_CHECKING:
    from embryogui.laboratory.indicators.report import Indicators

_GROUPINGS = {"month": "By month", "run": "By run", "operator": "By operator"}
_PERIODS = {3: "The last 3 months", 12: "The last 12 months", 36: "The last 3 years", 0: "All months"}


class IndicatorsPage(Panel):
    def __init__(self, checker: Checker, host: Host) -> None:
        super().__init__(host)
        self._stored = checker.worklist.stored
        self.indicators: Indicators | None = None
        self._counting = False
        self._count_again = False
        self.by = Choice(_GROUPINGS)
        self.period = Choice(_PERIODS, 12)
        self.view = BlocksView()
        self._status = label("", "muted")
        self._exports = [button("Export the numbers…", self._export), button("Export PDF…", self._print)]
        head = row(self.by, self.period, self._status, *self._exports, grow=self._status)
        self.setLayout(column(head, self.view, margin=10, grow=self.view))
        self.by.activated.connect(self.refresh)
        self.period.activated.connect(self.refresh)
        checker.changed.connect(self._refresh_if_showing)

    def _refresh_if_showing(self) -> None:
        if self.isVisible():
            self.refresh()

    def refresh(self) -> None:
        """One count at a time, however fast the cases change."""
        self._count_again = self._counting
        if self._counting:
            return
        self._counting = True
        self._say("Counting…")
        by, months = self.by.value(), self.period.value()

        def count(progress: Progress) -> tuple[Indicators, list[Block]]:
            # SciPy is slow to import, so that is left to the worker.
            from embryogui.laboratory.indicators.report import Indicators

            indicators = Indicators(self._stored, by, months)
            return indicators, indicators.blocks()

        self.host.submit("", count, self._show, self._failed, for_case=False, owner=self)

    def _say(self, status: str) -> None:
        self._status.setText(status)
        for each in self._exports:
            turn_off(each, status)

    def _show(self, counted: tuple[Indicators, list[Block]]) -> None:
        self._counting = False
        self.indicators, blocks = counted
        self._say("")
        if blocks != self.view.blocks:
            self.view.show_blocks(blocks)
        if self._count_again:
            self.refresh()

    def _failed(self, message: str) -> None:
        self._counting = False
        self.view.show_blocks([])
        self._say(message)

    def _print(self) -> None:
        if indicators := self.indicators:
            self.host.export_pdf(indicators.title, indicators.blocks, for_case=False)

    def _export(self) -> None:
        if indicators := self.indicators:

            def write(path: Path, progress: Progress) -> None:
                write_table(path, *indicators.numbers())

            self.host.export(indicators.title, choosers.TABLES, write)
