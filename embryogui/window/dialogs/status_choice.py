"""The question of who has the parents' variants."""

from __future__ import annotations

from collections.abc import Mapping

from embryogui.case.conditions import PARENTS, ZYGOSITIES, Condition, Parent, zygosity
from embryogui.shell.forms import Choice

ZYGOSITY_HEADING = "The parents' variant"


class ZygosityChoice(Choice):
    """For one variant in both parents. It never asks for copies, as reports on SMA count the healthy ones."""

    def __init__(self) -> None:
        super().__init__(ZYGOSITIES)

    def show_answers(self, paternal: bool | None, maternal: bool | None) -> None:
        self.set_value(zygosity(paternal, maternal))


class StatusChoices:
    """One relative's or embryo's: a choice for each parent's variant, or one where both have the same."""

    def __init__(
        self, condition: Condition, options: Mapping[bool | None, str], stated: Mapping[Parent, bool | None]
    ) -> None:
        self._stated = {parent: stated.get(parent) for parent in PARENTS}
        self.of_parent: dict[Parent, Choice] = {}
        self.zygosity: ZygosityChoice | None = None
        if condition.shares_variant:
            self.zygosity = ZygosityChoice()
            self.zygosity.show_answers(*self._stated.values())
        else:
            parents = [parent for parent in PARENTS if condition.variant_of(parent)]
            self.of_parent = {parent: Choice(options, self._stated[parent]) for parent in parents}

    @property
    def widgets(self) -> list[Choice]:
        return [self.zygosity] if self.zygosity is not None else list(self.of_parent.values())

    def answers(self) -> dict[Parent, bool | None]:
        if self.zygosity is None:
            return {parent: choice.value() for parent, choice in self.of_parent.items()}
        if self.zygosity.value() == zygosity(*self._stated.values()):
            return self._stated
        return dict(zip(PARENTS, self.zygosity.value(), strict=True))
