"""What the prediction takes from a case."""

from __future__ import annotations

from embryogui.analysis.contract import CaseView
from embryogui.values import Value
from embryogui_plugins.euploidy.entries import Entry, embryo_entries
from embryogui_plugins.euploidy.method.model import Model


class Inputs(Value):
    """``cycles`` has each cycle's name by its id."""

    model: Model
    cycles: dict[str, str]
    embryos: tuple[Entry, ...]


def inputs_for(view: CaseView, model: Model) -> Inputs:
    used = {variable.key for variable in model.variables}
    entries = embryo_entries(view, [variable for variable in model.variables if not variable.standard])
    return Inputs(
        model=model,
        cycles={cycle.id: cycle.name for cycle in view.case.cycles if cycle.embryos},
        embryos=tuple(
            e.replace(values={name: e.values[name] for name in sorted(used & e.values.keys())})
            for e in entries
        ),
    )
