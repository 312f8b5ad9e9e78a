"""What the prediction takes from a case."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import SerializationInfo, SerializerFunctionWrapHandler, field_serializer

from embryogui.analysis.contract import CaseView
from embryogui.values import ONLY_SHOWN, Value
from embryogui_plugins.euploidy.entries import Entry, embryo_entries
from embryogui_plugins.euploidy.method.model import Model


class Inputs(Value):
    """``cycles`` has each cycle's name by its id."""

    model: Model
    cycles: Annotated[dict[str, str], ONLY_SHOWN]
    embryos: tuple[Entry, ...]

    def gets_a_chance(self, embryo: Entry) -> bool:
        untested = not embryo.measured and not embryo.awaited
        return untested and len(embryo.values) == len(self.model.variables)

    @field_serializer("embryos", mode="wrap")
    def _what_counts(
        self, embryos: tuple[Entry, ...], write: SerializerFunctionWrapHandler, info: SerializationInfo
    ) -> Any:
        """Chances and ranks rest on these values alone. Names, order and the other embryos are only shown."""
        if info.context != "fingerprint":
            return write(embryos)
        return sorted((each.id, each.cycle, each.values) for each in embryos if self.gets_a_chance(each))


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
