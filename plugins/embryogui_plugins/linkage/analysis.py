"""Linkage as an analysis of a case."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure, Message
from embryogui.case.findings import Finding
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.linkage.findings import finding_of
from embryogui_plugins.linkage.inputs import NAME, Inputs, gather
from embryogui_plugins.linkage.own_genotypes import own_genotypes
from embryogui_plugins.linkage.results import Result


class Linkage(Analysis[Inputs, Result]):
    name, title, order = NAME, "Monogenic testing (PGT-M)", 10
    revision = 2
    reads, publishes = ("ploidy",), ("carrier", "genotype")
    inputs_type, result_type = Inputs, Result

    def gather(self, view: CaseView) -> Inputs:
        return gather(view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui.haplotyping.loading import load
        from embryogui_plugins.linkage.method.family import analyse
        from embryogui_plugins.linkage.method.names import spell_variants
        from embryogui_plugins.linkage.method.request import request_of

        spelled = spell_variants(inputs, progress.part(0, 0))
        loaded = load(request_of(spelled.inputs), progress.part(0, 0.3))
        return spelled.added_to(analyse(spelled.inputs, loaded, progress.part(0.3, 1)), loaded)

    def findings(self, inputs: Inputs, result: Result) -> Sequence[Finding]:
        conditions = {condition.id: condition for condition in inputs.conditions}
        findings: list[Finding] = []
        for found in result.conditions:
            condition = conditions[found.condition]
            findings += [finding_of(condition, found, embryo, inputs) for embryo in found.embryos]
            findings += own_genotypes(condition, found, inputs)
        return findings

    def unused(self, inputs: Inputs, result: Result) -> Mapping[str, Message]:
        unused: dict[str, Message] = {}
        for tube in inputs.tubes:
            if all(tube.id in found.unused for found in result.conditions):
                unused |= {sample.id: result.conditions[0].unused[tube.id] for sample in tube.samples}
        return unused | result.unused

    def evidence(
        self, inputs: Inputs, result: Result, embryo: str, disclosure: Disclosure
    ) -> Sequence[Block]:
        from embryogui_plugins.linkage.report import for_review

        return for_review(inputs, result, embryo, disclosure)

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.linkage.report import report

        return report(inputs, result, disclosure)
