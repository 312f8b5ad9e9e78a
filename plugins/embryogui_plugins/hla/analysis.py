"""HLA matching as an analysis of a case."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure, Message
from embryogui.case.findings import Finding
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.hla import report
from embryogui_plugins.hla.findings import WORDING, HlaFinding, finding_of
from embryogui_plugins.hla.inputs import NAME, HlaMatch, Inputs, gather
from embryogui_plugins.hla.results import Result


class HlaMatching(Analysis[Inputs, Result]):
    name, title, order = NAME, "HLA matching", 14
    reads = ("ploidy", "carrier")
    inputs_type, result_type = Inputs, Result
    finding_types, indication_types = (HlaFinding,), (HlaMatch,)
    wording = WORDING

    @property
    def gives_grounds(self) -> bool:
        """The order of transfer and the report wait for it. No verdict does."""
        return False

    def gather(self, view: CaseView) -> Inputs:
        return gather(view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui.haplotyping.loading import load
        from embryogui_plugins.hla.method import analyse, request_of

        return analyse(inputs, load(request_of(inputs), progress.part(0, 0.3)), progress.part(0.3, 1))

    def findings(self, inputs: Inputs, result: Result) -> Sequence[Finding]:
        return [finding_of(comparison, inputs, result) for comparison in result.embryos]

    def unused(self, inputs: Inputs, result: Result) -> Mapping[str, Message]:
        return inputs.unused_beside(result.used)

    def evidence(
        self, inputs: Inputs, result: Result, embryo: str, disclosure: Disclosure
    ) -> Sequence[Block]:
        return report.for_review(inputs, result, embryo, disclosure)

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        return report.section(inputs, result, disclosure)
