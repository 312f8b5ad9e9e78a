"""The analysis as the program sees it: what it takes from a case, and what it publishes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure, Message
from embryogui.case.findings import PloidyFinding
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.aneuploidy.findings import finding_of
from embryogui_plugins.aneuploidy.gathering import gather
from embryogui_plugins.aneuploidy.inputs import NAME, Inputs, Limits
from embryogui_plugins.aneuploidy.results import Result
from embryogui_plugins.aneuploidy.whole_runs import WholeRuns


class Aneuploidy(Analysis[Inputs, Result]):
    name, title, order, publishes = NAME, "Chromosome copy number (PGT-A)", 20, ("ploidy",)
    inputs_type, result_type = Inputs, Result
    limits_type = Limits
    for_runs = WholeRuns()
    revision = 2

    def gather(self, view: CaseView) -> Inputs:
        return gather(view)

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        from embryogui_plugins.aneuploidy.method.pipeline import analyse

        return analyse(inputs, progress)

    def findings(self, inputs: Inputs, result: Result) -> Sequence[PloidyFinding]:
        """An embryo whose data was never meant to show copy number stays untested."""
        return [
            finding_of(embryo.karyotype, result.build).replace(
                subject=embryo.id,
                tubes=tuple(
                    each.biopsy for each in embryo.measurements if each.called and not each.set_aside
                ),
                sets_tested=embryo.sets_tested,
                lone_segment=embryo.lone_segment,
                messages=embryo.messages,
            )
            for embryo in result.in_order(inputs.wording.embryos)
            if embryo.assessed
        ]

    def unused(self, inputs: Inputs, result: Result) -> Mapping[str, Message]:
        return result.unused

    def used_reference(self, inputs: Inputs, result: Result) -> bool:
        """A table that has its own GC content needs none."""
        sources = {each.quality.gc for embryo in result.embryos for each in embryo.measurements}
        return "the FASTA" in sources or any(file.kind == "alignments" for file in inputs.files)

    def settings_used(self, inputs: Inputs) -> Sequence[tuple[str, str]]:
        if not inputs.files:
            return []
        return [
            *super().settings_used(inputs),
            ("Panel of normals", inputs.panel.key if inputs.panel else "none"),
            *(("Sequencing run", run.code) for run in inputs.runs),
        ]

    def evidence(
        self, inputs: Inputs, result: Result, embryo: str, disclosure: Disclosure
    ) -> Sequence[Block]:
        from embryogui_plugins.aneuploidy.report import for_review

        return for_review(inputs, result, embryo, disclosure)

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.aneuploidy.report import section

        return section(inputs, result, disclosure) if disclosure.ploidy else []
