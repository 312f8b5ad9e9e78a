"""Exclusion testing as an analysis of a case."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure, Message
from embryogui.case.findings import Finding
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.exclusion import report
from embryogui_plugins.exclusion.findings import NOT_EXCLUDED, WORDING, ExclusionFinding
from embryogui_plugins.exclusion.inputs import NAME, Exclusion, Inputs, gather
from embryogui_plugins.exclusion.results import Result


class ExclusionTesting(Analysis[Inputs, Result]):
    name, title, order = NAME, "Exclusion testing", 12
    reads = ("ploidy",)
    inputs_type, result_type = Inputs, Result
    finding_types, indication_types = (ExclusionFinding,), (Exclusion,)
    policy = (NOT_EXCLUDED,)
    wording = WORDING

    def gather(self, view: CaseView) -> Inputs:
        return gather(view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui.haplotyping.loading import load
        from embryogui_plugins.exclusion.method import analyse, request_of

        return analyse(inputs, load(request_of(inputs), progress.part(0, 0.3)), progress.part(0.3, 1))

    def findings(self, inputs: Inputs, result: Result) -> Sequence[Finding]:
        return [
            ExclusionFinding(
                subject=call.embryo,
                indication=study.indication,
                risk=call.risk,
                tubes=call.tubes,
                messages=(*call.messages, *study.notes),
            )
            for study in result.studies
            for call in study.calls
        ]

    def unused(self, inputs: Inputs, result: Result) -> Mapping[str, Message]:
        return inputs.unused_beside({tube for study in result.studies for tube in study.used})

    def evidence(
        self, inputs: Inputs, result: Result, embryo: str, disclosure: Disclosure
    ) -> Sequence[Block]:
        return report.for_review(inputs, result, embryo, disclosure)

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        return report.section(inputs, result, disclosure)
