"""The case's pedigree for its report, with chances and risks where a penetrance model is chosen."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure
from embryogui.errors import InputError, NotReady
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.pedigree import messages
from embryogui_plugins.pedigree.chart import NAME
from embryogui_plugins.pedigree.inputs import Inputs
from embryogui_plugins.pedigree.model import Model
from embryogui_plugins.pedigree.results import Result


def assess(inputs: Inputs) -> Result:
    evidence = inputs.evidence
    if inputs.model is None:
        return Result(messages=(messages.MODEL_MISSING(model=inputs.wanted),) if inputs.wanted else ())
    if not evidence.autosomal_dominant:
        return Result(messages=(messages.NOT_DOMINANT(),))
    model = Model.model_validate_json(inputs.model.read()).replace(name=inputs.wanted)
    if not evidence.inherited:
        return Result(model=model, messages=(messages.NOT_INHERITED(),))
    from embryogui_plugins.pedigree.method.relatives import posteriors

    try:
        return Result(model=model, posteriors=posteriors(evidence.family, model, evidence.certain)[0])
    except InputError as error:
        return Result(model=model, messages=(messages.UNSOLVED(reason=str(error)),))


class Pedigree(Analysis[Inputs, Result]):
    name, title, order = NAME, "Pedigree", 30
    reads = ("carrier", "genotype", "ploidy")
    inputs_type, result_type = Inputs, Result
    revision = 2

    def gather(self, view: CaseView) -> Inputs:
        inputs = Inputs.of(view)
        if len(view.case.family.people) <= len(view.case.couple) and not inputs.wanted:
            raise NotReady("Add a relative to the pedigree, or choose a penetrance model.")
        return inputs

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        return assess(inputs)

    def settings_used(self, inputs: Inputs) -> Sequence[tuple[str, str]]:
        return [
            (
                "Penetrance model",
                f"{inputs.wanted} (SHA-256 {inputs.model.sha256})" if inputs.model else "none",
            )
        ]

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.pedigree.report import case_blocks

        return case_blocks(inputs.chart, result, disclosure)
