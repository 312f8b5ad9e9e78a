"""Linkage as an analysis of a case."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure
from embryogui.case.findings import CarrierFinding
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.linkage.inputs import NAME, Inputs, gather
from embryogui_plugins.linkage.results import Result

# These say something of the embryo or of a test; every other flag says that the tube cannot be trusted.
_NOT_THE_SAMPLE = ("copy_number", "copy_number_nearby", "direct_test_disagrees", "polar_bodies_disagree")


class Linkage(Analysis[Inputs, Result]):
    name, title, order = NAME, "Monogenic testing (PGT-M)", 10
    reads, publishes = ("ploidy",), ("carrier",)
    inputs_type, result_type = Inputs, Result

    def gather(self, view: CaseView) -> Inputs:
        return gather(view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui_plugins.linkage.method.family import analyse
        from embryogui_plugins.linkage.method.loading import load

        return analyse(inputs, load(inputs, progress.part(0, 0.3)), progress.part(0.3, 1))

    def findings(self, inputs: Inputs, result: Result) -> Sequence[CarrierFinding]:
        return [
            CarrierFinding(
                subject=embryo.embryo,
                condition=condition.condition,
                status=embryo.status,
                paternal=embryo.calls["father"].p if "father" in embryo.calls else None,
                maternal=embryo.calls["mother"].p if "mother" in embryo.calls else None,
                sex=embryo.sex,
                flags=tuple(flag.name for flag in embryo.flags),
                withheld=" ".join(each.text for each in embryo.flags or embryo.notes)
                if embryo.withheld
                else "",
                sample_failed=any(flag.name not in _NOT_THE_SAMPLE for flag in embryo.flags),
            )
            for condition in result.conditions
            for embryo in condition.embryos
        ]

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.linkage.report import report

        return report(inputs, result, disclosure)
