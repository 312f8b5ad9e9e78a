"""The tab of a plugin that brings no panel: its section of the report."""

from __future__ import annotations

from typing import Any

from PySide6.QtWidgets import QWidget

from embryogui.analysis.registry import Registry
from embryogui.shell.blocks_view import BlocksView
from embryogui.shell.host import Host
from embryogui.shell.panel import AnalysisPanel


class SectionPanel(AnalysisPanel):
    def __init__(self, registry: Registry, analysis: str, host: Host) -> None:
        self._analysis = registry.analyses[analysis]
        self.analysis, self.research = analysis, self._analysis.research
        super().__init__(host)

    def build(self) -> QWidget:
        self.view = BlocksView()
        return self.view

    def show_result(self, inputs: Any, result: Any) -> None:
        self.view.show_blocks(self._analysis.report(inputs, result, self.host.disclosure))
