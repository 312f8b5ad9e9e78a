"""PGT-SR as an analysis of a case."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure, Message
from embryogui.case.findings import Finding
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.rearrangement import findings, messages
from embryogui_plugins.rearrangement.inputs import NAME, Inputs, Karyotype, gather
from embryogui_plugins.rearrangement.results import Result


class Rearrangements(Analysis[Inputs, Result]):
    name = NAME
    title = "Structural rearrangement (PGT-SR)"
    inputs_type, result_type = Inputs, Result
    finding_types = (findings.RearrangementFinding, findings.MissingKaryotypeFinding)
    indication_types = (Karyotype,)
    consent_classes: ClassVar[Mapping[str, str]] = {messages.CARRIER_STATUS: "Carrying a rearrangement"}
    policy = (findings.UNBALANCED, findings.CARRIERS, findings.X_CARRIERS, findings.DISOMY_UNTESTED)
    wording = findings.WORDING
    order = 25

    def gather(self, view: CaseView) -> Inputs:
        return gather(view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui_plugins.rearrangement.method.pipeline import analyse

        return analyse(inputs, progress) if inputs.karyotypes else Result()

    def findings(self, inputs: Inputs, result: Result) -> Sequence[Finding]:
        return list(findings.findings_of(inputs, result))

    def unused(self, inputs: Inputs, result: Result) -> Mapping[str, Message]:
        return dict.fromkeys(result.unused, messages.GENOTYPES_UNUSED())

    def used_reference(self, inputs: Inputs, result: Result) -> bool:
        return bool(inputs.files)

    def evidence(
        self, inputs: Inputs, result: Result, embryo: str, disclosure: Disclosure
    ) -> Sequence[Block]:
        from embryogui_plugins.rearrangement.report import for_review

        return for_review(inputs, result, embryo, disclosure)

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.rearrangement.report import section

        return section(inputs, result, disclosure)
