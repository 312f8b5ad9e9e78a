"""Asking which cycle some samples or results are of, since embryos' names repeat from cycle to cycle."""

from __future__ import annotations

from collections.abc import Sequence

from embryogui.case.embryos import Cycle
from embryogui.errors import InputError
from embryogui.shell.forms import Choice


class CycleChoice(Choice):
    """It starts unanswered, unless there is only one answer."""

    def __init__(self) -> None:
        super().__init__({})
        self._cycles: dict[str, Cycle] = {}

    def offer(self, cycles: Sequence[Cycle], new: Cycle | None = None) -> None:
        titles = {
            cycle.id: f"{cycle.name}, retrieved {cycle.retrieval_date}"
            if cycle.retrieval_date
            else cycle.name
            for cycle in cycles
        }
        self._cycles = {cycle.id: cycle for cycle in cycles}
        if new:
            self._cycles[new.id], titles[new.id] = new, "A new cycle"
        self.set_choices(titles if len(titles) == 1 else {None: "Choose…", **titles})

    @property
    def chosen(self) -> Cycle | None:
        return self._cycles.get(self.value())

    def required(self) -> Cycle:
        if self.chosen is None:
            raise InputError("Say which cycle these embryos are of, as one name may be used in several.")
        return self.chosen
