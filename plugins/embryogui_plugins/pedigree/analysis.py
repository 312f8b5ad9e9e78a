"""The case's pedigree for its report, with chances and risks where a penetrance model is chosen."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure
from embryogui.errors import InputError, NotReady
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.pedigree.chart import NAME
from embryogui_plugins.pedigree.inputs import Inputs
from embryogui_plugins.pedigree.model import Model
from embryogui_plugins.pedigree.results import Result


def assess(inputs: Inputs) -> Result:
    condition = inputs.chart.condition
    if inputs.model is None:
        return Result(withheld=f"The model “{inputs.wanted}” is not in this project." * bool(inputs.wanted))
    if condition and condition.inheritance != "AD":
        return Result(
            withheld="No risks by age are given: the model holds only for autosomal dominant conditions."
        )
    model = Model.model_validate_json(inputs.model.read()).replace(name=inputs.wanted)
    if condition and any(variant.origin != "inherited" for variant in condition.variants):
        return Result(
            model=model, withheld="No chances are given for relatives: the variant is de novo or mosaic."
        )
    from embryogui_plugins.pedigree.method.relatives import posteriors

    try:
        return Result(model=model, posteriors=posteriors(inputs.chart.family, model)[0])
    except InputError as error:
        return Result(model=model, withheld=f"No chances are given for relatives. {error}")


class Pedigree(Analysis[Inputs, Result]):
    name, title, order, reads = NAME, "Pedigree", 30, ("carrier",)
    inputs_type, result_type = Inputs, Result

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
