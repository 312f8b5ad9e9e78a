"""The prediction as an analysis of a case."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from embryogui.analysis.contract import Analysis, CaseView
from embryogui.case import Disclosure
from embryogui.case.findings import EuploidChanceFinding, Finding
from embryogui.errors import NotReady
from embryogui.progress import Progress
from embryogui.report.blocks import Block
from embryogui_plugins.euploidy import library
from embryogui_plugins.euploidy.entries import Entry, Typed
from embryogui_plugins.euploidy.inputs import Inputs, inputs_for
from embryogui_plugins.euploidy.method.prediction import Prediction, predict, ranked
from embryogui_plugins.euploidy.results import Result


def _beside_its_test(embryo: Entry, prediction: Prediction) -> Prediction:
    if embryo.measured or embryo.awaited:
        return Prediction(measured=embryo.measured, awaited=embryo.awaited)
    return prediction


def predict_case(inputs: Inputs) -> Result:
    """Embryos are ranked within their cycle."""
    found: dict[str, Prediction] = {}
    for cycle in inputs.cycles:
        embryos = [embryo for embryo in inputs.embryos if embryo.cycle == cycle]
        values = {
            v.key: np.array([e.values.get(v.key, np.nan) for e in embryos]) for v in inputs.model.variables
        }
        predictions = [
            _beside_its_test(embryo, each)
            for embryo, each in zip(embryos, predict(inputs.model, values, len(embryos)), strict=True)
        ]
        found |= zip((embryo.id for embryo in embryos), ranked(predictions), strict=True)
    return Result(predictions=found)


class Euploidy(Analysis[Inputs, Result]):
    name = "euploidy"
    title = "Chance of being euploid"
    inputs_type, result_type = Inputs, Result
    reads, publishes = ("ploidy",), ("euploid_chance",)
    # A prediction is no test: it enters the overview and the report only when the user adds it.
    research = True
    order = 40
    revision = 2

    def gather(self, view: CaseView) -> Inputs:
        if not view.case.embryos:
            raise NotReady("Add the cycle's embryos.", "embryos")
        title = view.case.settings_of(self.name, Typed).model or library.current(view.library)
        if (model := library.models(view.library).get(title)) is None:
            raise NotReady(
                f"The model “{title}” is not in this project. Choose another in the Untested embryos tab."
            )
        inputs = inputs_for(view, model)
        if not any(len(embryo.values) == len(model.variables) for embryo in inputs.embryos):
            lacking = ", ".join(
                v.label.lower() for v in model.variables if v.key not in inputs.embryos[0].values
            )
            raise NotReady(f"Fill in the form of the Untested embryos tab: {lacking}.")
        return inputs

    def run(self, inputs: Inputs, progress: Progress) -> Result:
        return predict_case(inputs)

    def findings(self, inputs: Inputs, result: Result) -> Sequence[Finding]:
        return [
            EuploidChanceFinding(subject=embryo, probability=each.p, interval=each.interval)
            for embryo, each in result.predictions.items()
            if each.p is not None
        ]

    def settings_used(self, inputs: Inputs) -> Sequence[tuple[str, str]]:
        return [("Model", inputs.model.title)]

    def report(self, inputs: Inputs, result: Result, disclosure: Disclosure) -> Sequence[Block]:
        from embryogui_plugins.euploidy.report import section

        embryos = [each for each in inputs.embryos if disclosure.covers(each.id)]
        cycles = {each.cycle: inputs.cycles[each.cycle] for each in embryos}
        inputs = inputs.replace(embryos=embryos, cycles=cycles)
        # Embryos with no chance may have been added, tested or filled in since, which left the result up to date.
        shown = predict_case(inputs).predictions
        shown |= {
            each.id: result.predictions[each.id] for each in inputs.embryos if inputs.gets_a_chance(each)
        }
        untested = any(not each.measured and not each.awaited for each in shown.values())
        return section(inputs, Result(predictions=shown)) if disclosure.ploidy and untested else ()
