"""The calculator as an analysis of a case."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure
from embryogui.errors import NotReady
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.pes import report
from embryogui_plugins.pes.inputs import Inputs, gather
from embryogui_plugins.pes.results import Result
from embryogui_plugins.pes.settings import NAME, Settings


class Screening(Analysis[Inputs, Result]):
    name = NAME
    title = "Polygenic embryo screening"
    inputs_type, result_type = Inputs, Result
    reads = ("carrier", "ploidy", "score")
    research = True
    order = 60
    revision = 2

    def gather(self, view: CaseView) -> Inputs:
        if self.name not in view.case.settings:
            raise NotReady("Choose a disease in its tab, and save the calculation to the case.")
        return gather(view.case.settings_of(self.name, Settings), view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui_plugins.pes.method.calculator import calculate

        return calculate(inputs, progress)

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        return report.section(inputs, result, disclosure)
